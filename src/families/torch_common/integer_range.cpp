#include "families/torch_common/integer_range.hpp"

#include <bit>
#include <cmath>

#include "core/checks.hpp"
#include "core/element.hpp"

namespace samebits::detail {
namespace {

bool is_wide_unsigned(DType dtype) { return dtype >= DType::UInt16; }

/// The top of Tensor.random_'s range: the largest value, or for floats 2^digits.
int64_t default_top(DType dtype) {
  if (is_floating(dtype)) return int64_t{1} << float_digits(dtype);
  if (dtype == DType::Bool) return 1;
  if (dtype == DType::UInt8) return UINT8_MAX;
  if (dtype == DType::UInt16) return UINT16_MAX;
  if (dtype == DType::UInt32) return UINT32_MAX;
  return INT64_MAX >> (64 - 8 * item_size(dtype));
}

void check_fits(std::string_view name, int64_t value, DType dtype) {
  const bool is_signed = dtype != DType::Bool && dtype != DType::UInt8 && !is_wide_unsigned(dtype);
  const bool fits =
      is_floating(dtype)
          ? std::fabs(static_cast<double>(value)) <= largest_float(dtype)
          : value <= default_top(dtype) && value >= (is_signed ? ~default_top(dtype) : 0);
  if (!fits) fail_value(name, " must fit in ", dtype, ", got ", value);
}

/// The integer that `value` rounds to in a float dtype, and the spacing of floats there.
std::pair<int64_t, int64_t> nearest_float(std::string_view name, int64_t value, DType dtype) {
  const double rounded = decode_double(encode_integer(value, dtype), dtype);
  if (!(rounded < 0x1p63 && rounded >= -0x1p63)) {
    fail_value(name, " is too large for ", dtype, ": ", value, " rounds to ", rounded);
  }
  const uint64_t size = value < 0 ? 0 - static_cast<uint64_t>(value) : value;
  const int spare_bits = static_cast<int>(std::bit_width(size)) - float_digits(dtype);
  return {static_cast<int64_t>(rounded), int64_t{1} << std::max(spare_bits, 0)};
}

void check_wide_unsigned(const TorchRelease& release, DType dtype, bool has_low, bool has_high) {
  if (!release.follows("unsigned_randint"))
    fail_type("dtype ", dtype, " needs torch_version 2.3 or later");
  if (!has_low || (!has_high && dtype == DType::UInt64))
    fail_value("dtype ", dtype, " needs low and high, as in PyTorch");
}

}  // namespace

IntegerRange IntegerRange::of_size(const TorchRelease& release, DType dtype, int64_t base,
                                   uint64_t range) {
  const bool was_wide = range >= uint64_t{1} << 32 &&
                        (dtype == DType::Int64 || (is_floating(dtype) && dtype != DType::Float16));
  const bool wide = range == 0 || was_wide ||
                    (range >= uint64_t{1} << 28 && release.follows("wide_randint_from_28_bits"));
  return {base, range, wide ? 2 : 1};
}

IntegerRange IntegerRange::of(const TorchRelease& release, DType dtype, std::optional<int64_t> low,
                              std::optional<int64_t> high) {
  check_dtype("dtype", dtype, kRandintTypes);
  if (is_wide_unsigned(dtype))
    check_wide_unsigned(release, dtype, low.has_value(), high.has_value());
  if (!low) {
    if (high) fail_value("low is needed with high");
    return {0, static_cast<uint64_t>(default_top(dtype)) + 1, item_size(dtype) == 8 ? 2 : 1};
  }
  if (!high && *low == INT64_MIN) {
    check_dtype("dtype, for all 64 bits,", dtype,
                std::array{DType::Int64, DType::BFloat16, DType::Float32, DType::Float64});
    return of_size(release, dtype, 0, 0);
  }
  if (high && *low >= *high) fail_value("low must be below high, got ", *low, " and ", *high);
  int64_t first = *low;
  int64_t last = high ? *high - 1 : default_top(dtype);
  if (is_floating(dtype) && first <= last) {
    // PyTorch pulls in a bound whose neighbour would round to a value outside.
    const auto [above, low_step] = nearest_float("low", first + 1, dtype);
    if (above < first) first = above + low_step;
    const auto [top, high_step] = nearest_float("high", last, dtype);
    if (top > last) last = top - high_step - 1;
  }
  check_fits("low", first, dtype);
  if (first > last || (first == last && !high && is_floating(dtype))) {
    fail_value("the range from low = ", *low, high ? concat(" to high = ", *high) : "",
               " has nothing to draw in ", dtype);
  }
  check_fits("high - 1", last, dtype);
  return of_size(release, dtype, first,
                 static_cast<uint64_t>(last) - static_cast<uint64_t>(first) + 1);
}

}  // namespace samebits::detail
