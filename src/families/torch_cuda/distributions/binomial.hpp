#pragma once

#include "families/torch_common/layouts.hpp"
#include "families/torch_cuda/distributions/sampler.hpp"
#include "math/log.hpp"

namespace samebits::detail::torch_cuda {

/// A constant without a suffix makes its step one in double, as it does in PyTorch.
struct Binomial : Sampler {
  static constexpr std::array kNames = {"count", "prob"};
  static constexpr uint64_t kIncrement = 44;
  /// The mean from which a draw is by rejection.
  static constexpr float kRejectionFrom = 10;

  static Binomial of(Call& call, const TorchRelease& release, const Tensor& count,
                     const Tensor& prob) {
    call.input("count", count, kFloats);
    call.input("prob", prob, std::array{count.dtype()});
    if (count.dtype() != DType::Float32) {
      fail_unsupported("count and prob in ", count.dtype(),
                       " are not reproduced; draw float32, on the GPU too");
    }
    const Shape shape = broadcast(count.shape(), prob.shape()).value_or(count.shape());
    check_layout(call, "count", count, shape, shape != count.shape());
    check_layout(call, "prob", prob, shape, shape != count.shape());
    check_non_negative(call, "count", count);
    call.check_range("prob", prob, 0, 1, "in [0, 1]");
    const bool draws_eight = release.follows("binomial_draws_eight", shape.count() > 4 * kBlock);
    return {{.dtype = DType::Float32, .may_doubt = true, .steps = draws_eight ? 8 : 4}};
  }

  static SAMEBITS_HD double value(WordReader& words, double count, double prob) {
    if (count == 0 || prob == 0) return 0;
    if (prob == 1) return count;
    const auto n = static_cast<float>(count);
    const auto p = static_cast<float>(prob > 0.5 ? 1 - prob : prob);
    const float k = n * p < kRejectionFrom ? by_waiting(words, n, p) : by_rejection(words, n, p);
    return prob > 0.5 ? n - k : k;
  }

  static SAMEBITS_HD float uniform(uint32_t word) {
    return static_cast<float>(word & 0xFFFFFF) * 0x1p-24F;
  }

  static SAMEBITS_HD float log_or_infinity(float x) { return x > 0 ? log32(x) : -INFINITY; }

  /// Counts the successes whose waiting times fit in n trials. CUDA's log1pf may be a step to
  /// either side of the rounded value, so both must give the same count.
  static SAMEBITS_HD float by_waiting(WordReader& words, float n, float p) {
    const auto bits = bit_cast<uint32_t>(p < 0x1p-26F ? -p : static_cast<float>(log64(1.0 - p)));
    float shortest = 0;
    float longest = 0;
    for (float successes = 0;; ++successes) {
      const float log = log_or_infinity(uniform(words.next()));
      shortest += std::ceil(log / bit_cast<float>(bits + 1));
      longest += std::ceil(log / bit_cast<float>(bits - 1));
      if (longest > n) return shortest > n ? successes : NAN;
    }
  }

  static constexpr int kTabulatedTails = 10;

  /// What Stirling's formula lacks of ln(j!).
  static SAMEBITS_HD float stirling_tail(float j) {
    constexpr float kTails[kTabulatedTails] = {
        0.08106147F,  0.041340698F, 0.027677925F, 0.020790672F, 0.016644692F,
        0.013876129F, 0.01189671F,  0.010411265F, 0.009255462F, 0.008330563F};
    if (j < kTabulatedTails) return kTails[static_cast<int>(j)];
    const float square = (j + 1) * (j + 1);
    return static_cast<float>((1.0 / 12 - (1.0 / 360 - 1.0 / 1260 / square) / square) / (j + 1));
  }

  /// Hörmann's transformed rejection with squeeze, with the letters of his paper.
  static SAMEBITS_HD float by_rejection(WordReader& words, float n, float p) {
    const double deviation = std::sqrt(n * p * (1 - p));
    const auto b = static_cast<float>(std::fma(deviation, 2.53, 1.15));
    const auto a =
        static_cast<float>(std::fma(double{p}, 0.01, std::fma(double{b}, 0.0248, -0.0873)));
    const auto box = static_cast<float>(0.92 - 4.2 / b);
    const auto alpha = static_cast<float>((2.83 + 5.1 / b) * deviation);
    const float r = p / (1 - p);
    const float m = std::floor((n + 1) * p);
    while (true) {
      const float u = uniform(words.next()) - 0.5F;
      const float v = uniform(words.next());
      const float w = 0.5F - std::fabs(u);
      const float k = std::floor(std::fma(u, 2 * a / w + b, std::fma(n, p, 0.5F)));
      if (k < 0 || k > n) continue;
      if (w >= 0.07F && v <= box) return k;
      const double at_mode = log32((m + 1) / (r * (n - m + 1)));
      const double between = (n + 1) * log32((n - m + 1) / (n - k + 1));
      const double at_k = log32(r * (n - k + 1) / (k + 1));
      const double limit = std::fma(k + 0.5, at_k, std::fma(m + 0.5, at_mode, between)) +
                           stirling_tail(m) + stirling_tail(n - m) - stirling_tail(k) -
                           stirling_tail(n - k);
      if (log_or_infinity(v * alpha / (a / (w * w) + b)) <= static_cast<float>(limit)) return k;
    }
  }

 private:
  /// PyTorch's result is row-major if it has count's shape. Otherwise it follows the parameters.
  static void check_layout(const Call& call, std::string_view name, const Tensor& tensor,
                           const Shape& shape, bool orders_result) {
    const std::optional<TorchTensor> strided = TorchTensor::if_strided(call, name, tensor);
    const Extent bytes = extent(tensor);
    if (shape.count() > 1 << 29 || (strided && bytes.end - bytes.begin > size_t{1} << 31)) {
      fail_unsupported(name, " must span at most 2 GiB, got shape ", shape, " with byte strides ",
                       tensor.byte_strides(), ". A GPU draws more in pieces that repeat the same ",
                       "words; draw smaller tensors, on the GPU too");
    }
    if (orders_result && strided && strided->reorders(strided->dense_order())) {
      fail_value(strided->description(), ", whose order a GPU follows when count is broadcast. ",
                 "For PyTorch's result, call torch.binomial with ",
                 "generator=samebits.torch.generator(...). For the row-major result, expand count");
    }
  }
};

}  // namespace samebits::detail::torch_cuda
