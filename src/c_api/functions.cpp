// The typed functions that are written by hand.

#include <algorithm>

#include "c_api/typed.hpp"
#include "streams/masks.hpp"

using namespace samebits;
using namespace samebits::detail;
using namespace samebits::detail::c;

const char* samebits_torch_version(size_t index) {
  const char* version = nullptr;
  shielded("torch_version", [&] {
    if (index < torch_versions().size()) version = torch_versions()[index].c_str();
  });
  return version;
}

samebits_status samebits_find_gpu(const char* name, samebits_gpu* gpu) {
  return shielded("find_gpu", [&] {
    const Gpu found = find_gpu(required(name, "name"));
    const Capability capability = found.capability.value_or(Capability{});
    // The table's names are literals, so they end in a zero.
    *required(gpu, "gpu") = {found.name.empty() ? "" : found.name.data(), found.sms,
                             found.threads_per_sm, capability.major, capability.minor};
  });
}

samebits_status samebits_randperm(const samebits_draw* draw, const samebits_tensor* out) {
  return shielded("randperm", [&] {
    const Tensor y = to_tensor(out, "out");
    if (!place(draw, y.shape()).second.empty()) fail_value("a permutation has no regions");
    const RandpermOptions options{y.dtype(), {.cuda_stream = out->cuda_stream}, y};
    if (draw->generator != nullptr)
      return with_either(draw->generator,
                         [&](auto& either) { either.randperm(y.size(), options); });
    randperm(y.size(), to_stream(*draw), options);
  });
}

int64_t samebits_mask_bytes(int64_t draws) {
  return packed_mask_bytes(std::max<int64_t>(draws, 0));
}

samebits_status samebits_dropout(const samebits_draw* draw, const samebits_tensor* x, double p,
                                 const samebits_dropout_options* options,
                                 const samebits_tensor* out, const samebits_tensor* mask) {
  return shielded("dropout", [&] {
    const Tensor input = to_tensor(x, "x");
    const samebits_dropout_options given =
        options != nullptr ? *options : samebits_dropout_options{};
    DropoutOptions all{.noise_shape = to_noise_shape(given.noise_shape),
                       .dim_order = to_dim_order(given.dim_order, input),
                       .storage_offset = given.storage_offset};
    prepare_dropout(draw, input, out, mask, all);
    if (draw->generator != nullptr)
      return with_either(draw->generator, [&](auto& either) { either.dropout(input, p, all); });
    dropout(input, p, to_stream(*draw), all);
  });
}

samebits_status samebits_attention_dropout_mask(const samebits_draw* draw, const int64_t shape[4],
                                                double p, const char* backend,
                                                const samebits_tensor* mask) {
  return shielded("attention_dropout_mask", [&] {
    const auto [whole, region] = place(draw, to_shape(shape, 4, "shape"));
    const Tensor bits = to_tensor(mask, "mask");
    AttentionDropoutMaskOptions options{region, providing(bits, "mask", mask->cuda_stream)};
    options.execution.device = bits.device();
    required(backend, "backend");
    draw->generator != nullptr
        ? held<Generator>(draw->generator).attention_dropout_mask(whole, p, backend, options)
        : attention_dropout_mask(whole, p, backend, to_stream(*draw), options);
  });
}

samebits_status samebits_dropout_backward(const samebits_tensor* dy, const samebits_tensor* mask,
                                          double p, const samebits_sizes* noise_shape,
                                          const samebits_tensor* out) {
  return shielded("dropout_backward", [&] {
    dropout_backward(
        to_tensor(dy, "dy"), to_tensor(mask, "mask"), p,
        {to_noise_shape(noise_shape), to_tensor(out, "out"), {.cuda_stream = out->cuda_stream}});
  });
}

samebits_status samebits_unpack_mask(const samebits_tensor* mask, const samebits_tensor* out) {
  return shielded("unpack_mask", [&] {
    const Tensor bits = to_tensor(mask, "mask");
    const Tensor flags = to_tensor(out, "out");
    if (overlaps(bits, flags)) fail_value("out must not share memory with mask");
    unpack_mask(bits, flags.shape(), providing(flags, "out", out->cuda_stream));
  });
}

samebits_status samebits_tfjs_dropout(const samebits_tensor* x, double rate,
                                      const samebits_sizes* noise_shape, const char* seed_text,
                                      const double* seed_number, const samebits_tensor* out) {
  return shielded("tfjs_dropout", [&] {
    TfjsDropoutOptions options{
        to_noise_shape(noise_shape), {}, to_tensor(out, "out"), {.cuda_stream = out->cuda_stream}};
    if (seed_number != nullptr) options.seed = *seed_number;
    if (seed_text != nullptr) options.seed = std::string(seed_text);
    tfjs_dropout(to_tensor(x, "x"), rate, options);
  });
}

samebits_status samebits_boosted_trees_bucketize(size_t features, const samebits_tensor* values,
                                                 const samebits_tensor* boundaries,
                                                 const samebits_tensor* out) {
  return shielded("boosted_trees_bucketize", [&] {
    if (features == 0) return;
    const auto list = [&](const samebits_tensor* first, const char* name) {
      std::vector<Tensor> tensors;
      tensors.reserve(features);
      for (size_t f = 0; f < features; ++f)
        tensors.push_back(to_tensor(required(first, name) + f, name));
      return tensors;
    };
    boosted_trees_bucketize(list(values, "values"), list(boundaries, "boundaries"),
                            {list(out, "out"), {.cuda_stream = out->cuda_stream}});
  });
}

samebits_status samebits_bucketize(const samebits_tensor* x, const samebits_tensor* boundaries,
                                   int right, const samebits_tensor* out) {
  return shielded("bucketize", [&] {
    const Tensor y = to_tensor(out, "out");
    bucketize(to_tensor(x, "x"), to_tensor(boundaries, "boundaries"),
              {right != 0, y.dtype(), y, {.cuda_stream = out->cuda_stream}});
  });
}

samebits_status samebits_sequence_mask(const samebits_tensor* lengths, const samebits_tensor* out) {
  return shielded("sequence_mask", [&] {
    const Tensor y = to_tensor(out, "out");
    if (y.rank() == 0) fail_value("out must have one axis more than lengths, got rank 0");
    // A mask without columns is right when that is what the lengths give.
    const int64_t maxlen = y.shape()[y.rank() - 1];
    sequence_mask(to_tensor(lengths, "lengths"),
                  {maxlen > 0 ? maxlen : -1, y.dtype(), y, {.cuda_stream = out->cuda_stream}});
  });
}
