#pragma once

// .npy and .safetensors, as bytes. A reader's tensors are views of those bytes where they can be.

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/errors.hpp"
#include "samebits/tensor.hpp"

namespace samebits::cli {

using detail::alternatives;
using detail::concat;
using detail::fail_value;

inline constexpr size_t kMaxNpyHeader = size_t{1} << 16;
inline constexpr size_t kMaxSafetensorsHeader = size_t{16} << 20;

struct NamedTensor {
  std::string name;
  Tensor tensor;
};

struct TensorHeader {
  std::string name;
  DType dtype;
  Shape shape;
};

/// It goes by the content, not by a file's name. `only` picks one tensor of a safetensors file.
std::vector<NamedTensor> read_tensors(std::string_view bytes, const std::string* only = nullptr);

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";
Tensor read_npy(std::string_view bytes);
/// What precedes the row-major, little-endian elements.
std::string npy_header(const TensorHeader& tensor);

std::vector<NamedTensor> read_safetensors(std::string_view bytes, const std::string* only);
/// What precedes the elements of all the tensors, in this order.
std::string safetensors_header(std::span<const TensorHeader> tensors);

/// Text from a file, made safe and short enough for a one-line message.
std::string quoted(std::string_view text);

}  // namespace samebits::cli
