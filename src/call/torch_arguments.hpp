#pragma once

// The arguments that PyTorch reads and checks alike on every device.

#include "call/operator.hpp"

namespace samebits::detail {

/// An operand as a number, or else as a checked tensor that broadcasts to the shape.
Moment read_operand(Call& call, std::string_view name, const Operand& operand, const Shape& shape);
/// The part of a broadcast tensor that a region covers.
Tensor operand_part(const Tensor& tensor, const Shape& shape, const Region& region);

/// Normal's checked mean and std. With a tensor among them, PyTorch leaves the mean, and a tensor
/// std, to steps of their own after the fill.
struct NormalArguments {
  Moment mean;
  Moment std;

  NormalArguments(Call& call, const Shape& shape, const NormalOptions& options);

  bool in_steps() const { return mean.tensor.defined() || std.tensor.defined(); }
  double fill_mean() const { return in_steps() ? 0 : mean.number; }
  double fill_std() const { return std.tensor.defined() ? 1 : std.number; }
  /// What those steps take for a region of the shape. `shift` is a number mean, in the dtype.
  std::array<Moment, 2> steps(const Shape& shape, const Region& region, double shift) const;
};

/// The call's region of the shape that the input `shape` holds. `operands` must broadcast to it.
std::optional<Shape> infer_region(const Arguments& arguments,
                                  std::initializer_list<std::string_view> operands);

void check_permutation_count(int64_t n, DType dtype);
Shape infer_permutation(const Arguments& arguments);

/// The shape of multinomial's result.
Shape checked_samples_shape(const Shape& weights, int64_t samples, bool replacement);
std::optional<Shape> infer_samples(const Arguments& arguments);
/// Throws unless one row of weights, of that dtype, can be sampled.
void check_weights(std::span<const double> values, DType dtype, int64_t row);

}  // namespace samebits::detail
