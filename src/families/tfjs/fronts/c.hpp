#pragma once

#include "samebits/tfjs.hpp"

namespace samebits::detail::c {

inline TfjsSeed to_tfjs_seed(const char* text, const double* number) {
  if (text != nullptr) return std::string(text);
  return number != nullptr ? TfjsSeed(*number) : TfjsSeed();
}

}  // namespace samebits::detail::c
