#include <algorithm>
#include <cmath>
#include <iostream>

#include "commands.hpp"
#include "core/element.hpp"
#include "core/index_map.hpp"
#include "input.hpp"
#include "summary.hpp"

namespace samebits::cli {
namespace {

/// An element's place among all values of its dtype. Both zeros have the same one.
uint64_t ordinal(uint64_t bits, DType dtype) {
  constexpr uint64_t kMiddle = uint64_t{1} << 63;
  if (dtype == DType::UInt64) return bits;
  if (!is_floating(dtype))
    return kMiddle + static_cast<uint64_t>(detail::decode_integer(bits, dtype));
  const uint64_t sign = uint64_t{1} << (8 * item_size(dtype) - 1);
  return (bits & sign) != 0 ? kMiddle - (bits ^ sign) : kMiddle + bits;
}

bool is_nan(uint64_t bits, DType dtype) {
  return is_floating(dtype) && std::isnan(detail::decode_double(bits, dtype));
}

Shape coordinates(int64_t position, const Shape& shape) {
  Shape result = shape;
  for (int axis = shape.rank() - 1; axis >= 0; position /= shape[axis--])
    result[axis] = position % shape[axis];
  return result;
}

bool compare_tensors(const std::string& prefix, const Tensor& a, const Tensor& b) {
  if (a.dtype() != b.dtype() || a.shape() != b.shape()) {
    std::cout << concat(prefix, "different: ", a.dtype(), " ", a.shape(), " against ", b.dtype(),
                        " ", b.shape(), "\n");
    return false;
  }
  const DType dtype = a.dtype();
  const auto left = detail::Elements::of(a);
  const auto right = detail::Elements::of(b);
  int64_t differing = 0;
  int64_t one_sided_nans = 0;
  uint64_t farthest = 0;
  std::string first;
  for (int64_t i = 0; i < a.size(); ++i) {
    const uint64_t x = detail::load_encoded(left.at(i), item_size(dtype));
    const uint64_t y = detail::load_encoded(right.at(i), item_size(dtype));
    if (x == y || (is_nan(x, dtype) && is_nan(y, dtype))) continue;
    if (differing++ == 0) {
      first = concat(coordinates(i, a.shape()), ": ", element_text(x, dtype), " against ",
                     element_text(y, dtype));
    }
    if (is_nan(x, dtype) || is_nan(y, dtype)) {
      ++one_sided_nans;
    } else {
      const auto [low, high] = std::minmax({ordinal(x, dtype), ordinal(y, dtype)});
      farthest = std::max(farthest, high - low);
    }
  }
  if (differing == 0) {
    std::cout << concat(prefix, "equal: ", dtype, " ", a.shape(), "\n");
    return true;
  }
  std::cout << concat(
      prefix, differing, " of ", a.size(), " elements differ\n", prefix, "first at ", first, "\n",
      prefix, "largest distance: ", farthest, is_floating(dtype) ? " ulp" : "",
      one_sided_nans > 0 ? concat(", apart from ", one_sided_nans, " with NaN on one side") : "",
      "\n");
  return false;
}

}  // namespace

bool compare(const std::string& first, const std::string& second) {
  const std::vector<NamedTensor> ours = load_tensors(first);
  const std::vector<NamedTensor> theirs = load_tensors(second);
  const auto nameless = [](const std::vector<NamedTensor>& all) {
    return all.size() == 1 && all[0].name.empty();
  };
  if ((ours.size() == 1 && theirs.size() == 1) || nameless(ours) || nameless(theirs)) {
    const Tensor a = load_tensor(first);
    return compare_tensors("", a, load_tensor(second));
  }
  std::map<std::string, std::pair<Tensor, Tensor>> pairs;
  for (const auto& [name, tensor] : ours) pairs[name].first = tensor;
  for (const auto& [name, tensor] : theirs) pairs[name].second = tensor;
  bool equal = true;
  for (const auto& [name, pair] : pairs) {
    const auto& [a, b] = pair;
    const bool both = a.defined() && b.defined();
    if (!both) std::cout << concat(name, ": only in ", a.defined() ? first : second, "\n");
    equal = both && compare_tensors(name + ": ", a, b) && equal;
  }
  return equal;
}

}  // namespace samebits::cli
