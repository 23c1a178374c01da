#pragma once

// The body of each operator on PyTorch's CUDA stream. Its function, its method and its call by name
// all come here. Those that only fill with a distribution are in functions.cpp.

#include "call/torch_arguments.hpp"
#include "call/torch_cuda/draws.hpp"

namespace samebits::detail {

/// How many neighbouring elements each GPU thread of dropout loads: as many as size and alignment
/// allow.
int load_width(const TorchRelease& release, DType dtype, int64_t count, int64_t storage_offset);

// <generated bodies>
Tensor draw_normal(Draws& draws, const Shape& shape, const NormalOptions& options);
Tensor draw_uniform(Draws& draws, const Shape& shape, const UniformOptions& options);
Tensor draw_randint(Draws& draws, const Shape& shape, std::optional<int64_t> low,
                    std::optional<int64_t> high, const RandintOptions& options);
Tensor draw_bernoulli(Draws& draws, const Shape& shape, const Operand& p,
                      const BernoulliOptions& options);
Tensor draw_randperm(Draws& draws, int64_t n, const RandpermOptions& options);
DropoutResult draw_dropout(Draws& draws, const Tensor& x, double p, const DropoutOptions& options);
DropoutResult draw_inplace_dropout(Draws& draws, const Tensor& x, double p,
                                   const InplaceDropoutOptions& options);
DropoutResult draw_feature_dropout(Draws& draws, const Tensor& x, double p,
                                   const FeatureDropoutOptions& options);
DropoutResult draw_alpha_dropout(Draws& draws, const Tensor& x, double p,
                                 const AlphaDropoutOptions& options);
DropoutResult draw_feature_alpha_dropout(Draws& draws, const Tensor& x, double p,
                                         const FeatureAlphaDropoutOptions& options);
Tensor draw_exponential(Draws& draws, const Shape& shape, const ExponentialOptions& options);
Tensor draw_log_normal(Draws& draws, const Shape& shape, const LogNormalOptions& options);
Tensor draw_cauchy(Draws& draws, const Shape& shape, const CauchyOptions& options);
Tensor draw_geometric(Draws& draws, const Shape& shape, double p, const GeometricOptions& options);
Tensor draw_rrelu_slope(Draws& draws, const Shape& shape, const RreluSlopeOptions& options);
Tensor draw_poisson(Draws& draws, const Tensor& rate, const PoissonOptions& options);
Tensor draw_standard_gamma(Draws& draws, const Tensor& concentration,
                           const StandardGammaOptions& options);
Tensor draw_multinomial(Draws& draws, const Tensor& weights, const MultinomialOptions& options);
Tensor draw_attention_dropout_mask(Draws& draws, const Shape& shape, double p,
                                   std::string_view backend,
                                   const AttentionDropoutMaskOptions& options);

OutputShapes infer_randperm(const Arguments& arguments);
OutputShapes infer_dropout_by_element(const Arguments& arguments);
OutputShapes infer_dropout_by_channel(const Arguments& arguments);
OutputShapes infer_poisson(const Arguments& arguments);
OutputShapes infer_standard_gamma(const Arguments& arguments);
OutputShapes infer_multinomial(const Arguments& arguments);
OutputShapes infer_attention_dropout_mask(const Arguments& arguments);
// </generated>

}  // namespace samebits::detail
