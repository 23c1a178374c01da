#pragma once

#include "core/portable.hpp"

namespace samebits::detail {

/// Coefficients as bit patterns, from the highest degree down. As a type, they reach host code,
/// device code and vector code alike.
template <class Real, auto... Bits>
struct Polynomial {};

/// Evaluates a polynomial, with one fused multiply-add for each step.
template <class Real, auto Leading, auto... Rest>
SAMEBITS_HD Real horner(Polynomial<Real, Leading, Rest...> /*coefficients*/, Real x) {
  Real sum = bit_cast<Real>(Leading);
  ((sum = std::fma(sum, x, bit_cast<Real>(Rest))), ...);
  return sum;
}

}  // namespace samebits::detail
