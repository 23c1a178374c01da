// The C functions of the operators that draw nothing.

#include <algorithm>

#include "c_api/boundary.hpp"
#include "core/overlap.hpp"
#include "core/packed_mask.hpp"
#include "samebits/bucketize.hpp"
#include "samebits/dropout.hpp"
#include "samebits/sequence_mask.hpp"

using namespace samebits;
using namespace samebits::detail;
using namespace samebits::detail::c;

int64_t samebits_mask_bytes(int64_t draws) {
  return packed_mask_bytes(std::max<int64_t>(draws, 0));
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
