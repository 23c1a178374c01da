/* `make generate` wrote this file. Edit its source, and not the file. */

#pragma once

/* Include samebits/samebits.h, which has the types for these. */

/* torch.randn and torch.normal, as a GPU draws them. */
SAMEBITS_API samebits_status samebits_normal(const samebits_draw* draw, double mean, double std,
                                             const samebits_tensor* out);
/* torch.rand and Tensor.uniform_, as a GPU draws them: floats in [low, high). */
SAMEBITS_API samebits_status samebits_uniform(const samebits_draw* draw, double low, double high,
                                              const samebits_tensor* out);
/* torch.randint, as a GPU draws it: integers in [low, high), in any dtype. */
SAMEBITS_API samebits_status samebits_randint(const samebits_draw* draw, int64_t low, int64_t high,
                                              const samebits_tensor* out);
/* Tensor.bernoulli_, as a GPU draws it: 1 with probability p, and otherwise 0. */
SAMEBITS_API samebits_status samebits_bernoulli(const samebits_draw* draw, double p,
                                                const samebits_tensor* out);
/* torch.randperm, as a GPU draws it. out is a vector. */
SAMEBITS_API samebits_status samebits_randperm(const samebits_draw* draw,
                                               const samebits_tensor* out);
/* Out-of-place torch.nn.functional.dropout, as a GPU draws it, with a packed mask. given may be
 * NULL. */
SAMEBITS_API samebits_status samebits_dropout(const samebits_draw* draw, const samebits_tensor* x,
                                              double p, const samebits_dropout_options* given,
                                              const samebits_tensor* out,
                                              const samebits_tensor* mask);
/* torch.nn.functional.dropout(inplace=True), as a GPU draws it, with a packed mask. */
SAMEBITS_API samebits_status samebits_inplace_dropout(const samebits_draw* draw,
                                                      const samebits_tensor* x, double p,
                                                      const int64_t* dim_order,
                                                      const samebits_tensor* out,
                                                      const samebits_tensor* mask);
/* dropout1d, dropout2d and dropout3d, as a GPU draws them, with a packed mask. */
SAMEBITS_API samebits_status samebits_feature_dropout(const samebits_draw* draw,
                                                      const samebits_tensor* x, double p,
                                                      const samebits_tensor* out,
                                                      const samebits_tensor* mask);
/* torch.nn.functional.alpha_dropout, as a GPU draws it, with a packed mask. */
SAMEBITS_API samebits_status samebits_alpha_dropout(const samebits_draw* draw,
                                                    const samebits_tensor* x, double p,
                                                    const int64_t* dim_order,
                                                    const samebits_tensor* out,
                                                    const samebits_tensor* mask);
/* torch.nn.functional.feature_alpha_dropout, as a GPU draws it, with a packed mask. */
SAMEBITS_API samebits_status samebits_feature_alpha_dropout(const samebits_draw* draw,
                                                            const samebits_tensor* x, double p,
                                                            const samebits_tensor* out,
                                                            const samebits_tensor* mask);
/* Tensor.exponential_, as a GPU draws it. */
SAMEBITS_API samebits_status samebits_exponential(const samebits_draw* draw, double rate,
                                                  const samebits_tensor* out);
/* Tensor.log_normal_, as a GPU draws it: e to the power of a normal. */
SAMEBITS_API samebits_status samebits_log_normal(const samebits_draw* draw, double mean, double std,
                                                 const samebits_tensor* out);
/* Tensor.cauchy_, as a GPU draws it. */
SAMEBITS_API samebits_status samebits_cauchy(const samebits_draw* draw, double median, double sigma,
                                             const samebits_tensor* out);
/* Tensor.geometric_, as a GPU draws it: the number of trials up to the first success. */
SAMEBITS_API samebits_status samebits_geometric(const samebits_draw* draw, double p,
                                                const samebits_tensor* out);
/* The slopes that torch.nn.functional.rrelu draws in training, as a GPU draws them. */
SAMEBITS_API samebits_status samebits_rrelu_slope(const samebits_draw* draw, double lower,
                                                  double upper, const samebits_tensor* out);
