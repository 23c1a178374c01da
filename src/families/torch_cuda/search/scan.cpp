// Each of a tensor's first elements is lane 0 of a thread of its own, whatever the card. So one
// call of Philox tries one seed at one offset.

#include "core/threads.hpp"
#include "diagnosis/window.hpp"
#include "families/torch_cuda/cpu/kernels.hpp"
#include "families/torch_cuda/search/searcher.hpp"
#include "samebits/stream.hpp"

namespace samebits::detail::torch_cuda {
namespace {

using namespace diagnosis;

/// The pairs of a seed and an offset to try, where one of the two ranges has a single member.
struct Keys {
  Range seeds;
  Range offsets;

  bool varies_seed() const { return seeds.count > 1; }
  uint64_t count() const { return seeds.count * offsets.count; }
  uint64_t seed(uint64_t i) const { return seeds.first + (varies_seed() ? i * seeds.step : 0); }
  uint64_t offset(uint64_t i) const {
    return offsets.first + (varies_seed() ? 0 : i * offsets.step);
  }
};

AnyDistribution distribution_of(Function function, DType dtype) {
  const TorchRelease release(kDefaultTorchVersion);
  if (function == Function::Randn) return Normal::of(release, dtype, 0, 1);
  return Uniform::of(release, dtype, 0, 1);
}

class Scanner {
 public:
  Scanner(const ScanContext& context, const Keys& keys) : context_(context), keys_(keys) {
    // A uniform number that rounds to 1 becomes 0, so a 0 would need two windows.
    while (thread_ + 1 < context.observed.head() && context.observed[thread_] == 0) ++thread_;
    window_ = Window::around(context.observed, thread_);
    for (const Function function : context.functions) {
      distributions_.push_back({function, distribution_of(function, DType::Float32),
                                distribution_of(function, context.observed.dtype())});
    }
  }

  /// Tries the keys from index `begin` to `end`.
  void scan(uint64_t begin, uint64_t end) const {
    const bool by_seed = keys_.varies_seed();
    const uint64_t step = by_seed ? keys_.seeds.step : keys_.offsets.step / 4;
    while (begin < end) {
      const uint64_t seed = keys_.seed(begin);
      const uint64_t block = keys_.offset(begin) / 4;
      // The kernel counts in the low word only, so a tile ends before that would wrap.
      const uint64_t room = ~low_word(by_seed ? seed : block) / std::max<uint64_t>(step, 1);
      const auto count = static_cast<int>(std::min<uint64_t>({simd::kTile, end - begin, room + 1}));
      scan_tile({seed, by_seed ? low_word(step) : 0, block, by_seed ? 0 : low_word(step),
                 static_cast<uint32_t>(thread_)},
                begin, count);
      begin += count;
    }
  }

 private:
  struct Distribution {
    Function function;
    AnyDistribution in_float32;
    AnyDistribution in_dtype;
  };

  void scan_tile(const simd::Scan& scan, uint64_t begin, int count) const {
    simd::WordTile words;
    alignas(64) float values[simd::kTile];
    shared_kernels_.philox_scan(scan, simd::padded(count), words);
    for (const Distribution& distribution : distributions_) {
      kernels_.transform(distribution.in_float32,
                         {words.word[0], words.word[1], words.word[0], words.word[1]},
                         simd::padded(count), {reinterpret_cast<uint8_t*>(values)});
      window_.for_each_inside(shared_kernels_, values, count, [&](int i) {
        const Candidate candidate{distribution.function, keys_.seed(begin + i),
                                  keys_.offset(begin + i)};
        if (head_fits(distribution, candidate)) context_.found(candidate);
      });
    }
  }

  bool head_fits(const Distribution& distribution, const Candidate& candidate) const {
    const Observed& observed = context_.observed;
    for (int i = observed.head() - 1; i >= 0; --i) {
      const Words words = philox(candidate.seed, i, candidate.offset / 4);
      const uint64_t bits = std::visit(
          [&](const auto& concrete) { return concrete.value(words, 0); }, distribution.in_dtype);
      if (!observed.is_near(i, decode_double(bits, observed.dtype()))) return false;
    }
    return true;
  }

  const ScanContext& context_;
  const Keys& keys_;
  const simd::Kernels& shared_kernels_ = simd::kernels();
  const Kernels& kernels_ = kernels();
  std::vector<Distribution> distributions_;
  /// The element that is tried first, which is also its GPU thread.
  int thread_ = 0;
  Window window_{};
};

void scan_keys(const ScanContext& context, const Keys& keys) {
  constexpr uint64_t kBetweenPauses = 1 << 23;
  const Scanner scanner(context, keys);
  for (uint64_t done = 0; done < keys.count();) {
    const uint64_t count = std::min(kBetweenPauses, keys.count() - done);
    parallel_for(static_cast<int64_t>(count), 32 * simd::kTile,
                 [&](int64_t begin, int64_t end) { scanner.scan(done + begin, done + end); });
    done += count;
    context.pause(count);
  }
}

}  // namespace

void scan_stream(const ScanContext& context, const Range& seeds, const Range& offsets) {
  // The longer range goes through the vector lanes.
  if (seeds.count > offsets.count) {
    for (uint64_t i = 0; i < offsets.count; ++i)
      scan_keys(context, {seeds, {offsets.first + i * offsets.step}});
  } else {
    for (uint64_t i = 0; i < seeds.count; ++i)
      scan_keys(context, {{seeds.first + i * seeds.step}, offsets});
  }
}

}  // namespace samebits::detail::torch_cuda
