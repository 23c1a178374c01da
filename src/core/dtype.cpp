#include "samebits/dtype.hpp"

#include <array>

#include "core/errors.hpp"

namespace samebits {
namespace {

constexpr std::array<std::string_view, kDTypeCount> kNames = {
    "bool",     "uint8",   "int8",    "int16",  "int32",  "int64", "float16",
    "bfloat16", "float32", "float64", "uint16", "uint32", "uint64"};

}  // namespace

std::string_view dtype_name(DType dtype) {
  const auto index = static_cast<size_t>(dtype);
  return index < kNames.size() ? kNames[index] : "an unknown dtype";
}

DType parse_dtype(std::string_view name) {
  for (size_t i = 0; i < kNames.size(); ++i) {
    if (kNames[i] == name) return static_cast<DType>(i);
  }
  detail::fail_type("dtype must be ", detail::alternatives(kNames), ", got '", name, "'");
}

}  // namespace samebits
