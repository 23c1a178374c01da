#include "layouts.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <vector>

#include "call/call.hpp"
#include "call/parts.hpp"
#include "core/overlap.hpp"
#include "ops/torch_cuda/functions.hpp"
#include "streams/torch_cpu/distributions.hpp"

namespace samebits::python {
namespace {

using namespace detail;

Shape row_major(int rank) {
  Shape order;
  for (int axis = 0; axis < rank; ++axis) order.push_back(axis);
  return order;
}

/// The axes, slowest first.
Shape order_of(const Shape& strides) {
  std::vector<int64_t> order(static_cast<size_t>(strides.rank()));
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int64_t a, int64_t b) {
    return strides[static_cast<int>(a)] > strides[static_cast<int>(b)];
  });
  return order;
}

/// Whether the elements come in another order than the row-major one.
bool reorders(const Shape& order, const Shape& shape) {
  Shape long_axes;
  for (const int64_t axis : order) {
    if (shape[static_cast<int>(axis)] > 1) long_axes.push_back(axis);
  }
  return !std::is_sorted(long_axes.begin(), long_axes.end());
}

/// Whether it has neither gaps nor elements that share memory.
bool is_dense(const Tensor& tensor) {
  const Shape order = order_of(tensor.byte_strides());
  return Tensor(tensor.data(), tensor.dtype(), permuted(tensor.shape(), order),
                permuted(tensor.byte_strides(), order), tensor.device())
      .is_contiguous();
}

/// CUDA's kernel for a tensor p swaps two axes only if the strides of neither tensor object.
Shape bernoulli_order(const Tensor& out, const Shape& p_strides) {
  Shape order = row_major(out.rank());
  for (int i = 0; i < out.rank(); ++i) {
    for (int j = i + 1; j < out.rank(); ++j) {
      const auto a = static_cast<int>(order[i]);
      const auto b = static_cast<int>(order[j]);
      if (out.shape()[a] > 1 && out.shape()[b] > 1 &&
          out.byte_strides()[a] < out.byte_strides()[b] && p_strides[a] <= p_strides[b]) {
        std::swap(order[i], order[j]);
      }
    }
  }
  return order;
}

bool is_tensor(const Operand& operand) {
  return operand.tensor.defined() && operand.tensor.rank() > 0;
}

std::string described(std::string_view name, const TorchLayout& layout) {
  return concat(name, " is a PyTorch tensor with strides ", layout.strides, " and storage offset ",
                layout.storage_offset);
}

[[noreturn]] void fail_for_input(std::string_view name, const TorchLayout& layout,
                                 std::string_view as_pytorch, std::string_view as_row_major) {
  fail_value(described(name, layout),
             ", for which PyTorch draws otherwise than for a new row-major ",
             "one. For PyTorch's result, pass ", as_pytorch, ". For the row-major result, pass ",
             as_row_major);
}

class LayoutCheck {
 public:
  LayoutCheck(const Arrays& arrays, const StreamRules& rules, const LayoutArguments& given)
      : arrays_(arrays), rules_(rules), given_(given) {}

  /// For the functions that are left out, PyTorch draws into a row-major tensor of its own.
  void of(std::string_view function) const {
    if (function == "dropout" && !rules_.cpu) {
      fused_dropout();
    } else if (function == "dropout" || function == "inplace_dropout" ||
               function == "alpha_dropout") {
      dropout_by_noise();
    } else if (function == "multinomial") {
      multinomial();
    } else if (given_.shape && function != "rrelu_slope") {
      fill(function);
    }
  }

