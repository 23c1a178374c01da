#pragma once

// The samplers that read as many words as they need. Element i has the words of thread i, on any
// GPU. One that reads past the fixed increment shares words with the next operator.

#include <cfloat>

#include "families/torch_cuda/distributions/normal.hpp"
#include "math/units.hpp"

namespace samebits::detail::torch_cuda {

enum class Sampler : uint8_t { Poisson, Gamma };

inline constexpr uint64_t kPoissonIncrement = 20;
inline constexpr uint64_t kGammaIncrement = 12;
/// From here cuRAND has other methods.
inline constexpr double kPoissonRateLimit = 64;

/// One thread's words in turn, from an offset that is a multiple of 4.
class WordReader {
 public:
  SAMEBITS_HD WordReader(const Cursor& cursor, int64_t thread) : cursor_(cursor), thread_(thread) {}

  SAMEBITS_HD uint32_t next() {
    if (used_ % 4 == 0) words_ = philox(cursor_.seed, thread_, cursor_.block(used_ / 4));
    return words_[used_++ % 4];
  }

 private:
  Cursor cursor_;
  int64_t thread_;
  int used_ = 0;
  Words words_{};
};

inline constexpr float kExpStep = 0x1.77313ap-8F;
inline constexpr float kLog2ELow = 0x1.4ae0cp-26F;

/// CUDA's expf, for x in [0, 64].
SAMEBITS_HD float exp32(float x) {
  const auto whole = static_cast<float>(std::floor(252.0 * std::fma(x, kExpStep, 0.5F)) - 126);
  const float rest = std::fma(x, kLog2ELow, std::fma(x, kLog2E, -whole));
  return exp2_unit(rest) * bit_cast<float>((static_cast<int32_t>(whole) + 127) << 23);
}

/// Knuth's method: how many uniform factors leave e^rate above 1.
SAMEBITS_HD float poisson_value(WordReader words, float rate) {
  float count = 0;
  for (float product = exp32(rate) * uniform32(words.next()); product > 1; ++count)
    product *= uniform32(words.next());
  return count;
}

inline constexpr float kGammaThird = 0x1.555556p-2F;
inline constexpr float kGammaSqueeze = -0x1.0f27bcp-5F;

/// Marsaglia and Tsang's method, for a concentration of at least 1.
SAMEBITS_HD float gamma_value(WordReader words, float concentration) {
  const float d = concentration - kGammaThird;
  const float c = 1 / std::sqrt(9 * d);
  // Below float32's normal range, any number this far down decides the test alike.
  const auto log = [](float x) { return x >= FLT_MIN ? log32(x) : x > 0 ? -88.0F : -INFINITY; };
  Words pair{};
  for (int lane = 0;; lane ^= 1) {
    if (lane == 0) pair = {words.next(), words.next(), 0, 0};
    const float x = standard_normal32(pair, lane);
    const float y = std::fma(x, c, 1.0F);
    if (y <= 0) continue;
    const float v = y * y * y;
    const float u = 1 - uniform32(words.next());
    const float s = x * x;
    if (u < std::fma(s * kGammaSqueeze, s, 1.0F) ||
        log(u) < std::fma(s, 0.5F, d * ((1 - v) + log(v))))
      return d * v;
  }
}

/// A sampler's value as an element. A gamma is never below the dtype's smallest normal number.
SAMEBITS_HD uint64_t encode_sample(Sampler sampler, float value, DType dtype) {
  const float least = dtype == DType::Float16 ? 0x1p-14F : FLT_MIN;
  return encode_double(sampler == Sampler::Gamma && value < least ? least : value, dtype);
}

SAMEBITS_HD float sample(Sampler sampler, const Cursor& cursor, int64_t index, float parameter) {
  const WordReader words(cursor, index);
  return sampler == Sampler::Poisson ? poisson_value(words, parameter)
                                     : gamma_value(words, parameter);
}

}  // namespace samebits::detail::torch_cuda
