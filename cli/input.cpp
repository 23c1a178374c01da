#include "input.hpp"

#include <unistd.h>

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

/// Both a path and a name may have colons, so the longest path that exists wins.
Location locate(const std::string& argument) {
  if (exists(argument)) return {argument, {}};
  for (size_t colon = argument.rfind(':'); colon != std::string::npos && colon > 0;
       colon = argument.rfind(':', colon - 1)) {
    if (exists(argument.substr(0, colon)))
      return {argument.substr(0, colon), argument.substr(colon + 1)};
  }
  return {argument, {}};
}

using Bytes = std::pair<std::shared_ptr<void>, size_t>;

Bytes read_to_end(int file) {
  constexpr unsigned kAtOnce = 1 << 20;
  const auto bytes = std::make_shared<std::string>();
  std::vector<char> buffer(kAtOnce);
  for (ssize_t count = 0; (count = read(file, buffer.data(), kAtOnce)) != 0;) {
    if (count < 0 && errno != EINTR) fail_value(std::strerror(errno));
    if (count > 0) bytes->append(buffer.data(), count);
  }
  return {{bytes, bytes->data()}, bytes->size()};
}

/// Mapping reads no more of a wrong file than its first page.
Bytes map_file(const std::string& path) {
  if (path == "-") return read_to_end(standard_input());
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(to_path(path), error);
  if (error) fail_value(error.message());
  if (!is_regular_file(status) && !is_fifo(status))
    fail_value("it is not a regular file or a pipe");
  const int file = open_to_read(path);
  if (file < 0) fail_value(std::strerror(errno));
  const std::shared_ptr<void> closer(nullptr, [file](void*) { close(file); });
  if (is_fifo(status)) return read_to_end(file);
  const size_t size = std::filesystem::file_size(to_path(path));
  return {size > 0 ? map_bytes(file, size) : nullptr, size};
}

}  // namespace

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
  const auto [path, name] = locate(argument);
  try {
    // A pipe can be read only once, and two arguments may name tensors of it.
    static std::map<std::string, Bytes> opened;
    if (!opened.contains(path)) opened.emplace(path, map_file(path));
    const auto& [mapping, size] = opened.at(path);
    TensorFile file =
        read_tensors({static_cast<const char*>(mapping.get()), size}, name ? &*name : nullptr);
    for (NamedTensor& named : file.tensors) {
      const Tensor& t = named.tensor;
      if (t.owner()) continue;
      named.tensor =
          Tensor(t.data(), t.dtype(), t.shape(), t.byte_strides(), {}, mapping).read_only();
    }
    return file;
  } catch (const Error& error) {
    fail_value("cannot read ", path, ": ", error.what());
  }
}

const NamedTensor& only_tensor(const TensorFile& file, const std::string& argument) {
  constexpr size_t kMostListed = 8;
  const std::vector<NamedTensor>& tensors = file.tensors;
  if (tensors.size() == 1 && tensors[0].is_cut)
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
