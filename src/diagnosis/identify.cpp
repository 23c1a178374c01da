// Where identify looks, in what order, and when it is sure.

#include "call/call.hpp"
#include "core/printed.hpp"
#include "core/text.hpp"
#include "diagnosis/search.hpp"

namespace samebits {
namespace detail::diagnosis {
namespace {

/// A match must be this many bits less likely by chance than the whole search is long.
constexpr double kMargin = 10;
constexpr uint64_t kSmallSeeds = 1 << 17;
constexpr uint64_t kCpuSeeds = 1 << 24;
constexpr uint64_t kCudaSeeds = uint64_t{1} << 32;
constexpr uint64_t kEarlyOffsets = 16384;

/// What tutorials and libraries like, and the seed of a new torch.Generator.
const std::vector<Range> kCommonSeeds = {
    {0, 129}, {666},   {777},    {999, 2}, {1111},    {1234},     {1337},      {2018, 13},
    {3407},   {12345}, {114514}, {123456}, {1234567}, {12345678}, {123456789}, {67280421310721}};

enum class Source : uint8_t { Cuda, Cpu };

/// Each of some seeds at each of some offsets.
struct Stage {
  Source source;
  std::vector<Range> seeds;
  std::vector<Range> offsets;
};

double count_of(const std::vector<Range>& ranges) {
  double count = 0;
  for (const Range& range : ranges) count += static_cast<double>(range.count);
  return count;
}

double places_of(const Stage& stage) { return count_of(stage.seeds) * count_of(stage.offsets); }

/// Roughly, in places of the CUDA stream.
double cost_of_a_place(const Stage& stage) {
  return stage.source == Source::Cuda ? 1 : count_of(stage.offsets) == 1 ? 30 : 3;
}

/// A CUDA generator's offset is a multiple of 4.
std::vector<Range> aligned(const std::vector<Range>& offsets) {
  std::vector<Range> result;
  for (const auto& [first, count, step] : offsets) {
    const uint64_t period = step % 4 == 0 ? 1 : step % 2 == 0 ? 2 : 4;
    for (uint64_t i = 0; i < std::min(period, count); ++i) {
      if ((first + i * step) % 4 == 0)
        result.push_back({first + i * step, (count - i - 1) / period + 1, step * period});
    }
  }
  return result;
}

std::string in_words(const std::vector<Range>& ranges, std::string_view what) {
  const Range& range = ranges.front();
  if (ranges.size() > 1 || (range.count > 1 && range.step > 1))
    return concat("the ", static_cast<uint64_t>(count_of(ranges)), " given ", what, "s");
  if (range.count == 1) return concat(what, " ", range.first);
  return concat(what, "s ", range.first, " to ", range.first + (range.count - 1));
}

struct Plan {
  /// Cheapest first. The two streams take turns.
  std::vector<Stage> stages;
  std::string text;

