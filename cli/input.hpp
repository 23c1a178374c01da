#pragma once

#include <optional>
#include <string>

#include "formats.hpp"

namespace samebits::cli {

struct FileBytes {
  std::string_view bytes;
  std::shared_ptr<void> owner;
};

/// A regular file is mapped, and a pipe is read to its end. `is_raw` says that a pipe is no text,
/// whatever it looks like.
FileBytes read_bytes(const std::string& path, bool is_raw = false);

/// Whether an argument is meant as a file, even if there is no such file.
bool names_a_file(const std::string& argument);
/// Whether an argument begins with the path of something that exists.
bool is_a_path(const std::string& argument);

/// The tensors of "FILE", or the one of "FILE:NAME" or "FILE:DTYPE:SHAPE". The file stays
/// in memory until the program ends. "-" is standard input.
TensorFile load_file(const std::string& argument);
/// All of a file, if that is text.
std::optional<std::string_view> load_text(const std::string& argument);
/// Whether load_file or load_text has read this file, by any name.
bool was_loaded(const std::string& path);
/// A file's tensor, where there must be exactly one.
const NamedTensor& only_tensor(const TensorFile& file, const std::string& argument);

}  // namespace samebits::cli
