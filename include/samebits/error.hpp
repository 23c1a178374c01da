#pragma once

#include <stdexcept>
#include <string>

#include "samebits/export.h"

namespace samebits {

enum class ErrorKind {
  Value,   ///< An argument's value or shape is wrong.
  Type,    ///< A dtype, or the type of an attribute, is wrong.
  Memory,  ///< A result cannot be allocated.
  Device,  ///< CUDA is missing, or reported an error.
  /// The framework has a result, but samebits cannot give its bits.
  Unsupported,
};

/// What every function throws. The message names the operator, the argument and the value.
class SAMEBITS_API Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}
  ErrorKind kind() const noexcept { return kind_; }

 private:
  ErrorKind kind_;
};

}  // namespace samebits
