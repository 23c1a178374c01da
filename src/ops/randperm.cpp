#include <algorithm>
#include <cmath>

#include "ops/random.hpp"

namespace samebits {
namespace {

using namespace detail;

/// PyTorch has no bfloat16 kernel on CUDA.
constexpr std::array kNumberTypes = {DType::UInt8, DType::Int8,    DType::Int16,   DType::Int32,
                                     DType::Int64, DType::Float16, DType::Float32, DType::Float64};

void check_count(int64_t n, DType dtype) {
  if (n < 0) fail_value("n must be at least 0, got ", n);
  const int digits = is_floating(dtype) ? float_digits(dtype)
                                        : 8 * item_size(dtype) - (dtype == DType::UInt8 ? 0 : 1);
  const uint64_t most = (uint64_t{1} << digits) + (is_floating(dtype) ? 1 : 0);
  if (static_cast<uint64_t>(n) > most)
    fail_value("n must be at most ", most, " for ", dtype, ", got ", n);
}

/// Enough for the keys to be all different nine times in ten.
int key_bits(int64_t n) {
  const auto size = static_cast<double>(n);
  const double keys = size - (6 * size * size + 1) / (12 * std::log(0.9));
  return std::min(64, static_cast<int>(std::ceil(std::log2(keys))));
}

Tensor draw(int64_t n, Draws&& draws, const RandpermOptions& options) {
  check_dtype("dtype", options.dtype, kNumberTypes);
  check_count(n, options.dtype);
  const int bits = key_bits(n);
  const Transform transform =
      bits <= 32 ? randint_transform(draws.rules(), DType::Int32, INT32_MIN, UINT32_MAX)
                 : randint_transform(draws.rules(), DType::Int64, INT64_MIN, UINT64_MAX);
  const FillLayout layout = fill_layout(draws, transform, n);

  const Call call(options.execution);
  Tensor y = call.allocate({n}, options.dtype);
  if (n == 0) return y;
  const Tensor keys = call.scratch({n}, transform.dtype);
  const Tensor entries = call.scratch({n, sizeof(SortEntry)}, DType::UInt8);
  const Cursor cursor = draws.reserve(layout.increment() + n);
  call.backend().fill({cursor, transform, layout, IndexMap::of({n}, {1})}, keys);
  const Cursor ties{cursor.seed, cursor.offset + layout.increment()};
  call.backend().permute({n, bits, 8 * item_size(keys.dtype()), ties}, keys, entries, y);
  return y;
}

OutputShapes infer(const Arguments& arguments) {
  stream_from_attributes(arguments);
  if (!arguments.known("n")) return {Shape{ops::kUnknown}};
  check_count(arguments.integer("n"), arguments.get<DType>("dtype"));
  return {Shape{arguments.integer("n")}};
}

std::vector<Tensor> run(const Arguments& arguments) {
  return {
      draw(arguments.integer("n"), Draws(stream_of(arguments)),
           {.dtype = arguments.get<DType>("dtype"), .execution = arguments.options().execution})};
}

}  // namespace

Tensor randperm(int64_t n, const Stream& stream, const RandpermOptions& options) {
  return guarded("randperm", [&] { return draw(n, Draws(stream), options); });
}

Tensor Generator::randperm(int64_t n, const RandpermOptions& options) {
  return guarded("randperm", [&] { return draw(n, Draws(&stream_), options); });
}

Operator detail::stateless_randperm_operator() {
  ops::Schema schema = RandomSchema{.name = "StatelessRandperm",
                                    .short_name = "randperm",
                                    .doc = "torch.randperm, as a GPU draws it.",
                                    .dtypes = list_of(kNumberTypes),
                                    .default_dtype = DType::Int64}
                           .build();
  schema.inputs.front() = {.name = "n",
                           .type = "Index",
                           .doc = "How many integers, from 0 up, to permute.",
                           .form = ops::Form::OneElement,
                           .literal = DType::Int64};
  schema.has_regions = false;
  return {schema, infer, run};
}

}  // namespace samebits
