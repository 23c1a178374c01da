#pragma once

#include <cstdint>
#include <string_view>
#include <type_traits>

#include "samebits/export.h"

namespace samebits {

/// Element types. The C interface uses the same numbers. Only randint gives the last three.
enum class DType : uint8_t {
  Bool,
  UInt8,
  Int8,
  Int16,
  Int32,
  Int64,
  Float16,
  BFloat16,
  Float32,
  Float64,
  UInt16,
  UInt32,
  UInt64,
};
inline constexpr int kDTypeCount = 13;

/// Bytes per element.
constexpr int item_size(DType dtype) {
  switch (dtype) {
    case DType::Bool:
    case DType::UInt8:
    case DType::Int8:
      return 1;
    case DType::Int16:
    case DType::UInt16:
    case DType::Float16:
    case DType::BFloat16:
      return 2;
    case DType::Int32:
    case DType::UInt32:
    case DType::Float32:
      return 4;
    default:
      return 8;
  }
}

constexpr bool is_floating(DType dtype) {
  return dtype >= DType::Float16 && dtype <= DType::Float64;
}

/// NumPy's name, such as "float32".
SAMEBITS_API std::string_view dtype_name(DType dtype);
SAMEBITS_API DType parse_dtype(std::string_view name);

/// The dtype of an arithmetic C++ type.
template <class T>
constexpr DType dtype_of() {
  static_assert(std::is_arithmetic_v<T> && sizeof(T) <= 8);
  if constexpr (std::is_same_v<std::remove_cv_t<T>, bool>) {
    return DType::Bool;
  } else if constexpr (std::is_floating_point_v<T>) {
    return sizeof(T) == 4 ? DType::Float32 : DType::Float64;
  } else if constexpr (sizeof(T) == 1) {
    return std::is_signed_v<T> ? DType::Int8 : DType::UInt8;
  } else if constexpr (sizeof(T) == 2) {
    return std::is_signed_v<T> ? DType::Int16 : DType::UInt16;
  } else if constexpr (sizeof(T) == 4) {
    return std::is_signed_v<T> ? DType::Int32 : DType::UInt32;
  } else {
    return std::is_signed_v<T> ? DType::Int64 : DType::UInt64;
  }
}

}  // namespace samebits
