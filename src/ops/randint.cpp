#include <bit>
#include <cmath>

#include "ops/random.hpp"

namespace samebits {
namespace {

using namespace detail;

/// The top of Tensor.random_'s range: the largest value, or for floats 2^digits.
int64_t default_top(DType dtype) {
  if (is_floating(dtype)) return int64_t{1} << float_digits(dtype);
  if (dtype == DType::Bool) return 1;
  if (dtype == DType::UInt8) return UINT8_MAX;
  return INT64_MAX >> (64 - 8 * item_size(dtype));
}

void check_fits(std::string_view name, int64_t value, DType dtype) {
  const bool is_signed = dtype != DType::Bool && dtype != DType::UInt8;
  const bool fits =
      is_floating(dtype)
          ? std::fabs(static_cast<double>(value)) <= largest_float(dtype)
          : value <= default_top(dtype) && value >= (is_signed ? ~default_top(dtype) : 0);
  if (!fits) fail_value(name, " must fit in ", dtype, ", got ", value);
}

/// The integer that `value` rounds to in a float dtype, and the spacing of floats there.
std::pair<int64_t, int64_t> nearest_float(std::string_view name, int64_t value, DType dtype) {
  const double rounded = decode_double(encode_integer(value, dtype), dtype);
  if (!(rounded < 0x1p63 && rounded >= -0x1p63)) {
    fail_value(name, " is too large for ", dtype, ": ", value, " rounds to ", rounded);
  }
  const uint64_t size = value < 0 ? 0 - static_cast<uint64_t>(value) : value;
  const int spare_bits = static_cast<int>(std::bit_width(size)) - float_digits(dtype);
  return {static_cast<int64_t>(rounded), int64_t{1} << std::max(spare_bits, 0)};
}

Transform make_transform(const TorchRules& rules, DType dtype, std::optional<int64_t> low,
                         std::optional<int64_t> high) {
  if (!low) {
    if (high) fail_value("low is needed with high");
    Transform whole =
        randint_transform(rules, dtype, 0, static_cast<uint64_t>(default_top(dtype)) + 1);
    whole.lanes = item_size(dtype) == 8 ? 2 : 4;
    return whole;
  }
  if (!high && *low == INT64_MIN) {
    check_dtype("dtype, for all 64 bits,", dtype,
                std::array{DType::Int64, DType::BFloat16, DType::Float32, DType::Float64});
    return randint_transform(rules, dtype, 0, 0);
  }
  if (high && *low >= *high) fail_value("low must be below high, got ", *low, " and ", *high);
  int64_t first = *low;
  int64_t last = high ? *high - 1 : default_top(dtype);
  if (is_floating(dtype) && first <= last) {
    // PyTorch pulls in a bound whose neighbour would round to a value outside.
    const auto [above, low_step] = nearest_float("low", first + 1, dtype);
    if (above < first) first = above + low_step;
    const auto [top, high_step] = nearest_float("high", last, dtype);
    if (top > last) last = top - high_step - 1;
  }
  check_fits("low", first, dtype);
  if (first > last || (first == last && !high && is_floating(dtype))) {
    fail_value("the range from low = ", *low, high ? concat(" to high = ", *high) : "",
               " has nothing to draw in ", dtype);
  }
  check_fits("high - 1", last, dtype);
  return randint_transform(rules, dtype, first,
                           static_cast<uint64_t>(last) - static_cast<uint64_t>(first) + 1);
}

Tensor draw(const Shape& shape, std::optional<int64_t> low, std::optional<int64_t> high,
            Draws&& draws, const RandintOptions& options) {
  check_dtype("dtype", options.dtype, kResultTypes);
  const Transform transform = make_transform(draws.rules(), options.dtype, low, high);
  Call call(options.execution);
  return Fill(call, draws, transform, shape, options.region, options.out).run();
}

OutputShapes infer(const Arguments& arguments) { return infer_fill(arguments); }

std::vector<Tensor> run(const Arguments& arguments) {
  return {draw(*arguments.sizes("shape"), arguments.integer("low"), arguments.integer("high"),
               Draws(stream_of(arguments)),
               {.dtype = arguments.get<DType>("dtype"),
                .region = arguments.options().region,
                .execution = arguments.options().execution})};
}

}  // namespace

Tensor randint(const Shape& shape, std::optional<int64_t> low, std::optional<int64_t> high,
               const Stream& stream, const RandintOptions& options) {
  return guarded("randint", [&] { return draw(shape, low, high, Draws(stream), options); });
}

Tensor Generator::randint(const Shape& shape, std::optional<int64_t> low,
                          std::optional<int64_t> high, const RandintOptions& options) {
  return guarded("randint", [&] { return draw(shape, low, high, Draws(&stream_), options); });
}

Operator detail::stateless_randint_operator() {
  const RandomSchema schema{.name = "StatelessRandint",
                            .short_name = "randint",
                            .doc = "torch.randint, as a GPU draws it.",
                            .inputs = {{.name = "low",
                                        .type = "Low",
                                        .doc = "The lowest value.",
                                        .form = ops::Form::OneElement,
                                        .fallback = Tensor::scalar<int64_t>(0),
                                        .literal = DType::Int64},
                                       {.name = "high",
                                        .type = "High",
                                        .doc = "One above the highest value.",
                                        .form = ops::Form::OneElement,
                                        .literal = DType::Int64}},
                            .input_dtypes = {DType::Int64},
                            .dtypes = list_of(kResultTypes),
                            .default_dtype = DType::Int64};
  return {schema.build(), infer, run};
}

}  // namespace samebits
