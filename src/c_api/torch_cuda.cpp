// The typed functions on PyTorch's CUDA stream.

#include "c_api/typed.hpp"

using namespace samebits;
using namespace samebits::detail::c;

// <generated C functions>

samebits_status samebits_normal(const samebits_draw* draw, double mean, double std,
                                const samebits_tensor* out) {
  return shielded("normal", [&] {
    NormalOptions options;
    options.mean = mean;
    options.std = std;
    const Shape shape_value = prepare_fill(draw, out, options);
    if (draw->generator != nullptr)
      return with_either(draw->generator,
                         [&](auto& either) { either.normal(shape_value, options); });
    normal(shape_value, to_stream(*draw), options);
  });
}

samebits_status samebits_uniform(const samebits_draw* draw, double low, double high,
                                 const samebits_tensor* out) {
  return shielded("uniform", [&] {
    UniformOptions options;
    options.low = low;
    options.high = high;
    const Shape shape_value = prepare_fill(draw, out, options);
    if (draw->generator != nullptr)
      return with_either(draw->generator,
                         [&](auto& either) { either.uniform(shape_value, options); });
    uniform(shape_value, to_stream(*draw), options);
  });
}

samebits_status samebits_randint(const samebits_draw* draw, int64_t low, int64_t high,
                                 const samebits_tensor* out) {
  return shielded("randint", [&] {
    RandintOptions options;
    const auto low_value = low;
    const auto high_value = high;
    const Shape shape_value = prepare_fill(draw, out, options);
    if (draw->generator != nullptr)
      return with_either(draw->generator, [&](auto& either) {
        either.randint(shape_value, low_value, high_value, options);
      });
    randint(shape_value, low_value, high_value, to_stream(*draw), options);
  });
}

samebits_status samebits_bernoulli(const samebits_draw* draw, double p,
                                   const samebits_tensor* out) {
  return shielded("bernoulli", [&] {
    BernoulliOptions options;
    const auto p_value = p;
    const Shape shape_value = prepare_fill(draw, out, options);
    if (draw->generator != nullptr)
      return with_either(draw->generator,
                         [&](auto& either) { either.bernoulli(shape_value, p_value, options); });
    bernoulli(shape_value, p_value, to_stream(*draw), options);
  });
}

samebits_status samebits_inplace_dropout(const samebits_draw* draw, const samebits_tensor* x,
                                         double p, const int64_t* dim_order,
                                         const samebits_tensor* out, const samebits_tensor* mask) {
  return shielded("inplace_dropout", [&] {
    InplaceDropoutOptions options;
    const auto x_value = to_tensor(x, "x");
    const auto p_value = p;
    options.dim_order = to_dim_order(dim_order, x_value);
    prepare_dropout(draw, x_value, out, mask, options);
    draw->generator != nullptr
        ? held<Generator>(draw->generator).inplace_dropout(x_value, p_value, options)
        : inplace_dropout(x_value, p_value, to_stream(*draw), options);
  });
}

samebits_status samebits_feature_dropout(const samebits_draw* draw, const samebits_tensor* x,
                                         double p, const samebits_tensor* out,
                                         const samebits_tensor* mask) {
  return shielded("feature_dropout", [&] {
    FeatureDropoutOptions options;
    const auto x_value = to_tensor(x, "x");
    const auto p_value = p;
    prepare_dropout(draw, x_value, out, mask, options);
    draw->generator != nullptr
        ? held<Generator>(draw->generator).feature_dropout(x_value, p_value, options)
        : feature_dropout(x_value, p_value, to_stream(*draw), options);
  });
}

samebits_status samebits_alpha_dropout(const samebits_draw* draw, const samebits_tensor* x,
                                       double p, const int64_t* dim_order,
                                       const samebits_tensor* out, const samebits_tensor* mask) {
  return shielded("alpha_dropout", [&] {
    AlphaDropoutOptions options;
    const auto x_value = to_tensor(x, "x");
    const auto p_value = p;
    options.dim_order = to_dim_order(dim_order, x_value);
    prepare_dropout(draw, x_value, out, mask, options);
    draw->generator != nullptr
        ? held<Generator>(draw->generator).alpha_dropout(x_value, p_value, options)
        : alpha_dropout(x_value, p_value, to_stream(*draw), options);
  });
}

