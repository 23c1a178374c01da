// `make generate` wrote this file. Edit its source, and not the file.

#include "c_api/generators.hpp"
#include "families/tfjs/fronts/c.hpp"
#include "families/torch_common/fronts/c.hpp"
#include "families/torch_cuda/fronts/c.hpp"
#include "families/triton/fronts/c.hpp"
#include "samebits/generated/families.hpp"

using namespace samebits::detail::c;

samebits_status samebits_normal(const samebits_draw* draw, double mean, double std,
                                const samebits_tensor* out) {
  return shielded("normal", [&] {
    samebits::NormalOptions options;
    options.mean = mean;
    options.std = std;
    const auto shape_value = prepare_fill(draw, out, options);
    if (draw->generator == nullptr)
      return static_cast<void>(samebits::normal(shape_value, to_stream(*draw), options));
    with_generator<samebits::Generator, samebits::torch_cpu::Generator>(
        draw->generator, [&](auto& g) { g.normal(shape_value, options); });
  });
}

samebits_status samebits_uniform(const samebits_draw* draw, double low, double high,
                                 const samebits_tensor* out) {
  return shielded("uniform", [&] {
    samebits::UniformOptions options;
    options.low = low;
    options.high = high;
    const auto shape_value = prepare_fill(draw, out, options);
    if (draw->generator == nullptr)
      return static_cast<void>(samebits::uniform(shape_value, to_stream(*draw), options));
    with_generator<samebits::Generator, samebits::torch_cpu::Generator>(
        draw->generator, [&](auto& g) { g.uniform(shape_value, options); });
  });
}

samebits_status samebits_randint(const samebits_draw* draw, int64_t low, int64_t high,
                                 const samebits_tensor* out) {
  return shielded("randint", [&] {
    samebits::RandintOptions options;
    const auto shape_value = prepare_fill(draw, out, options);
    if (draw->generator == nullptr)
      return static_cast<void>(
          samebits::randint(shape_value, low, high, to_stream(*draw), options));
    with_generator<samebits::Generator, samebits::torch_cpu::Generator>(
        draw->generator, [&](auto& g) { g.randint(shape_value, low, high, options); });
  });
}

samebits_status samebits_bernoulli(const samebits_draw* draw, double p,
                                   const samebits_tensor* out) {
  return shielded("bernoulli", [&] {
    samebits::BernoulliOptions options;
    const auto shape_value = prepare_fill(draw, out, options);
    if (draw->generator == nullptr)
      return static_cast<void>(samebits::bernoulli(shape_value, p, to_stream(*draw), options));
    with_generator<samebits::Generator, samebits::torch_cpu::Generator>(
        draw->generator, [&](auto& g) { g.bernoulli(shape_value, p, options); });
  });
}

samebits_status samebits_randperm(const samebits_draw* draw, const samebits_tensor* out) {
  return shielded("randperm", [&] {
    samebits::RandpermOptions options;
    const auto n_value = prepare_randperm(draw, out, options);
    if (draw->generator == nullptr)
      return static_cast<void>(samebits::randperm(n_value, to_stream(*draw), options));
    with_generator<samebits::Generator, samebits::torch_cpu::Generator>(
        draw->generator, [&](auto& g) { g.randperm(n_value, options); });
  });
}

samebits_status samebits_dropout(const samebits_draw* draw, const samebits_tensor* x, double p,
                                 const samebits_dropout_options* given, const samebits_tensor* out,
                                 const samebits_tensor* mask) {
  return shielded("dropout", [&] {
    samebits::DropoutOptions options;
    auto x_value = to_tensor(x, "x");
    read_dropout_options(given, x_value, options);
    prepare_dropout(draw, x_value, out, mask, options);
    if (draw->generator == nullptr)
      return static_cast<void>(samebits::dropout(x_value, p, to_stream(*draw), options));
    with_generator<samebits::Generator, samebits::torch_cpu::Generator>(
        draw->generator, [&](auto& g) { g.dropout(x_value, p, options); });
  });
}