 private:
  void fill(std::string_view function) const {
    const Tensor& out = given_.out;
    if (!out.defined() || out.is_contiguous() || out.rank() != given_.shape->rank()) return;
    const std::optional<TorchLayout> layout = arrays_.torch_layout("out");
    if (!layout || overlaps_itself(out)) return;
    const bool bernoulli = function == "bernoulli";
    const bool by_element = bernoulli && is_tensor(given_.p);
    if (bernoulli && !by_element && has_mkl()) return;
    if (by_element && !broadcasts_to(given_.p.tensor.shape(), *given_.shape)) return;
    const Shape order = by_element && !rules_.cpu ? bernoulli_order(out, strides_of_p())
                                                  : order_in_whole(layout->strides);
    // The gaps of a region say nothing of the whole tensor's.
    const bool has_gaps = out.shape() == *given_.shape && !is_dense(out);
    const std::string start = concat(described("out", *layout), ", ");
    constexpr std::string_view kRowMajor =
        ". For the row-major result, pass out=None and copy the result";
    const Extent bytes = extent(out);
    if (has_gaps && !rules_.cpu && !by_element &&
        bytes.end - bytes.begin - item_size(out.dtype()) >= INT32_MAX) {
      fail_value(
          start, "and with gaps over 2 GiB a GPU fills it in other pieces. For PyTorch's ",
          "result, call the tensor's own method with generator=samebits.torch.generator(...)",
          kRowMajor);
    }
    const bool cpu_normal = rules_.cpu && function == "normal";
    const bool in_blocks = cpu_normal && out.size() >= cpu_stream::BlockNormal::kBlock;
    if (!reorders(order, out.shape()) && !(has_gaps && in_blocks)) return;
    fail_value(start, "which PyTorch fills otherwise than a row-major one. For PyTorch's result, ",
               cpu_normal ? "call strided_normal and " : "",
               "pass shape=", permuted(*given_.shape, order), ", out=out.permute(",
               order_in_tensor(order), ")", others_to_permute(), kRowMajor);
  }

  /// The arguments of a fill, beside shape and out, that have axes.
  std::string others_to_permute() const {
    std::string text;
    const auto add = [&](std::string_view name, bool has_axes) {
      if (has_axes) text += concat(text.empty() ? ", with the axes of " : " and ", name);
    };
    add("region", given_.out.shape() != *given_.shape || arrays_.indexed_axes() != 0);
    add("mean", is_tensor(given_.mean));
    add("std", is_tensor(given_.std));
    add("p", is_tensor(given_.p));
    return text.empty() ? text : text + " in the order of that shape";
  }

  /// As the kernel sees them. PyTorch converts p to the arithmetic's dtype, which fills its gaps.
  Shape strides_of_p() const {
    const Tensor& p = given_.p.tensor;
    const DType arithmetic = given_.out.dtype() == DType::Float64 ? DType::Float64 : DType::Float32;
    Shape strides = dense_strides(p.shape());
    if (const std::optional<TorchLayout> layout = arrays_.torch_layout("p"))
      strides = p.dtype() == arithmetic ? layout->strides : layout->dense_strides;
    return broadcast_strides(p.shape(), strides, given_.out.rank());
  }

  void fused_dropout() const {
    const Tensor& x = given_.x;
    if ((given_.dim_order && given_.storage_offset) || !draws_for_each_of_x()) return;
    const std::optional<TorchLayout> layout = arrays_.torch_layout("x");
    if (!layout) return;
    const Shape whole = given_.global_shape.value_or(x.shape());
    // With gaps the GPU loads one element at a time, as it does from an odd offset. The gaps and
    // the offset of a part say nothing of the whole tensor's.
    int64_t own_offset = is_dense(x) ? layout->storage_offset : 1;
    if (whole != x.shape()) own_offset = 0;
    const auto width = [&](int64_t offset) {
      return load_width(TorchRelease(rules_.torch_version), x.dtype(), whole.count(),
                        given_.storage_offset.value_or(offset));
    };
    const Shape order = order_in_whole(layout->dense_strides);
    const bool offset_matters = own_offset != 0 && width(own_offset) != width(0);
    // At width 1 the GPU walks the tensor in row-major order, however it is stored.
    const bool order_matters = !given_.dim_order && reorders(order, x.shape()) && width(0) > 1;
    if (!offset_matters && !order_matters) return;
    const auto arguments = [&](const Shape& dim_order, int64_t storage_offset) {
      return concat(order_matters ? concat("dim_order=", dim_order) : "",
                    order_matters && offset_matters ? ", " : "",
                    offset_matters ? concat("storage_offset=", storage_offset) : "");
    };
    fail_for_input("x", *layout, arguments(order, own_offset), arguments(row_major(x.rank()), 0));
  }

