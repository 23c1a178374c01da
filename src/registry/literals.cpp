// The dtypes that numbers and arrays take when a front end hands them to an operator.

#include "core/errors.hpp"
#include "core/shapes.hpp"
#include "samebits/registry.hpp"

namespace samebits::ops {
namespace {

using namespace detail;

void check_integers_fit(std::string_view name, const Tensor& numbers, DType dtype) {
  const Tensor wide = numbers.to(DType::Int64);
  const Tensor kept = wide.to(dtype).to(DType::Int64);
  for (int64_t i = 0; i < wide.size(); ++i) {
    const int64_t value = wide.values<int64_t>()[i];
    if (numbers.dtype() == DType::UInt64 && value < 0) {
      fail_value(name, " must fit in ", dtype, ", got ", static_cast<uint64_t>(value));
    }
    if (kept.values<int64_t>()[i] != value)
      fail_value(name, " must fit in ", dtype, ", got ", value);
  }
}

}  // namespace

Tensor from_literal(const Port& input, const Tensor& numbers, DType result) {
  if (!input.literal) return numbers;
  DType dtype = *input.literal;
  if (input.operand && (numbers.rank() == 0 || result == DType::Float64)) dtype = DType::Float64;
  if (input.promotes && !is_floating(numbers.dtype())) dtype = DType::Int64;
  if (input.promotes && (result == DType::Float64 || numbers.dtype() == DType::UInt64))
    dtype = DType::Float64;
  // An empty list has no type of its own. Fractions for an integer input are for run() to refuse.
  if (numbers.size() == 0) return Tensor::empty(numbers.shape(), dtype);
  if (is_floating(numbers.dtype()) && !is_floating(dtype)) return numbers;
  if (!is_floating(dtype) && !input.unsigned_bits) check_integers_fit(input.name, numbers, dtype);
  Tensor converted = numbers.to(dtype);
  if (input.form != Form::Vector || numbers.rank() != 0 || input.arity == Arity::Dynamic)
    return converted;
  return expand(converted, {1});
}

Tensor from_array(const Port& input, const Tensor& array) {
  if (input.operand && !is_floating(array.dtype()) && !array.device().is_cuda())
    return array.to(DType::Float64);
  const bool rounds = input.rounds == Rounds::Reals ||
                      (input.rounds == Rounds::Floats && is_floating(array.dtype()));
  if (!rounds || array.dtype() == DType::Float32 || array.device().is_cuda()) return array;
  return array.to(DType::Float32);
}

}  // namespace samebits::ops
