#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "core/portable.hpp"
#include "core/shapes.hpp"
#include "formats.hpp"

namespace samebits::cli {
namespace {

using nlohmann::json;

/// The format's names of the dtypes, in the order of DType.
constexpr std::array<std::string_view, kDTypeCount> kTypeNames = {
    "BOOL", "U8", "I8", "I16", "I32", "I64", "F16", "BF16", "F32", "F64", "U16", "U32", "U64"};
constexpr size_t kLengthBytes = 8;

/// Refuses deep nesting and long lists, which would take memory many times the header's size. The
/// JSON parser's callback could refuse them too, but makes its time quadratic in the number of
/// tensors. It returns the number of keys.
size_t check_nesting(std::string_view text) {
  constexpr size_t kDeepest = 8;
  constexpr int kMostInLists = 256;
  std::string open;
  int in_lists = 0;
  size_t keys = 0;
  bool in_string = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') in_string = !in_string;
    if (in_string) {
      if (c == '\\') ++i;
      continue;
    }
    if (c == ':') ++keys;
    if (c == '{' || c == '[') open += c;
    if ((c == '}' || c == ']') && !open.empty()) open.pop_back();
    if (open.size() > kDeepest) fail_value("the safetensors header is nested too deeply");
    in_lists = open.find('[') == std::string::npos ? 0 : in_lists + (c == ',' ? 1 : 0);
    if (in_lists > kMostInLists) fail_value("the safetensors header has too long a list");
  }
  return keys;
}

size_t keys_of(const json& value) {
  size_t keys = value.is_object() ? value.size() : 0;
  if (!value.is_structured()) return keys;
  for (const json& item : value) keys += keys_of(item);
  return keys;
}

/// Checks the ranges of all the tensors, also when only one is read.
void check_disjoint(const json& header) {
  std::vector<std::tuple<uint64_t, uint64_t, const std::string*>> spans;
  for (auto entry = header.begin(); entry != header.end(); ++entry) {
    const json range = entry->is_object() ? entry->value("data_offsets", json()) : json();
    if (range.is_array() && range.size() == 2 && range[0].is_number_unsigned() &&
        range[1].is_number_unsigned() && range[0] < range[1]) {
      spans.emplace_back(range[0], range[1], &entry.key());
    }
  }
  std::sort(spans.begin(), spans.end());
  for (size_t i = 1; i < spans.size(); ++i) {
    if (std::get<0>(spans[i]) >= std::get<1>(spans[i - 1])) continue;
    fail_value("tensors ", cli::quoted(*std::get<2>(spans[i - 1])), " and ",
               cli::quoted(*std::get<2>(spans[i])), " overlap");
  }
}

json parse_header(std::string_view text) {
  const size_t keys = check_nesting(text);
  json header = json::parse(text, nullptr, false);
  if (!header.is_object()) fail_value("the safetensors header is not valid JSON");
  if (keys_of(header) != keys) fail_value("the safetensors header has a duplicate key");
  check_disjoint(header);
  return header;
}

std::vector<int64_t> sizes_at(const json& entry, const char* key) {
  if (!entry.contains(key) || !entry[key].is_array()) fail_value("its ", key, " is missing");
  std::vector<int64_t> sizes;
  for (const json& size : entry[key]) {
    if (!size.is_number_unsigned() || size.get<uint64_t>() > INT64_MAX) {
      fail_value("its ", key, " must be of integers from 0");
    }
    sizes.push_back(size.get<int64_t>());
  }
  return sizes;
}

Tensor read_entry(const json& entry, std::string_view data) {
  if (!entry.contains("dtype") || !entry["dtype"].is_string()) fail_value("its dtype is missing");
  const auto type = entry["dtype"].get<std::string>();
  const auto* found = std::find(kTypeNames.begin(), kTypeNames.end(), type);
  if (found == kTypeNames.end()) fail_value("the dtype ", cli::quoted(type), " is not supported");
  const auto dtype = static_cast<DType>(found - kTypeNames.begin());
  const Shape shape = sizes_at(entry, "shape");
  const int64_t bytes = detail::checked_bytes(shape, dtype);
  const std::vector<int64_t> range = sizes_at(entry, "data_offsets");
  if (range.size() != 2 || range[1] - range[0] != bytes) {
    fail_value("its data_offsets do not span the ", bytes, " bytes of shape ", shape);
  }
  if (range[1] > std::ssize(data)) {
    fail_value("the file is truncated: the data should reach ", range[1], " bytes, and has ",
               data.size());
  }
  return Tensor::view(data.data() + range[0], dtype, shape);
}

}  // namespace

TensorFile read_safetensors(std::string_view bytes, const std::string* only) {
  const auto length = detail::load<uint64_t>(bytes.data());
  bytes.remove_prefix(kLengthBytes);
  if (length > bytes.size()) {
    fail_value("the file is truncated: the header needs ", length, " bytes, and ", bytes.size(),
               " remain");
  }
  if (length > kMaxSafetensorsHeader) {
    fail_value("the header has ", length, " bytes, above the limit of ", kMaxSafetensorsHeader);
  }
  const json header = parse_header(bytes.substr(0, length));
  std::vector<NamedTensor> tensors;
  for (auto entry = header.begin(); entry != header.end(); ++entry) {
    const std::string& name = entry.key();
    if (name == "__metadata__" || (only != nullptr && name != *only)) continue;
    try {
      tensors.push_back({name, read_entry(*entry, bytes.substr(length))});
    } catch (const Error& error) {
      fail_value("tensor ", cli::quoted(name), ": ", error.what());
    }
  }
  if (only != nullptr && tensors.empty()) fail_value("there is no tensor ", cli::quoted(*only));
  Metadata metadata;
  if (const auto found = header.find("__metadata__"); found != header.end() && found->is_object()) {
    for (auto entry = found->begin(); entry != found->end(); ++entry) {
      if (entry->is_string()) metadata[entry.key()] = entry->get<std::string>();
    }
  }
  return {tensors, metadata};
}

std::string safetensors_header(std::span<const TensorHeader> tensors, const Metadata& metadata) {
  json header = json::object();
  if (!metadata.empty()) header["__metadata__"] = metadata;
  int64_t offset = 0;
  for (const auto& [name, dtype, shape] : tensors) {
    const int64_t end = offset + detail::checked_bytes(shape, dtype);
    header[name] = {{"dtype", kTypeNames[static_cast<size_t>(dtype)]},
                    {"shape", std::vector(shape.begin(), shape.end())},
                    {"data_offsets", {offset, end}}};
    offset = end;
  }
  std::string text = header.dump(-1, ' ', false, json::error_handler_t::replace);
  text.resize(detail::round_up(std::ssize(text), kLengthBytes), ' ');
  std::string length(kLengthBytes, '\0');
  detail::store<uint64_t>(length.data(), text.size());
  return length + text;
}

}  // namespace samebits::cli
