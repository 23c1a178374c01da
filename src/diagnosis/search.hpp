#pragma once

// The search for a draw. A scan tries one value on many places at once, and then the next few on
// those that pass. What is left is drawn whole.

#include <mutex>
#include <utility>

#include "core/function_ref.hpp"
#include "diagnosis/observed.hpp"
#include "samebits/stream.hpp"
#include "streams/torch_cuda/layout.hpp"

namespace samebits::detail::diagnosis {

/// Each seed at each offset. One of the two has a single member.
struct Places {
  Range seeds;
  Range offsets;

  bool varies_seed() const { return seeds.count > 1; }
  uint64_t count() const { return seeds.count * offsets.count; }
  uint64_t seed(uint64_t i) const { return seeds.first + (varies_seed() ? i * seeds.step : 0); }
  uint64_t offset(uint64_t i) const {
    return offsets.first + (varies_seed() ? 0 : i * offsets.step);
  }
};

struct Candidate {
  Function function;
  uint64_t seed;
  uint64_t offset;

  bool operator==(const Candidate&) const = default;
  bool operator<(const Candidate& other) const {
    return std::tie(function, seed, offset) < std::tie(other.function, other.seed, other.offset);
  }
};

/// What the threads of a scan find.
class Candidates {
 public:
  void add(const Candidate& candidate) {
    const std::lock_guard lock(mutex_);
    if (count_ < found_.size()) found_[count_++] = candidate;
  }
  std::vector<Candidate> take() {
    std::vector all(found_.begin(), found_.begin() + std::exchange(count_, 0));
    std::sort(all.begin(), all.end());
    all.erase(std::unique(all.begin(), all.end()), all.end());
    return all;
  }

 private:
  std::mutex mutex_;
  std::array<Candidate, 256> found_{};
  size_t count_ = 0;
};

/// What a scan is given beside its places.
struct Hunt {
  const Observed& observed;
  std::vector<Function> functions;
  Candidates& candidates;
  /// A long scan calls it now and then, with the places that it has tried since.
  FunctionRef<void(uint64_t)> pause;
};

void scan_cuda(const Hunt& hunt, const Places& places);
void scan_cpu(const Hunt& hunt, const Places& places);

/// The match, if the whole draw fits.
std::optional<Match> confirm_cuda(const Observed& observed, const Candidate& candidate);
std::optional<Match> confirm_cpu(const Observed& observed, const Candidate& candidate);

/// Such as ", dtype=\"float16\"", and a shape as Python writes it.
std::string dtype_keyword(DType dtype);
std::string python_shape(const Shape& shape);
/// The known cards whose resident threads are from `least` to `most`, and a few of them in words.
std::vector<std::string> cards_with(int64_t least, int64_t most);
std::string some_of(const std::vector<std::string>& cards);

/// Without seeds, only the small and the common ones. With them, fewer offsets.
enum class Effort : uint8_t { Quick, Full };
Identification search(const Observed& observed, const IdentifyOptions& options, Effort effort);

}  // namespace samebits::detail::diagnosis
