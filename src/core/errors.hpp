#pragma once

#include <array>
#include <charconv>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "samebits/tensor.hpp"

namespace samebits::detail {

inline void append(std::string& text, std::string_view part) { text += part; }
inline void append(std::string& text, DType dtype) { text += dtype_name(dtype); }
inline void append(std::string& text, const Shape& shape) { text += to_string(shape); }
inline void append(std::string& text, Device device) { text += to_string(device); }

template <class T>
requires std::is_arithmetic_v<T>
void append(std::string& text, T number) {
  std::array<char, 32> digits{};
  text.append(digits.data(),
              std::to_chars(digits.data(), digits.data() + digits.size(), number).ptr);
}

/// Joins text, numbers, dtypes, shapes and devices.
template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  (append(text, parts), ...);
  return text;
}

/// Joins items as "a", "a or b", "a, b or c".
template <class Range>
std::string alternatives(const Range& items) {
  std::string text;
  size_t left = std::size(items);
  for (const auto& item : items) {
    append(text, item);
    if (--left > 0) text += left > 1 ? ", " : " or ";
  }
  return text;
}

template <class... Parts>
[[noreturn, gnu::cold]] void fail_value(const Parts&... parts) {
  throw Error(ErrorKind::Value, concat(parts...));
}

template <class... Parts>
[[noreturn, gnu::cold]] void fail_type(const Parts&... parts) {
  throw Error(ErrorKind::Type, concat(parts...));
}

template <class... Parts>
[[noreturn, gnu::cold]] void fail_unsupported(const Parts&... parts) {
  throw Error(ErrorKind::Unsupported, concat(parts...));
}

}  // namespace samebits::detail
