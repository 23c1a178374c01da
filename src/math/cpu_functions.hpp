#pragma once

// The float32 logarithm, sine and cosine of PyTorch's CPU kernels, on the inputs that normal gives
// them. Neither set is correctly rounded, so the host's own functions would not do.

#include <array>

#include "math/polynomial.hpp"

namespace samebits::detail {

struct SineAndCosine {
  float sine;
  float cosine;

  /// The sine and cosine of the angle that is `quadrant` quarter turns larger.
  SineAndCosine turned(int quadrant) const {
    const std::array around = {sine, cosine, -sine, -cosine};
    return {around[quadrant % 4], around[(quadrant + 1) % 4]};
  }
};

inline constexpr double kTwoPi = 6.283185307179586;

/// A positive float as a power of two times a number from `lowest` up to twice that.
struct SplitFloat {
  int exponent;
  float fraction;

  SplitFloat(float v, uint32_t lowest)
      : exponent(static_cast<int32_t>(bit_cast<uint32_t>(v) - lowest) >> 23),
        fraction(bit_cast<float>(bit_cast<uint32_t>(v) - (static_cast<uint32_t>(exponent) << 23))) {
  }
};

/// The set for x86 with AVX2. The constants are Cephes's, by way of avx_mathfun.h (zlib licence).
struct AvxFunctions {
  using LogSeries = Polynomial<float, 0x3D9021BBU, 0xBDEBD1B8U, 0x3DEF251AU, 0xBDFE5D4FU,
                               0x3E11E9BFU, 0xBE2AAE50U, 0x3E4CCEACU, 0xBE7FFFFCU, 0x3EAAAAAAU>;
  using SineSeries = Polynomial<float, 0xB94CA1F9U, 0x3C08839EU, 0xBE2AAAA3U>;
  using CosineSeries = Polynomial<float, 0x37CCF5CEU, 0xBAB6061AU, 0x3D2AAAA5U>;
  static constexpr uint32_t kLowest = 0x3F3504F3;
  static constexpr float kLn2High = 0x1.63p-1F;
  static constexpr float kLn2Low = -0x1.bd0106p-13F;
  static constexpr float kFourOverPi = 0x1.45f306p0F;
  static constexpr std::array kMinusQuarterPi = {-0x1.92p-1F, -0x1.fb4p-13F, -0x1.4442d2p-25F};

  static float log(float v) {
    const SplitFloat split(v, kLowest);
    const auto e = static_cast<float>(split.exponent);
    const float m = split.fraction - 1;
    const float rest = std::fma(horner(LogSeries{}, m) * m, m * m, e * kLn2Low);
    return std::fma(e, kLn2High, m + std::fma(m * m, -0.5F, rest));
  }

  static float angle(float u) { return static_cast<float>(kTwoPi) * u; }

  static SineAndCosine sine_and_cosine(float x) {
    const int octant = (static_cast<int>(x * kFourOverPi) + 1) & ~1;
    for (const float part : kMinusQuarterPi) x = std::fma(static_cast<float>(octant), part, x);
    const float s = x * x;
    return SineAndCosine{std::fma(horner(SineSeries{}, s) * s, x, x),
                         std::fma(horner(CosineSeries{}, s) * s, s, -0.5F * s) + 1}
        .turned(octant / 2);
  }
};

/// PyTorch's functions on other machines, which give the values of glibc 2.29 and later. The
/// constants are Arm Optimized Routines' (MIT licence). Nothing is fused.
struct GlibcFunctions {
  static constexpr uint32_t kLowest = 0x3F330000;
  static constexpr std::array kFactors = {1.398907162146528,  1.3403141896637998,
                                          1.286432210124115,  1.2367150214269895,
                                          1.1906977166711752, 1.1479821020556429,
                                          1.1082251448272158, 1.0711297413057381,
                                          1.036437278977283,  1.0,
                                          0.9492859795739057, 0.8951049428609004,
                                          0.8476821620351103, 0.8050314851692001,
                                          0.7664671008843108, 0.731428603316328};
  static constexpr std::array kLogsOfFactors = {0.33569133332882284,  0.2929040563774074,
                                                0.2518726580937369,   0.21245868807117255,
                                                0.17453945183745634,  0.1380057072319758,
                                                0.10275976698545139,  0.06871392447020525,
                                                0.0357891387398228,   0.0,
                                                -0.05204517742929496, -0.11081431298787942,
                                                -0.1652495223695143,  -0.21687389031699977,
                                                -0.2659635028121397,  -0.3127556664073557};
  static constexpr std::array kLogSeries = {-0.25089342214237154, 0.333456765744066,
                                            -0.4999997485802103};
  static constexpr std::array kSineSeries = {-0.00019517298981385725, 0.008332178146138854,
                                             -0.16666654943701084};
  static constexpr std::array kCosineSeries = {2.4390450703564542e-05, -0.001388676379437604,
                                               0.041666623324344516, -0.49999999725108224, 1.0};
  static constexpr double kLn2 = 0.6931471805599453;
  static constexpr double kTwoOverPi = 0.6366197723675814;

  template <size_t N>
  static double series(const std::array<double, N>& coefficients, double x) {
    double sum = coefficients[0];
    for (size_t i = 1; i < N; ++i) sum = sum * x + coefficients[i];
    return sum;
  }

  static float log(float v) {
    const SplitFloat split(v, kLowest);
    const uint32_t row = (bit_cast<uint32_t>(split.fraction) - kLowest) >> 19;
    const double r = split.fraction * kFactors[row] - 1;
    const double start = split.exponent * kLn2 - kLogsOfFactors[row] + r;
    return static_cast<float>(series(kLogSeries, r) * (r * r) + start);
  }

  static float angle(float u) { return static_cast<float>(kTwoPi * u); }

  static SineAndCosine sine_and_cosine(float t) {
    const double quadrant = std::nearbyint(t * kTwoOverPi);
    const double x = t - quadrant * (kTwoPi / 4);
    const double s = x * x;
    return SineAndCosine{static_cast<float>(x + x * s * series(kSineSeries, s)),
                         static_cast<float>(series(kCosineSeries, s))}
        .turned(static_cast<int>(quadrant));
  }
};

}  // namespace samebits::detail
