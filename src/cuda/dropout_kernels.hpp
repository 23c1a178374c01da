#pragma once

// Kernels of the dropouts. Most take one byte of the mask, and so eight elements, as an item.

#include <algorithm>
#include <type_traits>

#include "cuda/pack.hpp"
#include "engines/alea.hpp"
#include "streams/masks.hpp"
#include "streams/torch_cuda/attention.hpp"
#include "streams/torch_cuda/plans.hpp"

namespace samebits::detail::cuda {

struct MaskSource {
  MaskPlan plan;
  /// Whether every byte's draws are eight neighbours that start at a multiple of 8.
  bool grouped;

  static MaskSource of(const MaskPlan& plan) {
    const IndexMap& draws = plan.draws;
    int64_t misfit = draws.base | (draws.rank > 1 ? draws.run_length() : 0);
    for (int axis = 0; axis < draws.rank - 1; ++axis) misfit |= draws.strides[axis];
    return {plan, draws.run_stride() == 1 && misfit % 8 == 0};
  }

  /// Bits beyond the last draw are 0.
  SAMEBITS_HD uint32_t byte(int64_t item) const {
    const int64_t first = 8 * item;
    const int width = plan.layout.width;
    if (grouped && first + 8 <= plan.count && width > 1) {
      const int64_t index = plan.draws.at(first);
      return width == 8   ? neighbours<8>(index)
             : width == 4 ? neighbours<4>(index)
                          : neighbours<2>(index);
    }
    uint32_t bits = 0;
    for (int i = 0; i < smaller(8, plan.count - first); ++i)
      bits |= uint32_t{plan.keeps(first + i)} << i;
    return bits;
  }

 private:
  template <int Width>
  SAMEBITS_HD uint32_t neighbours(int64_t index) const {
    constexpr int kPerCall = std::min(Width, 4);
    const Slot slot =
        DropoutLayout{plan.layout.threads, Width, Width == 2 && plan.layout.shares_calls}.slot(
            index);
    const int first_lane = Width == 2 ? slot.lane : 0;
    uint32_t bits = 0;
    SAMEBITS_UNROLL
    for (int part = 0; part < 8 / kPerCall; ++part) {
      const auto thread = static_cast<uint32_t>(slot.thread + (Width == 8 ? 0 : part));
      const Words words =
          philox(plan.cursor.seed, thread, plan.cursor.block(slot.call + (Width == 8 ? part : 0)));
      SAMEBITS_UNROLL
      for (int lane = 0; lane < kPerCall; ++lane) {
        bits |= uint32_t{words[first_lane + lane] < plan.threshold} << (part * kPerCall + lane);
      }
    }
    return bits;
  }
};

/// y = x times a mask times a scale.
struct Product {
  Elements x;
  Elements y;
  int64_t count;
  double scale;
  bool packed;

  static Product of(const Tensor& x, const Tensor& y, double scale) {
    return {Elements::of(x), Elements::of(y), y.size(), scale, packable(x) && packable(y)};
  }

  /// An item's eight elements. `bits` gives their byte of the mask, while the loads are under way.
  template <DType Type, class Bits>
  SAMEBITS_HD void apply(int64_t item, const Bits& bits) const {
    constexpr int kSize = item_size(Type);
    using T = std::conditional_t<kSize == 2, uint16_t,
                                 std::conditional_t<kSize == 4, uint32_t, uint64_t>>;
    constexpr int kCount = Pack<T>::kCount;
    const int64_t first = 8 * item;
    const bool whole = packed && first + 8 <= count;
    Pack<T> packs[8 / kCount] = {};
    SAMEBITS_UNROLL
    for (int p = 0; p < 8 / kCount; ++p) {
      if (whole) packs[p] = load_pack<T>(x.data + first * kSize + 16 * p);
    }
    const uint32_t kept = bits(item);
    if (!whole) {
      for (int i = 0; i < smaller(8, count - first); ++i) {
        const T element = load<T>(x.at(first + i));
        store(y.at(first + i), static_cast<T>(scale_element(element, Type, kept >> i & 1, scale)));
      }
      return;
    }
    SAMEBITS_UNROLL
    for (int p = 0; p < 8 / kCount; ++p) {
      SAMEBITS_UNROLL
      for (int i = 0; i < kCount; ++i) {
        T& element = packs[p].element[i];
        element = static_cast<T>(scale_element(element, Type, kept >> (p * kCount + i) & 1, scale));
      }
      store_pack(y.data + first * kSize + 16 * p, packs[p]);
    }
  }
};

/// As a kernel it writes a byte of the mask. It also returns the byte, for Dropout.
struct DrawMask {
  MaskSource source;
  uint8_t* mask;

