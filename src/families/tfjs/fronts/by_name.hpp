#pragma once

#include "registry/operator.hpp"
#include "samebits/tfjs.hpp"

namespace samebits::detail::tfjs {

inline TfjsSeed seed_of(const ops::Attribute& seed) {
  if (const auto* number = std::get_if<double>(&seed)) return *number;
  if (const auto* text = std::get_if<std::string>(&seed)) return *text;
  return {};
}

}  // namespace samebits::detail::tfjs
