#include "families/torch_cpu/distributions.hpp"

#include "engines/mcg31.hpp"
#include "families/torch_common/integer_range.hpp"
#include "families/torch_common/parameters.hpp"

namespace samebits::detail::torch_cpu {
namespace {

Distribution floats(const Machine& machine, DType dtype) {
  return {dtype, dtype == DType::Float64 ? 2 : 1, machine};
}

template <class Functions>
std::array<float, 2> standard_normals(float u, float v) {
  const float radius = std::sqrt(-2 * Functions::log(1 - u));
  const SineAndCosine unit = Functions::sine_and_cosine(Functions::angle(v));
  return {radius * unit.cosine, radius * unit.sine};
}

std::array<float, 2> stepwise_normals(const BlockNormal& normal, float u, float v) {
  const auto rounded = [&](double x) { return static_cast<float>(round_to(normal.dtype, x)); };
  const float radius = rounded(std::sqrt(-2 * rounded(GlibcFunctions::log(1 - u))));
  const auto angle = static_cast<float>(normal.arithmetic.narrow(normal.dtype, kTwoPi * v));
  const SineAndCosine unit = GlibcFunctions::sine_and_cosine(angle);
  return {rounded(radius * rounded(unit.cosine)), rounded(radius * rounded(unit.sine))};
}

}  // namespace

Uniform Uniform::of(const Machine& machine, DType dtype, double low, double high) {
  check_uniform(dtype, low, high);
  const double bottom = machine.narrow(dtype, low);
  const double top = machine.narrow(dtype, high);
  const double range = round_to(dtype, top - bottom);
  const double largest =
      dtype == DType::Float64
          ? machine.mad(1 - 0x1p-53, range, bottom)
          : machine.mad(1 - 0x1p-24F, static_cast<float>(range), static_cast<float>(bottom));
  // From 32 bits, the releases differ only in a value that rounds to the upper bound.
  if (!machine.release.follows("cpu_uniform_from_24_bits", item_size(dtype) == 2 || largest >= top))
    return {floats(machine, dtype), float_digits(dtype), bottom, range, NAN, bottom};
  const double start = arithmetic_value(low, dtype);
  return {floats(machine, dtype),
          24,
          start,
          arithmetic_value(arithmetic_value(high, dtype) - start, dtype),
          top,
          bottom};
}

BlockNormal BlockNormal::of(const Machine& machine, DType dtype, double mean, double std) {
  const bool narrow = item_size(dtype) == 2;
  const bool rounds_twice = !machine.fuses() && mean != 0 && std != 1;
  const bool modern = machine.release.follows("cpu_normal_in_float32", narrow || rounds_twice);
  const auto parameter = [&](double value) {
    return arithmetic_value(modern ? value : machine.narrow(dtype, value), dtype);
  };
  Method method = machine.variant == Variant::X86 && (modern || !narrow) ? Method::Avx  //
                                                                         : Method::Glibc;
  if (dtype == DType::Float64) method = Method::Float64;
  if (narrow && !machine.release.follows("cpu_normal_from_24_bits")) method = Method::Stepwise;
  return {floats(machine, dtype),    method,
          modern || machine.fuses(), !narrow || method == Method::Stepwise,
          parameter(mean),           parameter(std)};
}

std::array<uint64_t, 2> BlockNormal::pair(RawWords draws, int i) const {
  const auto scaled = [&]<class T>(T z) {
    const auto factor = static_cast<T>(std);
    const auto shift = static_cast<T>(mean);
    if (method == Method::Stepwise)
      return encode_double(round_to(dtype, z * factor) + shift, dtype);
    return encode_double(fused ? std::fma(z, factor, shift) : z * factor + shift, dtype);
  };
  const int partner = i + kBlock / 2;
  if (method == Method::Float64) {
    const double radius = std::sqrt(-2 * std::log(1 - draws.unit53(i)));
    const double angle = kTwoPi * draws.unit53(partner);
    return {scaled(radius * std::cos(angle)), scaled(radius * std::sin(angle))};
  }
  const int digits = method == Method::Stepwise ? float_digits(dtype) : 24;
  const float u = draws.unit(i, digits);
  const float v = draws.unit(partner, digits);
  const std::array z = method == Method::Avx     ? standard_normals<AvxFunctions>(u, v)
                       : method == Method::Glibc ? standard_normals<GlibcFunctions>(u, v)
                                                 : stepwise_normals(*this, u, v);
  return {scaled(z[0]), scaled(z[1])};
}

Randint Randint::of(const Machine& machine, DType dtype, std::optional<int64_t> low,
                    std::optional<int64_t> high) {
  const IntegerRange integers = IntegerRange::of(machine.release, dtype, low, high);
  return {{dtype, integers.words, machine}, integers.size, integers.first};
}

uint32_t mkl_bernoulli_threshold(double p) {
  uint32_t low = 0;
  for (uint32_t high = Mcg31::kModulus; low < high;) {
    const uint32_t middle = low + (high - low) / 2;
    if (static_cast<float>(middle / double{Mcg31::kModulus}) < static_cast<float>(p)) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

Exponential Exponential::of(const Machine& machine, DType dtype, double rate) {
  check_exponential(dtype, rate);
  if (machine.has_mkl()) {
    fail_unsupported(
        "before torch_version 2.7, exponential draws on x86 take MKL's logarithm, which is not "
        "reproduced; use 2.7 or later, in PyTorch too");
  }
  return {{dtype, 2, machine}, -1 / rate};
}

void transform_by_definition(const AnyDistribution& distribution, RawWords draws, int count,
                             uint8_t* out) {
  const int size = item_size(as_distribution(distribution).dtype);
  const auto put = [=](int i, uint64_t bits) { store_encoded(out + i * size, bits, size); };
  const auto each = [&]<class DistributionType>(const DistributionType concrete) {
    if constexpr (std::is_same_v<DistributionType, BlockNormal>) {
      constexpr int kHalf = BlockNormal::kBlock / 2;
      for (int pair = 0; pair < count / 2; ++pair) {
        const int i = pair + pair / kHalf * kHalf;
        const std::array values = concrete.pair(draws, i);
        put(i, values[0]);
        put(i + kHalf, values[1]);
      }
    } else if constexpr (std::is_same_v<DistributionType, PairNormal>) {
      for (int i = 0; i < count; i += 2) {
        const std::array z = concrete.standard(draws, i);
        put(i, concrete.scaled(z[0]));
        put(i + 1, concrete.scaled(z[1]));
      }
    } else {
      for (int i = 0; i < count; ++i) put(i, concrete.value(draws, i));
    }
  };
  std::visit(each, distribution);
}

}  // namespace samebits::detail::torch_cpu
