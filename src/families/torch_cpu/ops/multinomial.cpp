#include "families/torch_common/layouts.hpp"
#include "families/torch_cpu/generated/bodies.hpp"

namespace samebits::detail::torch_cpu {
namespace {

void check_rows(const Tensor& matrix) {
  const Elements elements = Elements::of(matrix);
  std::vector<double> values(matrix.shape()[1]);
  for (int64_t row = 0; row < matrix.shape()[0]; ++row) {
    gather_doubles(elements, row * std::ssize(values), std::ssize(values), values.data());
    check_weights(values, matrix.dtype(), row);
  }
}

void draw_whole(GeneratorLease& lease, const AnyDistribution& distribution, const Tensor& out) {
  fill(lease.engine(), distribution, {out.shape(), resolve({}, out.shape()), out});
}

/// The noise is drawn in the order of the weights' memory.
void draw_topk(GeneratorLease& lease, const Tensor& matrix, bool transposed,
               const Tensor& indices) {
  const bool widens = item_size(matrix.dtype()) == 2 &&
                      lease.machine().release.follows("multinomial_scores_in_float32");
  const DType dtype = widens ? DType::Float32 : matrix.dtype();
  const Tensor noise = Tensor::empty(matrix.shape(), dtype);
  const std::optional<Shape> order = transposed ? std::optional(Shape{1, 0}) : std::nullopt;
  draw_whole(
      lease, Exponential::of(lease.machine(), dtype, 1),
      {noise.data(), dtype, permuted(noise.shape(), order), permuted(noise.byte_strides(), order)});
  if (const std::optional<int64_t> row = multinomial_topk(matrix, noise, indices)) {
    fail_unsupported("two of the ", indices.shape()[1], " samples of row ", *row,
                     " have the same score, and PyTorch leaves their order to the C++ library. Use "
                     "float64 weights, and no more samples than weights above 0, in PyTorch too");
  }
}

void draw_from_cdf(GeneratorLease& lease, const Tensor& matrix, const Tensor& indices) {
  const Tensor uniforms = Tensor::empty(indices.shape(), DType::Float64);
  draw_whole(lease, Uniform::of(lease.machine(), DType::Float64, 0, 1), uniforms);
  if (const std::optional<int64_t> row = multinomial_cdf(matrix, uniforms, indices))
    fail_value("weights must have a finite sum, but row ", *row, "'s overflows");
}

}  // namespace

Tensor draw_multinomial(GeneratorLease& lease, const Tensor& weights,
                        const MultinomialOptions& options) {
  CpuOnlyCall call(options.execution);
  call.input("weights", weights, kFloats);
  const int64_t samples = options.num_samples;
  const Shape shape = checked_samples_shape(weights.shape(), samples, options.replacement);
  if (options.dim_order) strides_in_order(weights.shape(), *options.dim_order);
  Tensor y = call.output(options.out, shape, DType::Int64);
  check_overlap(y, "weights", weights, InPlace::Refused);
  if (y.size() == 0) return y;
  const Tensor matrix = weights.rank() == 2 ? weights : expand(weights, {1, weights.size()});
  check_rows(matrix);
  const Tensor indices = call.scratch({matrix.shape()[0], samples}, DType::Int64);
  if (samples == 1 || !options.replacement) {
    const auto given =
        options.dim_order ? std::nullopt : with_reordered_noise(call, "weights", weights);
    if (given) given->refuse_without_dim_order();
    draw_topk(lease, matrix, options.dim_order == Shape{1, 0}, indices);
  } else {
    draw_from_cdf(lease, matrix, indices);
  }
  copy(Tensor::view(indices.data(), DType::Int64, shape), y);
  return y;
}

}  // namespace samebits::detail::torch_cpu
