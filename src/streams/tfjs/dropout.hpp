#pragma once

#include <string>

#include "engines/alea.hpp"

namespace samebits::detail {

/// A number as JavaScript prints it, which is how it becomes a seed.
std::string javascript_text(double number);

/// TF.js multiplies an element by floor(u + keep) / keep. That floor is the number of these
/// thresholds that the draw reaches; kNever is above every draw.
struct TfjsPlan {
  static constexpr int64_t kNever = int64_t{1} << 32;

  Alea state;
  int64_t kept_from;
  int64_t doubled_from;
  float scale;
  /// The number of draws.
  int64_t count;
};

TfjsPlan plan_tfjs_dropout(const Alea& state, double rate, int64_t count);

}  // namespace samebits::detail
