#include "diagnosis/pair.hpp"

#include <algorithm>

#include "core/checks.hpp"
#include "core/element.hpp"
#include "core/text.hpp"

namespace samebits::detail::diagnosis {
namespace {

/// The distinct sizes among some of a tensor's finite elements, in ascending order.
std::vector<double> distinct_sizes(const Tensor& tensor, int64_t begin, int64_t end, int64_t step) {
  std::vector<double> sizes;
  for (int64_t i = begin; i < end; i += step) {
    const double size = std::fabs(Number::at(tensor, i).nearest);
    if (std::isfinite(size)) sizes.push_back(size);
  }
  std::sort(sizes.begin(), sizes.end());
  sizes.erase(std::unique(sizes.begin(), sizes.end()), sizes.end());
  return sizes;
}

}  // namespace

Number Number::at(const Tensor& contiguous, int64_t position) {
  const DType dtype = contiguous.dtype();
  const auto* address =
      static_cast<const uint8_t*>(contiguous.data()) + position * item_size(dtype);
  if (is_floating(dtype)) return {load_double(address, dtype)};
  // Each half of the integer is exact as a double, and so is the error of their sum.
  const int64_t integer = load_integer(address, dtype);
  const double high = dtype == DType::UInt64
                          ? 0x1p32 * static_cast<double>(static_cast<uint64_t>(integer) >> 32)
                          : 0x1p32 * static_cast<double>(integer >> 32);
  const auto low = static_cast<double>(static_cast<uint32_t>(integer));
  const double nearest = high + low;
  return {nearest, low - (nearest - high)};
}

Pair::Pair(const Tensor& first, const Tensor& second) : first_(first), second_(second) {
  if (!is_floating(first.dtype()) || !is_floating(second.dtype())) return;
  const int digits = std::min(float_digits(first.dtype()), float_digits(second.dtype()));
  // Functions in float32 err by some ulps. In 16 bits, only the last roundings show.
  usual_error_ = std::ldexp(digits > 16 ? 128.0 : 4.0, -digits);
  rare_error_ = digits > 16 ? 64 * usual_error_ : usual_error_;
  // Each size counts once, so that a mask's -1e9 is not typical however often it stands there.
  const std::vector<double> sizes = distinct_sizes(first, 0, size(), size() / 1001 + 1);
  typical_size_ = sizes.empty() ? 0 : sizes[(sizes.size() - 1) / 2];
}

bool Pair::is_within(int64_t i, int64_t j, double relative_error) const {
  const Number x = Number::at(first_, i);
  const Number y = Number::at(second_, j);
  if (x.is_same(y)) return true;
  // An error is measured against the typical size too, since values near 0 come from cancellation.
  const double size = std::max(std::min(std::fabs(x.nearest), std::fabs(y.nearest)), typical_size_);
  return std::isfinite(size) && x.distance_to(y) <= relative_error * size;
}

bool Pair::run_agrees(int64_t i, int64_t j) const {
  if (std::max(i, j) + kRun > size()) return false;
  for (int64_t k = 0; k < kRun; ++k) {
    if (!near(i + k, j + k)) return false;
  }
  return std::ssize(distinct_sizes(first_, i, i + kRun, 1)) > kRun / 2;
}

int64_t Pair::common_start() const {
  int64_t end = 0;
  while (end < size() && near(end, end)) ++end;
  return end;
}

std::string Pair::equal_up_to(int64_t end) const {
  double error = 0;
  for (int64_t i = 0; i < end; ++i) {
    if (!same(i, i))
      error = std::max(error, Number::at(first_, i).distance_to(Number::at(second_, i)));
  }
  return concat(error == 0 ? "equal" : concat("within ", rough_text(error), " of each other"),
                " up to index ", end);
}

std::string python_tuple(const Shape& shape) {
  const std::string list = to_string(shape);
  return concat("(", list.substr(1, list.size() - 2), shape.rank() == 1 ? ",)" : ")");
}

}  // namespace samebits::detail::diagnosis
