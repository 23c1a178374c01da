#include "formats.hpp"

namespace samebits::cli {

std::string quoted(std::string_view text) {
  constexpr size_t kLongest = 60;
  std::string result = "'";
  for (const char c : text.substr(0, kLongest)) {
    result += static_cast<unsigned char>(c) < ' ' || c == '\x7F' ? '?' : c;
  }
  return result + (text.size() > kLongest ? "...'" : "'");
}

std::vector<NamedTensor> read_tensors(std::string_view bytes, const std::string* only) {
  if (bytes.empty()) fail_value("the file is empty");
  if (bytes.starts_with(kNpyMagic) || kNpyMagic.starts_with(bytes)) {
    if (only != nullptr) fail_value("a .npy file holds one tensor, which has no name");
    return {{"", read_npy(bytes)}};
  }
  // A safetensors file starts with a length, whose bytes can look like any of the magic numbers.
  const bool has_length = bytes.size() > 8 && bytes.substr(5, 3) == std::string_view("\0\0\0", 3);
  if (has_length && bytes[8] == '{') return read_safetensors(bytes, only);
  if (bytes.starts_with("PK")) {
    fail_value(
        "this is a zip archive, such as a .npz or .pt file. Save the tensor with numpy.save or "
        "safetensors");
  }
  if (bytes.size() > 1 && bytes[0] == '\x80' && bytes[1] >= 2 && bytes[1] <= 5) {
    fail_value(
        "this is a pickle, such as an old .pt file. Save the tensor with numpy.save or "
        "safetensors");
  }
  if (bytes.size() > 8 && bytes[8] == '{') return read_safetensors(bytes, only);
  fail_value(bytes.size() <= 8 ? "the file is truncated, or " : "the file is ",
             "neither .npy nor .safetensors");
}

}  // namespace samebits::cli
