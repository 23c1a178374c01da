// `make generate` wrote this file. Edit its source, and not the file.

#include "families/torch_cuda/generated/bodies.hpp"
#include "families/torch_cuda/ops/fill.hpp"
#include "families/torch_cuda/ops/sample.hpp"

namespace samebits::detail::torch_cuda {

Tensor draw_uniform(GeneratorLease& lease, const Shape& shape, const UniformOptions& options) {
  return fill(lease, Uniform::of(lease.release(), options.dtype, options.low, options.high), shape,
              options);
}

Tensor draw_randint(GeneratorLease& lease, const Shape& shape, std::optional<int64_t> low,
                    std::optional<int64_t> high, const RandintOptions& options) {
  return fill(lease, Randint::of(lease.release(), options.dtype, low, high), shape, options);
}

Tensor draw_exponential(GeneratorLease& lease, const Shape& shape,
                        const ExponentialOptions& options) {
  return fill(lease, Exponential::of(lease.release(), options.dtype, options.rate), shape, options);
}

Tensor draw_log_normal(GeneratorLease& lease, const Shape& shape, const LogNormalOptions& options) {
  return fill(lease, LogNormal::of(lease.release(), options.dtype, options.mean, options.std),
              shape, options);
}

Tensor draw_cauchy(GeneratorLease& lease, const Shape& shape, const CauchyOptions& options) {
  return fill(lease, Cauchy::of(lease.release(), options.dtype, options.median, options.sigma),
              shape, options);
}

Tensor draw_geometric(GeneratorLease& lease, const Shape& shape, double p,
                      const GeometricOptions& options) {
  return fill(lease, Geometric::of(lease.release(), options.dtype, p), shape, options);
}

Tensor draw_rrelu_slope(GeneratorLease& lease, const Shape& shape,
                        const RreluSlopeOptions& options) {
  return fill(lease, RreluSlope::of(lease.release(), options.dtype, options.lower, options.upper),
              shape, options);
}

Tensor draw_poisson(GeneratorLease& lease, const Tensor& rate, const PoissonOptions& options) {
  return sample<Poisson>(lease, options, rate);
}

Tensor draw_standard_gamma(GeneratorLease& lease, const Tensor& concentration,
                           const StandardGammaOptions& options) {
  return sample<Gamma>(lease, options, concentration);
}

}  // namespace samebits::detail::torch_cuda

