#pragma once

// The innermost loops: one table of them for each instruction set.
//
// Every count is a multiple of kPad, so a kernel has no tail. The drivers pad a last partial block
// in a buffer, and it goes through the same code. Data given as bytes may be unaligned.

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "engines/alea.hpp"
#include "streams/bucketize.hpp"
#include "streams/torch_cpu/distributions.hpp"
#include "streams/torch_cuda/attention.hpp"
#include "streams/torch_cuda/distributions.hpp"
#include "streams/torch_cuda/samplers.hpp"

namespace samebits::detail::cpu {

/// The most lanes that any vector has.
inline constexpr int kPad = 16;
/// The most GPU threads that a kernel takes at once. Their words stay in the L1 cache.
inline constexpr int kTile = 512;

constexpr int padded(int64_t count) { return static_cast<int>((count + kPad - 1) / kPad * kPad); }

/// Memory that the next kernel will need, fetched while this one computes.
struct Prefetch {
  std::array<const uint8_t*, 12> starts{};
  int count = 0;
  int bytes_per_thread = 0;

  void add(const uint8_t* start) {
    if (start != nullptr) starts[count++] = start;
  }
};

/// One Philox block of consecutive GPU threads, which must not cross a multiple of 2^32.
struct Row {
  uint64_t seed;
  uint64_t block;
  uint64_t first_thread;
  int count;
  Prefetch ahead{};
};

struct WordTile {
  alignas(64) uint32_t word[4][kTile];
};

/// Draws that have nothing in common but the seed. For flash attention, `thread` and `lane` are
/// the last two words of the counter.
struct alignas(64) ScatteredDraws {
  uint32_t block_low[kTile];
  uint32_t block_high[kTile];
  uint32_t thread[kTile];
  uint32_t lane[kTile];
};

/// One GPU thread's Philox block under many seeds, or many of its blocks. Only low words step.
struct Scan {
  uint64_t seed;
  uint32_t seed_step;
  uint64_t block;
  uint32_t block_step;
  uint32_t thread;
};

/// The Mersenne Twister's first words, not yet tempered, for many seeds.
struct FirstWords {
  static constexpr int kRows = 9;
  alignas(64) uint32_t row[kRows][kTile];
};

/// For each word of a call, its value in every thread.
using LaneWords = std::array<const uint32_t*, 4>;
/// For each lane, where its values go. A null lane is not computed.
using LaneOutputs = std::array<uint8_t*, 4>;

/// A transform by the distribution's own definition, element by element.
template <class Kind>
void transform_by_definition(const Kind& kind, const LaneWords& words, int count,
                             const LaneOutputs& out) {
  const int size = item_size(kind.dtype);
  for (int lane = 0; lane < kind.lanes; ++lane) {
    for (int i = 0; out[lane] != nullptr && i < count; ++i) {
      const Words call{words[0][i], words[1][i], words[2][i], words[3][i]};
      store_encoded(out[lane] + i * size, kind.value(call, lane), size);
    }
  }
}

/// For each word of a block, one bit a thread.
struct BitPlanes {
  alignas(64) uint8_t plane[4][kTile / 8];
};

/// Matrices of 64 by 64 bits, side by side.
struct BitSquares {
  static constexpr int kCount = 8;
  alignas(64) uint64_t row[64][kCount];
};

/// Normal's mean or std: elements of the result's dtype, or if those are null a number.
struct MomentLanes {
  const uint8_t* values;
  float number;
};

inline constexpr int kAleaLanes = 16;

/// Sorted keys as a tree of 16 keys and 17 children a node. INT32_MAX fills the nodes.
struct SearchTree {
  static constexpr int kKeys = 16;
  static constexpr int kMaxLevels = 16;
  static constexpr int kBlock = 1024;

  int levels = 0;
  /// The root's level comes first. Nodes are aligned to 64 bytes.
  std::array<const int32_t*, kMaxLevels> level{};

  static constexpr int kSmallHeap = 5;
  static constexpr int kLargeHeap = 8;
  /// Unless it has no levels, the same keys as a binary heap whose root is at 1.
  const int32_t* heap = nullptr;
  int heap_levels = 0;
};

/// A result this large would leave the cache anyway, and bypassing it saves reading each line
/// first. Kernels do so where `uncached` allows it; finish_uncached_stores() must then follow.
inline constexpr int64_t kUncachedBytes = int64_t{32} << 20;

/// A race spares most logarithms with this bound on an exponential draw: -log(u) is at least 1 - u.
/// The slack covers the log2 unit's error, and rounding the draw and the score to 16 bits.
inline constexpr float kBoundSlope = 0x1.f8p-25F;
inline constexpr float kBoundSlack = 0x1p-20F;

/// False only for a valid weight whose score is below `bar`, or 0. The bar is at most 2^100.
inline bool is_contender(uint32_t weight_bits, uint32_t word, bool of_complement, float bar) {
  const auto one_minus_u = static_cast<float>((of_complement ? word : ~word) >> 8);
  const float bound = std::max(std::fma(one_minus_u, kBoundSlope, -kBoundSlack), 0.0F);
  return weight_bits > bit_cast<uint32_t>(bar * bound);
}

/// mask_rows may write this many bytes past its last row.
inline constexpr int kRowOverrun = 64;

struct Kernels {
  const char* name;

