#include "core/threads.hpp"
#include "cpu/backend.hpp"
#include "cpu/blocks.hpp"

namespace samebits::detail {

void CpuBackend::copy(const Tensor& from, const Tensor& to) const { detail::copy(from, to); }

void CpuBackend::zero(const Tensor& out) const {
  const uint64_t zero = 0;
  detail::copy(expand(Tensor::view(&zero, out.dtype(), {}), out.shape()), out);
}

int64_t CpuBackend::first_outside(const Tensor& x, double low, double high) const {
  constexpr int kBlock = 1024;
  const Elements elements = Elements::of(x);
  for (int64_t begin = 0; begin < x.size(); begin += kBlock) {
    double values[kBlock];
    const int64_t count = std::min<int64_t>(kBlock, x.size() - begin);
    gather_doubles(elements, begin, count, values);
    for (int64_t i = 0; i < count; ++i) {
      if (!(values[i] >= low && values[i] <= high)) return begin + i;
    }
  }
  return x.size();
}

}  // namespace samebits::detail