namespace samebits {

using detail::with_lease;
using detail::torch_cuda::GeneratorLease;

Tensor normal(const Shape& shape, const Stream& stream, const NormalOptions& options) {
  return with_lease<GeneratorLease>("normal", stream, detail::torch_cuda::draw_normal, options,
                                    shape);
}

Tensor Generator::normal(const Shape& shape, const NormalOptions& options) {
  return with_lease<GeneratorLease>("normal", *this, detail::torch_cuda::draw_normal, options,
                                    shape);
}

Tensor uniform(const Shape& shape, const Stream& stream, const UniformOptions& options) {
  return with_lease<GeneratorLease>("uniform", stream, detail::torch_cuda::draw_uniform, options,
                                    shape);
}

Tensor Generator::uniform(const Shape& shape, const UniformOptions& options) {
  return with_lease<GeneratorLease>("uniform", *this, detail::torch_cuda::draw_uniform, options,
                                    shape);
}

Tensor randint(const Shape& shape, std::optional<int64_t> low, std::optional<int64_t> high,
               const Stream& stream, const RandintOptions& options) {
  return with_lease<GeneratorLease>("randint", stream, detail::torch_cuda::draw_randint, options,
                                    shape, low, high);
}

Tensor Generator::randint(const Shape& shape, std::optional<int64_t> low,
                          std::optional<int64_t> high, const RandintOptions& options) {
  return with_lease<GeneratorLease>("randint", *this, detail::torch_cuda::draw_randint, options,
                                    shape, low, high);
}

Tensor bernoulli(const Shape& shape, const Operand& p, const Stream& stream,
                 const BernoulliOptions& options) {
  return with_lease<GeneratorLease>("bernoulli", stream, detail::torch_cuda::draw_bernoulli,
                                    options, shape, p);
}

Tensor Generator::bernoulli(const Shape& shape, const Operand& p, const BernoulliOptions& options) {
  return with_lease<GeneratorLease>("bernoulli", *this, detail::torch_cuda::draw_bernoulli, options,
                                    shape, p);
}

Tensor randperm(int64_t n, const Stream& stream, const RandpermOptions& options) {
  return with_lease<GeneratorLease>("randperm", stream, detail::torch_cuda::draw_randperm, options,
                                    n);
}

Tensor Generator::randperm(int64_t n, const RandpermOptions& options) {
  return with_lease<GeneratorLease>("randperm", *this, detail::torch_cuda::draw_randperm, options,
                                    n);
}

DropoutResult dropout(const Tensor& x, double p, const Stream& stream,
                      const DropoutOptions& options) {
  return with_lease<GeneratorLease>("dropout", stream, detail::torch_cuda::draw_dropout, options, x,
                                    p);
}

DropoutResult Generator::dropout(const Tensor& x, double p, const DropoutOptions& options) {
  return with_lease<GeneratorLease>("dropout", *this, detail::torch_cuda::draw_dropout, options, x,
                                    p);
}

DropoutResult inplace_dropout(const Tensor& x, double p, const Stream& stream,
                              const InplaceDropoutOptions& options) {
  return with_lease<GeneratorLease>("inplace_dropout", stream,
                                    detail::torch_cuda::draw_inplace_dropout, options, x, p);
}

DropoutResult Generator::inplace_dropout(const Tensor& x, double p,
                                         const InplaceDropoutOptions& options) {
  return with_lease<GeneratorLease>("inplace_dropout", *this,
                                    detail::torch_cuda::draw_inplace_dropout, options, x, p);
}

DropoutResult feature_dropout(const Tensor& x, double p, const Stream& stream,
                              const FeatureDropoutOptions& options) {
  return with_lease<GeneratorLease>("feature_dropout", stream,
                                    detail::torch_cuda::draw_feature_dropout, options, x, p);
}

DropoutResult Generator::feature_dropout(const Tensor& x, double p,
                                         const FeatureDropoutOptions& options) {
  return with_lease<GeneratorLease>("feature_dropout", *this,
                                    detail::torch_cuda::draw_feature_dropout, options, x, p);
}

DropoutResult alpha_dropout(const Tensor& x, double p, const Stream& stream,
                            const AlphaDropoutOptions& options) {
  return with_lease<GeneratorLease>("alpha_dropout", stream, detail::torch_cuda::draw_alpha_dropout,
                                    options, x, p);
}

DropoutResult Generator::alpha_dropout(const Tensor& x, double p,
                                       const AlphaDropoutOptions& options) {
  return with_lease<GeneratorLease>("alpha_dropout", *this, detail::torch_cuda::draw_alpha_dropout,
                                    options, x, p);
}

DropoutResult feature_alpha_dropout(const Tensor& x, double p, const Stream& stream,
                                    const FeatureAlphaDropoutOptions& options) {
  return with_lease<GeneratorLease>("feature_alpha_dropout", stream,
                                    detail::torch_cuda::draw_feature_alpha_dropout, options, x, p);
}

DropoutResult Generator::feature_alpha_dropout(const Tensor& x, double p,
                                               const FeatureAlphaDropoutOptions& options) {
  return with_lease<GeneratorLease>("feature_alpha_dropout", *this,
                                    detail::torch_cuda::draw_feature_alpha_dropout, options, x, p);
}

Tensor exponential(const Shape& shape, const Stream& stream, const ExponentialOptions& options) {
  return with_lease<GeneratorLease>("exponential", stream, detail::torch_cuda::draw_exponential,
                                    options, shape);
}

Tensor Generator::exponential(const Shape& shape, const ExponentialOptions& options) {
  return with_lease<GeneratorLease>("exponential", *this, detail::torch_cuda::draw_exponential,
                                    options, shape);
}

Tensor log_normal(const Shape& shape, const Stream& stream, const LogNormalOptions& options) {
  return with_lease<GeneratorLease>("log_normal", stream, detail::torch_cuda::draw_log_normal,
                                    options, shape);
}

Tensor Generator::log_normal(const Shape& shape, const LogNormalOptions& options) {
  return with_lease<GeneratorLease>("log_normal", *this, detail::torch_cuda::draw_log_normal,
                                    options, shape);
}

Tensor cauchy(const Shape& shape, const Stream& stream, const CauchyOptions& options) {
  return with_lease<GeneratorLease>("cauchy", stream, detail::torch_cuda::draw_cauchy, options,
                                    shape);
}

Tensor Generator::cauchy(const Shape& shape, const CauchyOptions& options) {
  return with_lease<GeneratorLease>("cauchy", *this, detail::torch_cuda::draw_cauchy, options,
                                    shape);
}

Tensor geometric(const Shape& shape, double p, const Stream& stream,
                 const GeometricOptions& options) {
  return with_lease<GeneratorLease>("geometric", stream, detail::torch_cuda::draw_geometric,
                                    options, shape, p);
}

Tensor Generator::geometric(const Shape& shape, double p, const GeometricOptions& options) {
  return with_lease<GeneratorLease>("geometric", *this, detail::torch_cuda::draw_geometric, options,
                                    shape, p);
}

Tensor rrelu_slope(const Shape& shape, const Stream& stream, const RreluSlopeOptions& options) {
  return with_lease<GeneratorLease>("rrelu_slope", stream, detail::torch_cuda::draw_rrelu_slope,
                                    options, shape);
}

Tensor Generator::rrelu_slope(const Shape& shape, const RreluSlopeOptions& options) {
  return with_lease<GeneratorLease>("rrelu_slope", *this, detail::torch_cuda::draw_rrelu_slope,
                                    options, shape);
}

Tensor poisson(const Tensor& rate, const Stream& stream, const PoissonOptions& options) {
  return with_lease<GeneratorLease>("poisson", stream, detail::torch_cuda::draw_poisson, options,
                                    rate);
}

Tensor Generator::poisson(const Tensor& rate, const PoissonOptions& options) {
  return with_lease<GeneratorLease>("poisson", *this, detail::torch_cuda::draw_poisson, options,
                                    rate);
}

Tensor standard_gamma(const Tensor& concentration, const Stream& stream,
                      const StandardGammaOptions& options) {
  return with_lease<GeneratorLease>(
      "standard_gamma", stream, detail::torch_cuda::draw_standard_gamma, options, concentration);
}

Tensor Generator::standard_gamma(const Tensor& concentration, const StandardGammaOptions& options) {
  return with_lease<GeneratorLease>(
      "standard_gamma", *this, detail::torch_cuda::draw_standard_gamma, options, concentration);
}

Tensor dirichlet(const Tensor& concentration, const Stream& stream,
                 const DirichletOptions& options) {
  return with_lease<GeneratorLease>("dirichlet", stream, detail::torch_cuda::draw_dirichlet,
                                    options, concentration);
}

Tensor Generator::dirichlet(const Tensor& concentration, const DirichletOptions& options) {
  return with_lease<GeneratorLease>("dirichlet", *this, detail::torch_cuda::draw_dirichlet, options,
                                    concentration);
}

Tensor binomial(const Tensor& count, const Tensor& prob, const Stream& stream,
                const BinomialOptions& options) {
  return with_lease<GeneratorLease>("binomial", stream, detail::torch_cuda::draw_binomial, options,
                                    count, prob);
}

Tensor Generator::binomial(const Tensor& count, const Tensor& prob,
                           const BinomialOptions& options) {
  return with_lease<GeneratorLease>("binomial", *this, detail::torch_cuda::draw_binomial, options,
                                    count, prob);
}

Tensor multinomial(const Tensor& weights, const Stream& stream, const MultinomialOptions& options) {
  return with_lease<GeneratorLease>("multinomial", stream, detail::torch_cuda::draw_multinomial,
                                    options, weights);
}

Tensor Generator::multinomial(const Tensor& weights, const MultinomialOptions& options) {
  return with_lease<GeneratorLease>("multinomial", *this, detail::torch_cuda::draw_multinomial,
                                    options, weights);
}

Tensor attention_dropout_mask(const Shape& shape, double p, std::string_view backend,
                              const Stream& stream, const AttentionDropoutMaskOptions& options) {
  return with_lease<GeneratorLease>("attention_dropout_mask", stream,
                                    detail::torch_cuda::draw_attention_dropout_mask, options, shape,
                                    p, backend);
}

Tensor Generator::attention_dropout_mask(const Shape& shape, double p, std::string_view backend,
                                         const AttentionDropoutMaskOptions& options) {
  return with_lease<GeneratorLease>("attention_dropout_mask", *this,
                                    detail::torch_cuda::draw_attention_dropout_mask, options, shape,
                                    p, backend);
}

}  // namespace samebits
