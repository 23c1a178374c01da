#include "core/checks.hpp"

#include <algorithm>
#include <cfloat>

#include "core/element.hpp"

namespace samebits::detail {

void check_dtype(std::string_view name, DType dtype, std::span<const DType> allowed) {
  if (std::find(allowed.begin(), allowed.end(), dtype) == allowed.end()) {
    fail_type(name, " must be ", alternatives(allowed), ", got ", dtype);
  }
}

void check_probability(double p) {
  if (!(p >= 0 && p <= 1)) fail_value("p must be in [0, 1], got ", p);
}

double largest_float(DType dtype) {
  if (dtype == DType::Float16) return from_float16(0x7BFF);
  if (dtype == DType::BFloat16) return from_bfloat16(0x7F7F);
  return dtype == DType::Float32 ? FLT_MAX : DBL_MAX;
}

int float_digits(DType dtype) {
  if (dtype == DType::Float16) return 11;
  if (dtype == DType::BFloat16) return 8;
  return dtype == DType::Float32 ? FLT_MANT_DIG : DBL_MANT_DIG;
}

}  // namespace samebits::detail