samebits_status samebits_inplace_dropout(const samebits_draw* draw, const samebits_tensor* x,
                                         double p, const int64_t* dim_order,
                                         const samebits_tensor* out, const samebits_tensor* mask) {
  return shielded("inplace_dropout", [&] {
    samebits::InplaceDropoutOptions options;
    auto x_value = to_tensor(x, "x");
    options.dim_order = to_dim_order(dim_order, x_value);
    prepare_dropout(draw, x_value, out, mask, options);
    if (draw->generator == nullptr)
      return static_cast<void>(samebits::inplace_dropout(x_value, p, to_stream(*draw), options));
    with_generator<samebits::Generator>(draw->generator,
                                        [&](auto& g) { g.inplace_dropout(x_value, p, options); });
  });
}

samebits_status samebits_feature_dropout(const samebits_draw* draw, const samebits_tensor* x,
                                         double p, const samebits_tensor* out,
                                         const samebits_tensor* mask) {
  return shielded("feature_dropout", [&] {
    samebits::FeatureDropoutOptions options;
    auto x_value = to_tensor(x, "x");
    prepare_dropout(draw, x_value, out, mask, options);
    if (draw->generator == nullptr)
      return static_cast<void>(samebits::feature_dropout(x_value, p, to_stream(*draw), options));
    with_generator<samebits::Generator>(draw->generator,
                                        [&](auto& g) { g.feature_dropout(x_value, p, options); });
  });
}

samebits_status samebits_alpha_dropout(const samebits_draw* draw, const samebits_tensor* x,
                                       double p, const int64_t* dim_order,
                                       const samebits_tensor* out, const samebits_tensor* mask) {
  return shielded("alpha_dropout", [&] {
    samebits::AlphaDropoutOptions options;
    auto x_value = to_tensor(x, "x");
    options.dim_order = to_dim_order(dim_order, x_value);
    prepare_dropout(draw, x_value, out, mask, options);
    if (draw->generator == nullptr)
      return static_cast<void>(samebits::alpha_dropout(x_value, p, to_stream(*draw), options));
    with_generator<samebits::Generator>(draw->generator,
                                        [&](auto& g) { g.alpha_dropout(x_value, p, options); });
  });
}

samebits_status samebits_feature_alpha_dropout(const samebits_draw* draw, const samebits_tensor* x,
                                               double p, const samebits_tensor* out,
                                               const samebits_tensor* mask) {
  return shielded("feature_alpha_dropout", [&] {
    samebits::FeatureAlphaDropoutOptions options;
    auto x_value = to_tensor(x, "x");
    prepare_dropout(draw, x_value, out, mask, options);
    if (draw->generator == nullptr)
      return static_cast<void>(
          samebits::feature_alpha_dropout(x_value, p, to_stream(*draw), options));
    with_generator<samebits::Generator>(
        draw->generator, [&](auto& g) { g.feature_alpha_dropout(x_value, p, options); });
  });
}

samebits_status samebits_exponential(const samebits_draw* draw, double rate,
                                     const samebits_tensor* out) {
  return shielded("exponential", [&] {
    samebits::ExponentialOptions options;
    options.rate = rate;
    const auto shape_value = prepare_fill(draw, out, options);
    if (draw->generator == nullptr)
      return static_cast<void>(samebits::exponential(shape_value, to_stream(*draw), options));
    with_generator<samebits::Generator, samebits::torch_cpu::Generator>(
        draw->generator, [&](auto& g) { g.exponential(shape_value, options); });
  });
}

samebits_status samebits_log_normal(const samebits_draw* draw, double mean, double std,
                                    const samebits_tensor* out) {
  return shielded("log_normal", [&] {
    samebits::LogNormalOptions options;
    options.mean = mean;
    options.std = std;
    const auto shape_value = prepare_fill(draw, out, options);
    if (draw->generator == nullptr)
      return static_cast<void>(samebits::log_normal(shape_value, to_stream(*draw), options));
    with_generator<samebits::Generator>(draw->generator,
                                        [&](auto& g) { g.log_normal(shape_value, options); });
  });
}

samebits_status samebits_cauchy(const samebits_draw* draw, double median, double sigma,
                                const samebits_tensor* out) {
  return shielded("cauchy", [&] {
    samebits::CauchyOptions options;
    options.median = median;
    options.sigma = sigma;
    const auto shape_value = prepare_fill(draw, out, options);
    if (draw->generator == nullptr)
      return static_cast<void>(samebits::cauchy(shape_value, to_stream(*draw), options));
    with_generator<samebits::Generator>(draw->generator,
                                        [&](auto& g) { g.cauchy(shape_value, options); });
  });
}

