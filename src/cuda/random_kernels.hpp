#pragma once

// Kernels of the random operators. A kernel is a function of an item's number.

#include <algorithm>

#include "cuda/pack.hpp"
#include "streams/torch_cuda/permutation.hpp"
#include "streams/torch_cuda/plans.hpp"

namespace samebits::detail::cuda {

/// Any region into any layout. An item is an element.
template <class Kind>
struct FillAnywhere {
  FillSource source;
  Kind distribution;
  Elements out;

  SAMEBITS_HD void operator()(int64_t position) const {
    store_encoded(out.at(position), source.value(distribution, position), item_size(out.dtype));
  }
};

template <class Kind, class T, int Lanes>
constexpr bool has_rows_kernel() {
  bool found = false;
  for (const DType dtype : Kind::kDTypes)
    found = found || (item_size(dtype) == sizeof(T) && Kind::is_common(dtype, Lanes));
  return found;
}

/// The arguments of FillRows: indices begin to end of one piece, into contiguous memory.
struct RowRange {
  /// Its offset is a multiple of 4.
  Cursor cursor;
  Piece piece;
  int64_t begin;
  int64_t end;
  /// The first item's place among the packs of all calls.
  int64_t first_pack;
  /// Where `begin` goes.
  uint8_t* out;
};

/// An item is one call of as many of the named GPU's threads as fill a pack. It stores one a lane.
template <class Kind, class T, int Lanes>
struct FillRows : RowRange {
  static constexpr int kThreads = Pack<T>::kCount;

  Kind distribution;

  SAMEBITS_HD void operator()(int64_t item) const {
    // Constant members let the compiler drop the branches of value().
    if constexpr (kOnlyFloats && sizeof(T) == 2) {
      distribution.dtype == DType::Float16 ? draw(item, DType::Float16)
                                           : draw(item, DType::BFloat16);
    } else {
      draw(item, !kOnlyFloats     ? distribution.dtype
                 : sizeof(T) == 8 ? DType::Float64
                                  : DType::Float32);
    }
  }

 private:
  static constexpr bool kOnlyFloats =
      std::all_of(Kind::kDTypes.begin(), Kind::kDTypes.end(), is_floating);

  SAMEBITS_HD void draw(int64_t item, DType dtype) const {
    const int64_t packs_per_row = piece.threads / kThreads;
    const int64_t call = (first_pack + item) / packs_per_row;
    const int64_t thread = (first_pack + item - call * packs_per_row) * kThreads;
    Kind constant = distribution;
    constant.lanes = Lanes;
    constant.dtype = dtype;
    Pack<T> packs[Lanes];
    SAMEBITS_UNROLL
    for (int i = 0; i < kThreads; ++i) {
      const Words words =
          philox(cursor.seed, static_cast<uint32_t>(thread + i), cursor.block(call));
      SAMEBITS_UNROLL
      for (int lane = 0; lane < Lanes; ++lane) {
        packs[lane].element[i] = static_cast<T>(constant.value(words, lane));
      }
    }
    SAMEBITS_UNROLL
    for (int lane = 0; lane < Lanes; ++lane) write(piece.index({thread, call, lane}), packs[lane]);
  }

  SAMEBITS_HD void write(int64_t index, const Pack<T>& pack) const {
    const int64_t byte = (index - begin) * static_cast<int64_t>(sizeof(T));
    if (index >= begin && index + kThreads <= end &&
        (reinterpret_cast<uintptr_t>(out) + byte) % 16 == 0) {
      return store_pack(out + byte, pack);
    }
    SAMEBITS_UNROLL
    for (int i = 0; i < kThreads; ++i) {
      if (index + i >= begin && index + i < end) {
        store(out + (byte + i * static_cast<int64_t>(sizeof(T))), pack.element[i]);
      }
    }
  }
};

/// A tensor, or without data a number.
struct MomentElements {
  Elements elements;
  double number;

  SAMEBITS_HD double at(int64_t position) const {
    return elements.data == nullptr ? number : load_double(elements.at(position), elements.dtype);
  }
};

struct ApplyMoments {
  MomentElements mean;
  MomentElements std;
  Elements out;

  SAMEBITS_HD void operator()(int64_t position) const {
    uint8_t* address = out.at(position);
    const double z = load_double(address, out.dtype);
    store_encoded(address, apply_moments(z, mean.at(position), std.at(position), out.dtype),
                  item_size(out.dtype));
  }
};

struct TensorBernoulli {
  Cursor cursor;
  IndexMap region;
  Elements p;
  Elements out;

  SAMEBITS_HD void operator()(int64_t position) const {
    const int64_t index = region.at(position);
    const uint32_t word = cursor.draw(index / 4, 0)[static_cast<int>(index % 4)];
    const bool hit = bernoulli_hit(word, load_double(p.at(position), p.dtype), out.dtype);
    store_encoded(out.at(position), encode_integer(hit ? 1 : 0, out.dtype), item_size(out.dtype));
  }
};

struct RankKeys {
  PermutationPlan plan;
  Elements keys;
  SortEntry* entries;

  SAMEBITS_HD void operator()(int64_t i) const {
    entries[i] = {plan.rank_of(load_encoded(keys.at(i), item_size(keys.dtype))), i};
  }
};

/// One step of a bitonic sort, in the form whose every exchange ascends. That form sorts any count.
struct SortStep {
  SortEntry* entries;
  /// Rows of this many are sorted, each by itself.
  int64_t count;
  /// An entry meets the one whose number differs in these bits.
  int64_t partner_bits;

  SAMEBITS_HD void operator()(int64_t item) const {
    const int64_t i = item < count ? item : item % count;
    const int64_t partner = i ^ partner_bits;
    if (partner < i || partner >= count) return;
    SortEntry* row = entries + (item - i);
    const SortEntry first = row[i];
    const SortEntry second = row[partner];
    if (!(second < first)) return;
    row[i] = second;
    row[partner] = first;
  }
};

struct ShuffleTies {
  PermutationPlan plan;
  SortEntry* entries;

  SAMEBITS_HD void operator()(int64_t i) const { shuffle_ties(plan, entries, i); }
};

struct StorePositions {
  const SortEntry* entries;
  Elements out;

  SAMEBITS_HD void operator()(int64_t i) const {
    store_encoded(out.at(i), encode_integer(entries[i].position, out.dtype), item_size(out.dtype));
  }
};

}  // namespace samebits::detail::cuda
