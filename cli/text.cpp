#include "text.hpp"

#include <algorithm>
#include <cmath>

#include "core/printed_number.hpp"
#include "core/shapes.hpp"

namespace samebits::cli {
namespace {

using detail::Printed;

template <class Test>
bool any_number(const Printed& text, const Test& test) {
  const std::span numbers = text.reals.values<double>();
  return std::any_of(numbers.begin(), numbers.end(), test);
}

bool has_negative_zero(const Printed& text) {
  return any_number(text, [](double x) { return x == 0 && std::signbit(x); });
}

/// The numbers as int64 or uint64 if all are whole, and else no tensor.
Tensor whole_numbers(const Printed& text) {
  if (text.integers.defined()) return text.integers;
  // Above 2^53, float64 may have rounded what was written.
  if (any_number(text, [](double x) { return x != std::trunc(x) || std::fabs(x) >= 0x1p53; }))
    return {};
  Tensor integers = Tensor::empty(text.reals.shape(), DType::Int64);
  const std::span reals = text.reals.values<double>();
  std::transform(reals.begin(), reals.end(), integers.values<int64_t>().begin(),
                 [](double x) { return static_cast<int64_t>(x); });
  return integers;
}

/// The position of the first number that `converted` does not hold, or -1. A float dtype holds what
/// it rounds, but not what it makes infinite or 0.
int64_t first_lost(const Printed& text, const Tensor& converted) {
  const Tensor kept = converted.to(DType::Float64);
  for (int64_t i = 0; i < kept.size(); ++i) {
    const double x = text.reals.values<double>()[i];
    const double y = kept.values<double>()[i];
    const bool overflows = std::isinf(x) != std::isinf(y) || (x == 0) != (y == 0);
    if (is_floating(converted.dtype()) ? overflows : x != y) return i;
  }
  return -1;
}

Tensor in_named_dtype(const Printed& text) {
  const DType dtype = *text.dtype;
  const Tensor numbers = is_floating(dtype) ? text.reals : whole_numbers(text);
  if (!numbers.defined()) fail_value("the numbers must be integers, since the dtype is ", dtype);
  Tensor converted = numbers.to(dtype);
  if (const int64_t i = first_lost(text, converted); i >= 0) {
    fail_value("the numbers must fit in ", dtype, ", got ", text.reals.values<double>()[i],
               " at position ", i);
  }
  return converted;
}

/// The numbers in `dtype`, if each is a printout of one of its values. Otherwise they are in
/// float64, where the printouts still take those values, so that only the other numbers differ.
Tensor as_floats(const Printed& text, DType dtype) {
  if (text.integers.defined() && !text.beyond_float64.empty()) return text.integers;
  Tensor rounded = text.reals.to(dtype);
  Tensor mixed = rounded.to(DType::Float64);
  bool all_are_printouts = true;
  for (int64_t i = 0; i < mixed.size(); ++i) {
    const double number = text.reals.values<double>()[i];
    if (detail::is_printout_of(dtype, number)) continue;
    mixed.values<double>()[i] = number;
    all_are_printouts = false;
  }
  return all_are_printouts ? rounded : mixed;
}

Tensor as_integers(const Printed& text, DType dtype) {
  const Tensor integers = has_negative_zero(text) ? Tensor() : whole_numbers(text);
  if (!integers.defined()) return text.reals;
  Tensor converted = integers.to(dtype);
  return first_lost(text, converted) < 0 ? converted : integers;
}

/// The dtype in which a text is compared: that of the other tensor, or for two texts float64,
/// unless both hold integers.
DType dtype_to_meet(const NamedTensor& named, const NamedTensor& other) {
  if (!other.is_bare_text()) return other.tensor.dtype();
  const auto is_integral = [](const Printed& text) {
    return text.integers.defined() && !has_negative_zero(text);
  };
  return is_integral(*named.text) && is_integral(*other.text) ? named.tensor.dtype()
                                                              : DType::Float64;
}

}  // namespace

NamedTensor read_text(std::string_view text) {
  const auto read = std::make_shared<const Printed>(detail::read_printed(text));
  return {"", read->dtype ? in_named_dtype(*read) : read->numbers(), read};
}

Tensor integers_if_large(const Printed& text) {
  const bool is_large = any_number(text, [](double x) { return std::fabs(x) >= 0x1p24; });
  const Tensor integers = is_large ? whole_numbers(text) : Tensor();
  return integers.defined() ? integers : text.numbers();
}

Tensor as_compared_with(const NamedTensor& named, const NamedTensor& other) {
  if (!named.is_bare_text()) return named.tensor;
  const DType dtype = dtype_to_meet(named, other);
  Tensor tensor =
      is_floating(dtype) ? as_floats(*named.text, dtype) : as_integers(*named.text, dtype);
  if (other.is_bare_text() || tensor.rank() > 1 || tensor.size() != other.tensor.size())
    return tensor;
  const Shape& shape = other.tensor.shape();
  return {tensor.data(),
          tensor.dtype(),
          shape,
          detail::dense_strides(shape, item_size(tensor.dtype())),
          {},
          tensor.owner()};
}

}  // namespace samebits::cli
