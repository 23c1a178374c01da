#pragma once

// The parameters of distributions, which PyTorch checks in code that all devices share.

#include <utility>

#include "core/checks.hpp"
#include "core/element.hpp"

namespace samebits::detail {

/// The dtypes of randperm. PyTorch has no bfloat16 kernel on CUDA.
inline constexpr std::array kPermutationTypes = {DType::UInt8,   DType::Int8,   DType::Int16,
                                                 DType::Int32,   DType::Int64,  DType::Float16,
                                                 DType::Float32, DType::Float64};

/// A parameter in the type that the kernel computes in. A NaN loses its payload, as the vector
/// kernels require.
inline double arithmetic_value(double value, DType dtype) {
  if (std::isnan(value)) return NAN;
  return dtype == DType::Float64 ? value : static_cast<float>(value);
}

inline void check_uniform(DType dtype, double low, double high) {
  check_dtype("dtype", dtype, kFloats);
  const double largest = largest_float(dtype);
  for (const auto& [name, bound] : {std::pair{"low", low}, {"high", high}}) {
    if (!(std::fabs(bound) <= largest))
      fail_value(name, " must be finite in ", dtype, ", got ", bound);
  }
  if (low > high) fail_value("low must be at most high, got ", low, " and ", high);
  if (high - low > largest)
    fail_value("high - low must be finite in ", dtype, ", got ", high, " - ", low);
}

inline void check_exponential(DType dtype, double rate) {
  check_dtype("dtype", dtype, kFloats);
  if (!(rate > 0)) fail_value("rate must be above 0, got ", rate);
}

/// Whether multinomial takes a number as a weight.
SAMEBITS_HD bool is_weight(double x) { return x >= 0 && x < INFINITY; }

}  // namespace samebits::detail