/* torch.poisson, as any GPU draws it. */
SAMEBITS_API samebits_status samebits_poisson(const samebits_draw* draw,
                                              const samebits_tensor* rate,
                                              const samebits_tensor* out);
/* torch._standard_gamma, as any GPU draws it, for concentrations from 1. */
SAMEBITS_API samebits_status samebits_standard_gamma(const samebits_draw* draw,
                                                     const samebits_tensor* concentration,
                                                     const samebits_tensor* out);
/* torch._sample_dirichlet, as any GPU draws it, for concentrations from 1. */
SAMEBITS_API samebits_status samebits_dirichlet(const samebits_draw* draw,
                                                const samebits_tensor* concentration,
                                                const samebits_tensor* out);
/* torch.binomial, as any GPU draws it, in float32. */
SAMEBITS_API samebits_status samebits_binomial(const samebits_draw* draw,
                                               const samebits_tensor* count,
                                               const samebits_tensor* prob,
                                               const samebits_tensor* out);
/* torch.multinomial, as a GPU draws it: int64 indices, for each row of weights. */
SAMEBITS_API samebits_status samebits_multinomial(const samebits_draw* draw,
                                                  const samebits_tensor* weights,
                                                  int64_t num_samples, int replacement,
                                                  const int64_t* dim_order,
                                                  const samebits_tensor* out);
/* The packed dropout mask of a fused scaled_dot_product_attention, as any GPU draws it. shape is
 * the batch, the heads, the queries and the keys of the mask, which the draw may place in a
 * larger one. */
SAMEBITS_API samebits_status samebits_attention_dropout_mask(const samebits_draw* draw,
                                                             const int64_t shape[4], double p,
                                                             const char* backend,
                                                             const samebits_tensor* mask);
/* Tensor.normal_ on a tensor that is not contiguous, as a CPU draws it. The draw must have a CPU
 * generator. */
SAMEBITS_API samebits_status samebits_torch_cpu_strided_normal(const samebits_draw* draw,
                                                               double mean, double std,
                                                               const samebits_tensor* out);
/* tf.dropout of TensorFlow.js. The seed is UTF-8 text if seed_text is not NULL, else a number if
 * seed_number is not NULL. */
SAMEBITS_API samebits_status samebits_tfjs_dropout(const samebits_tensor* x, double rate,
                                                   const samebits_sizes* noise_shape,
                                                   const char* seed_text, const double* seed_number,
                                                   const samebits_tensor* out);
/* Triton's tl.rand: float32 in [0, 1). If offsets is NULL, they count from start through out in
 * row-major order. Otherwise start must be 0. */
SAMEBITS_API samebits_status samebits_triton_rand(uint64_t seed, const samebits_tensor* offsets,
                                                  int64_t start, const samebits_tensor* out);
/* Triton's tl.randn: standard normal float32. Offsets are as for samebits_triton_rand. */
SAMEBITS_API samebits_status samebits_triton_randn(uint64_t seed, const samebits_tensor* offsets,
                                                   int64_t start, const samebits_tensor* out);
/* Triton's tl.randint: 32 random bits as uint32. Offsets are as for samebits_triton_rand. */
SAMEBITS_API samebits_status samebits_triton_randint(uint64_t seed, const samebits_tensor* offsets,
                                                     int64_t start, const samebits_tensor* out);
/* Triton's tl.rand4x: four results of float32 in [0, 1). out is an array of four. */
SAMEBITS_API samebits_status samebits_triton_rand4x(uint64_t seed, const samebits_tensor* offsets,
                                                    int64_t start, const samebits_tensor* out);
/* Triton's tl.randn4x: four results of standard normal float32. out is an array of four. */
SAMEBITS_API samebits_status samebits_triton_randn4x(uint64_t seed, const samebits_tensor* offsets,
                                                     int64_t start, const samebits_tensor* out);
/* Triton's tl.randint4x: four results of 32 random bits as uint32. out is an array of four. */
SAMEBITS_API samebits_status samebits_triton_randint4x(uint64_t seed,
                                                       const samebits_tensor* offsets,
                                                       int64_t start, const samebits_tensor* out);
