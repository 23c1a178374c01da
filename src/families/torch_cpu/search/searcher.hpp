#pragma once

#include "diagnosis/searcher.hpp"

namespace samebits::detail::torch_cpu {

/// Searcher::scan for PyTorch's CPU stream.
void scan_stream(const diagnosis::ScanContext& context, const Range& seeds, const Range& offsets);

}  // namespace samebits::detail::torch_cpu
