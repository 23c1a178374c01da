#include "ops/torch_cpu/functions.hpp"

namespace samebits::torch_cpu {

using detail::guarded;
using detail::cpu_stream::Turn;

// <generated CPU functions>

Tensor Generator::normal(const Shape& shape, const NormalOptions& options) {
  return guarded("normal", [&] {
    Turn turn(*this);
    return draw_normal(turn, shape, options);
  });
}

Tensor Generator::uniform(const Shape& shape, const UniformOptions& options) {
  return guarded("uniform", [&] {
    Turn turn(*this);
    return draw_uniform(turn, shape, options);
  });
}

Tensor Generator::randint(const Shape& shape, std::optional<int64_t> low,
                          std::optional<int64_t> high, const RandintOptions& options) {
  return guarded("randint", [&] {
    Turn turn(*this);
    return draw_randint(turn, shape, low, high, options);
  });
}

Tensor Generator::bernoulli(const Shape& shape, const Operand& p, const BernoulliOptions& options) {
  return guarded("bernoulli", [&] {
    Turn turn(*this);
    return draw_bernoulli(turn, shape, p, options);
  });
}

Tensor Generator::randperm(int64_t n, const RandpermOptions& options) {
  return guarded("randperm", [&] {
    Turn turn(*this);
    return draw_randperm(turn, n, options);
  });
}

DropoutResult Generator::dropout(const Tensor& x, double p, const DropoutOptions& options) {
  return guarded("dropout", [&] {
    Turn turn(*this);
    return draw_dropout(turn, x, p, options);
  });
}

Tensor Generator::exponential(const Shape& shape, const ExponentialOptions& options) {
  return guarded("exponential", [&] {
    Turn turn(*this);
    return draw_exponential(turn, shape, options);
  });
}

Tensor Generator::multinomial(const Tensor& weights, const MultinomialOptions& options) {
  return guarded("multinomial", [&] {
    Turn turn(*this);
    return draw_multinomial(turn, weights, options);
  });
}

// </generated>

Tensor Generator::strided_normal(const Shape& shape, const NormalOptions& options) {
  return guarded("strided_normal", [&] {
    Turn turn(*this);
    return draw_strided_normal(turn, shape, options);
  });
}

}  // namespace samebits::torch_cpu
