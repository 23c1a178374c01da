#pragma once

// The transforms: from the four words of a call to the value of each of its lanes.

#include "core/element.hpp"
#include "streams/log.hpp"
#include "streams/philox.hpp"
#include "streams/sine.hpp"
#include "streams/uniform.hpp"

namespace samebits::detail {

inline constexpr float kRadiansPerWord = 0x1.921fb6p-30F;

/// Box-Muller. Words 0 and 1 make lanes 0 and 1, the sine first; words 2 and 3 make the others.
SAMEBITS_HD float standard_normal32(const Words& words, int lane) {
  const float radius = std::sqrt(-2 * log32(uniform32(words[lane & 2])));
  const float angle =
      std::fma(static_cast<float>(words[lane | 1]), kRadiansPerWord, kRadiansPerWord / 2);
  return radius * (lane % 2 == 0 ? sine32(angle) : cosine32(angle));
}

SAMEBITS_HD double standard_normal64(const Words& words, int lane) {
  const double radius = std::sqrt(-2 * log64(uniform64(words.w0, words.w1)));
  return radius * sine_pi64(std::fma(join53(words.w2, words.w3), 0x1p-52, 0x1p-53), lane == 1);
}

enum class Distribution : uint8_t { Normal, Uniform, Bernoulli, Randint };

struct Transform {
  Distribution distribution;
  DType dtype;
  /// Values a call yields: 4 from one word each, or 2 from two words each.
  int lanes;

  /// Normal and Uniform give fma(draw, scale, shift). Both are exact in the arithmetic type.
  double scale = 1;
  double shift = 0;
  /// Uniform: a value that rounds to this becomes `shift`.
  double high = 0;

  /// Bernoulli, with 2 lanes; and word_threshold(p), with 4.
  double p = 0;
  uint32_t threshold = 0;

  /// Randint gives draw % range + base. A range of 0 stands for 2^64.
  uint64_t range = 0;
  int64_t base = 0;
};

template <class Real>
SAMEBITS_HD Real scale_and_shift(Real draw, const Transform& t) {
  return std::fma(draw, static_cast<Real>(t.scale), static_cast<Real>(t.shift));
}

SAMEBITS_HD uint64_t normal_value(const Transform& t, const Words& words, int lane) {
  if (t.lanes == 2) return bit_cast<uint64_t>(scale_and_shift(standard_normal64(words, lane), t));
  return encode_float(scale_and_shift(standard_normal32(words, lane), t), t.dtype);
}

SAMEBITS_HD uint64_t uniform_value(const Transform& t, const Words& words, int lane) {
  if (t.lanes == 2) {
    const double x = scale_and_shift(uniform64(words[2 * lane], words[2 * lane + 1]), t);
    return bit_cast<uint64_t>(x == t.high ? t.shift : x);
  }
  const uint32_t x = encode_float(scale_and_shift(uniform32(words[lane]), t), t.dtype);
  const bool at_high = decode_float(x, t.dtype) == static_cast<float>(t.high);
  return at_high ? encode_double(t.shift, t.dtype) : x;
}

SAMEBITS_HD uint64_t bernoulli_value(const Transform& t, const Words& words, int lane) {
  const bool hit = t.lanes == 2 ? uniform64(words[2 * lane], words[2 * lane + 1]) < t.p
                                : words[lane] < t.threshold;
  return hit ? encode_integer(1, t.dtype) : 0;
}

SAMEBITS_HD uint64_t randint_value(const Transform& t, const Words& words, int lane) {
  uint64_t x = t.lanes == 2 ? uint64_t{words[2 * lane]} << 32 | words[2 * lane + 1] : words[lane];
  if (t.range != 0) x %= t.range;
  return encode_integer(static_cast<int64_t>(x + static_cast<uint64_t>(t.base)), t.dtype);
}

/// The encoded element of a lane.
SAMEBITS_HD uint64_t lane_value(const Transform& t, const Words& words, int lane) {
  if (t.distribution == Distribution::Normal) return normal_value(t, words, lane);
  if (t.distribution == Distribution::Uniform) return uniform_value(t, words, lane);
  if (t.distribution == Distribution::Bernoulli) return bernoulli_value(t, words, lane);
  return randint_value(t, words, lane);
}

/// Bernoulli with a tensor p is another kernel: element i has word i % 4 of thread i / 4, the test
/// is not strict, and p is rounded to float32 unless the result is float64.
SAMEBITS_HD bool bernoulli_hit(uint32_t word, double p, DType dtype) {
  return uniform32(word) <= (dtype == DType::Float64 ? p : static_cast<float>(p));
}
inline constexpr uint64_t kTensorBernoulliIncrement = 12;

/// The steps that follow the fill when normal's mean or std is a tensor. Each rounds by itself. In
/// double they round as they would in float32, since it has more than twice the digits.
SAMEBITS_HD uint64_t apply_moments(double z, double mean, double std, DType dtype) {
  return encode_double(round_to(dtype, z * std) + mean, dtype);
}

}  // namespace samebits::detail
