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

// </generated>

}  // namespace samebits
