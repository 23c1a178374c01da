#include "exec/cuda/driver.hpp"
#include "samebits/runtime.hpp"
#include "simd/targets.hpp"

namespace samebits {

BuildInfo build_info() {
  BuildInfo info{SAMEBITS_VERSION, SAMEBITS_COMPILER, detail::simd::highway_version()};
#ifdef _OPENMP
  info.openmp = true;
#endif
  info.cuda = detail::cuda::built();
  return info;
}

int cuda_device_count() { return detail::cuda::driver().device_count(); }

}  // namespace samebits
