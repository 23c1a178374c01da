#pragma once

// The random functions of TensorFlow.js.

#include <optional>
#include <string>
#include <variant>

#include "samebits/tensor.hpp"

namespace samebits {

/// None (the result is not reproducible), a number, UTF-8 text or UTF-16 code units.
using TfjsSeed = std::variant<std::monostate, double, std::string, std::u16string>;

}  // namespace samebits

#include "samebits/generated/tfjs.hpp"
