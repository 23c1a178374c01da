#pragma once

// What the operators on PyTorch's stream share.

#include "ops/draws.hpp"
#include "ops/operator.hpp"
#include "samebits/generator.hpp"

namespace samebits::detail {

/// Lays out `count` elements. It checks, and reserves nothing.
FillLayout fill_layout(const Draws& draws, const Transform& transform, int64_t count);

/// A tensor that the fill kernel draws, or a region of one. Construct it after the other checks.
class Fill {
 public:
  Fill(Call& call, Draws& draws, const Transform& transform, const Shape& shape,
       const Region& region, const Tensor& out);

  const Box& box() const { return box_; }
  /// Reserves and draws.
  Tensor run() const;

 private:
  const Call& call_;
  Draws& draws_;
  const Transform& transform_;
  const Shape& shape_;
  Box box_;
  FillLayout layout_;
  Tensor out_;
};

/// An operand as a number, or else as a checked tensor that broadcasts to the shape.
Moment read_operand(Call& call, std::string_view name, const Operand& operand, const Shape& shape);
/// The part of a broadcast tensor that a region covers.
Tensor operand_part(const Tensor& tensor, const Shape& shape, const Region& region);

/// The largest finite value of a float dtype, and the bits of its significand.
double largest_float(DType dtype);
int float_digits(DType dtype);

/// For randint and randperm's keys: draw % range + base.
Transform randint_transform(const TorchRules& rules, DType dtype, int64_t base, uint64_t range);

/// The schema of a stateless operator: `size`, seed, offset, then the operator's own inputs, whose
/// type variables are named after them.
struct RandomSchema {
  std::string name;
  std::string short_name;
  std::string doc;
  std::vector<ops::Port> inputs{};
  std::vector<DType> input_dtypes{};
  std::vector<DType> dtypes;
  DType default_dtype;
  bool assumes_gpu = false;

  ops::Schema build() const;
};

/// gpu and torch_version. Operators that come from graphs without them assume a GPU.
std::vector<ops::AttributeSpec> stream_attributes(bool assumes_gpu);
/// With a seed and an offset of 0.
Stream stream_from_attributes(const Arguments& arguments);
Stream stream_of(const Arguments& arguments);

/// The output has the shape that the input `shape` holds, and `operands` must broadcast to it.
OutputShapes infer_fill(const Arguments& arguments,
                        std::initializer_list<std::string_view> operands = {});

}  // namespace samebits::detail
