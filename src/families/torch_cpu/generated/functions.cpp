// `make generate` wrote this file. Edit its source, and not the file.

#include "families/torch_cpu/generated/bodies.hpp"

namespace samebits::torch_cpu {

using detail::with_lease;
using detail::torch_cpu::GeneratorLease;

Tensor Generator::normal(const Shape& shape, const NormalOptions& options) {
  return with_lease<GeneratorLease>("normal", *this, detail::torch_cpu::draw_normal, options,
                                    shape);
}

Tensor Generator::strided_normal(const Shape& shape, const NormalOptions& options) {
  return with_lease<GeneratorLease>("strided_normal", *this, detail::torch_cpu::draw_strided_normal,
                                    options, shape);
}

Tensor Generator::uniform(const Shape& shape, const UniformOptions& options) {
  return with_lease<GeneratorLease>("uniform", *this, detail::torch_cpu::draw_uniform, options,
                                    shape);
}

Tensor Generator::randint(const Shape& shape, std::optional<int64_t> low,
                          std::optional<int64_t> high, const RandintOptions& options) {
  return with_lease<GeneratorLease>("randint", *this, detail::torch_cpu::draw_randint, options,
                                    shape, low, high);
}

Tensor Generator::bernoulli(const Shape& shape, const Operand& p, const BernoulliOptions& options) {
  return with_lease<GeneratorLease>("bernoulli", *this, detail::torch_cpu::draw_bernoulli, options,
                                    shape, p);
}

Tensor Generator::randperm(int64_t n, const RandpermOptions& options) {
  return with_lease<GeneratorLease>("randperm", *this, detail::torch_cpu::draw_randperm, options,
                                    n);
}

DropoutResult Generator::dropout(const Tensor& x, double p, const DropoutOptions& options) {
  return with_lease<GeneratorLease>("dropout", *this, detail::torch_cpu::draw_dropout, options, x,
                                    p);
}

Tensor Generator::exponential(const Shape& shape, const ExponentialOptions& options) {
  return with_lease<GeneratorLease>("exponential", *this, detail::torch_cpu::draw_exponential,
                                    options, shape);
}

Tensor Generator::multinomial(const Tensor& weights, const MultinomialOptions& options) {
  return with_lease<GeneratorLease>("multinomial", *this, detail::torch_cpu::draw_multinomial,
                                    options, weights);
}

}  // namespace samebits::torch_cpu