  SAMEBITS_HD uint32_t operator()(int64_t item) const {
    const uint32_t bits = source.byte(item);
    mask[item] = static_cast<uint8_t>(bits);
    return bits;
  }
};

template <DType Type>
struct Dropout {
  DrawMask draw;
  Product product;

  SAMEBITS_HD void operator()(int64_t item) const { product.apply<Type>(item, draw); }
};

struct ReadMask {
  const uint8_t* mask;
  IndexMap bits;
  int64_t count;

  SAMEBITS_HD uint32_t operator()(int64_t item) const {
    if (bits.is_one_run() && bits.base == 0) return mask[item];
    uint32_t byte = 0;
    for (int i = 0; i < smaller(8, count - 8 * item); ++i) {
      byte |= uint32_t{mask_bit(mask, bits.at(8 * item + i))} << i;
    }
    return byte;
  }
};

template <DType Type>
struct ApplyMask {
  ReadMask read;
  Product product;

  SAMEBITS_HD void operator()(int64_t item) const { product.apply<Type>(item, read); }
};

struct AttentionMask {
  AttentionPlan plan;
  uint8_t* mask;

  SAMEBITS_HD void operator()(int64_t item) const {
    uint32_t bits = 0;
    for (int i = 0; i < smaller(8, plan.count - 8 * item); ++i)
      bits |= uint32_t{plan.keeps(8 * item + i)} << i;
    mask[item] = static_cast<uint8_t>(bits);
  }
};

struct ConstantMask {
  uint8_t* mask;
  /// How many bits, from the first, are set.
  int64_t ones;

  SAMEBITS_HD void operator()(int64_t item) const {
    const int64_t left = ones - 8 * item;
    mask[item] = static_cast<uint8_t>(left <= 0 ? 0 : (1U << smaller(left, 8)) - 1);
  }
};

/// An item is an element.
struct ShiftByMask {
  const uint8_t* mask;
  IndexMap bits;
  double kept;
  double dropped;
  Elements y;

  SAMEBITS_HD void operator()(int64_t position) const {
    const int size = item_size(y.dtype);
    const double shift = mask_bit(mask, bits.at(position)) ? kept : dropped;
    uint8_t* address = y.at(position);
    store_encoded(address, shift_element(load_encoded(address, size), y.dtype, shift), size);
  }
};

struct PackMask {
  const uint8_t* flags;
  int64_t count;
  uint8_t* mask;

  SAMEBITS_HD void operator()(int64_t item) const {
    uint32_t byte = 0;
    for (int i = 0; i < smaller(8, count - 8 * item); ++i) byte |= flags[8 * item + i] << i;
    mask[item] = static_cast<uint8_t>(byte);
  }
};

struct UnpackMask {
  const uint8_t* mask;
  uint8_t* out;

  SAMEBITS_HD void operator()(int64_t position) const {
    out[position] = mask_bit(mask, position) ? 1 : 0;
  }
};

/// An item jumps to its first draw, and packs kDraws of them. The mask has room for whole items.
struct AleaMask {
  static constexpr int kDraws = 512;

  Alea state;
  int64_t threshold;
  uint8_t* mask;

  SAMEBITS_HD void operator()(int64_t item) const {
    Alea generator = AleaJump(item * kDraws).from(state);
    for (int byte = 0; byte < kDraws / 8; byte += 16) {
      Pack<uint32_t> pack{};
      SAMEBITS_UNROLL
      for (uint32_t& word : pack.element) {
        for (int bit = 0; bit < 32; ++bit) word |= uint32_t{generator.next() >= threshold} << bit;
      }
      store_pack(mask + item * (kDraws / 8) + byte, pack);
    }
  }
};

/// TF.js dropout at the rates that can double an element. An item is an element.
struct ApplyDoublingMask {
  const uint8_t* kept;
  const uint8_t* doubled;
  IndexMap draws;
  Product product;

  SAMEBITS_HD void operator()(int64_t position) const {
    const int64_t draw = draws.at(position);
    const int factor = int{mask_bit(kept, draw)} + int{mask_bit(doubled, draw)};
    const auto x = load<uint32_t>(product.x.at(position));
    store(product.y.at(position),
          static_cast<uint32_t>(scale_element(x, DType::Float32, factor, product.scale)));
  }
};

}  // namespace samebits::detail::cuda
