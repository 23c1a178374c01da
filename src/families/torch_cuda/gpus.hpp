#pragma once

#include <array>
#include <string>

#include "samebits/stream.hpp"

namespace samebits::detail::torch_cuda {

struct GpuRow {
  Gpu gpu;
  /// What the driver and people call the card, between bars. Several rows may share a name.
  std::string_view other_names;
};

#include "families/torch_cuda/generated/gpu_rows.inc"

/// The table that `samebits gpus` prints.
std::string list_gpus();

}  // namespace samebits::detail::torch_cuda
