#pragma once

#include <string>

#include "formats.hpp"

namespace samebits::cli {

/// Throws if writing these tensors to `path` would lose others that the file there holds. An
/// earlier result of this program's may be replaced, unless this command reads it.
void check_loses_no_tensors(const std::string& path, std::span<const TensorHeader> outputs);

}  // namespace samebits::cli