  void add(const std::vector<Range>& seeds, const std::vector<Range>& offsets) {
    stages.push_back({Source::Cuda, seeds, aligned(offsets)});
    stages.push_back({Source::Cpu, seeds, offsets});
  }
};

Plan for_given_seeds(const std::vector<Range>& seeds, Effort effort) {
  const double each = (effort == Effort::Full ? 0x1p32 : 0x1p24) / count_of(seeds);
  const uint64_t cuda = std::max<uint64_t>(static_cast<uint64_t>(each) / 4 * 4, 4);
  const uint64_t cpu = cuda / 16 < cpu::kTile ? 1 : cuda / 16;
  Plan plan;
  plan.add(seeds, {{0}});
  for (uint64_t first = 1, end = kEarlyOffsets; first < cuda; first = end, end *= 64) {
    plan.stages.push_back({Source::Cuda, seeds, aligned({{first, std::min(end, cuda) - first}})});
    if (first < cpu)
      plan.stages.push_back({Source::Cpu, seeds, {{first, std::min(end, cpu) - first}}});
  }
  plan.text = concat(in_words(seeds, "seed"), ", at offsets below ", cuda, " on CUDA and below ",
                     cpu, " on the CPU");
  return plan;
}

Plan for_given_offsets(const std::vector<Range>& offsets) {
  const double each = kCudaSeeds / std::max(count_of(aligned(offsets)), 1.0);
  const uint64_t seeds = std::max(static_cast<uint64_t>(each), kSmallSeeds);
  Plan plan;
  plan.add(kCommonSeeds, offsets);
  plan.stages.push_back({Source::Cuda, {{0, seeds}}, aligned(offsets)});
  plan.text = concat(in_words(offsets, "offset"),
                     ", with common seeds on both streams and seeds below ", seeds, " on CUDA");
  return plan;
}

Plan plan_of(const IdentifyOptions& options, Effort effort) {
  const bool at_start =
      options.offsets.size() == 1 && options.offsets[0].first == 0 && options.offsets[0].count == 1;
  Plan plan;
  if (!options.seeds.empty()) {
    if (options.offsets.empty()) return for_given_seeds(options.seeds, effort);
    plan.add(options.seeds, options.offsets);
    plan.text = concat(in_words(options.seeds, "seed"), " at ", in_words(options.offsets, "offset"),
                       ", on both streams");
    return plan;
  }
  if (!options.offsets.empty() && !at_start) return for_given_offsets(options.offsets);
  plan.add({{0, kSmallSeeds}}, {{0}});
  plan.add(kCommonSeeds, {{0, at_start ? 1 : kEarlyOffsets}});
  if (effort == Effort::Quick) return plan;
  plan.add({{kSmallSeeds, kCpuSeeds - kSmallSeeds}}, {{0}});
  plan.stages.push_back({Source::Cuda, {{kCpuSeeds, kCudaSeeds - kCpuSeeds}}, {{0}}});
  plan.text = concat("offset 0 with every seed below 2^32 on CUDA and below 2^24 on the CPU",
                     at_start ? ""
                              : concat(", and offsets below ", kEarlyOffsets, " with ",
                                       count_of(kCommonSeeds), " common seeds on both"));
  return plan;
}

/// Runs the longer of each pair of ranges through the scan's lanes.
void scan(const Hunt& hunt, const Stage& stage) {
  for (const Range& seeds : stage.seeds) {
    for (const Range& offsets : stage.offsets) {
      if (stage.source == Source::Cpu) {
        scan_cpu(hunt, {seeds, offsets});
      } else if (seeds.count > offsets.count) {
        for (uint64_t i = 0; i < offsets.count; ++i)
          scan_cuda(hunt, {seeds, {offsets.first + i * offsets.step}});
      } else {
        for (uint64_t i = 0; i < seeds.count; ++i)
          scan_cuda(hunt, {{seeds.first + i * seeds.step}, offsets});
      }
    }
  }
}

void describe(Match& match, bool is_printed) {
  match.description =
      concat("torch.", match.function, match.stream == "cuda" ? " on CUDA" : " on the CPU",
             ", with seed ", match.seed, " at offset ", match.offset, ". ",
             !match.exact ? concat("The values are right to ", rough_text(match.error), ". ")
             : is_printed ? "Every printed digit agrees. "
                          : "Every bit agrees. ",
             match.description);
}

/// Ends a scan from within.
struct Found {};

void check_ranges(std::string_view name, const std::vector<Range>& ranges) {
  for (const auto& [first, count, step] : ranges) {
    if (count == 0 || step == 0 || count - 1 > (UINT64_MAX - first) / step) {
      fail_value(name, " must be ranges that are not empty and end below 2^64, got ", count,
                 " from ", first, " in steps of ", step);
    }
  }
}

/// The narrowest dtype that holds the values, since a saved tensor may have been widened.
DType drawn_dtype(const Tensor& values) {
  constexpr int64_t kEnoughToTell = 3;
  if (item_size(values.dtype()) == 2) return values.dtype();
  const Elements elements = Elements::of(values);
  for (const DType dtype : {DType::BFloat16, DType::Float16}) {
    int64_t held = 0;
    for (; held < values.size(); ++held) {
      const double value = load_double(elements.at(held), values.dtype());
      if (round_to(dtype, value) != value) break;
    }
    if (held == values.size() && held >= kEnoughToTell) return dtype;
  }
  return DType::Float32;
}

Identification checked_search(const Tensor& values, std::optional<DType> dtype,
                              const IdentifyOptions& options) {
  const Execution execution;
  Call call(execution);
  call.input("values", values, kFloats);
  if (values.size() == 0) fail_value("values must not be empty, got shape ", values.shape());
  if (options.decimals && (*options.decimals < 0 || *options.decimals > 300))
    fail_value("decimals must be from 0 to 300, got ", *options.decimals);
  if (dtype) check_dtype("the printed dtype", *dtype, kFloatsTo32);
  check_ranges("seeds", options.seeds);
  check_ranges("offsets", options.offsets);
  const Tensor host = call.on_host(values);
  const Observed observed(host, dtype ? *dtype : drawn_dtype(host), options.decimals);
  return search(observed, options, Effort::Full);
}

}  // namespace

std::string dtype_keyword(DType dtype) {
  return dtype == DType::Float32 ? "" : concat(", dtype=\"", dtype, "\"");
}

std::string python_shape(const Shape& shape) {
  const std::string list = to_string(shape);
  return concat("(", list.substr(1, list.size() - 2), shape.rank() == 1 ? ",)" : ")");
}

std::vector<std::string> cards_with(int64_t least, int64_t most) {
  std::vector<std::string> names;
  for (const Gpu& gpu : gpus()) {
    const int64_t threads = int64_t{gpu.sms} * gpu.threads_per_sm;
    if (threads >= least && threads <= most) names.emplace_back(gpu.name);
  }
  return names;
}

std::string some_of(const std::vector<std::string>& cards) {
  constexpr size_t kShown = 5;
  if (cards.size() <= kShown + 1) return alternatives(cards);
  std::vector shown(cards.begin(), cards.begin() + kShown);
  shown.push_back(concat(cards.size() - kShown, " others"));
  return alternatives(shown);
}

Identification search(const Observed& observed, const IdentifyOptions& options, Effort effort) {
  const Plan plan = plan_of(options, effort);
  double places = 0;
  double work = 0;
  for (const Stage& stage : plan.stages) {
    places += places_of(stage);
    work += places_of(stage) * cost_of_a_place(stage);
  }
  const double needed = std::log2(places) + kMargin;
  std::vector<Function> functions;
  std::vector<std::string_view> names;
  std::optional<double> too_little;
  for (const Function function : kFunctions) {
    if (!observed.may_be(function)) continue;
    if (observed.evidence(function) < needed) {
      too_little = observed.evidence(function);
    } else {
      functions.push_back(function);
      names.push_back(name_of(function));
    }
  }

  Identification result;
  Candidates candidates;
  double done = 0;
  for (const Stage& stage : plan.stages) {
    if (functions.empty() || !result.matches.empty()) break;
    const auto pause = [&](uint64_t tried) {
      for (const Candidate& candidate : candidates.take()) {
        std::optional<Match> match = stage.source == Source::Cuda
                                         ? confirm_cuda(observed, candidate)
                                         : confirm_cpu(observed, candidate);
        if (!match || observed.evidence(candidate.function, match->error) < needed) continue;
        describe(*match, options.decimals.has_value());
        result.matches.push_back(*match);
      }
      if (!result.matches.empty()) throw Found{};
      done += static_cast<double>(tried) * cost_of_a_place(stage);
      if (options.progress) options.progress(std::min(done / work, 1.0));
    };
    try {
      scan({observed, functions, candidates, pause}, stage);
    } catch (const Found&) {
      break;
    }
  }
  std::stable_sort(result.matches.begin(), result.matches.end(),
                   [](const Match& a, const Match& b) {
                     return a.exact != b.exact ? a.exact : a.error < b.error;
                   });
  if (result.matches.empty() && too_little && effort == Effort::Full) {
    fail_value("values have too few digits to be sure: the ", observed.size(), " given hold about ",
               static_cast<int>(*too_little), " bits, and this search needs ",
               static_cast<int>(std::ceil(needed)),
               ". Give more values or more digits, or fewer seeds and offsets");
  }
  result.searched = functions.empty()
                        ? "Nothing was searched, since randn and rand give no such values."
                        : concat("The search covers ", alternatives(names), " in ",
                                 observed.dtype(), ": ", plan.text, ".");
  return result;
}

}  // namespace detail::diagnosis

using namespace detail;

Identification identify(const Tensor& values, const IdentifyOptions& options) {
  return guarded("identify", [&] { return diagnosis::checked_search(values, {}, options); });
}

Identification identify(std::string_view printed, const IdentifyOptions& options) {
  return guarded("identify", [&] {
    const Printed read = read_printed(printed);
    IdentifyOptions with_decimals = options;
    with_decimals.decimals = options.decimals.value_or(std::clamp(read.decimals, 0, 300));
    return diagnosis::checked_search(read.numbers.to(DType::Float64), read.dtype, with_decimals);
  });
}

}  // namespace samebits
