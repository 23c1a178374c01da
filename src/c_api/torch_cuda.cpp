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
    draw->generator != nullptr ? draw->generator->generator.normal(shape_value, options)
                               : normal(shape_value, to_stream(*draw), options);
  });
}

samebits_status samebits_uniform(const samebits_draw* draw, double low, double high,
                                 const samebits_tensor* out) {
  return shielded("uniform", [&] {
    UniformOptions options;
    options.low = low;
    options.high = high;
    const Shape shape_value = prepare_fill(draw, out, options);
    draw->generator != nullptr ? draw->generator->generator.uniform(shape_value, options)
                               : uniform(shape_value, to_stream(*draw), options);
  });
}

samebits_status samebits_randint(const samebits_draw* draw, int64_t low, int64_t high,
                                 const samebits_tensor* out) {
  return shielded("randint", [&] {
    RandintOptions options;
    const auto low_value = low;
    const auto high_value = high;
    const Shape shape_value = prepare_fill(draw, out, options);
    draw->generator != nullptr
        ? draw->generator->generator.randint(shape_value, low_value, high_value, options)
        : randint(shape_value, low_value, high_value, to_stream(*draw), options);
  });
}

samebits_status samebits_bernoulli(const samebits_draw* draw, double p,
                                   const samebits_tensor* out) {
  return shielded("bernoulli", [&] {
    BernoulliOptions options;
    const auto p_value = p;
    const Shape shape_value = prepare_fill(draw, out, options);
    draw->generator != nullptr ? draw->generator->generator.bernoulli(shape_value, p_value, options)
                               : bernoulli(shape_value, p_value, to_stream(*draw), options);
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
        ? draw->generator->generator.inplace_dropout(x_value, p_value, options)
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
        ? draw->generator->generator.feature_dropout(x_value, p_value, options)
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
    draw->generator != nullptr ? draw->generator->generator.alpha_dropout(x_value, p_value, options)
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
        ? draw->generator->generator.feature_alpha_dropout(x_value, p_value, options)
        : feature_alpha_dropout(x_value, p_value, to_stream(*draw), options);
  });
}

samebits_status samebits_exponential(const samebits_draw* draw, double rate,
                                     const samebits_tensor* out) {
  return shielded("exponential", [&] {
    ExponentialOptions options;
    options.rate = rate;
    const Shape shape_value = prepare_fill(draw, out, options);
    draw->generator != nullptr ? draw->generator->generator.exponential(shape_value, options)
                               : exponential(shape_value, to_stream(*draw), options);
  });
}

// </generated>
