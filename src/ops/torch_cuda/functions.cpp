#include "ops/torch_cuda/functions.hpp"

#include "call/torch_cuda/fill.hpp"

namespace samebits {

using namespace detail;

// <generated functions>

Tensor normal(const Shape& shape, const Stream& stream, const NormalOptions& options) {
  return guarded("normal", [&] {
    Draws draws(stream);
    return draw_normal(draws, shape, options);
  });
}

Tensor Generator::normal(const Shape& shape, const NormalOptions& options) {
  return guarded("normal", [&] {
    Draws draws(*this);
    return draw_normal(draws, shape, options);
  });
}

Tensor detail::draw_uniform(Draws& draws, const Shape& shape, const UniformOptions& options) {
  return fill(draws, Uniform::of(draws.release(), options.dtype, options.low, options.high), shape,
              options);
}

Tensor uniform(const Shape& shape, const Stream& stream, const UniformOptions& options) {
  return guarded("uniform", [&] {
    Draws draws(stream);
    return draw_uniform(draws, shape, options);
  });
}

Tensor Generator::uniform(const Shape& shape, const UniformOptions& options) {
  return guarded("uniform", [&] {
    Draws draws(*this);
    return draw_uniform(draws, shape, options);
  });
}

Tensor detail::draw_randint(Draws& draws, const Shape& shape, std::optional<int64_t> low,
                            std::optional<int64_t> high, const RandintOptions& options) {
  return fill(draws, Randint::of(draws.release(), options.dtype, low, high), shape, options);
}

Tensor randint(const Shape& shape, std::optional<int64_t> low, std::optional<int64_t> high,
               const Stream& stream, const RandintOptions& options) {
  return guarded("randint", [&] {
    Draws draws(stream);
    return draw_randint(draws, shape, low, high, options);
  });
}

Tensor Generator::randint(const Shape& shape, std::optional<int64_t> low,
                          std::optional<int64_t> high, const RandintOptions& options) {
  return guarded("randint", [&] {
    Draws draws(*this);
    return draw_randint(draws, shape, low, high, options);
  });
}

Tensor bernoulli(const Shape& shape, const Operand& p, const Stream& stream,
                 const BernoulliOptions& options) {
  return guarded("bernoulli", [&] {
    Draws draws(stream);
    return draw_bernoulli(draws, shape, p, options);
  });
}

Tensor Generator::bernoulli(const Shape& shape, const Operand& p, const BernoulliOptions& options) {
  return guarded("bernoulli", [&] {
    Draws draws(*this);
    return draw_bernoulli(draws, shape, p, options);
  });
}

Tensor randperm(int64_t n, const Stream& stream, const RandpermOptions& options) {
  return guarded("randperm", [&] {
    Draws draws(stream);
    return draw_randperm(draws, n, options);
  });
}

Tensor Generator::randperm(int64_t n, const RandpermOptions& options) {
  return guarded("randperm", [&] {
    Draws draws(*this);
    return draw_randperm(draws, n, options);
  });
}

DropoutResult dropout(const Tensor& x, double p, const Stream& stream,
                      const DropoutOptions& options) {
  return guarded("dropout", [&] {
    Draws draws(stream);
    return draw_dropout(draws, x, p, options);
  });
}

DropoutResult Generator::dropout(const Tensor& x, double p, const DropoutOptions& options) {
  return guarded("dropout", [&] {
    Draws draws(*this);
    return draw_dropout(draws, x, p, options);
  });
}

DropoutResult inplace_dropout(const Tensor& x, double p, const Stream& stream,
                              const InplaceDropoutOptions& options) {
  return guarded("inplace_dropout", [&] {
    Draws draws(stream);
    return draw_inplace_dropout(draws, x, p, options);
  });
}

DropoutResult Generator::inplace_dropout(const Tensor& x, double p,
                                         const InplaceDropoutOptions& options) {
  return guarded("inplace_dropout", [&] {
    Draws draws(*this);
    return draw_inplace_dropout(draws, x, p, options);
  });
}

DropoutResult feature_dropout(const Tensor& x, double p, const Stream& stream,
                              const FeatureDropoutOptions& options) {
  return guarded("feature_dropout", [&] {
    Draws draws(stream);
    return draw_feature_dropout(draws, x, p, options);
  });
}

DropoutResult Generator::feature_dropout(const Tensor& x, double p,
                                         const FeatureDropoutOptions& options) {
  return guarded("feature_dropout", [&] {
    Draws draws(*this);
    return draw_feature_dropout(draws, x, p, options);
  });
}

DropoutResult alpha_dropout(const Tensor& x, double p, const Stream& stream,
                            const AlphaDropoutOptions& options) {
  return guarded("alpha_dropout", [&] {
    Draws draws(stream);
    return draw_alpha_dropout(draws, x, p, options);
  });
}

DropoutResult Generator::alpha_dropout(const Tensor& x, double p,
                                       const AlphaDropoutOptions& options) {
  return guarded("alpha_dropout", [&] {
    Draws draws(*this);
    return draw_alpha_dropout(draws, x, p, options);
  });
}

DropoutResult feature_alpha_dropout(const Tensor& x, double p, const Stream& stream,
                                    const FeatureAlphaDropoutOptions& options) {
  return guarded("feature_alpha_dropout", [&] {
    Draws draws(stream);
    return draw_feature_alpha_dropout(draws, x, p, options);
  });
}

DropoutResult Generator::feature_alpha_dropout(const Tensor& x, double p,
                                               const FeatureAlphaDropoutOptions& options) {
  return guarded("feature_alpha_dropout", [&] {
    Draws draws(*this);
    return draw_feature_alpha_dropout(draws, x, p, options);
  });
}

Tensor detail::draw_exponential(Draws& draws, const Shape& shape,
                                const ExponentialOptions& options) {
  return fill(draws, Exponential::of(draws.release(), options.dtype, options.rate), shape, options);
}

Tensor exponential(const Shape& shape, const Stream& stream, const ExponentialOptions& options) {
  return guarded("exponential", [&] {
    Draws draws(stream);
    return draw_exponential(draws, shape, options);
  });
}

Tensor Generator::exponential(const Shape& shape, const ExponentialOptions& options) {
  return guarded("exponential", [&] {
    Draws draws(*this);
    return draw_exponential(draws, shape, options);
  });
}

Tensor detail::draw_log_normal(Draws& draws, const Shape& shape, const LogNormalOptions& options) {
  return fill(draws, LogNormal::of(draws.release(), options.dtype, options.mean, options.std),
              shape, options);
}

Tensor log_normal(const Shape& shape, const Stream& stream, const LogNormalOptions& options) {
  return guarded("log_normal", [&] {
    Draws draws(stream);
    return draw_log_normal(draws, shape, options);
  });
}

Tensor Generator::log_normal(const Shape& shape, const LogNormalOptions& options) {
  return guarded("log_normal", [&] {
    Draws draws(*this);
    return draw_log_normal(draws, shape, options);
  });
}

Tensor detail::draw_cauchy(Draws& draws, const Shape& shape, const CauchyOptions& options) {
  return fill(draws, Cauchy::of(draws.release(), options.dtype, options.median, options.sigma),
              shape, options);
}

Tensor cauchy(const Shape& shape, const Stream& stream, const CauchyOptions& options) {
  return guarded("cauchy", [&] {
    Draws draws(stream);
    return draw_cauchy(draws, shape, options);
  });
}

Tensor Generator::cauchy(const Shape& shape, const CauchyOptions& options) {
  return guarded("cauchy", [&] {
    Draws draws(*this);
    return draw_cauchy(draws, shape, options);
  });
}

Tensor detail::draw_geometric(Draws& draws, const Shape& shape, double p,
                              const GeometricOptions& options) {
  return fill(draws, Geometric::of(draws.release(), options.dtype, p), shape, options);
}

Tensor geometric(const Shape& shape, double p, const Stream& stream,
                 const GeometricOptions& options) {
  return guarded("geometric", [&] {
    Draws draws(stream);
    return draw_geometric(draws, shape, p, options);
  });
}

Tensor Generator::geometric(const Shape& shape, double p, const GeometricOptions& options) {
  return guarded("geometric", [&] {
    Draws draws(*this);
    return draw_geometric(draws, shape, p, options);
  });
}

Tensor detail::draw_rrelu_slope(Draws& draws, const Shape& shape,
                                const RreluSlopeOptions& options) {
  return fill(draws, RreluSlope::of(draws.release(), options.dtype, options.lower, options.upper),
              shape, options);
}

Tensor rrelu_slope(const Shape& shape, const Stream& stream, const RreluSlopeOptions& options) {
  return guarded("rrelu_slope", [&] {
    Draws draws(stream);
    return draw_rrelu_slope(draws, shape, options);
  });
}

Tensor Generator::rrelu_slope(const Shape& shape, const RreluSlopeOptions& options) {
  return guarded("rrelu_slope", [&] {
    Draws draws(*this);
    return draw_rrelu_slope(draws, shape, options);
  });
}

Tensor poisson(const Tensor& rate, const Stream& stream, const PoissonOptions& options) {
  return guarded("poisson", [&] {
    Draws draws(stream);
    return draw_poisson(draws, rate, options);
  });
}

Tensor Generator::poisson(const Tensor& rate, const PoissonOptions& options) {
  return guarded("poisson", [&] {
    Draws draws(*this);
    return draw_poisson(draws, rate, options);
  });
}

Tensor standard_gamma(const Tensor& concentration, const Stream& stream,
                      const StandardGammaOptions& options) {
  return guarded("standard_gamma", [&] {
    Draws draws(stream);
    return draw_standard_gamma(draws, concentration, options);
  });
}

Tensor Generator::standard_gamma(const Tensor& concentration, const StandardGammaOptions& options) {
  return guarded("standard_gamma", [&] {
    Draws draws(*this);
    return draw_standard_gamma(draws, concentration, options);
  });
}

Tensor multinomial(const Tensor& weights, const Stream& stream, const MultinomialOptions& options) {
  return guarded("multinomial", [&] {
    Draws draws(stream);
    return draw_multinomial(draws, weights, options);
  });
}

Tensor Generator::multinomial(const Tensor& weights, const MultinomialOptions& options) {
  return guarded("multinomial", [&] {
    Draws draws(*this);
    return draw_multinomial(draws, weights, options);
  });
}

Tensor attention_dropout_mask(const Shape& shape, double p, std::string_view backend,
                              const Stream& stream, const AttentionDropoutMaskOptions& options) {
  return guarded("attention_dropout_mask", [&] {
    Draws draws(stream);
    return draw_attention_dropout_mask(draws, shape, p, backend, options);
  });
}

Tensor Generator::attention_dropout_mask(const Shape& shape, double p, std::string_view backend,
                                         const AttentionDropoutMaskOptions& options) {
  return guarded("attention_dropout_mask", [&] {
    Draws draws(*this);
    return draw_attention_dropout_mask(draws, shape, p, backend, options);
  });
}

// </generated>

}  // namespace samebits
