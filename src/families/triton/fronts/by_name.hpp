#pragma once

#include "families/triton/values.hpp"
#include "registry/operator.hpp"
#include "samebits/triton.hpp"

namespace samebits::detail::triton {

/// The range that the attributes describe, or none if the offsets are an input.
inline std::optional<samebits::triton::OffsetRange> range_of(const Arguments& arguments) {
  const std::optional<Shape> shape = arguments.optional_sizes("shape");
  const auto start = arguments.get<int64_t>("start");
  const auto step = arguments.get<int64_t>("step");
  if (shape.has_value() == arguments.has("offsets"))
    fail_value("give offsets, or the shape of a range of them; got ", shape ? "both" : "neither");
  if (shape) return samebits::triton::OffsetRange{*shape, start, step};
  if (start != 0 || step != 1)
    fail_value("start and step go with shape, not with offsets; got ", start, " and ", step);
  return {};
}

inline samebits::triton::Offsets offsets_of(const Arguments& arguments) {
  if (const auto range = range_of(arguments)) return *range;
  return arguments.tensor("offsets");
}

}  // namespace samebits::detail::triton
