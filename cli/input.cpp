#include "input.hpp"

#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstring>
#include <filesystem>
#include <optional>
#include <utility>

#include "literal.hpp"
#include "system.hpp"

namespace samebits::cli {
namespace {

bool exists(const std::string& path) { return path == "-" || access(path.c_str(), F_OK) == 0; }

struct Location {
  std::string path;
  std::optional<std::string> name;
};

/// Splits FILE:NAME. Both a path and a name may have colons, so the longest path that exists wins.
Location locate(const std::string& argument) {
  if (exists(argument)) return {argument, {}};
  for (size_t colon = argument.rfind(':'); colon != std::string::npos && colon > 0;
       colon = argument.rfind(':', colon - 1)) {
    if (exists(argument.substr(0, colon)))
      return {argument.substr(0, colon), argument.substr(colon + 1)};
  }
  return {argument, {}};
}

FileBytes read_to_end(int file, bool is_raw) {
  constexpr unsigned kAtOnce = 1 << 20;
  constexpr uint64_t kMostBytes = uint64_t{4} << 30;
  const auto bytes = std::make_shared<std::string>();
  // The string's capacity then doubles up to each limit, and not beyond.
  bytes->reserve(kAtOnce);
  std::vector<char> buffer(kAtOnce);
  for (ssize_t count = 0; (count = read(file, buffer.data(), kAtOnce)) != 0;) {
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) fail_value(std::strerror(errno));
    if (!is_raw && !is_binary_format(*bytes)) detail::check_text_size(bytes->size() + count);
    if (bytes->size() + count > kMostBytes)
      fail_value("a pipe may bring ", kMostBytes >> 30, " GiB at most; save it to a file first");
    bytes->append(buffer.data(), count);
  }
  return {*bytes, bytes};
}

/// The files that were read, by path. A pipe can be read only once, and two arguments may name
/// tensors of it.
std::map<std::string, FileBytes> loaded;

/// Calls `read` with a file's bytes, and puts the path on any error.
template <class F>
auto with_bytes(const Location& location, const F& read) {
  const auto& [path, name] = location;
  try {
    if (!loaded.contains(path)) loaded.emplace(path, read_bytes(path, name.has_value()));
    return read(loaded.at(path));
  } catch (const Error& error) {
    fail_value("cannot read ", path, ": ", error.what());
  }
}

}  // namespace

FileBytes read_bytes(const std::string& path, bool is_raw) {
  if (path == "-") return read_to_end(standard_input(), is_raw);
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(to_path(path), error);
  if (error) fail_value(error.message());
  if (!is_regular_file(status) && !is_fifo(status))
    fail_value("it is not a regular file or a pipe");
  const int file = open_to_read(path);
  if (file < 0) fail_value(std::strerror(errno));
  const std::shared_ptr<void> closer(nullptr, [file](void*) { close(file); });
  if (is_fifo(status)) return read_to_end(file, is_raw);
  const size_t size = std::filesystem::file_size(to_path(path));
  if (size == 0) return {};
  // Mapping reads no more of a wrong file than its first page.
  const std::shared_ptr<void> mapping = map_bytes(file, size);
  return {{static_cast<const char*>(mapping.get()), size}, mapping};
}

bool names_a_file(const std::string& argument) {
  if (is_literal(argument) || argument.empty()) return false;
  const size_t dot = argument.rfind('.');
  const auto letter_at = [&](size_t i) {
    return std::isalpha(static_cast<unsigned char>(argument[i])) != 0;
  };
  const bool has_extension = dot != std::string::npos && letter_at(dot + 1);
  const bool is_word = letter_at(0) && argument.find_first_of(", ") == std::string::npos;
  return has_extension || is_word || argument.find('/') != std::string::npos || is_a_path(argument);
}

bool is_a_path(const std::string& argument) { return exists(locate(argument).path); }

TensorFile load_file(const std::string& argument) {
  const Location location = locate(argument);
  return with_bytes(location, [&](const FileBytes& file) {
    return read_tensors(file.bytes, location.name ? &*location.name : nullptr);
  });
}

std::optional<std::string_view> load_text(const std::string& argument) {
  const Location location = locate(argument);
  return with_bytes(location, [&](const FileBytes& file) {
    return !location.name && is_text(file.bytes) ? std::optional(file.bytes) : std::nullopt;
  });
}

bool was_loaded(const std::string& path) {
  return std::any_of(loaded.begin(), loaded.end(), [&](const auto& entry) {
    std::error_code ignored;
    const std::string name = entry.first == "-" ? "/dev/stdin" : entry.first;
    return std::filesystem::equivalent(to_path(name), to_path(path), ignored);
  });
}

const NamedTensor& only_tensor(const TensorFile& file, const std::string& argument) {
  constexpr size_t kMostListed = 8;
  const std::vector<NamedTensor>& tensors = file.tensors;
  if (tensors.size() == 1 && tensors[0].text && tensors[0].text->is_cut)
    fail_value(argument, " has '...' in place of some numbers; print the tensor in full");
  if (tensors.size() == 1) return tensors[0];
  if (tensors.empty()) fail_value(argument, " holds no tensor");
  std::vector<std::string> names;
  for (size_t i = 0; i < std::min(tensors.size(), kMostListed); ++i)
    names.push_back(cli::quoted(tensors[i].name));
  if (tensors.size() > kMostListed) names.emplace_back("another");
  fail_value(argument, " holds ", tensors.size(), " tensors; write ", argument, ":NAME, with ",
             alternatives(names));
}

}  // namespace samebits::cli
