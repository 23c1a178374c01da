#include "families/torch_common/layouts.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <vector>

namespace samebits::detail {
namespace {

/// The axes, slowest first.
Shape order_of(const Shape& strides) {
  std::vector<int64_t> order(static_cast<size_t>(strides.rank()));
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int64_t a, int64_t b) {
    return strides[static_cast<int>(a)] > strides[static_cast<int>(b)];
  });
  return order;
}

}  // namespace

Shape row_major(int rank) {
  Shape order;
  for (int axis = 0; axis < rank; ++axis) order.push_back(axis);
  return order;
}

std::optional<TorchTensor> TorchTensor::of(const Call& call, std::string_view name,
                                           const Tensor& tensor) {
  if (call.caller() == nullptr) return {};
  const std::optional<TorchLayout> layout = call.caller()->layout_of(name);
  if (!layout) return {};
  return TorchTensor(name, tensor, *layout, call.caller()->indexed_axes);
}

std::optional<TorchTensor> TorchTensor::if_strided(const Call& call, std::string_view name,
                                                   const Tensor& tensor) {
  return tensor.is_contiguous() ? std::nullopt : of(call, name, tensor);
}

bool TorchTensor::is_dense() const {
  const Shape order = order_of(tensor_.byte_strides());
  return Tensor(tensor_.data(), tensor_.dtype(), permuted(tensor_.shape(), order),
                permuted(tensor_.byte_strides(), order), tensor_.device())
      .is_contiguous();
}

bool TorchTensor::reorders(const Shape& order) const {
  Shape long_axes;
  for (const int64_t axis : order) {
    if (tensor_.shape()[static_cast<int>(axis)] > 1) long_axes.push_back(axis);
  }
  return !std::is_sorted(long_axes.begin(), long_axes.end());
}

Shape TorchTensor::order_in_whole(const Shape& strides) const {
  Shape order = row_major(tensor_.rank());
  Shape kept;
  for (const int64_t axis : order) {
    if (!is_indexed(axis)) kept.push_back(axis);
  }
  const Shape moved = permuted(kept, order_of(strides));
  for (int i = 0; i < kept.rank(); ++i) order[static_cast<int>(kept[i])] = moved[i];
  return order;
}

std::string TorchTensor::description() const {
  return concat(name_, " is a PyTorch tensor with strides ", layout_.strides,
                " and storage offset ", layout_.storage_offset);
}

void TorchTensor::refuse(std::string_view as_pytorch, std::string_view as_row_major) const {
  fail_value(description(), ", for which PyTorch draws otherwise than for a new row-major one. ",
             "For PyTorch's result, pass ", as_pytorch, ". For the row-major result, pass ",
             as_row_major);
}

void TorchTensor::refuse_without_dim_order() const {
  refuse(concat("dim_order=", dense_order()), concat("dim_order=", row_major(tensor_.rank())));
}

void TorchTensor::refuse_as_out(const Shape& shape, const Shape& order,
                                std::vector<std::string_view> operands,
                                std::string_view function) const {
  Shape order_in_tensor;
  for (const int64_t axis : order) {
    if (!is_indexed(axis))
      order_in_tensor.push_back(axis - std::popcount(indexed_axes_ & ((1U << axis) - 1)));
  }
  if (tensor_.shape() != shape || indexed_axes_ != 0) operands.insert(operands.begin(), "region");
  std::string others;
  for (const std::string_view name : operands)
    others += concat(others.empty() ? ", with the axes of " : " and ", name);
  fail_value(description(), ", which PyTorch fills otherwise than a row-major one. ",
             "For PyTorch's result, ", function.empty() ? "" : concat("call ", function, " and "),
             "pass shape=", permuted(shape, order), ", out=out.permute(", order_in_tensor, ")",
             others, others.empty() ? "" : " in the order of that shape", kHowToFillRowMajor);
}

void check_fill_order(const Call& call, const Shape& shape, const Tensor& out,
                      const std::vector<std::string_view>& operands) {
  const std::optional<TorchTensor> strided = TorchTensor::if_strided(call, "out", out);
  if (strided && strided->reorders(strided->memory_order()))
    strided->refuse_as_out(shape, strided->memory_order(), operands);
}

std::optional<TorchTensor> with_reordered_noise(const Call& call, std::string_view name,
                                                const Tensor& tensor) {
  const std::optional<TorchTensor> strided = TorchTensor::if_strided(call, name, tensor);
  return strided && strided->reorders(strided->dense_order()) ? strided : std::nullopt;
}

}  // namespace samebits::detail
