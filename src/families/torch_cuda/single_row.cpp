#include "families/torch_cuda/single_row.hpp"

#include <algorithm>
#include <vector>

namespace samebits::detail::torch_cuda {

namespace {

/// Whether the shares are multiples of a unit that keeps the sum of any of them exact in the dtype.
bool all_sums_are_exact(DType dtype, std::span<const double> shares, double total) {
  // A float64 total of 1 may itself be rounded down from above 1.
  const bool up_to_one = total < 1 || (total == 1 && dtype != DType::Float64);
  const double units = std::ldexp(1.0, float_digits(dtype) - (up_to_one ? 0 : 1));
  return total < 2 && std::all_of(shares.begin(), shares.end(), [&](double share) {
           return share * units == std::floor(share * units);
         });
}

}  // namespace

int64_t draw_certain_samples(const CdfPlan& plan, DType dtype, std::span<const double> shares,
                             std::span<int64_t> out) {
  std::vector<int64_t> columns;
  std::vector<double> sums;
  for (size_t j = 0; j < shares.size(); ++j) {
    if (shares[j] == 0) continue;
    columns.push_back(static_cast<int64_t>(j));
    sums.push_back((sums.empty() ? 0 : sums.back()) + shares[j]);
  }
  if (sums.empty()) return 0;
  // A share passes through at most 80 additions of CUB's scan, and 6 more for each tile of at least
  // 768. Each changes a sum by at most a factor of 1 + its rounding unit. Our own sums add theirs.
  const auto terms = static_cast<double>(sums.size() - 1);
  const auto depth = static_cast<double>(80 + 6 * ceil_div(std::ssize(shares), 768));
  const double error = std::ldexp(std::min(terms, depth), -float_digits(dtype)) + terms * 0x1p-52;
  const bool exact = all_sums_are_exact(dtype, shares, sums.back());
  const double most = exact ? 1 : std::exp(error);
  const double least = exact ? 1 : 1 - error;
  for (int64_t i = 0; i < plan.samples; ++i) {
    const double u = round_to(dtype, uniform32(plan.word(0, i)));
    // Beyond the last sum, PyTorch takes the last column too.
    const auto found = std::lower_bound(sums.begin(), sums.end() - 1, u);
    if (found != sums.begin() && !(found[-1] * most < u)) return i;
    if (found != sums.end() - 1 && !(*found * least >= u)) return i;
    // In float16, u can round to 0, which no sum is below.
    out[i] = u == 0 ? 0 : columns[found - sums.begin()];
  }
  return plan.samples;
}

}  // namespace samebits::detail::torch_cuda
