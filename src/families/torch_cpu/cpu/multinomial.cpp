#include <numeric>
#include <vector>

#include "families/torch_cpu/cpu/drivers.hpp"

namespace samebits::detail::torch_cpu {
namespace {

struct Entry {
  /// The bits of a score from 0 up sort as it does. PyTorch puts NaN, from 0 / 0, above them all.
  uint64_t rank;
  int64_t column;
};

}  // namespace

std::optional<int64_t> multinomial_topk(const Tensor& weights, const Tensor& noise,
                                        const Tensor& out) {
  const int64_t columns = weights.shape()[1];
  const int64_t samples = out.shape()[1];
  const Elements all_weights = Elements::of(weights);
  const Elements all_noise = Elements::of(noise);
  const DType dtype = noise.dtype();
  std::vector<double> weight(columns);
  std::vector<double> divisor(columns);
  std::vector<Entry> entries(columns);
  const auto top_end = entries.begin() + std::min(samples == 1 ? 1 : samples + 1, columns);
  for (int64_t row = 0; row < out.shape()[0]; ++row) {
    gather_doubles(all_weights, row * columns, columns, weight.data());
    gather_doubles(all_noise, row * columns, columns, divisor.data());
    for (int64_t i = 0; i < columns; ++i) {
      // A quotient of floats that is first rounded to float64 still rounds as in float32.
      const double score = std::fabs(round_to(dtype, weight[i] / divisor[i]));
      entries[i] = {std::isnan(score) ? UINT64_MAX : bit_cast<uint64_t>(score), i};
    }
    std::partial_sort(entries.begin(), top_end, entries.end(), [](Entry a, Entry b) {
      return a.rank != b.rank ? a.rank > b.rank : a.column < b.column;
    });
    const auto tied = [](Entry a, Entry b) { return a.rank == b.rank; };
    if (std::adjacent_find(entries.begin(), top_end, tied) != top_end) return row;
    for (int64_t k = 0; k < samples; ++k)
      out.values<int64_t>()[row * samples + k] = entries[k].column;
  }
  return {};
}

std::optional<int64_t> multinomial_cdf(const Tensor& weights, const Tensor& uniforms,
                                       const Tensor& out) {
  const int64_t columns = weights.shape()[1];
  const int64_t samples = out.shape()[1];
  const DType arithmetic = weights.dtype() == DType::Float64 ? DType::Float64 : DType::Float32;
  const Elements all_weights = Elements::of(weights);
  const std::span<double> drawn = uniforms.values<double>();
  const std::span<int64_t> indices = out.values<int64_t>();
  std::vector<double> shares(columns);
  for (int64_t row = 0; row < out.shape()[0]; ++row) {
    gather_doubles(all_weights, row * columns, columns, shares.data());
    std::partial_sum(shares.begin(), shares.end(), shares.begin(),
                     [=](double sum, double weight) { return round_to(arithmetic, sum + weight); });
    const double total = shares.back();
    if (std::isinf(total)) return row;
    for (double& share : shares) share = round_to(arithmetic, share / total);
    for (int64_t i = row * samples; i < (row + 1) * samples; ++i)
      indices[i] = std::lower_bound(shares.begin(), shares.end(), drawn[i]) - shares.begin();
  }
  return {};
}

}  // namespace samebits::detail::torch_cpu
