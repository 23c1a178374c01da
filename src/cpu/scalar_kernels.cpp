// What a CPU without fused multiply-add vectors runs, and what every vector kernel must equal.

#include <algorithm>

#include "cpu/kernels.hpp"
#include "math/units.hpp"
#include "streams/masks.hpp"

namespace samebits::detail::cpu {
namespace {

void put_bit(uint8_t* bits, int index, bool value) {
  if (index % 8 == 0) bits[index / 8] = 0;
  bits[index / 8] |= static_cast<int>(value) << (index % 8);
}

void philox_row(const Row& row, bool /*all_four*/, WordTile& out) {
  for (int i = 0; i < row.count; ++i) {
    const Words words = philox(row.seed, row.first_thread + i, row.block);
    for (int lane = 0; lane < 4; ++lane) out.word[lane][i] = words[lane];
  }
}

void philox_at(uint64_t seed, const ScatteredDraws& draws, int count, uint32_t* out) {
  for (int i = 0; i < count; ++i) {
    const uint64_t block = uint64_t{draws.block_high[i]} << 32 | draws.block_low[i];
    out[i] = philox(seed, draws.thread[i], block)[static_cast<int>(draws.lane[i])];
  }
}

void transform(const AnyDistribution& distribution, const LaneWords& words, int count,
               const LaneOutputs& out) {
  std::visit([&](const auto& kind) { transform_by_definition(kind, words, count, out); },
             distribution);
}

void uniforms(const LaneWords& words, int count, float* out) {
  for (int i = 0; i < 4 * count; ++i) out[i] = uniform32(words[i % 4][i / 4]);
}

void sample(Sampler sampler, const Row& row, const float* parameters, float* out) {
  for (int i = 0; i < row.count; ++i) {
    const auto thread = static_cast<int64_t>(row.first_thread + i);
    out[i] = detail::sample(sampler, {row.seed, 4 * row.block}, thread, parameters[i]);
  }
}

void widen(DType dtype, const uint8_t* x, int count, float* out) {
  for (int i = 0; i < count; ++i)
    out[i] = static_cast<float>(load_double(x + i * item_size(dtype), dtype));
}

int find_nonzero(const uint8_t* words, int count, int limit, uint16_t* places) {
  int found = 0;
  for (int i = 0; i < count && found <= limit; ++i) {
    if (load<uint32_t>(words + 4 * i) != 0) places[found++] = static_cast<uint16_t>(i);
  }
  return found;
}

int next_contender(const uint8_t* weights, const uint32_t* words, bool of_complement, int begin,
                   int end, float bar) {
  while (begin < end &&
         !is_contender(load<uint32_t>(weights + 4 * begin), words[begin], of_complement, bar))
    ++begin;
  return begin;
}

void flash_bits(uint64_t seed, const ScatteredDraws& counters, int count, uint32_t threshold,
                uint32_t* upper, uint32_t* lower) {
  for (int i = 0; i < count; ++i) {
    const uint64_t first = uint64_t{counters.block_high[i]} << 32 | counters.block_low[i];
    const uint64_t tile = uint64_t{counters.lane[i]} << 32 | counters.thread[i];
    upper[i] = lower[i] = 0;
    for (int pair = 0; pair < 4; ++pair) {
      const Words words = philox<kFlashRounds>(seed, tile, first + pair);
      for (int byte = 0; byte < 16; ++byte) {
        const uint32_t kept = (words[byte / 4] >> 8 * (byte % 4) & 0xFF) <= threshold ? 1 : 0;
        (byte % 4 < 2 ? upper : lower)[i] |= kept << (byte / 4 * 8 + 2 * pair + byte % 2);
      }
    }
  }
}

void serial_planes(uint64_t seed, uint64_t first_block, int count, uint32_t threshold,
                   BitPlanes& out) {
  for (int i = 0; i < count; ++i) {
    const Words words = philox(seed, 0, first_block + i);
    for (int lane = 0; lane < 4; ++lane) put_bit(out.plane[lane], i, words[lane] >= threshold);
  }
}

void keep_planes(const Row& row, uint32_t threshold, BitPlanes& out) {
  for (int i = 0; i < row.count; ++i) {
    const Words words = philox(row.seed, row.first_thread + i, row.block);
    for (int lane = 0; lane < 4; ++lane) put_bit(out.plane[lane], i, words[lane] < threshold);
  }
}

void apply_mask(DType dtype, const uint8_t* x, const uint8_t* bits, int count, double scale,
                uint8_t* y) {
  const int size = item_size(dtype);
  for (int i = 0; i < count; ++i) {
    const uint64_t element = load_encoded(x + i * size, size);
    store_encoded(y + i * size, scale_element(element, dtype, mask_bit(bits, i), scale), size);
  }
}

void alea_bits(const std::array<Alea, kAleaLanes>& states, int steps, int64_t threshold,
               uint8_t* bits) {
  int index = 0;
  for (Alea state : states) {
    for (int i = 0; i < steps; ++i) put_bit(bits, index++, state.next() >= threshold);
  }
}

void bucketize(const SearchTree& tree, const BucketRule& rule, const uint8_t* x, int count,
               int size, bool /*uncached*/, uint8_t* out) {
  for (int i = 0; i < count; ++i) {
    const int32_t key = rule.value_key(load<uint32_t>(x + 4 * i));
    int64_t index = 0;
    for (int level = 0; level < tree.levels; ++level) {
      const int32_t* node = tree.level[level] + index * SearchTree::kKeys;
      const int64_t below = std::lower_bound(node, node + SearchTree::kKeys, key) - node;
      index = index * (SearchTree::kKeys + 1) + below;
    }
    store_encoded(out + i * size, index, size);
  }
}

void mask_rows(const int32_t* filled, int rows, int row_bytes, uint64_t pattern, bool /*uncached*/,
               uint8_t* out) {
  for (int row = 0; row < rows; ++row) {
    for (int i = 0; i < row_bytes; ++i) {
      *out++ = i < filled[row] ? static_cast<uint8_t>(pattern >> (i % 8 * 8)) : 0;
    }
  }
}

template <float (*Function)(float)>
void each(const float* x, int count, float* out) {
  std::transform(x, x + count, out, Function);
}

void sines_cosines(const float* radians, int count, float* sines, float* cosines) {
  std::transform(radians, radians + count, sines, sine32);
  if (cosines != nullptr) std::transform(radians, radians + count, cosines, cosine32);
}

void twist(uint32_t* x, int count) {
  for (int i = 0; i < count; ++i)
    x[i + Mt19937::kWords] = Mt19937::twisted(x[i], x[i + 1], x[i + Mt19937::kMiddle]);
}

void cpu_hit_bits(const uint32_t* raw, int count, uint64_t threshold, uint8_t* bits) {
  for (int i = 0; i < count; ++i) put_bit(bits, i, cpu_stream::RawWords{raw}.bits53(i) < threshold);
}

void philox_scan(const Scan& scan, int count, WordTile& out) {
  for (int i = 0; i < count; ++i) {
    const Words words = philox(scan.seed + uint64_t{scan.seed_step} * i, scan.thread,
                               scan.block + uint64_t{scan.block_step} * i);
    out.word[0][i] = words.w0;
    out.word[1][i] = words.w1;
  }
}

void first_twisted(uint32_t seed, uint32_t step, int count, FirstWords& out) {
  for (int i = 0; i < count; ++i) {
    const std::array x = Mt19937::seeded(seed + step * i).x;
    for (int row = 0; row < FirstWords::kRows; ++row)
      out.row[row][i] = Mt19937::twisted(x[row], x[row + 1], x[row + Mt19937::kMiddle]);
  }
}

int find_within(const float* x, int count, float low, float high, uint16_t* places) {
  int found = 0;
  for (int i = 0; i < count; ++i) {
    if (x[i] >= low && x[i] <= high) places[found++] = static_cast<uint16_t>(i);
  }
  return found;
}

void moments(DType dtype, const MomentLanes& mean, const MomentLanes& std, int count, uint8_t* z) {
  const int size = item_size(dtype);
  const auto at = [=](const MomentLanes& moment, int byte) {
    return moment.values != nullptr ? load_double(moment.values + byte, dtype) : moment.number;
  };
  for (int byte = 0; byte < count * size; byte += size) {
    store_encoded(z + byte,
                  apply_moments(load_double(z + byte, dtype), at(mean, byte), at(std, byte), dtype),
                  size);
  }
}

void at_most(const float* u, const uint8_t* p, int count, DType dtype, uint8_t* out) {
  const int size = item_size(dtype);
  for (int i = 0; i < count; ++i)
    store_encoded(out + i * size, encode_integer(u[i] <= load<float>(p + 4 * i) ? 1 : 0, dtype),
                  size);
}

bool all_within(const uint8_t* x, int count, float low, float high) {
  for (int i = 0; i < count; ++i) {
    if (!(load<float>(x + 4 * i) >= low && load<float>(x + 4 * i) <= high)) return false;
  }
  return true;
}

/// Moves bit i of a byte to bit i * sizeof(T).
template <class T>
constexpr std::array<T, 256> kSpread = [] {
  std::array<T, 256> table{};
  for (size_t byte = 0; byte < table.size(); ++byte) {
    for (size_t i = 0; i < 8; ++i)
      table[byte] |= static_cast<T>((byte >> i & 1) << (i * sizeof(T)));
  }
  return table;
}();

void interleave(const BitPlanes* calls, int first, int width, int threads, uint8_t* out) {
  with_unsigned_type(width, [=]<class T>(T) {
    for (int byte = 0; byte < (threads + 7) / 8; ++byte) {
      T bits = 0;
#pragma GCC unroll 8
      for (size_t word = 0; word < sizeof(T); ++word)
        bits |= static_cast<T>(kSpread<T>[calls[word / 4].plane[first + word % 4][byte]] << word);
      store(out + byte * sizeof(T), bits);
    }
  });
}

void transpose(BitSquares& squares) {
  for (int square = 0; square < BitSquares::kCount; ++square) {
    for (int i = 0; i < 64; ++i) {
      for (int j = 0; j < i; ++j) {
        const uint64_t change = (squares.row[i][square] >> j ^ squares.row[j][square] >> i) & 1;
        squares.row[i][square] ^= change << j;
        squares.row[j][square] ^= change << i;
      }
    }
  }
}

}  // namespace

const Kernels& scalar_kernels() {
  static constexpr Kernels kTable{"scalar",
                                  philox_row,
                                  philox_at,
                                  transform,
                                  uniforms,
                                  sample,
                                  widen,
                                  find_nonzero,
                                  next_contender,
                                  flash_bits,
                                  serial_planes,
                                  keep_planes,
                                  apply_mask,
                                  alea_bits,
                                  bucketize,
                                  mask_rows,
                                  each<log32>,
                                  sines_cosines,
                                  each<log2_unit>,
                                  each<exp2_unit>,
                                  each<reciprocal_unit>,
                                  twist,
                                  cpu_stream::transform_by_definition,
                                  cpu_hit_bits,
                                  philox_scan,
                                  first_twisted,
                                  find_within,
                                  moments,
                                  at_most,
                                  all_within,
                                  interleave,
                                  transpose};
  return kTable;
}

}  // namespace samebits::detail::cpu
