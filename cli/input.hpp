#pragma once

#include <string>

#include "formats.hpp"

namespace samebits::cli {

/// Whether an argument is meant as a file, even if there is no such file.
bool names_a_file(const std::string& argument);
/// Whether it begins with the path of something that exists.
bool is_a_path(const std::string& argument);

/// The tensors of "FILE", or the one of "FILE:NAME" or "FILE:DTYPE:SHAPE". They keep the file
/// mapped. "-" is standard input.
TensorFile load_file(const std::string& argument);
/// Where there must be exactly one.
const NamedTensor& only_tensor(const TensorFile& file, const std::string& argument);

}  // namespace samebits::cli
