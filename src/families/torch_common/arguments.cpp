#include "families/torch_common/arguments.hpp"

#include <algorithm>

#include "exec/noise_shape.hpp"
#include "families/torch_common/dropout_geometry.hpp"

namespace samebits::detail {
namespace {

/// PyTorch's limit, up to which a float32 holds every index.
constexpr int64_t kMostColumns = int64_t{1} << 24;

Shape samples_shape(const Shape& weights, int64_t samples) {
  if (weights.rank() != 1 && weights.rank() != 2)
    fail_value("weights must have rank 1 or 2, got shape ", weights);
  Shape shape = weights;
  shape[shape.rank() - 1] = samples;
  return shape;
}

void check_samples(int64_t samples) {
  if (samples < 1) fail_value("num_samples must be at least 1, got ", samples);
}

}  // namespace

NumberOrTensor read_operand(Call& call, std::string_view name, const Operand& operand,
                            const Shape& shape) {
  const Tensor& tensor = operand.tensor;
  if (!tensor.defined()) return {{}, operand.number};
  if (tensor.rank() == 0) {
    check_dtype(name, tensor.dtype(), kFloats);
    return {{}, load_double(call.on_host(tensor).data(), tensor.dtype())};
  }
  call.input(name, tensor, kFloats);
  if (!broadcasts_to(tensor.shape(), shape)) {
    fail_value(name, " must broadcast to shape ", shape, ", got shape ", tensor.shape());
  }
  return {tensor, 0};
}

Tensor operand_in_region(const Tensor& tensor, const Shape& shape, const Region& region) {
  if (!tensor.defined()) return {};
  // Not expand() and then slice(): the whole may have more bytes than a Tensor can.
  const Box box = resolve(region, shape);
  const Shape strides = broadcast_strides(tensor.shape(), tensor.byte_strides(), shape.rank());
  return {static_cast<uint8_t*>(tensor.data()) + IndexMap::of(box, strides).base, tensor.dtype(),
          box.shape, strides, tensor.device()};
}

NormalArguments::NormalArguments(Call& call, const Shape& shape, const NormalOptions& options) {
  check_dtype("dtype", options.dtype, kFloats);
  shape.count();
  mean = read_operand(call, "mean", options.mean, shape);
  std = read_operand(call, "std", options.std, shape);
  if (std.tensor.defined()) call.check_range("std", std.tensor, 0, INFINITY, "at least 0");
  if (!(std.number >= 0)) fail_value("std must be at least 0, got ", std.number);
  check_overlap(options.out, "mean", mean.tensor, InPlace::Refused);
  check_overlap(options.out, "std", std.tensor, InPlace::Refused);
}

std::array<NumberOrTensor, 2> NormalArguments::steps(const Shape& shape, const Region& region,
                                                     double shift) const {
  return {{{operand_in_region(mean.tensor, shape, region), shift},
           {operand_in_region(std.tensor, shape, region), 1}}};
}

std::vector<std::string_view> NormalArguments::tensor_names() const {
  std::vector<std::string_view> names;
  if (mean.tensor.defined()) names.emplace_back("mean");
  if (std.tensor.defined()) names.emplace_back("std");
  return names;
}

void check_permutation_count(int64_t n, DType dtype) {
  if (n < 0) fail_value("n must be at least 0, got ", n);
  const int digits = is_floating(dtype) ? float_digits(dtype)
                                        : 8 * item_size(dtype) - (dtype == DType::UInt8 ? 0 : 1);
  const uint64_t most = (uint64_t{1} << digits) + (is_floating(dtype) ? 1 : 0);
  if (static_cast<uint64_t>(n) > most)
    fail_value("n must be at most ", most, " for ", dtype, ", got ", n);
}

Shape checked_samples_shape(const Shape& weights, int64_t samples, bool replacement) {
  const Shape shape = samples_shape(weights, samples);
  const int64_t columns = weights[weights.rank() - 1];
  check_samples(samples);
  if (columns < 1 || columns > kMostColumns)
    fail_value("weights must have 1 to ", kMostColumns, " in a row, got shape ", weights);
  if (!replacement && samples > columns) {
    fail_value("num_samples must be at most the ", columns,
               " weights of a row without replacement, got ", samples);
  }
  return shape;
}

void check_weights(std::span<const double> values, DType dtype, int64_t row) {
  const auto bad = std::find_if_not(values.begin(), values.end(), is_weight);
  if (bad != values.end()) {
    fail_value("weights must be finite and at least 0, got ",
               dtype == DType::Float64 ? concat(*bad) : concat(static_cast<float>(*bad)),
               " in row ", row, ", column ", bad - values.begin());
  }
  if (*std::max_element(values.begin(), values.end()) == 0)
    fail_value("weights must have one above 0 in each row, but row ", row, " is all zero");
}

OutputShapes infer_fill(const Arguments& arguments) {
  const std::optional<Shape> shape = arguments.sizes("shape");
  if (arguments.known("shape")) shape->count();
  for (const ops::Port& port : arguments.schema().inputs) {
    if (!port.operand) continue;
    const std::optional<Shape>& given = arguments.info(port.name).shape;
    if (shape && given && !broadcasts_to(*given, *shape))
      fail_value(port.name, " must broadcast to shape ", *shape, ", got shape ", *given);
  }
  if (!arguments.known("shape")) return {shape};
  return {resolve(arguments.options().region, *shape).shape};
}

OutputShapes infer_randperm(const Arguments& arguments) {
  if (!arguments.known("n")) return {Shape{ops::kUnknown}};
  check_permutation_count(arguments.integer("n"), arguments.get<DType>("dtype"));
  return {Shape{arguments.integer("n")}};
}

OutputShapes infer_dropout(const Arguments& arguments) {
  const int64_t draws = infer_draws(arguments, "x", arguments.optional_sizes("global_shape"));
  return {arguments.info("x").shape, Shape{draws < 0 ? ops::kUnknown : packed_mask_bytes(draws)}};
}

OutputShapes infer_multinomial(const Arguments& arguments) {
  const bool known = arguments.known("num_samples");
  const int64_t samples = known ? arguments.integer("num_samples") : ops::kUnknown;
  if (known) check_samples(samples);
  const std::optional<Shape>& weights = arguments.info("weights").shape;
  return {weights ? samples_shape(*weights, samples) : weights};
}

int64_t infer_draws(const Arguments& arguments, std::string_view input,
                    const std::optional<Shape>& global_shape) {
  constexpr int kLargestRank = 8;
  std::optional<Shape> draws = arguments.info(input).shape;
  if (draws && (draws->rank() < 1 || draws->rank() > kLargestRank)) {
    fail_value(input, " must have rank 1 to ", kLargestRank, ", got shape ", *draws);
  }
  if (arguments.has("noise_shape")) {
    if (!arguments.known("noise_shape")) return ops::kUnknown;
    const std::optional<Shape> noise = arguments.sizes("noise_shape");
    if (!global_shape) {
      draws = draws ? noise_shape_within(noise, *draws) : noise;
    } else if (draws && draws->rank() == global_shape->rank()) {
      draws = noise_region(noise_shape_within(noise, *global_shape), {*draws, *draws}).shape;
    } else {
      return ops::kUnknown;
    }
  }
  if (!draws) return ops::kUnknown;
  if (std::count(draws->begin(), draws->end(), 0) > 0) return 0;
  if (std::count(draws->begin(), draws->end(), ops::kUnknown) > 0) return ops::kUnknown;
  return draws->count();
}

}  // namespace samebits::detail
