#pragma once

// multinomial with replacement from a single row. PyTorch leaves that row's running sums to a scan
// whose order varies with the toolkit, the card and the run.

#include <span>

#include "streams/torch_cuda/multinomial.hpp"

namespace samebits::detail {

/// From the shares that SearchPlan::divide_by_sum leaves, writes each sample that every order of
/// summation gives. Returns the first that an order could change, or plan.samples.
int64_t draw_certain_samples(const SearchPlan& plan, DType dtype, std::span<const double> shares,
                             std::span<int64_t> out);

}  // namespace samebits::detail
