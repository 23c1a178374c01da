#include "formats.hpp"

#include <algorithm>

#include "core/printed.hpp"
#include "core/shapes.hpp"
#include "literal.hpp"

namespace samebits::cli {

namespace {

bool is_control(char c) { return static_cast<unsigned char>(c) < ' ' || c == '\x7F'; }

bool looks_like_text(std::string_view bytes) {
  constexpr size_t kEnough = 4096;
  bytes = bytes.substr(0, kEnough);
  return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF") ||
         std::none_of(bytes.begin(), bytes.end(),
                      [](char c) { return is_control(c) && c != '\t' && c != '\n' && c != '\r'; });
}

Tensor read_raw(std::string_view bytes, std::string_view form) {
  const size_t colon = form.find(':');
  const DType dtype = parse_dtype(form.substr(0, colon));
  const Tensor sizes = parse_literal(form.substr(colon + 1), LiteralKind::Sizes);
  if (sizes.dtype() != DType::Int64 || sizes.rank() > 1)
    fail_value(cli::quoted(form.substr(colon + 1)), " is not a shape");
  const Shape shape(sizes.values<int64_t>());
  if (detail::checked_bytes(shape, dtype) != std::ssize(bytes)) {
    fail_value(dtype, " ", shape, " takes ", detail::checked_bytes(shape, dtype),
               " bytes, and the file has ", bytes.size());
  }
  return Tensor::view(bytes.data(), dtype, shape);
}

TensorFile read_text(std::string_view text) {
  const detail::Printed read = detail::read_printed(text);
  return {
      {{"", read.dtype ? read.numbers.to(*read.dtype) : read.numbers, !read.dtype, read.is_cut}},
      {},
      std::string(text)};
}

}  // namespace

std::string printable(std::string text) {
  std::replace_if(text.begin(), text.end(), is_control, '?');
  return text;
}

TensorFile read_tensors(std::string_view bytes, const std::string* only) {
  if (bytes.empty()) fail_value("the file is empty");
  if (bytes.starts_with(kNpyMagic) || kNpyMagic.starts_with(bytes)) {
    if (only != nullptr) fail_value("a .npy file holds one tensor, which has no name");
    return {{{"", read_npy(bytes)}}};
  }
  // A safetensors file starts with a length, whose bytes can look like any of the magic numbers.
  const bool has_length = bytes.size() > 8 && bytes.substr(5, 3) == std::string_view("\0\0\0", 3);
  if (has_length && bytes[8] == '{') return read_safetensors(bytes, only);
  if (only != nullptr && only->find(':') != std::string::npos)
    return {{{"", read_raw(bytes, *only)}}};
  // Only nested braces have one where a safetensors header begins.
  const bool has_header = bytes.size() > 8 && bytes[8] == '{' && bytes[0] != '{';
  if (only == nullptr && !has_header && looks_like_text(bytes)) return read_text(bytes);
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
             "neither .npy nor .safetensors nor text. For raw bytes, write FILE:DTYPE:SHAPE");
}

}  // namespace samebits::cli