  /// Words 0 and 1, and if `all_four` the others.
  void (*philox)(const Row& row, bool all_four, WordTile& out);
  /// One word for each of the draws.
  void (*philox_at)(uint64_t seed, const ScatteredDraws& draws, int count, uint32_t* out);
  /// The distribution's value() for `count` threads.
  void (*transform)(const AnyDistribution& distribution, const LaneWords& words, int count,
                    const LaneOutputs& out);
  /// uniform32 of the words, thread after thread.
  void (*uniforms)(const LaneWords& words, int count, float* out);

  /// sample() for the threads of a row. A NaN result leaves that one to the definition.
  void (*sample)(Sampler sampler, const Row& row, const float* parameters, float* out);
  /// decode_float for each element.
  void (*widen)(DType dtype, const uint8_t* x, int count, float* out);
  /// Which of the 32-bit words are not zero. It stops as soon as it has more than `limit`, so
  /// `places` needs room for kPad more. Returns how many it found.
  int (*find_nonzero)(const uint8_t* words, int count, int limit, uint16_t* places);
  /// The first place from `begin` on, and before `end`, that is_contender(), or else `end`.
  int (*next_contender)(const uint8_t* weights, const uint32_t* words, bool of_complement,
                        int begin, int end, float bar);

  /// For each counter and the three blocks after it: flash attention's 32 keep bits of two queries.
  void (*flash_bits)(uint64_t seed, const ScatteredDraws& counters, int count, uint32_t threshold,
                     uint32_t* upper, uint32_t* lower);
  /// Whether each word reaches the threshold, for consecutive blocks of thread 0.
  void (*serial_planes)(uint64_t seed, uint64_t first_block, int count, uint32_t threshold,
                        BitPlanes& out);
  /// Whether each word is below the threshold.
  void (*keep_planes)(const Row& row, uint32_t threshold, BitPlanes& out);
  /// scale_element with one packed bit an element. y may be x.
  void (*apply_mask)(DType dtype, const uint8_t* x, const uint8_t* bits, int count, double scale,
                     uint8_t* y);
  /// Whether each draw reaches the threshold: the packed bits of `steps` draws, a multiple of 64,
  /// for one state after the other.
  void (*alea_bits)(const std::array<Alea, kAleaLanes>& states, int steps, int64_t threshold,
                    uint8_t* bits);

  /// Buckets of 4 or 8 bytes for at most SearchTree::kBlock float32 values.
  void (*bucketize)(const SearchTree& tree, const BucketRule& rule, const uint8_t* x, int count,
                    int size, bool uncached, uint8_t* out);
  /// Any number of rows, each with `filled` bytes of a repeating pattern and then zeros.
  void (*mask_rows)(const int32_t* filled, int rows, int row_bytes, uint64_t pattern, bool uncached,
                    uint8_t* out);

  /// The parts of normal, so that tests can try each on every input. `cosines` may be null.
  void (*log32)(const float* u, int count, float* out);
  void (*sine_cosine32)(const float* radians, int count, float* sines, float* cosines);
  /// The other function units. The first takes only [2^-33, 1].
  void (*log2_unit)(const float* x, int count, float* out);
  void (*exp2_unit)(const float* x, int count, float* out);
  void (*reciprocal_unit)(const float* x, int count, float* out);

  /// PyTorch's CPU stream. This appends `count` words to the 624 at `x`, which is aligned.
  void (*twist)(uint32_t* x, int count);
  void (*cpu_transform)(const cpu_stream::AnyDistribution& distribution, cpu_stream::RawWords draws,
                        int count, uint8_t* out);
  /// A Bernoulli's elements as packed bits.
  void (*cpu_hit_bits)(const uint32_t* raw, int count, uint64_t threshold, uint8_t* bits);

  /// For identify. This gives words 0 and 1.
  void (*philox_scan)(const Scan& scan, int count, WordTile& out);
  void (*first_twisted)(uint32_t seed, uint32_t step, int count, FirstWords& out);
  /// The places of the values from `low` to `high`, and how many there are.
  int (*find_within)(const float* x, int count, float low, float high, uint16_t* places);

  /// apply_moments in place, below float64.
  void (*moments)(DType dtype, const MomentLanes& mean, const MomentLanes& std, int count,
                  uint8_t* z);
  /// Whether each u is at most its float32 p, in a dtype other than float64.
  void (*at_most)(const float* u, const uint8_t* p, int count, DType dtype, uint8_t* out);
  /// For float32. NaN is not within.
  bool (*all_within)(const uint8_t* x, int count, float low, float high);
  /// From one plane a word to the bits of each thread side by side: `width` words from `first` on.
  /// It may write as far as the next multiple of 64 threads.
  void (*interleave)(const BitPlanes* calls, int first, int width, int threads, uint8_t* out);
  void (*transpose)(BitSquares& squares);
};

/// The definitions in streams/, element by element.
const Kernels& scalar_kernels();
/// Those of the vector tables that this CPU can run, best first.
std::vector<const Kernels*> vector_kernels();
const char* highway_version();
void finish_uncached_stores();

/// The table in use.
const Kernels& kernels();

}  // namespace samebits::detail::cpu
