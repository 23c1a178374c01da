#pragma once

// The parts of the searcher for PyTorch's CUDA stream. Searcher says what each does.

#include "diagnosis/searcher.hpp"

namespace samebits::detail::torch_cuda {

void scan_stream(const diagnosis::ScanContext& context, const Range& seeds, const Range& offsets);

std::optional<diagnosis::Confirmation> confirm_on_cards(const diagnosis::Observed& observed,
                                                        const diagnosis::Candidate& candidate);
std::optional<diagnosis::Cause> explain_by_cards(const diagnosis::Pair& pair, const Match& first,
                                                 const Match& second);
std::string hint_at_cards(const diagnosis::Pair& pair);

}  // namespace samebits::detail::torch_cuda
