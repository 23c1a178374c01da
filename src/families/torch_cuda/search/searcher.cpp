// Where identify looks on PyTorch's CUDA stream.

#include "families/torch_cuda/search/searcher.hpp"

#include <algorithm>

#include "core/errors.hpp"

namespace samebits::detail::torch_cuda {
namespace {

using namespace diagnosis;

constexpr uint64_t kMediumSeeds = 1 << 24;
/// The pairs of a seed and an offset that a full search tries unasked, and a quick one at most.
constexpr uint64_t kFullPairs = uint64_t{1} << 32;
constexpr uint64_t kQuickPairs = 1 << 24;

Stage stage(const std::vector<Range>& seeds, const std::vector<Range>& any_offsets) {
  constexpr double kCostToStart = 256;
  const std::vector<Range> offsets = multiples_of_four(any_offsets);
  const double starts = static_cast<double>(seeds.size()) * static_cast<double>(offsets.size());
  return {seeds, offsets, count_of(seeds) * count_of(offsets) + kCostToStart * starts};
}

SearchPlan for_seeds(const std::vector<Range>& seeds, Effort effort) {
  const double each = (effort == Effort::Full ? kFullPairs : kQuickPairs) / count_of(seeds);
  const uint64_t end = std::max<uint64_t>(static_cast<uint64_t>(each) / 4 * 4, 4);
  SearchPlan plan{{}, concat(in_words(seeds, "seed"), " at offsets below ", end)};
  for (const Range& offsets : widening_offsets(end)) plan.stages.push_back(stage(seeds, {offsets}));
  return plan;
}

SearchPlan for_offsets(const std::vector<Range>& offsets) {
  // Many offsets still get all the small seeds, until that would be 128 full searches.
  const auto each = [&](uint64_t pairs) {
    return pairs /
           std::max<uint64_t>(static_cast<uint64_t>(count_of(multiples_of_four(offsets))), 1);
  };
  const uint64_t end =
      std::max(each(kFullPairs), std::clamp<uint64_t>(each(128 * kFullPairs), 1, kSmallSeeds));
  return {{stage(common_seeds(), offsets), stage({{0, end}}, offsets)},
          concat("the common seeds and seeds below ", end, " at ", in_words(offsets, "offset"))};
}

SearchPlan by_default(uint64_t end_of_offsets, Effort effort) {
  SearchPlan plan{
      {stage({{0, kSmallSeeds}}, {{0}}), stage(common_seeds(), {{0, end_of_offsets}})},
      concat("every seed below 2^32 at offset 0, and the common seeds at offsets below ",
             end_of_offsets)};
  if (effort == Effort::Quick) return plan;
  plan.stages.push_back(stage({{kSmallSeeds, kMediumSeeds - kSmallSeeds}}, {{0}}));
  plan.stages.push_back(stage({{kMediumSeeds, kFullPairs - kMediumSeeds}}, {{0}}));
  return plan;
}

class CudaSearcher final : public Searcher {
 public:
  StreamNames names() const override { return {"cuda", "torch", "on CUDA"}; }

  SearchPlan plan(const std::vector<Range>& seeds, const std::vector<Range>& offsets,
                  Effort effort) const override {
    if (offsets.empty())
      return seeds.empty() ? by_default(kEarlyOffsets, effort) : for_seeds(seeds, effort);
    if (multiples_of_four(offsets).empty())
      return {{}, "nothing, since its offsets are multiples of 4"};
    if (seeds.empty()) return is_only_zero(offsets) ? by_default(1, effort) : for_offsets(offsets);
    return {{stage(seeds, offsets)},
            concat(in_words(seeds, "seed"), " at ", in_words(offsets, "offset"))};
  }

  void scan(const ScanContext& context, const Range& seeds, const Range& offsets) const override {
    scan_stream(context, seeds, offsets);
  }

  std::optional<Confirmation> confirm(const Observed& observed,
                                      const Candidate& candidate) const override {
    return confirm_on_cards(observed, candidate);
  }

  std::optional<Cause> explain(const Pair& pair, const Match& first,
                               const Match& second) const override {
    return explain_by_cards(pair, first, second);
  }

  std::string hint(const Pair& pair) const override { return hint_at_cards(pair); }
};

}  // namespace

const Searcher& searcher() {
  static const CudaSearcher instance;
  return instance;
}

}  // namespace samebits::detail::torch_cuda
