#include "tensor_ops/tasks.hpp"

#include <bit>
#include <vector>

#include "tensor_ops/cuda/kernels.hpp"

namespace samebits::detail::tensor_ops {

void Bucketize::on_cuda(cuda::Queue queue) const {
  // One upload holds the keys of all features, each padded for a search without a bounds check.
  std::vector<int32_t> keys;
  std::vector<size_t> starts;
  for (const Feature& feature : features) {
    starts.push_back(keys.size());
    for (const float boundary : feature.boundaries.values<float>()) {
      keys.push_back(rule.boundary_key(bit_cast<uint32_t>(boundary)));
    }
    keys.resize(starts.back() + std::bit_ceil(keys.size() - starts.back() + 1), INT32_MAX);
  }
  const Tensor uploaded = cuda::scratch(queue, {4 * std::ssize(keys)});
  cuda::driver().upload(keys.data(), uploaded.data(), uploaded.size(), queue);

  for (size_t f = 0; f < features.size(); ++f) {
    const Feature& feature = features[f];
    const auto search = [&]<class Bucket>(Bucket) {
      CudaKernels::launch(
          queue,
          BucketizeKernel<Bucket>{rule, static_cast<const int32_t*>(uploaded.data()) + starts[f],
                                  std::bit_floor(static_cast<uint32_t>(feature.boundaries.size())),
                                  Elements::of(feature.values), Elements::of(feature.out),
                                  feature.out.size(),
                                  cuda::packable(feature.values) && cuda::packable(feature.out)},
          ceil_div(feature.out.size(), BucketizeKernel<Bucket>::kValues));
    };
    feature.out.dtype() == DType::Int32 ? search(uint32_t{}) : search(uint64_t{});
  }
}

void SequenceMask::on_cuda(cuda::Queue queue) const {
  with_unsigned_type(item_size(out.dtype()), [&]<class T>(T) {
    CudaKernels::launch(queue,
                        SequenceMaskKernel<T>{Elements::of(lengths), maxlen,
                                              static_cast<T>(encode_integer(1, out.dtype())),
                                              Elements::of(out), out.size(), cuda::packable(out)},
                        ceil_div(out.size(), cuda::Pack<T>::kCount));
  });
}

}  // namespace samebits::detail::tensor_ops
