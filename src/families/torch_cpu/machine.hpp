#pragma once

// What decides PyTorch's CPU numbers beside the generator's state.

#include <string_view>

#include "core/element.hpp"
#include "families/torch_common/releases.hpp"

namespace samebits::detail::torch_cpu {

enum class Variant : uint8_t { X86, Arm, X86Baseline };

/// A double rounded to a float dtype in one step.
double round_once(DType dtype, double value);

/// How a machine's build of PyTorch rounds.
struct Arithmetic {
  Variant variant;

  /// Whether the compiler fused a * b + c.
  bool fuses() const { return variant != Variant::X86Baseline; }
  template <class T>
  T mad(T a, T b, T c) const {
    return fuses() ? std::fma(a, b, c) : a * b + c;
  }

  /// Arm converts a double to float16 itself. All others go by way of float32.
  double narrow(DType dtype, double value) const {
    const bool once = variant == Variant::Arm && dtype == DType::Float16;
    return once ? round_once(dtype, value) : round_to(dtype, value);
  }
  uint64_t encode(DType dtype, double value) const {
    return encode_double(narrow(dtype, value), dtype);
  }
};

struct Machine : Arithmetic {
  TorchRelease release;

  /// Throws for a name or a release that is not known.
  static Machine of(std::string_view cpu, std::string_view torch_version);

  /// Whether bernoulli and exponential are MKL's.
  bool has_mkl() const { return variant != Variant::Arm && !release.follows("cpu_without_mkl"); }
  /// A number that an elementwise operator takes beside a tensor of this dtype.
  double scalar(DType dtype, double value) const {
    const double once = round_once(dtype, value);
    const double narrowed = narrow(dtype, value);
    return once == narrowed || release.follows("cpu_scalars_round_once") ? once : narrowed;
  }
};

}  // namespace samebits::detail::torch_cpu
