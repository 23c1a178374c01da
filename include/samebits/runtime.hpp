#pragma once

// Settings and facts of the process. None of them changes a result.

#include <string>
#include <string_view>
#include <vector>

#include "samebits/export.h"

namespace samebits {

/// The most threads that a call uses, from 1 to 1024. 0 restores OpenMP's default.
SAMEBITS_API void set_num_threads(int count);
/// The most threads that a call uses. It is 1 in a build without OpenMP, and in a forked child.
SAMEBITS_API int num_threads();

/// The instruction sets that this build and this CPU share, best first. The last is "scalar".
SAMEBITS_API std::vector<std::string> cpu_targets();
/// Forces one of cpu_targets(). "auto" restores the default: the one that the environment variable
/// SAMEBITS_CPU_TARGET names, or else the best.
SAMEBITS_API void set_cpu_target(std::string_view name);
/// The instruction set of the kernels in use.
SAMEBITS_API std::string cpu_target();

struct BuildInfo {
  std::string version;
  std::string compiler;
  std::string highway;
  bool openmp = false;
  /// Whether the CUDA back end was built, with or without a GPU to run it on.
  bool cuda = false;
};

SAMEBITS_API BuildInfo build_info();
/// The number of CUDA devices, which is 0 without the CUDA back end or without a driver.
SAMEBITS_API int cuda_device_count();

}  // namespace samebits
