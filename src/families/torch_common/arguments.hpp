#pragma once

// The arguments that PyTorch reads and checks alike on every device.

#include "families/torch_common/integer_range.hpp"
#include "families/torch_common/parameters.hpp"
#include "registry/operator.hpp"
#include "samebits/torch_common.hpp"

namespace samebits::detail {

/// An operand as a number, or else as a checked tensor that broadcasts to the shape.
NumberOrTensor read_operand(Call& call, std::string_view name, const Operand& operand,
                            const Shape& shape);
/// The part of a broadcast tensor that a region covers.
Tensor operand_in_region(const Tensor& tensor, const Shape& shape, const Region& region);

/// Normal's checked mean and std. If either is a tensor, PyTorch applies the mean, and a tensor
/// std, in steps after the fill. fill_mean() and fill_std() are what the fill itself applies.
struct NormalArguments {
  NumberOrTensor mean;
  NumberOrTensor std;

  NormalArguments(Call& call, const Shape& shape, const NormalOptions& options);

  bool in_steps() const { return mean.tensor.defined() || std.tensor.defined(); }
  double fill_mean() const { return in_steps() ? 0 : mean.number; }
  double fill_std() const { return std.tensor.defined() ? 1 : std.number; }
  /// Which of "mean" and "std" are tensors.
  std::vector<std::string_view> tensor_names() const;
  /// The mean and the std to apply after the fill, for a region of the shape. `shift` is the mean
  /// if that is a number, rounded to the dtype.
  std::array<NumberOrTensor, 2> steps(const Shape& shape, const Region& region, double shift) const;
};

void check_permutation_count(int64_t n, DType dtype);

/// The shape of multinomial's result.
Shape checked_samples_shape(const Shape& weights, int64_t samples, bool replacement);
/// Throws unless one row of weights, of that dtype, can be sampled.
void check_weights(std::span<const double> values, DType dtype, int64_t row);

inline std::vector<Tensor> tensors_of(const DropoutResult& result) {
  return {result.y, result.mask};
}

// The shapes of the outputs in a call by name.

/// The call's region of the shape in the input `shape`, to which the operands must broadcast.
OutputShapes infer_fill(const Arguments& arguments);
OutputShapes infer_randperm(const Arguments& arguments);
OutputShapes infer_dropout(const Arguments& arguments);
OutputShapes infer_multinomial(const Arguments& arguments);
/// The number of draws of a dropout of this input, or kUnknown.
int64_t infer_draws(const Arguments& arguments, std::string_view input,
                    const std::optional<Shape>& global_shape = {});

}  // namespace samebits::detail
