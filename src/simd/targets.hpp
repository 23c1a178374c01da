#pragma once

// The instruction sets that kernels are compiled for, and the choice among them.

#include <cstdint>
#include <string_view>
#include <vector>

namespace samebits::detail::simd {

enum class Target : uint8_t { Avx512, Avx2, Neon, Scalar };

std::string_view name_of(Target target);
/// The targets that this build and this processor share, best first. The last is Scalar.
std::vector<Target> available_targets();
/// The target in use. The first call throws if SAMEBITS_CPU_TARGET names none that is available.
Target current_target();

const char* highway_version();

}  // namespace samebits::detail::simd
