#pragma once

// The distributions of PyTorch's CPU stream. Elements take the engine's words one after another.
// Each type has of(), which checks its parameters, and value(draws, i), the encoded element i of
// those that begin at `draws`.

#include <optional>
#include <variant>

#include "engines/mt19937.hpp"
#include "families/torch_cpu/machine.hpp"
#include "math/cpu_functions.hpp"

namespace samebits::detail::torch_cpu {

/// Words of the engine that are not yet tempered.
struct RawWords {
  const uint32_t* raw;

  uint32_t word(int i) const { return Mt19937::tempered(raw[i]); }
  /// Draw i, when each takes two words.
  uint64_t wide(int i) const { return uint64_t{word(2 * i)} << 32 | word(2 * i + 1); }
  uint64_t bits53(int i) const { return wide(i) & ((uint64_t{1} << 53) - 1); }
  double unit53(int i) const { return static_cast<double>(bits53(i)) * 0x1p-53; }
  /// A uniform number in [0, 1), from a word's low bits.
  float unit(int i, int digits) const {
    return static_cast<float>(word(i) & ((1U << digits) - 1)) / static_cast<float>(1 << digits);
  }
};

struct Distribution {
  DType dtype;
  /// Words of the engine that one element takes: 1 or 2.
  int words;
  Arithmetic arithmetic;
};

struct Uniform : Distribution {
  /// The random bits of an element below float64.
  int digits;
  double start;
  double range;
  /// A value that rounds to `top` becomes `bottom`. `top` is NaN in the releases without that rule.
  double top;
  double bottom;

  static Uniform of(const Machine& machine, DType dtype, double low, double high);

  uint64_t value(RawWords draws, int i) const {
    const double x = words == 2 ? arithmetic.mad(draws.unit53(i), range, start)
                                : arithmetic.mad(draws.unit(i, digits), static_cast<float>(range),
                                                 static_cast<float>(start));
    return encode_double(round_to(dtype, x) == top ? bottom : x, dtype);
  }
};

/// Box-Muller on 16 elements at a time: the first 8 draws give radii, and the others angles.
struct BlockNormal : Distribution {
  static constexpr int kBlock = 16;
  enum class Method : uint8_t {
    Avx,
    Glibc,
    Stepwise,  ///< glibc's functions, with each step rounded to 16 bits.
    Float64,   ///< The host's functions.
  };

  Method method;
  /// Whether the product with std and the sum with the mean round once.
  bool fused;
  /// Whether a tensor's last partial block draws words that nothing uses.
  bool discards;
  double mean;
  double std;

  static BlockNormal of(const Machine& machine, DType dtype, double mean, double std);

  /// Elements i and i + 8, where i is in the first half of its block.
  std::array<uint64_t, 2> pair(RawWords draws, int i) const;
};

/// Box-Muller on two elements at a time, in float64 with the host's functions.
struct PairNormal : Distribution {
  double mean;
  double std;

  static PairNormal of(const Machine& machine, DType dtype, double mean, double std) {
    return {{dtype, 2, machine}, mean, std};
  }

  /// The standard normals i and i + 1, where i is even.
  static std::array<double, 2> standard(RawWords draws, int i) {
    const double angle = kTwoPi * draws.unit53(i);
    const double radius = std::sqrt(-2 * std::log1p(-draws.unit53(i + 1)));
    return {radius * std::cos(angle), radius * std::sin(angle)};
  }
  uint64_t scaled(double z) const { return arithmetic.encode(dtype, arithmetic.mad(z, std, mean)); }
};

struct Randint : Distribution {
  /// A value is draw % range + base. A range of 0 stands for 2^64.
  uint64_t range;
  int64_t base;

  static Randint of(const Machine& machine, DType dtype, std::optional<int64_t> low,
                    std::optional<int64_t> high);

  uint64_t value(RawWords draws, int i) const {
    uint64_t x = words == 2 ? draws.wide(i) : draws.word(i);
    if (words == 1 && range <= UINT32_MAX) {
      x = static_cast<uint32_t>(x) % static_cast<uint32_t>(range);
    } else if (range != 0) {
      x %= range;
    }
    return encode_integer(static_cast<int64_t>(x + static_cast<uint64_t>(base)), dtype);
  }
};

struct Bernoulli : Distribution {
  /// An element is 1 if its 53 bits are below this.
  uint64_t threshold;

  static Bernoulli of(const Machine& machine, DType dtype, double p) {
    return {{dtype, 2, machine}, static_cast<uint64_t>(std::ceil(p * 0x1p53))};
  }

  uint64_t value(RawWords draws, int i) const {
    return draws.bits53(i) < threshold ? encode_integer(1, dtype) : 0;
  }
};

/// With MKL, element i is 1 if the i-th number of an Mcg31 is below this. One word seeds it.
uint32_t mkl_bernoulli_threshold(double p);

struct Exponential : Distribution {
  double minus_mean;

  static Exponential of(const Machine& machine, DType dtype, double rate);

  uint64_t value(RawWords draws, int i) const {
    return arithmetic.encode(dtype, minus_mean * std::log1p(-draws.unit53(i)));
  }
};

using AnyDistribution =
    std::variant<Uniform, BlockNormal, PairNormal, Randint, Bernoulli, Exponential>;

inline const Distribution& as_distribution(const AnyDistribution& any) {
  return std::visit([](const Distribution& base) -> const Distribution& { return base; }, any);
}

/// Writes `count` elements, a multiple of 16, by the definitions above.
void transform_by_definition(const AnyDistribution& distribution, RawWords draws, int count,
                             uint8_t* out);

}  // namespace samebits::detail::torch_cpu
