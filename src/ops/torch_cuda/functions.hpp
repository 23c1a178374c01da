#pragma once

// The body of each operator on PyTorch's CUDA stream. Its function, its method and its call by name
// all come here. Those that only fill with a distribution are in functions.cpp.

#include "call/operator.hpp"
#include "call/torch_cuda/draws.hpp"

namespace samebits::detail {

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

OutputShapes infer_randperm(const Arguments& arguments);
OutputShapes infer_dropout_by_element(const Arguments& arguments);
OutputShapes infer_dropout_by_channel(const Arguments& arguments);
// </generated>

}  // namespace samebits::detail
