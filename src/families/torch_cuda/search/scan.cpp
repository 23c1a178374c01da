// Each of a tensor's first elements is lane 0 of a thread of its own, whatever the card. So one
// call of Philox tries one seed at one offset.

#include "diagnosis/keys.hpp"
#include "diagnosis/window.hpp"
#include "families/torch_cuda/cpu/kernels.hpp"
#include "families/torch_cuda/search/searcher.hpp"
#include "samebits/stream.hpp"

namespace samebits::detail::torch_cuda {
namespace {

using namespace diagnosis;

AnyDistribution distribution_of(Function function, DType dtype) {
  const TorchRelease release(kDefaultTorchVersion);
  if (function == Function::Randn) return Normal::of(release, dtype, 0, 1);
  return Uniform::of(release, dtype, 0, 1);
}

class Scanner {
 public:
  explicit Scanner(const ScanContext& context) : context_(context) {
    // A uniform number that rounds to 1 becomes 0, so a 0 would need two windows.
    while (thread_ + 1 < context.observed.head() && context.observed[thread_] == 0) ++thread_;
    window_ = Window::around(context.observed, thread_);
    for (const Function function : context.functions) {
      distributions_.push_back({function, distribution_of(function, DType::Float32),
                                distribution_of(function, context.observed.dtype())});
    }
  }

  /// Tries the keys from index `begin` to `end`.
  void scan(const Keys& keys, uint64_t begin, uint64_t end) const {
    const bool by_seed = keys.varies_seed();
    const uint64_t step = by_seed ? keys.seeds.step : keys.offsets.step / 4;
    while (begin < end) {
      const uint64_t seed = keys.seed(begin);
      const uint64_t block = keys.offset(begin) / 4;
      // The kernel counts in the low word only, so a tile ends before that would wrap.
      const uint64_t room = ~low_word(by_seed ? seed : block) / std::max<uint64_t>(step, 1);
      const auto count = static_cast<int>(std::min<uint64_t>({simd::kTile, end - begin, room + 1}));
      scan_tile(keys,
                {seed, by_seed ? low_word(step) : 0, block, by_seed ? 0 : low_word(step),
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

  void scan_tile(const Keys& keys, const simd::Scan& scan, uint64_t begin, int count) const {
    simd::WordTile words;
    alignas(64) float values[simd::kTile];
    shared_kernels_.philox_scan(scan, simd::padded(count), words);
    for (const Distribution& distribution : distributions_) {
      kernels_.transform(distribution.in_float32,
                         {words.word[0], words.word[1], words.word[0], words.word[1]},
                         simd::padded(count), {reinterpret_cast<uint8_t*>(values)});
      window_.for_each_inside(shared_kernels_, values, count, [&](int i) {
        const Candidate candidate{distribution.function, keys.seed(begin + i),
                                  keys.offset(begin + i)};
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
  const simd::Kernels& shared_kernels_ = simd::kernels();
  const Kernels& kernels_ = kernels();
  std::vector<Distribution> distributions_;
  /// The element that is tried first, which is also its GPU thread.
  int thread_ = 0;
  Window window_{};
};

}  // namespace

void scan_stream(const ScanContext& context, const Range& seeds, const Range& offsets) {
  constexpr uint64_t kBetweenPauses = 1 << 23;
  const Scanner scanner(context);
  scan_keys(
      context, seeds, offsets, kBetweenPauses,
      [&](const Keys& keys, uint64_t begin, uint64_t end) { scanner.scan(keys, begin, end); });
}

}  // namespace samebits::detail::torch_cuda
