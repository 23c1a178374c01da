#include <algorithm>
#include <bit>

#include "families/torch_common/dropout_geometry.hpp"
#include "families/torch_common/layouts.hpp"
#include "families/torch_cuda/generated/bodies.hpp"
#include "families/torch_cuda/ops/fill.hpp"
#include "families/torch_cuda/single_row.hpp"

namespace samebits::detail::torch_cuda {

namespace {

/// A back end has refused the weights. This finds the row and the reason.
[[noreturn]] void fail_for_weights(const Call& call, const Tensor& weights, bool summed) {
  const Tensor host = call.on_host(weights);
  const int64_t columns = weights.shape()[weights.rank() - 1];
  const Tensor matrix = Tensor::view(host.data(), host.dtype(), {host.size() / columns, columns});
  for (int64_t row = 0; row < matrix.shape()[0]; ++row) {
    const Tensor wide = matrix.slice({{row, row + 1}}).to(DType::Float64);
    const std::span<double> values = wide.values<double>();
    check_weights(values, host.dtype(), row);
    with_float_type(host.dtype(), [&]<DType Type> {
      if (summed && !CdfPlan{{}, 1, columns, 1, 1}.divide_by_sum<Type>(values.data()))
        fail_value("weights must have a sum that is finite in ", Type, ", but row ", row,
                   "'s overflows");
    });
  }
  fail_value("weights changed while they were read");
}

void multinomial_topk(const Call& call, GeneratorLease& lease, const Tensor& weights,
                      const Shape& strides, const Tensor& y) {
  const int64_t columns = weights.shape()[weights.rank() - 1];
  const bool widens =
      item_size(weights.dtype()) == 2 && lease.release().follows("multinomial_scores_in_float32");
  const Exponential noise =
      Exponential::of(lease.release(), widens ? DType::Float32 : weights.dtype(), 1);
  const FillLayout layout = fill_layout(lease, noise, weights.size());
  const TopkPlan plan{
      {lease.reserve(layout.increment()), layout, IndexMap::of(weights.shape(), strides)},
      noise,
      weights.size() / columns,
      columns,
      y.shape()[y.rank() - 1]};
  if (!call.run(MultinomialTopk{plan, weights, y})) fail_for_weights(call, weights, false);
}

/// CdfPlan::piece. PyTorch's scan shares 512 threads between a row's length and the number of rows.
int64_t scan_piece(const TorchRelease& release, int64_t rows, int64_t columns) {
  const auto log2 = [](int64_t n) {
    return static_cast<int>(std::bit_width(static_cast<uint64_t>(n - 1)));
  };
  const int balance = 9 + log2(columns) - log2(rows);
  // Before 2.16 this difference is unsigned, and wraps. A row that fits the smallest piece is
  // summed alike either way.
  const bool wraps = balance < 0 && columns > 32 && !release.follows("scan_narrows_for_many_rows");
  return int64_t{2} << (wraps ? 9 : std::clamp(balance / 2, 4, 9));
}

void cdf_of_single_row(const Call& call, const CdfPlan& plan, const Tensor& weights,
                       const Tensor& y) {
  const Tensor shares = call.on_host(weights).to(DType::Float64);
  with_float_type(weights.dtype(), [&]<DType Type> {
    if (!plan.divide_by_sum<Type>(shares.values<double>().data()))
      fail_for_weights(call, weights, true);
  });
  const Tensor samples = Tensor::empty(y.shape(), DType::Int64);
  const int64_t certain = draw_certain_samples(plan, weights.dtype(), shares.values<double>(),
                                               samples.values<int64_t>());
  if (certain < plan.samples) {
    fail_unsupported(
        "weights is a single row, which a GPU sums in an order that can vary, and sample ", certain,
        " lies so near a boundary that the order decides it. Pass two rows or ",
        "more, or draw one sample a call, on the GPU too");
  }
  call.run(Copy{call.on_device(samples), y});
}

void multinomial_cdf(const Call& call, GeneratorLease& lease, const Tensor& weights,
                     const Tensor& y) {
  if (weights.dtype() == DType::BFloat16 && !lease.release().follows("bfloat16_replacement"))
    fail_type(
        "weights in bfloat16 need torch_version 2.3 or later for several samples with replacement");
  const int64_t columns = weights.shape()[weights.rank() - 1];
  const int64_t rows = weights.size() / columns;
  const int64_t samples = y.shape()[y.rank() - 1];
  if (std::min(rows, CdfPlan::kGridRows) > INT32_MAX / round_up(samples, 128)) {
    fail_unsupported("num_samples must leave PyTorch's thread index below 2^31, got ", samples,
                     " for ", rows, " rows; draw them in several calls, on the GPU too");
  }
  const CdfPlan plan{lease.reserve(CdfPlan::increment(rows)), rows, columns, samples,
                     scan_piece(lease.release(), rows, columns)};
  if (rows == 1) return cdf_of_single_row(call, plan, weights, y);
  if (!call.run(MultinomialCdf{plan, weights, y})) fail_for_weights(call, weights, true);
}

}  // namespace

Tensor draw_multinomial(GeneratorLease& lease, const Tensor& weights,
                        const MultinomialOptions& options) {
  Call call(options.execution);
  call.input("weights", weights, kFloats);
  const int64_t samples = options.num_samples;
  const Shape shape = checked_samples_shape(weights.shape(), samples, options.replacement);
  const Shape strides = options.dim_order ? strides_in_order(weights.shape(), *options.dim_order)
                                          : dense_strides(weights.shape());
  Tensor y = call.output(options.out, shape, DType::Int64);
  check_overlap(y, "weights", weights, InPlace::Refused);
  if (y.size() == 0) return y;
  if (samples == 1 || !options.replacement) {
    const auto given =
        options.dim_order ? std::nullopt : with_reordered_noise(call, "weights", weights);
    if (given) given->refuse_without_dim_order();
    multinomial_topk(call, lease, weights, strides, y);
  } else {
    multinomial_cdf(call, lease, weights, y);
  }
  return y;
}

}  // namespace samebits::detail::torch_cuda
