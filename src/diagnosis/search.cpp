#include "diagnosis/search.hpp"

#include <algorithm>
#include <mutex>
#include <tuple>
#include <utility>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace samebits::detail::diagnosis {
namespace {

/// A match needs this many bits of evidence beyond log2 of the number of pairs that are searched.
constexpr double kMargin = 10;
/// The most pairs of a seed and an offset that may be asked for, and the most that the stages of
/// one searcher may cost. Either is 256 times the default search, or more.
constexpr double kMostPairs = 0x1p40;
constexpr double kMostCost = 0x1p41;

double pairs_of(const Stage& stage) { return count_of(stage.seeds) * count_of(stage.offsets); }

/// The stages of all searchers, cheapest first.
struct Schedule {
  std::vector<std::pair<const Searcher*, Stage>> stages;
  double draws = 0;
  double cost = 0;
  std::string text;

  Schedule(const IdentifyOptions& options, Effort effort) {
    const double asked =
        std::max(count_of(options.seeds), 1.0) * std::max(count_of(options.offsets), 1.0);
    if (asked > kMostPairs) {
      fail_value("seeds and offsets may make at most 2^40 pairs, got ", rough_text(asked),
                 "; give fewer");
    }
    for (const Searcher* searcher : searchers())
      add(*searcher, searcher->plan(options.seeds, options.offsets, effort));
    if (draws == 0)
      fail_value("these seeds and offsets cannot be searched: ", text, ". Give fewer or smaller");
    std::stable_sort(stages.begin(), stages.end(),
                     [](const auto& a, const auto& b) { return a.second.cost < b.second.cost; });
  }

  void add(const Searcher& searcher, const SearchPlan& plan) {
    double plan_cost = 0;
    for (const Stage& stage : plan.stages) plan_cost += stage.cost;
    const bool is_too_long = plan_cost > kMostCost;
    text += concat(text.empty() ? "" : "; ", searcher.names().where, ", ",
                   is_too_long ? "nothing, since it would take too long" : plan.text);
    if (is_too_long) return;
    cost += plan_cost;
    for (const Stage& stage : plan.stages) {
      draws += pairs_of(stage) * stage.draws;
      stages.emplace_back(&searcher, stage);
    }
  }
};

/// What the threads of a scan find between two pauses. They must not allocate, which could throw.
class Candidates {
 public:
  void add(const Candidate& candidate) {
    const std::lock_guard lock(mutex_);
    has_overflowed_ = has_overflowed_ || count_ == found_.size();
    if (count_ < found_.size()) found_[count_++] = candidate;
  }

  /// Removes the candidates and returns each once, in an order that does not depend on the threads.
  std::vector<Candidate> take() {
    const auto key = [](const Candidate& c) {
      return std::tie(c.function, c.seed, c.offset, c.draw);
    };
    std::vector all(found_.begin(), found_.begin() + std::exchange(count_, 0));
    std::sort(all.begin(), all.end(), [&](auto& a, auto& b) { return key(a) < key(b); });
    all.erase(
        std::unique(all.begin(), all.end(), [&](auto& a, auto& b) { return key(a) == key(b); }),
        all.end());
    return all;
  }

  bool has_overflowed() const { return has_overflowed_; }

 private:
  std::mutex mutex_;
  std::array<Candidate, 256> found_{};
  size_t count_ = 0;
  bool has_overflowed_ = false;
};

class Search {
 public:
  Search(const Observed& observed, const IdentifyOptions& options, Effort effort)
      : observed_(observed), options_(options), schedule_(options, effort) {
    for (const Function function : kFunctions) {
      if (!observed.may_be(function)) continue;
      if (observed.evidence(function) < needed_bits_) {
        too_few_bits_ = observed.evidence(function);
      } else {
        functions_.push_back(function);
      }
    }
  }

  std::vector<Finding> run() {
    if (functions_.empty()) return {};
    try {
      for (const auto& [searcher, stage] : schedule_.stages) scan(*searcher, stage);
    } catch (const Found&) {
      std::stable_sort(findings_.begin(), findings_.end(), [](const Finding& a, const Finding& b) {
        return a.match.exact != b.match.exact ? a.match.exact : a.match.error < b.match.error;
      });
    }
    return findings_;
  }

  /// After a run without findings: throws unless that shows that there is no match.
  void check_is_sure() const {
    constexpr std::string_view kStart = "values have too few digits to be sure: the ";
    if (too_few_bits_) {
      fail_value(kStart, observed_.size(), " given hold about ", static_cast<int>(*too_few_bits_),
                 " bits, and this search needs ", static_cast<int>(std::ceil(needed_bits_)),
                 ". Give more values or more digits, or fewer seeds and offsets");
    }
    if (candidates_.has_overflowed()) {
      fail_value(kStart, "first ", observed_.head(),
                 " fit more draws than can be tried. Give more digits, or fewer seeds and offsets");
    }
  }

  std::string searched() const {
    if (functions_.empty())
      return "Nothing was searched, since randn and rand give no such values.";
    std::vector<std::string_view> names(functions_.size());
    std::transform(functions_.begin(), functions_.end(), names.begin(), name_of);
    return concat("The search covers ", alternatives(names), " in ", observed_.dtype(), ": ",
                  schedule_.text, ".");
  }

 private:
  /// Thrown to end a scan from within.
  struct Found {};

  void scan(const Searcher& searcher, const Stage& stage) {
    const double cost_of_a_pair = stage.cost / pairs_of(stage);
    const auto found = [&](const Candidate& candidate) { candidates_.add(candidate); };
    const auto pause = [&](uint64_t tried) {
      for (const Candidate& candidate : candidates_.take()) confirm(searcher, candidate);
      if (!findings_.empty()) throw Found{};
      cost_so_far_ += static_cast<double>(tried) * cost_of_a_pair;
      if (options_.progress) options_.progress(std::min(cost_so_far_ / schedule_.cost, 1.0));
    };
    for (const Range& seeds : stage.seeds) {
      for (const Range& offsets : stage.offsets)
        searcher.scan({observed_, functions_, found, pause}, seeds, offsets);
    }
  }

  void confirm(const Searcher& searcher, const Candidate& candidate) {
    std::optional<Confirmation> confirmed = searcher.confirm(observed_, candidate);
    if (!confirmed || observed_.evidence(candidate.function, confirmed->match.error) < needed_bits_)
      return;
    Match& match = confirmed->match;
    match.stream = searcher.names().stream;
    match.function = name_of(candidate.function);
    match.seed = candidate.seed;
    match.offset = candidate.offset;
    findings_.push_back({*confirmed, &searcher});
  }

  const Observed& observed_;
  const IdentifyOptions& options_;
  const Schedule schedule_;
  const double needed_bits_ = std::log2(schedule_.draws) + kMargin;
  /// The functions to look for, and the evidence for one that was left out for want of it.
  std::vector<Function> functions_;
  std::optional<double> too_few_bits_;
  Candidates candidates_;
  std::vector<Finding> findings_;
  double cost_so_far_ = 0;
};

}  // namespace

SearchResult search(const Observed& observed, const IdentifyOptions& options, Effort effort) {
  Search search(observed, options, effort);
  const std::vector<Finding> findings = search.run();
  if (findings.empty() && effort == Effort::Full) search.check_is_sure();
  return {findings, search.searched()};
}

std::string key_in_words(const Finding& finding) {
  return concat("with seed ", finding.match.seed, " at offset ", finding.match.offset);
}

}  // namespace samebits::detail::diagnosis
