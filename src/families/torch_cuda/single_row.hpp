#pragma once

// multinomial with replacement from a single row. PyTorch leaves that row's running sums to a scan
// whose order varies with the toolkit, the card and the run.

#include <span>

#include "families/torch_cuda/multinomial.hpp"

namespace samebits::detail::torch_cuda {

/// From the shares that CdfPlan::divide_by_sum leaves, writes each sample that every order of
/// summation gives. Returns the first that an order could change, or plan.samples.
int64_t draw_certain_samples(const CdfPlan& plan, DType dtype, std::span<const double> shares,
                             std::span<int64_t> out);

}  // namespace samebits::detail::torch_cuda