samebits_status samebits_geometric(const samebits_draw* draw, double p,
                                   const samebits_tensor* out) {
  return shielded("geometric", [&] {
    samebits::GeometricOptions options;
    const auto shape_value = prepare_fill(draw, out, options);
    if (draw->generator == nullptr)
      return static_cast<void>(samebits::geometric(shape_value, p, to_stream(*draw), options));
    with_generator<samebits::Generator>(draw->generator,
                                        [&](auto& g) { g.geometric(shape_value, p, options); });
  });
}

samebits_status samebits_rrelu_slope(const samebits_draw* draw, double lower, double upper,
                                     const samebits_tensor* out) {
  return shielded("rrelu_slope", [&] {
    samebits::RreluSlopeOptions options;
    options.lower = lower;
    options.upper = upper;
    const auto shape_value = prepare_fill(draw, out, options);
    if (draw->generator == nullptr)
      return static_cast<void>(samebits::rrelu_slope(shape_value, to_stream(*draw), options));
    with_generator<samebits::Generator>(draw->generator,
                                        [&](auto& g) { g.rrelu_slope(shape_value, options); });
  });
}

samebits_status samebits_poisson(const samebits_draw* draw, const samebits_tensor* rate,
                                 const samebits_tensor* out) {
  return shielded("poisson", [&] {
    samebits::PoissonOptions options;
    auto rate_value = to_tensor(rate, "rate");
    prepare_output(draw, out, options);
    if (draw->generator == nullptr)
      return static_cast<void>(samebits::poisson(rate_value, to_stream(*draw), options));
    with_generator<samebits::Generator>(draw->generator,
                                        [&](auto& g) { g.poisson(rate_value, options); });
  });
}

samebits_status samebits_standard_gamma(const samebits_draw* draw,
                                        const samebits_tensor* concentration,
                                        const samebits_tensor* out) {
  return shielded("standard_gamma", [&] {
    samebits::StandardGammaOptions options;
    auto concentration_value = to_tensor(concentration, "concentration");
    prepare_output(draw, out, options);
    if (draw->generator == nullptr)
      return static_cast<void>(
          samebits::standard_gamma(concentration_value, to_stream(*draw), options));
    with_generator<samebits::Generator>(
        draw->generator, [&](auto& g) { g.standard_gamma(concentration_value, options); });
  });
}

samebits_status samebits_dirichlet(const samebits_draw* draw, const samebits_tensor* concentration,
                                   const samebits_tensor* out) {
  return shielded("dirichlet", [&] {
    samebits::DirichletOptions options;
    auto concentration_value = to_tensor(concentration, "concentration");
    prepare_output(draw, out, options);
    if (draw->generator == nullptr)
      return static_cast<void>(samebits::dirichlet(concentration_value, to_stream(*draw), options));
    with_generator<samebits::Generator>(
        draw->generator, [&](auto& g) { g.dirichlet(concentration_value, options); });
  });
}

samebits_status samebits_binomial(const samebits_draw* draw, const samebits_tensor* count,
                                  const samebits_tensor* prob, const samebits_tensor* out) {
  return shielded("binomial", [&] {
    samebits::BinomialOptions options;
    auto count_value = to_tensor(count, "count");
    auto prob_value = to_tensor(prob, "prob");
    prepare_output(draw, out, options);
    if (draw->generator == nullptr)
      return static_cast<void>(
          samebits::binomial(count_value, prob_value, to_stream(*draw), options));
    with_generator<samebits::Generator>(
        draw->generator, [&](auto& g) { g.binomial(count_value, prob_value, options); });
  });
}

samebits_status samebits_multinomial(const samebits_draw* draw, const samebits_tensor* weights,
                                     int64_t num_samples, int replacement, const int64_t* dim_order,
                                     const samebits_tensor* out) {
  return shielded("multinomial", [&] {
    samebits::MultinomialOptions options;
    auto weights_value = to_tensor(weights, "weights");
    options.num_samples = num_samples;
    options.replacement = replacement != 0;
    options.dim_order = to_dim_order(dim_order, weights_value);
    prepare_output(draw, out, options);
    if (draw->generator == nullptr)
      return static_cast<void>(samebits::multinomial(weights_value, to_stream(*draw), options));
    with_generator<samebits::Generator, samebits::torch_cpu::Generator>(
        draw->generator, [&](auto& g) { g.multinomial(weights_value, options); });
  });
}

