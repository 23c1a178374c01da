// `make generate` wrote this file. Edit its source, and not the file.

#pragma once

// The body of each function, to which all its fronts lead.

#include "families/torch_common/arguments.hpp"
#include "families/torch_cpu/lease.hpp"

namespace samebits::detail::torch_cpu {

Tensor draw_normal(GeneratorLease& lease, const Shape& shape, const NormalOptions& options);
Tensor draw_strided_normal(GeneratorLease& lease, const Shape& shape, const NormalOptions& options);
Tensor draw_uniform(GeneratorLease& lease, const Shape& shape, const UniformOptions& options);
Tensor draw_randint(GeneratorLease& lease, const Shape& shape, std::optional<int64_t> low,
                    std::optional<int64_t> high, const RandintOptions& options);
Tensor draw_bernoulli(GeneratorLease& lease, const Shape& shape, const Operand& p,
                      const BernoulliOptions& options);
Tensor draw_randperm(GeneratorLease& lease, int64_t n, const RandpermOptions& options);
DropoutResult draw_dropout(GeneratorLease& lease, const Tensor& x, double p,
                           const DropoutOptions& options);
Tensor draw_exponential(GeneratorLease& lease, const Shape& shape,
                        const ExponentialOptions& options);
Tensor draw_multinomial(GeneratorLease& lease, const Tensor& weights,
                        const MultinomialOptions& options);

}  // namespace samebits::detail::torch_cpu
