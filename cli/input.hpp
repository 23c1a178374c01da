#pragma once

#include <string>
#include <vector>

#include "formats.hpp"

namespace samebits::cli {

/// Whether an argument is meant as a file, even if there is no such file.
bool names_a_file(const std::string& argument);

/// The tensors of "FILE", or the one of "FILE:NAME". They keep the file mapped.
std::vector<NamedTensor> load_tensors(const std::string& argument);
/// The same, where there must be exactly one.
Tensor load_tensor(const std::string& argument);

}  // namespace samebits::cli
