// The generator and the typed functions.

#include <algorithm>

#include "c_api/boundary.hpp"
#include "core/overlap.hpp"
#include "streams/plans.hpp"

using namespace samebits;
using namespace samebits::detail;
using namespace samebits::detail::c;

struct samebits_generator {
  Generator generator;
};

namespace {

Stream to_stream(uint64_t seed, uint64_t offset, const char* gpu, const char* torch_version) {
  return {seed, offset, gpu != nullptr ? gpu : "",
          torch_version != nullptr ? torch_version : kDefaultTorchVersion};
}

Stream to_stream(const samebits_draw& draw) {
  return to_stream(draw.seed, draw.offset, draw.gpu, draw.torch_version);
}

std::optional<Shape> to_noise_shape(const samebits_sizes* noise) {
  if (noise == nullptr) return {};
  return to_shape(noise->sizes, noise->rank, "noise_shape");
}

/// The whole shape, and the region of it that `part` is.
std::pair<Shape, Region> place(const samebits_draw* draw, const Shape& part) {
  if (required(draw, "draw")->global_shape == nullptr && draw->region_start == nullptr)
    return {part, {}};
  const Shape whole = to_shape(draw->global_shape, part.rank(), "global_shape");
  const Shape start = to_shape(draw->region_start, part.rank(), "region_start");
  whole.count();
  Region region;
  for (int axis = 0; axis < part.rank(); ++axis) {
    if (start[axis] < 0 || start[axis] > whole[axis] - part[axis]) {
      fail_value("shape ", part, " from region_start ", start, " does not fit in global_shape ",
                 whole);
    }
    region.push_back({start[axis], start[axis] + part[axis]});
  }
  return {whole, region};
}

/// Sets the options that the fill functions share, and returns the whole shape.
template <class Options>
Shape prepare_fill(const samebits_draw* draw, const samebits_tensor* out, Options& options) {
  options.out = to_tensor(out, "out");
  options.dtype = options.out.dtype();
  options.execution.cuda_stream = out->cuda_stream;
  auto [whole, region] = place(draw, options.out.shape());
  options.region = std::move(region);
  return whole;
}

/// Has a function that allocates a result get the caller's tensor instead.
Execution providing(const Tensor& tensor, const char* name, void* cuda_stream) {
  return {.cuda_stream = cuda_stream,
          .allocate = [tensor, name](const Shape& shape, DType dtype, Device device) {
            if (tensor.dtype() != dtype)
              fail_type(name, " must be ", dtype, ", got ", tensor.dtype());
            if (tensor.shape() != shape || tensor.device() != device || !tensor.is_contiguous()) {
              fail_value(name, " must be contiguous, of shape ", shape, " and on ", device,
                         ", got shape ", tensor.shape(), " on ", tensor.device());
            }
            return tensor;
          }};
}

}  // namespace

samebits_status samebits_generator_create(uint64_t seed, uint64_t offset, const char* gpu,
                                          const char* torch_version,
                                          samebits_generator** generator) {
  return shielded("Generator", [&] {
    required(generator, "generator");
    *generator = new samebits_generator{Generator(to_stream(seed, offset, gpu, torch_version))};
  });
}

void samebits_generator_destroy(samebits_generator* generator) { delete generator; }

samebits_status samebits_generator_offset(const samebits_generator* generator, uint64_t* offset) {
  return shielded("Generator", [&] {
    *required(offset, "offset") = required(generator, "generator")->generator.offset();
  });
}

samebits_status samebits_generator_get_state(const samebits_generator* generator,
                                             uint8_t state[16]) {
  return shielded("get_state", [&] {
    const auto bytes = required(generator, "generator")->generator.get_state();
    std::copy(bytes.begin(), bytes.end(), required(state, "state"));
  });
}

samebits_status samebits_generator_set_state(samebits_generator* generator, const uint8_t* state,
                                             size_t size) {
  return shielded("set_state", [&] {
    required(generator, "generator")->generator.set_state({required(state, "state"), size});
  });
}

samebits_status samebits_normal(const samebits_draw* draw, double mean, double std,
                                const samebits_tensor* out) {
  return shielded("normal", [&] {
    NormalOptions options{.mean = mean, .std = std};
    const Shape shape = prepare_fill(draw, out, options);
    draw->generator != nullptr ? draw->generator->generator.normal(shape, options)
                               : normal(shape, to_stream(*draw), options);
  });
}

samebits_status samebits_uniform(const samebits_draw* draw, double low, double high,
                                 const samebits_tensor* out) {
  return shielded("uniform", [&] {
    UniformOptions options{.low = low, .high = high};
    const Shape shape = prepare_fill(draw, out, options);
    draw->generator != nullptr ? draw->generator->generator.uniform(shape, options)
                               : uniform(shape, to_stream(*draw), options);
  });
}

samebits_status samebits_randint(const samebits_draw* draw, int64_t low, int64_t high,
                                 const samebits_tensor* out) {
  return shielded("randint", [&] {
    RandintOptions options;
    const Shape shape = prepare_fill(draw, out, options);
    draw->generator != nullptr ? draw->generator->generator.randint(shape, low, high, options)
                               : randint(shape, low, high, to_stream(*draw), options);
  });
}

samebits_status samebits_bernoulli(const samebits_draw* draw, double p,
                                   const samebits_tensor* out) {
  return shielded("bernoulli", [&] {
    BernoulliOptions options;
    const Shape shape = prepare_fill(draw, out, options);
    draw->generator != nullptr ? draw->generator->generator.bernoulli(shape, p, options)
                               : bernoulli(shape, p, to_stream(*draw), options);
  });
}

samebits_status samebits_randperm(const samebits_draw* draw, const samebits_tensor* out) {
  return shielded("randperm", [&] {
    const Tensor y = to_tensor(out, "out");
    if (!place(draw, y.shape()).second.empty()) fail_value("a permutation has no regions");
    RandpermOptions options{y.dtype(), providing(y, "out", out->cuda_stream)};
    options.execution.device = y.device();
    draw->generator != nullptr ? draw->generator->generator.randperm(y.size(), options)
                               : randperm(y.size(), to_stream(*draw), options);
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
    const auto [whole, region] = place(draw, input.shape());
    DropoutOptions all{.noise_shape = to_noise_shape(given.noise_shape),
                       .global_shape = whole,
                       .region = region,
                       .storage_offset = given.storage_offset,
                       .out = to_tensor(out, "out")};
    if (given.dim_order != nullptr)
      all.dim_order = to_shape(given.dim_order, input.rank(), "dim_order");
    all.execution.cuda_stream = out->cuda_stream;
    if (mask != nullptr) {
      const Tensor bits = to_tensor(mask, "mask");
      if (overlaps(bits, input) || overlaps(bits, all.out))
        fail_value("mask must not share memory with x or out");
      all.execution = providing(bits, "mask", out->cuda_stream);
    }
    draw->generator != nullptr ? draw->generator->generator.dropout(input, p, all)
                               : dropout(input, p, to_stream(*draw), all);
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