samebits_status samebits_attention_dropout_mask(const samebits_draw* draw, const int64_t shape[4],
                                                double p, const char* backend,
                                                const samebits_tensor* mask) {
  return shielded("attention_dropout_mask", [&] {
    samebits::AttentionDropoutMaskOptions options;
    auto backend_value = required(backend, "backend");
    const auto shape_value = prepare_attention_mask(draw, shape, mask, options);
    if (draw->generator == nullptr)
      return static_cast<void>(samebits::attention_dropout_mask(shape_value, p, backend_value,
                                                                to_stream(*draw), options));
    with_generator<samebits::Generator>(draw->generator, [&](auto& g) {
      g.attention_dropout_mask(shape_value, p, backend_value, options);
    });
  });
}

samebits_status samebits_torch_cpu_strided_normal(const samebits_draw* draw, double mean,
                                                  double std, const samebits_tensor* out) {
  return shielded("strided_normal", [&] {
    samebits::NormalOptions options;
    options.mean = mean;
    options.std = std;
    const auto shape_value = prepare_fill(draw, out, options);
    with_generator<samebits::torch_cpu::Generator>(
        draw->generator, [&](auto& g) { g.strided_normal(shape_value, options); });
  });
}

samebits_status samebits_tfjs_dropout(const samebits_tensor* x, double rate,
                                      const samebits_sizes* noise_shape, const char* seed_text,
                                      const double* seed_number, const samebits_tensor* out) {
  return shielded("tfjs_dropout", [&] {
    samebits::TfjsDropoutOptions options;
    auto x_value = to_tensor(x, "x");
    options.noise_shape = to_noise_shape(noise_shape);
    options.seed = to_tfjs_seed(seed_text, seed_number);
    set_output(out, options);
    samebits::tfjs_dropout(x_value, rate, options);
  });
}

samebits_status samebits_triton_rand(uint64_t seed, const samebits_tensor* offsets, int64_t start,
                                     const samebits_tensor* out) {
  return shielded("triton.rand", [&] {
    samebits::triton::Options options;
    auto offsets_value = to_triton_offsets(offsets, start, out);
    set_output(out, options);
    samebits::triton::rand(seed, offsets_value, options);
  });
}

samebits_status samebits_triton_randn(uint64_t seed, const samebits_tensor* offsets, int64_t start,
                                      const samebits_tensor* out) {
  return shielded("triton.randn", [&] {
    samebits::triton::Options options;
    auto offsets_value = to_triton_offsets(offsets, start, out);
    set_output(out, options);
    samebits::triton::randn(seed, offsets_value, options);
  });
}

samebits_status samebits_triton_randint(uint64_t seed, const samebits_tensor* offsets,
                                        int64_t start, const samebits_tensor* out) {
  return shielded("triton.randint", [&] {
    samebits::triton::Options options;
    auto offsets_value = to_triton_offsets(offsets, start, out);
    set_output(out, options);
    samebits::triton::randint(seed, offsets_value, options);
  });
}

samebits_status samebits_triton_rand4x(uint64_t seed, const samebits_tensor* offsets, int64_t start,
                                       const samebits_tensor* out) {
  return shielded("triton.rand4x", [&] {
    samebits::triton::Options4x options;
    auto offsets_value = to_triton_offsets(offsets, start, out);
    set_outputs(out, 4, options);
    samebits::triton::rand4x(seed, offsets_value, options);
  });
}

samebits_status samebits_triton_randn4x(uint64_t seed, const samebits_tensor* offsets,
                                        int64_t start, const samebits_tensor* out) {
  return shielded("triton.randn4x", [&] {
    samebits::triton::Options4x options;
    auto offsets_value = to_triton_offsets(offsets, start, out);
    set_outputs(out, 4, options);
    samebits::triton::randn4x(seed, offsets_value, options);
  });
}

samebits_status samebits_triton_randint4x(uint64_t seed, const samebits_tensor* offsets,
                                          int64_t start, const samebits_tensor* out) {
  return shielded("triton.randint4x", [&] {
    samebits::triton::Options4x options;
    auto offsets_value = to_triton_offsets(offsets, start, out);
    set_outputs(out, 4, options);
    samebits::triton::randint4x(seed, offsets_value, options);
  });
}
