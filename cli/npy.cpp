#include <algorithm>
#include <charconv>
#include <optional>

#include "core/element.hpp"
#include "core/shapes.hpp"
#include "formats.hpp"

namespace samebits::cli {
namespace {

/// NumPy's type string without its byte order, such as "f4".
std::string type_code(DType dtype) {
  return concat(dtype == DType::Bool ? "b" : dtype_name(dtype).substr(0, 1), item_size(dtype));
}

/// The header is a Python dict literal with three keys.
class HeaderParser {
 public:
  explicit HeaderParser(std::string_view text) : rest_(text) {
    expect("{");
    while (!accept("}")) {
      entry();
      if (!accept(",") && !rest_.starts_with("}")) malformed();
    }
    if (!descr || !fortran_order || !shape)
      fail_value("the .npy header lacks descr, fortran_order or shape");
  }

  std::optional<std::string_view> descr;
  std::optional<bool> fortran_order;
  std::optional<Shape> shape;

 private:
  void entry() {
    const std::string_view key = string();
    expect(":");
    if (key == "descr") {
      if (accept("[")) fail_value("structured arrays are not supported; save one field");
      descr = string();
    } else if (key == "fortran_order") {
      fortran_order = accept("True");
      if (!*fortran_order) expect("False");
    } else if (key == "shape") {
      shape = sizes();
    } else {
      fail_value("the .npy header has an unknown key ", quoted(key));
    }
  }

  Shape sizes() {
    Shape result;
    expect("(");
    while (!accept(")")) {
      int64_t size = 0;
      const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), size);
      if (error != std::errc()) malformed();
      rest_.remove_prefix(end - rest_.data());
      result.push_back(size);
      accept("L");  // Python 2
      if (!accept(",") && !rest_.starts_with(")")) malformed();
    }
    return result;
  }

  std::string_view string() {
    const char quote = accept("'") ? '\'' : '"';
    if (quote == '"') expect("\"");
    const size_t end = rest_.find(quote);
    if (end == std::string_view::npos) malformed();
    const std::string_view result = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return result;
  }

  bool accept(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  void expect(std::string_view token) {
    if (!accept(token)) malformed();
  }

  [[noreturn]] void malformed() const {
    fail_value("the .npy header is malformed at ", quoted(rest_));
  }

  std::string_view rest_;
};

DType dtype_of_descr(std::string_view descr) {
  const std::string_view code = descr.substr(descr.find_first_of("<>|=") == 0 ? 1 : 0);
  for (int i = 0; i < kDTypeCount; ++i) {
    const auto dtype = static_cast<DType>(i);
    if (dtype != DType::BFloat16 && type_code(dtype) == code) return dtype;
  }
  if (code.starts_with("O"))
    fail_value("the array holds pickled Python objects; save it with a numeric dtype");
  if (code == "V2")
    fail_value(".npy cannot say that an array is bfloat16; save it as .safetensors");
  fail_value("the dtype ", quoted(descr), " is not supported; save bool, integers or floats");
}

std::string_view take(std::string_view& bytes, size_t count, std::string_view what) {
  if (bytes.size() < count) {
    fail_value("the file is truncated: ", what, " needs ", count, " bytes, and ", bytes.size(),
               " remain");
  }
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

}  // namespace

Tensor read_npy(std::string_view bytes) {
  const int major =
      static_cast<uint8_t>(take(bytes, kNpyMagic.size() + 2, "the signature")[kNpyMagic.size()]);
  if (major < 1 || major > 3) fail_value(".npy versions 1 to 3 are supported, got ", major);
  const int length_size = major == 1 ? 2 : 4;
  const uint64_t length =
      detail::load_encoded(take(bytes, length_size, "the header's length").data(), length_size);
  const std::string_view text = take(bytes, length, "the header");
  if (length > kMaxNpyHeader)
    fail_value("the header has ", length, " bytes, above the limit of ", kMaxNpyHeader);

  const HeaderParser header(text);
  const DType dtype = dtype_of_descr(*header.descr);
  const Shape& shape = *header.shape;
  const int size = item_size(dtype);
  const std::string_view data =
      take(bytes, detail::checked_bytes(shape, dtype), concat("shape ", shape));
  if (bytes.starts_with(kNpyMagic))
    fail_value("the file holds several arrays, one after the other; save one");

  Shape strides = detail::dense_strides(shape, size);
  int64_t step = size;
  for (int axis = 0; *header.fortran_order && axis < shape.rank(); step *= shape[axis++])
    strides[axis] = step;
  Tensor result = Tensor(const_cast<char*>(data.data()), dtype, shape, strides).read_only();
  if (!header.descr->starts_with(">")) return result;

  result = result.to(dtype);
  auto* element = static_cast<uint8_t*>(result.data());
  for (int64_t i = 0; i < result.size(); ++i, element += size)
    std::reverse(element, element + size);
  return result;
}

std::string npy_header(const TensorHeader& tensor) {
  constexpr size_t kAlignment = 64;
  constexpr size_t kPrefix = kNpyMagic.size() + 4;
  std::string sizes;
  for (const int64_t size : tensor.shape) sizes += concat(sizes.empty() ? "" : ", ", size);
  std::string text = concat("{'descr': '", item_size(tensor.dtype) == 1 ? "|" : "<",
                            type_code(tensor.dtype), "', 'fortran_order': False, 'shape': (", sizes,
                            tensor.shape.rank() == 1 ? "," : "", "), }");
  text.append(kAlignment - 1 - (kPrefix + text.size()) % kAlignment, ' ') += '\n';
  const std::string version_and_length = {1, 0, static_cast<char>(text.size() % 256),
                                          static_cast<char>(text.size() / 256)};
  return concat(kNpyMagic, version_and_length, text);
}

}  // namespace samebits::cli
