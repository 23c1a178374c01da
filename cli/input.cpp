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

bool exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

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

/// Mapping reads no more of a wrong file than its first page.
std::pair<std::shared_ptr<void>, size_t> map_file(const std::string& path) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path, error);
  if (error) fail_value(error.message());
  if (!is_regular_file(status)) fail_value("it is not a regular file");
  const int file = open_to_read(path);
  if (file < 0) fail_value(std::strerror(errno));
  const std::shared_ptr<void> closer(nullptr, [file](void*) { close(file); });
  const size_t size = std::filesystem::file_size(path);
  return {size > 0 ? map_bytes(file, size) : nullptr, size};
}

}  // namespace

bool names_a_file(const std::string& argument) {
  if (is_literal(argument)) return false;
  const size_t dot = argument.rfind('.');
  const auto letter_at = [&](size_t i) {
    return std::isalpha(static_cast<unsigned char>(argument[i])) != 0;
  };
  const bool has_extension = dot != std::string::npos && letter_at(dot + 1);
  const bool is_word = letter_at(0) && argument.find_first_of(", ") == std::string::npos;
  return has_extension || is_word || argument.find('/') != std::string::npos ||
         exists(locate(argument).path);
}

std::vector<NamedTensor> load_tensors(const std::string& argument) {
  const auto [path, name] = locate(argument);
  try {
    const auto [mapping, size] = map_file(path);
    std::vector<NamedTensor> tensors =
        read_tensors({static_cast<const char*>(mapping.get()), size}, name ? &*name : nullptr);
    for (NamedTensor& named : tensors) {
      const Tensor& t = named.tensor;
      if (t.owner()) continue;
      named.tensor =
          Tensor(t.data(), t.dtype(), t.shape(), t.byte_strides(), {}, mapping).read_only();
    }
    return tensors;
  } catch (const Error& error) {
    fail_value("cannot read ", path, ": ", error.what());
  }
}

Tensor load_tensor(const std::string& argument) {
  constexpr size_t kMostListed = 8;
  const std::vector<NamedTensor> tensors = load_tensors(argument);
  if (tensors.size() == 1) return tensors[0].tensor;
  if (tensors.empty()) fail_value(argument, " holds no tensor");
  std::vector<std::string> names;
  for (size_t i = 0; i < std::min(tensors.size(), kMostListed); ++i)
    names.push_back(cli::quoted(tensors[i].name));
  if (tensors.size() > kMostListed) names.emplace_back("another");
  fail_value(argument, " holds ", tensors.size(), " tensors; write ", argument, ":NAME, with ",
             alternatives(names));
}

}  // namespace samebits::cli
