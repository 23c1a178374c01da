#include "families/torch_cpu/machine.hpp"

#include <algorithm>

#include "core/errors.hpp"

namespace samebits::detail::torch_cpu {

double round_once(DType dtype, double value) {
  auto single = static_cast<float>(value);
  if (item_size(dtype) > 2 || single == value || !std::isfinite(single))
    return round_to(dtype, value);
  // Of the two floats around the value, the odd one is never a tie for the next rounding.
  const auto bits = bit_cast<uint32_t>(single);
  single = bit_cast<float>((std::fabs(single) > std::fabs(value) ? bits - 1 : bits) | 1);
  return round_to(dtype, single);
}

Machine Machine::of(std::string_view cpu, std::string_view torch_version) {
  static constexpr std::array<std::string_view, 3> kNames = {"x86", "arm", "x86-baseline"};
  const auto index = std::find(kNames.begin(), kNames.end(), cpu) - kNames.begin();
  if (index == std::ssize(kNames))
    fail_value("cpu must be ", alternatives(kNames), ", got '", cpu, "'");
  return {{static_cast<Variant>(index)}, TorchRelease(torch_version)};
}

}  // namespace samebits::detail::torch_cpu
