// On CUDA, each of a tensor's first elements is lane 0 of a thread of its own, on every card.

#include "core/threads.hpp"
#include "diagnosis/search.hpp"
#include "samebits/random.hpp"

namespace samebits::detail::diagnosis {
namespace {

/// A geometry with more threads than any card.
constexpr int64_t kVastThreads = int64_t{4096} * 2048;
constexpr const char* kVastGpu = "4096x2048";

AnyDistribution distribution_of(Function function, DType dtype) {
  const TorchRelease release(kDefaultTorchVersion);
  if (function == Function::Randn) return Normal::of(release, dtype, 0, 1);
  return Uniform::of(release, dtype, 0, 1);
}

class Scanner {
 public:
  Scanner(const Hunt& hunt, const Places& places) : hunt_(hunt), places_(places) {
    // A uniform number that rounds to 1 becomes 0, so a 0 would need two windows.
    while (thread_ + 1 < hunt.observed.head() && hunt.observed[thread_] == 0) ++thread_;
    window_ = Window::around(hunt.observed, thread_);
    for (const Function function : hunt.functions) {
      laws_.push_back({function, distribution_of(function, DType::Float32),
                       distribution_of(function, hunt.observed.dtype())});
    }
  }

  void scan(uint64_t begin, uint64_t end) const {
    const bool by_seed = places_.varies_seed();
    const uint64_t step = by_seed ? places_.seeds.step : places_.offsets.step / 4;
    while (begin < end) {
      const uint64_t seed = places_.seed(begin);
      const uint64_t block = places_.offset(begin) / 4;
      // A kernel carries nothing into a high word.
      const uint64_t room = ~low_word(by_seed ? seed : block) / std::max<uint64_t>(step, 1);
      const auto count = static_cast<int>(std::min<uint64_t>({cpu::kTile, end - begin, room + 1}));
      scan_tile({seed, by_seed ? low_word(step) : 0, block, by_seed ? 0 : low_word(step),
                 static_cast<uint32_t>(thread_)},
                begin, count);
      begin += count;
    }
  }

 private:
  struct Law {
    Function function;
    AnyDistribution in_float32;
    AnyDistribution in_dtype;
  };

  void scan_tile(const cpu::Scan& scan, uint64_t begin, int count) const {
    cpu::WordTile words;
    alignas(64) float values[cpu::kTile];
    kernels_.philox_scan(scan, cpu::padded(count), words);
    for (const Law& law : laws_) {
      kernels_.transform(law.in_float32,
                         {words.word[0], words.word[1], words.word[0], words.word[1]},
                         cpu::padded(count), {reinterpret_cast<uint8_t*>(values)});
      window_.for_each_inside(kernels_, values, count, [&](int i) {
        const Candidate candidate{law.function, places_.seed(begin + i), places_.offset(begin + i)};
        if (head_fits(law, candidate)) hunt_.candidates.add(candidate);
      });
    }
  }

  bool head_fits(const Law& law, const Candidate& candidate) const {
    const Observed& observed = hunt_.observed;
    for (int i = observed.head() - 1; i >= 0; --i) {
      const Words words = philox(candidate.seed, i, candidate.offset / 4);
      const uint64_t bits =
          std::visit([&](const auto& kind) { return kind.value(words, 0); }, law.in_dtype);
      if (!observed.is_near(i, decode_double(bits, observed.dtype()))) return false;
    }
    return true;
  }

  const Hunt& hunt_;
  const Places& places_;
  const cpu::Kernels& kernels_ = cpu::kernels();
  std::vector<Law> laws_;
  int thread_ = 0;
  Window window_{};
};

Fit fit_on(const Observed& observed, const Candidate& candidate, const std::string& gpu,
           int64_t count) {
  const Stream stream{candidate.seed, candidate.offset, gpu};
  const DType dtype = observed.dtype();
  return observed.fit(candidate.function == Function::Randn
                          ? normal({count}, stream, {.dtype = dtype})
                          : uniform({count}, stream, {.dtype = dtype}),
                      count);
}

std::string geometry(int64_t threads) {
  const int64_t per_sm = threads % 2048 == 0 ? 2048 : kThreadsPerBlock;
  return concat(threads / per_sm, "x", per_sm);
}

}  // namespace

void scan_cuda(const Hunt& hunt, const Places& places) {
  constexpr uint64_t kBetweenPauses = 1 << 23;
  const Scanner scanner(hunt, places);
  for (uint64_t done = 0; done < places.count();) {
    const uint64_t count = std::min(kBetweenPauses, places.count() - done);
    parallel_for(static_cast<int64_t>(count), 32 * cpu::kTile,
                 [&](int64_t begin, int64_t end) { scanner.scan(done + begin, done + end); });
    done += count;
    hunt.pause(count);
  }
}

std::optional<Match> confirm_cuda(const Observed& observed, const Candidate& candidate) {
  const int64_t count = observed.size();
  Fit fit = fit_on(observed, candidate, kVastGpu, std::min(count, kVastThreads));
  Match match{"cuda", std::string(name_of(candidate.function)), candidate.seed, candidate.offset};
  std::string gpu;
  if (fit.near_until == std::min(count, kVastThreads)) {
    match.gpus = cards_with(count, INT64_MAX);
    const bool all = match.gpus.size() == gpus().size();
    const bool has_a100 = std::count(match.gpus.begin(), match.gpus.end(), "A100") > 0;
    gpu = match.gpus.empty() ? kVastGpu : has_a100 ? "A100" : match.gpus.front();
    match.description =
        all ? "Every card draws these values."
        : match.gpus.empty()
            ? "Each element has a thread of its own, as in the usual emulators. No card has so "
              "many, so a card's values agree only up to its number of threads."
            : concat("Any card with at least ", count, " threads fits: ", some_of(match.gpus), ".");
    fit.exact = fit.exact && !match.gpus.empty();
  } else {
    // Where the threads run out, the second row begins.
    match.threads = fit.near_until / kThreadsPerBlock * kThreadsPerBlock;
    if (match.threads == 0 || (match.threads % 2048 != 0 && match.threads > kVastThreads / 8))
      return {};
    fit = fit_on(observed, candidate, geometry(match.threads), count);
    if (fit.near_until < count) return {};
    match.gpus = cards_with(match.threads, match.threads);
    gpu = match.gpus.empty() ? geometry(match.threads) : match.gpus.front();
    match.description = concat(
        "The card has ", match.threads, " threads, ",
        match.gpus.empty() ? "as no known card has." : concat("as ", some_of(match.gpus), "."));
  }
  match.exact = fit.exact;
  match.error = fit.error;
  match.call =
      concat("samebits.", candidate.function == Function::Randn ? "normal(" : "uniform(",
             python_shape(observed.shape()), ", seed=", match.seed, ", offset=", match.offset,
             ", gpu=\"", gpu, "\"", dtype_keyword(observed.dtype()), ")");
  return match;
}

}  // namespace samebits::detail::diagnosis