samebits_status samebits_feature_alpha_dropout(const samebits_draw* draw, const samebits_tensor* x,
                                               double p, const samebits_tensor* out,
                                               const samebits_tensor* mask) {
  return shielded("feature_alpha_dropout", [&] {
    FeatureAlphaDropoutOptions options;
    const auto x_value = to_tensor(x, "x");
    const auto p_value = p;
    prepare_dropout(draw, x_value, out, mask, options);
    draw->generator != nullptr
        ? held<Generator>(draw->generator).feature_alpha_dropout(x_value, p_value, options)
        : feature_alpha_dropout(x_value, p_value, to_stream(*draw), options);
  });
}

samebits_status samebits_exponential(const samebits_draw* draw, double rate,
                                     const samebits_tensor* out) {
  return shielded("exponential", [&] {
    ExponentialOptions options;
    options.rate = rate;
    const Shape shape_value = prepare_fill(draw, out, options);
    if (draw->generator != nullptr)
      return with_either(draw->generator,
                         [&](auto& either) { either.exponential(shape_value, options); });
    exponential(shape_value, to_stream(*draw), options);
  });
}

samebits_status samebits_log_normal(const samebits_draw* draw, double mean, double std,
                                    const samebits_tensor* out) {
  return shielded("log_normal", [&] {
    LogNormalOptions options;
    options.mean = mean;
    options.std = std;
    const Shape shape_value = prepare_fill(draw, out, options);
    draw->generator != nullptr ? held<Generator>(draw->generator).log_normal(shape_value, options)
                               : log_normal(shape_value, to_stream(*draw), options);
  });
}

samebits_status samebits_cauchy(const samebits_draw* draw, double median, double sigma,
                                const samebits_tensor* out) {
  return shielded("cauchy", [&] {
    CauchyOptions options;
    options.median = median;
    options.sigma = sigma;
    const Shape shape_value = prepare_fill(draw, out, options);
    draw->generator != nullptr ? held<Generator>(draw->generator).cauchy(shape_value, options)
                               : cauchy(shape_value, to_stream(*draw), options);
  });
}

samebits_status samebits_geometric(const samebits_draw* draw, double p,
                                   const samebits_tensor* out) {
  return shielded("geometric", [&] {
    GeometricOptions options;
    const auto p_value = p;
    const Shape shape_value = prepare_fill(draw, out, options);
    draw->generator != nullptr
        ? held<Generator>(draw->generator).geometric(shape_value, p_value, options)
        : geometric(shape_value, p_value, to_stream(*draw), options);
  });
}

samebits_status samebits_rrelu_slope(const samebits_draw* draw, double lower, double upper,
                                     const samebits_tensor* out) {
  return shielded("rrelu_slope", [&] {
    RreluSlopeOptions options;
    options.lower = lower;
    options.upper = upper;
    const Shape shape_value = prepare_fill(draw, out, options);
    draw->generator != nullptr ? held<Generator>(draw->generator).rrelu_slope(shape_value, options)
                               : rrelu_slope(shape_value, to_stream(*draw), options);
  });
}

samebits_status samebits_poisson(const samebits_draw* draw, const samebits_tensor* rate,
                                 const samebits_tensor* out) {
  return shielded("poisson", [&] {
    PoissonOptions options;
    const auto rate_value = to_tensor(rate, "rate");
    prepare_output(draw, out, options);
    draw->generator != nullptr ? held<Generator>(draw->generator).poisson(rate_value, options)
                               : poisson(rate_value, to_stream(*draw), options);
  });
}

samebits_status samebits_standard_gamma(const samebits_draw* draw,
                                        const samebits_tensor* concentration,
                                        const samebits_tensor* out) {
  return shielded("standard_gamma", [&] {
    StandardGammaOptions options;
    const auto concentration_value = to_tensor(concentration, "concentration");
    prepare_output(draw, out, options);
    draw->generator != nullptr
        ? held<Generator>(draw->generator).standard_gamma(concentration_value, options)
        : standard_gamma(concentration_value, to_stream(*draw), options);
  });
}

samebits_status samebits_multinomial(const samebits_draw* draw, const samebits_tensor* weights,
                                     int64_t num_samples, int replacement, const int64_t* dim_order,
                                     const samebits_tensor* out) {
  return shielded("multinomial", [&] {
    MultinomialOptions options;
    const auto weights_value = to_tensor(weights, "weights");
    options.num_samples = num_samples;
    options.replacement = replacement != 0;
    options.dim_order = to_dim_order(dim_order, weights_value);
    prepare_output(draw, out, options);
    if (draw->generator != nullptr)
      return with_either(draw->generator,
                         [&](auto& either) { either.multinomial(weights_value, options); });
    multinomial(weights_value, to_stream(*draw), options);
  });
}

// </generated>
