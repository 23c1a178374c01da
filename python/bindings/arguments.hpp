#pragma once

// Reads Python values other than arrays.

#include <nanobind/nanobind.h>

#include <optional>
#include <string>
#include <string_view>

#include "core/errors.hpp"
#include "samebits/samebits.hpp"

namespace samebits::python {

namespace nb = nanobind;

/// A value and what to call it in an error.
class Argument {
 public:
  Argument(std::string_view function, std::string_view name, nb::handle value)
      : function_(function), name_(name), value_(value) {}

  nb::handle value() const { return value_; }
  std::string_view name() const { return name_; }
  bool is_none() const { return value_.is_none(); }
  /// How an error begins, such as "dropout: x".
  std::string label() const { return detail::concat(function_, ": ", name_); }
  /// Another value under the same name.
  Argument with(nb::handle value) const { return {function_, name_, value}; }

  [[noreturn]] void wrong_type(std::string_view expected) const;
  [[noreturn]] void wrong_value(std::string_view expected) const;

  bool flag() const;
  double number() const;
  int64_t integer() const;
  std::optional<int64_t> optional_integer() const;
  uint64_t offset() const;
  uint64_t seed() const;
  /// UTF-8, in which lone surrogates survive.
  std::string text() const;
  /// An integer, or a sequence of them.
  Shape shape() const;
  std::optional<Shape> optional_shape() const;
  /// Sizes, in which an entry of None becomes -1.
  std::optional<Shape> noise_shape(bool allows_negative) const;
  /// None, or slices, integers and at most one ellipsis. Bit i of `indexed` says that axis i has an
  /// integer.
  Region region(const Shape& whole, uint32_t& indexed) const;
  /// A name, or a samebits.Gpu.
  std::string gpu() const;
  /// A vector for each feature. With `values`, a square matrix is refused, since its features could
  /// be its rows or its columns.
  nb::tuple vectors(bool values) const;
  /// The items of any iterable but a string.
  nb::tuple items(std::string_view expected) const;

 private:
  nb::object index(std::string_view expected) const;
  std::string shown() const;

  std::string_view function_;
  std::string_view name_;
  nb::handle value_;
};

/// Binds a function of handles, any of which may be None.
template <class Result, class... Handles>
void define(nb::module_& module, const char* name, Result (*function)(Handles...)) {
  module.def(name, function, (static_cast<void>(sizeof(Handles)), nb::arg().none())...);
}

}  // namespace samebits::python