  void dropout_by_noise() const {
    if (given_.dim_order || !draws_for_each_of_x()) return;
    const std::optional<TorchLayout> layout = reordering_layout("x", given_.x);
    if (layout && !has_mkl() && TorchRelease(rules_.torch_version).follows("noise_follows_layout"))
      fail_for_order("x", *layout);
  }

  /// Several samples with replacement take no noise of the weights' shape.
  void multinomial() const {
    if (given_.dim_order || given_.weights.rank() != 2) return;
    const std::optional<TorchLayout> layout = reordering_layout("weights", given_.weights);
    if (layout && (!given_.replacement || number_of(given_.num_samples) == 1))
      fail_for_order("weights", *layout);
  }

  /// Of a PyTorch tensor for which PyTorch's noise, from empty_like(), is not row-major.
  std::optional<TorchLayout> reordering_layout(std::string_view name, const Tensor& tensor) const {
    if (tensor.is_contiguous()) return {};
    const std::optional<TorchLayout> layout = arrays_.torch_layout(name);
    if (!layout || !reorders(order_in_whole(layout->dense_strides), tensor.shape())) return {};
    return layout;
  }

  bool draws_for_each_of_x() const {
    if (!given_.x.defined() || !is_floating(given_.x.dtype()) || given_.noise_shape) return false;
    const double p = number_of(given_.p);
    return p > 0 && p < 1 && given_.x.size() > 0;
  }

  /// MKL's Bernoulli fill is row-major in any layout.
  bool has_mkl() const {
    return rules_.cpu && cpu_stream::Machine::of(*rules_.cpu, rules_.torch_version).has_mkl();
  }

  /// NaN for what is not one number.
  double number_of(const Operand& operand) const {
    if (!operand.tensor.defined()) return operand.number;
    if (operand.tensor.size() != 1) return NAN;
    const Tensor number = operand.tensor.to(Device{}, arrays_.cuda_stream()).to(DType::Float64);
    return number.values<double>().front();
  }

  bool is_indexed(int64_t axis) const { return (arrays_.indexed_axes() >> axis & 1) != 0; }

  /// The order of a caller's tensor, with the axes that the region indexes back in their places.
  Shape order_in_whole(const Shape& strides) const {
    Shape order = row_major(strides.rank() + std::popcount(arrays_.indexed_axes()));
    Shape kept;
    for (const int64_t axis : order) {
      if (!is_indexed(axis)) kept.push_back(axis);
    }
    const Shape moved = permuted(kept, order_of(strides));
    for (int i = 0; i < kept.rank(); ++i) order[static_cast<int>(kept[i])] = moved[i];
    return order;
  }

  /// The inverse of order_in_whole().
  Shape order_in_tensor(const Shape& order) const {
    Shape result;
    for (const int64_t axis : order) {
      if (!is_indexed(axis))
        result.push_back(axis - std::popcount(arrays_.indexed_axes() & ((1U << axis) - 1)));
    }
    return result;
  }

  [[noreturn]] void fail_for_order(std::string_view name, const TorchLayout& layout) const {
    const Shape order = order_in_whole(layout.dense_strides);
    fail_for_input(name, layout, concat("dim_order=", order),
                   concat("dim_order=", row_major(order.rank())));
  }

  const Arrays& arrays_;
  const StreamRules& rules_;
  const LayoutArguments& given_;
};

}  // namespace

void check_layouts(const Arrays& arrays, std::string_view function, const StreamRules& rules,
                   const LayoutArguments& given) {
  guarded(arrays.function(), [&] { LayoutCheck(arrays, rules, given).of(function); });
}

}  // namespace samebits::python
