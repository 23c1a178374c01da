#pragma once

// The body of each operator on PyTorch's CPU stream. Its method and its call by name come here.

#include "call/torch_arguments.hpp"
#include "call/torch_cpu/turn.hpp"

namespace samebits::detail::cpu_stream {

// <generated CPU bodies>
Tensor draw_normal(Turn& turn, const Shape& shape, const NormalOptions& options);
Tensor draw_uniform(Turn& turn, const Shape& shape, const UniformOptions& options);
Tensor draw_randint(Turn& turn, const Shape& shape, std::optional<int64_t> low,
                    std::optional<int64_t> high, const RandintOptions& options);
Tensor draw_bernoulli(Turn& turn, const Shape& shape, const Operand& p,
                      const BernoulliOptions& options);
Tensor draw_randperm(Turn& turn, int64_t n, const RandpermOptions& options);
DropoutResult draw_dropout(Turn& turn, const Tensor& x, double p, const DropoutOptions& options);
Tensor draw_exponential(Turn& turn, const Shape& shape, const ExponentialOptions& options);
Tensor draw_multinomial(Turn& turn, const Tensor& weights, const MultinomialOptions& options);
// </generated>
Tensor draw_strided_normal(Turn& turn, const Shape& shape, const NormalOptions& options);

/// Tensor.bernoulli_ with a number, by the method of the machine and the release.
void fill_bernoulli(Turn& turn, double p, DType dtype, const Target& target);

}  // namespace samebits::detail::cpu_stream
