// How far apart two tensors are.

#include "core/text.hpp"
#include "diagnosis/causes.hpp"
#include "exec/call.hpp"
#include "samebits/diagnosis.hpp"

namespace samebits {
namespace {

using namespace detail;
using diagnosis::Number;

uint64_t bits_at(const Tensor& tensor, int64_t position) {
  const int size = item_size(tensor.dtype());
  return load_encoded(static_cast<const uint8_t*>(tensor.data()) + position * size, size);
}

/// An element's rank among all values of its dtype. Both zeros have the same rank.
uint64_t ordinal(uint64_t bits, DType dtype) {
  constexpr uint64_t kMiddle = uint64_t{1} << 63;
  if (dtype == DType::UInt64) return bits;
  if (!is_floating(dtype)) return kMiddle + static_cast<uint64_t>(decode_integer(bits, dtype));
  const uint64_t sign = uint64_t{1} << (8 * item_size(dtype) - 1);
  return (bits & sign) != 0 ? kMiddle - (bits ^ sign) : kMiddle + bits;
}

Shape coordinates(int64_t position, const Shape& shape) {
  Shape result = shape;
  for (int axis = shape.rank() - 1; axis >= 0; position /= shape[axis--])
    result[axis] = position % shape[axis];
  return result;
}

/// Measures two tensors of one shape into a Comparison.
class Measure {
 public:
  Measure(const Tensor& a, const Tensor& b, const CompareOptions& options, Comparison& result)
      : a_(a), b_(b), options_(options), result_(result) {
    constexpr int64_t kStretches = 256;
    result.elements = a.size();
    if (a.dtype() == b.dtype()) result.ulps = 0;
    const int64_t length = ceil_div(a.size(), kStretches);
    for (int64_t begin = 0; begin < a.size(); begin += length) {
      Comparison::Stretch stretch{begin, std::min(length, a.size() - begin)};
      for (int64_t i = begin; i < begin + stretch.size; ++i) take(i, stretch);
      result.differing += stretch.differing;
      result.absolute = std::max(result.absolute, stretch.absolute);
      result.stretches.push_back(stretch);
    }
  }

  /// How many elements are outside the tolerance.
  int64_t outside() const { return outside_; }

  std::string report() const {
    if (result_.differing == 0) return {};
    std::string text = concat(result_.differing, " of ", a_.size(), " elements differ\nfirst at ",
                              *result_.first, ": ", element_text(bits_at(a_, first_), a_.dtype()),
                              " against ", element_text(bits_at(b_, first_), b_.dtype()), "\n");
    const int64_t nans = result_.one_sided_nans;
    const std::string apart =
        nans > 0 ? concat(", apart from ", nans, " with NaN on one side") : "";
    if (result_.ulps)
      text += concat("largest distance: ", *result_.ulps, is_floating(a_.dtype()) ? " ulp" : "",
                     apart, "\n");
    return concat(text, "largest error: ", rough_text(result_.absolute), " absolute, ",
                  rough_text(result_.relative), " relative", result_.ulps ? "" : apart, "\n");
  }

 private:
  void take(int64_t i, Comparison::Stretch& stretch) {
    if (result_.ulps && bits_at(a_, i) == bits_at(b_, i)) return;
    const Number first = Number::at(a_, i);
    const Number second = Number::at(b_, i);
    if (first.is_same(second)) return;
    const double y = second.nearest;
    ++stretch.differing;
    if (!result_.first) result_.first = coordinates(first_ = i, a_.shape());
    if (std::isnan(first.nearest) || std::isnan(y)) {
      ++result_.one_sided_nans;
      ++outside_;
      return;
    }
    const double error = first.distance_to(second);
    if (result_.ulps) {
      const auto [low, high] =
          std::minmax({ordinal(bits_at(a_, i), a_.dtype()), ordinal(bits_at(b_, i), b_.dtype())});
      result_.ulps = std::max(*result_.ulps, high - low);
    }
    stretch.absolute = std::max(stretch.absolute, error);
    if (y != 0)
      result_.relative = std::max(result_.relative, std::isinf(y) ? error : error / std::fabs(y));
    const double allowed = options_.atol.value_or(0) + options_.rtol.value_or(0) * std::fabs(y);
    if (std::isinf(error) || !(error <= allowed)) ++outside_;
  }

  const Tensor& a_;
  const Tensor& b_;
  const CompareOptions& options_;
  Comparison& result_;
  /// The position of the first difference.
  int64_t first_ = 0;
  int64_t outside_ = 0;
};

Tensor on_host(std::string_view name, const Tensor& tensor) {
  if (!tensor.defined()) fail_value(name, " must be a tensor, got none");
  return tensor.is_contiguous() && !tensor.device().is_cuda() ? tensor : tensor.to(Device{});
}

Comparison compare_on_host(const Tensor& a, const Tensor& b, const CompareOptions& options) {
  for (const auto& [name, value] : {std::pair{"atol", options.atol}, {"rtol", options.rtol}}) {
    if (!(value.value_or(0) >= 0)) fail_value(name, " must be at least 0, got ", *value);
  }
  Comparison result;
  const bool alike = a.dtype() == b.dtype() && a.shape() == b.shape();
  if (!alike) {
    result.report = concat("different: ", a.dtype(), " ", a.shape(), " against ", b.dtype(), " ",
                           b.shape(), "\n");
  }
  if (a.shape() == b.shape()) {
    const Measure measure(a, b, options, result);
    result.equal = result.passed = alike && result.differing == 0;
    result.report +=
        result.equal ? concat("equal: ", a.dtype(), " ", a.shape(), "\n") : measure.report();
    if (result.equal) return result;
    if (options.atol || options.rtol) {
      result.passed = measure.outside() == 0;
      result.report += result.passed ? "all are within the tolerance\n"
                                     : concat(measure.outside(), " are outside the tolerance\n");
    }
  }
  if (const std::optional<diagnosis::Cause> cause = diagnosis::find_cause(a, b, options.seeds)) {
    result.diagnosis = cause->name;
    result.explanation = cause->explanation;
    result.report += concat("diagnosis: ", cause->explanation, "\n");
  }
  return result;
}

}  // namespace

Comparison compare(const Tensor& first, const Tensor& second, const CompareOptions& options) {
  return guarded("compare", [&] {
    return compare_on_host(on_host("first", first), on_host("second", second), options);
  });
}

}  // namespace samebits
