// `make generate` wrote this file. Edit its source, and not the file.

#pragma once

// The body of each function, to which all its fronts lead.

#include "families/torch_common/arguments.hpp"
#include "families/torch_cuda/lease.hpp"

namespace samebits::detail::torch_cuda {

Tensor draw_normal(GeneratorLease& lease, const Shape& shape, const NormalOptions& options);
Tensor draw_uniform(GeneratorLease& lease, const Shape& shape, const UniformOptions& options);
Tensor draw_randint(GeneratorLease& lease, const Shape& shape, std::optional<int64_t> low,
                    std::optional<int64_t> high, const RandintOptions& options);
Tensor draw_bernoulli(GeneratorLease& lease, const Shape& shape, const Operand& p,
                      const BernoulliOptions& options);
Tensor draw_randperm(GeneratorLease& lease, int64_t n, const RandpermOptions& options);
DropoutResult draw_dropout(GeneratorLease& lease, const Tensor& x, double p,
                           const DropoutOptions& options);
DropoutResult draw_inplace_dropout(GeneratorLease& lease, const Tensor& x, double p,
                                   const InplaceDropoutOptions& options);
DropoutResult draw_feature_dropout(GeneratorLease& lease, const Tensor& x, double p,
                                   const FeatureDropoutOptions& options);
DropoutResult draw_alpha_dropout(GeneratorLease& lease, const Tensor& x, double p,
                                 const AlphaDropoutOptions& options);
DropoutResult draw_feature_alpha_dropout(GeneratorLease& lease, const Tensor& x, double p,
                                         const FeatureAlphaDropoutOptions& options);
Tensor draw_exponential(GeneratorLease& lease, const Shape& shape,
                        const ExponentialOptions& options);
Tensor draw_log_normal(GeneratorLease& lease, const Shape& shape, const LogNormalOptions& options);
Tensor draw_cauchy(GeneratorLease& lease, const Shape& shape, const CauchyOptions& options);
Tensor draw_geometric(GeneratorLease& lease, const Shape& shape, double p,
                      const GeometricOptions& options);
Tensor draw_rrelu_slope(GeneratorLease& lease, const Shape& shape,
                        const RreluSlopeOptions& options);
Tensor draw_poisson(GeneratorLease& lease, const Tensor& rate, const PoissonOptions& options);
Tensor draw_standard_gamma(GeneratorLease& lease, const Tensor& concentration,
                           const StandardGammaOptions& options);
Tensor draw_dirichlet(GeneratorLease& lease, const Tensor& concentration,
                      const DirichletOptions& options);
Tensor draw_binomial(GeneratorLease& lease, const Tensor& count, const Tensor& prob,
                     const BinomialOptions& options);
Tensor draw_multinomial(GeneratorLease& lease, const Tensor& weights,
                        const MultinomialOptions& options);
Tensor draw_attention_dropout_mask(GeneratorLease& lease, const Shape& shape, double p,
                                   std::string_view backend,
                                   const AttentionDropoutMaskOptions& options);

OutputShapes infer_fused_dropout(const Arguments& arguments);
OutputShapes infer_dropout_by_element(const Arguments& arguments);
OutputShapes infer_dropout_by_channel(const Arguments& arguments);
OutputShapes infer_binomial(const Arguments& arguments);
OutputShapes infer_attention_dropout_mask(const Arguments& arguments);

}  // namespace samebits::detail::torch_cuda
