#include "samebits/sequence_mask.hpp"

#include <algorithm>
#include <cmath>

#include "tensor_ops/operators.hpp"
#include "tensor_ops/tasks.hpp"

namespace samebits {
namespace {

using namespace detail;
using namespace detail::tensor_ops;

constexpr std::array kPaddleTypes = {DType::Int32, DType::Int64, DType::Float32, DType::Float64};
constexpr std::array kLengthTypes = {DType::Int32,  DType::Int64, DType::Float32, DType::Float64,
                                     DType::Int8,   DType::Int16, DType::UInt8,   DType::UInt16,
                                     DType::UInt32, DType::UInt64};

/// The lengths in a dtype that Paddle takes. uint64 becomes float64, which is exact up to any
/// maxlen.
Tensor in_paddles_type(const Call& call, const Tensor& lengths) {
  if (std::count(kPaddleTypes.begin(), kPaddleTypes.end(), lengths.dtype()) > 0) return lengths;
  const Tensor wide =
      call.on_host(lengths).to(lengths.dtype() == DType::UInt64 ? DType::Float64 : DType::Int64);
  return lengths.device().is_cuda() ? call.on_device(wide) : wide;
}

void check_maxlen(std::string_view name, int64_t maxlen, bool may_infer) {
  if (maxlen == 0 || maxlen > INT32_MAX || (maxlen < 0 && !may_infer)) {
    fail_value(name, " must be from 1 to ", INT32_MAX, may_infer ? ", or negative to infer it" : "",
               ", got ", maxlen);
  }
}

template <class T>
int32_t largest(std::span<const T> lengths) {
  T most = 0;
  for (size_t i = 0; i < lengths.size(); ++i) {
    const auto length = static_cast<double>(lengths[i]);
    if (!(length <= INT32_MAX)) {
      fail_value("without maxlen, lengths must be numbers of at most ", INT32_MAX, ", got ",
                 lengths[i], " at position ", i);
    }
    most = std::max(most, lengths[i]);
  }
  return static_cast<int32_t>(most);
}

int32_t resolve_maxlen(const Call& call, const Tensor& lengths, int64_t maxlen) {
  if (maxlen > 0) return static_cast<int32_t>(maxlen);
  const Tensor given = call.on_host(lengths);
  const Tensor host = in_paddles_type(call, given);
  if (host.dtype() == DType::Int32) return largest<int32_t>(host.values<int32_t>());
  if (host.dtype() == DType::Int64) return largest<int64_t>(host.values<int64_t>());
  if (host.dtype() == DType::Float32) return largest<float>(host.values<float>());
  return largest<double>(host.values<double>());
}

Tensor make_mask(const Tensor& lengths, const SequenceMaskOptions& options) {
  Call call(options.execution);
  call.input("lengths", lengths, kLengthTypes);
  check_dtype("dtype", options.dtype, kResultTypes);
  check_maxlen("maxlen", options.maxlen, true);
  const int32_t maxlen = resolve_maxlen(call, lengths, options.maxlen);
  Shape shape = lengths.shape();
  shape.push_back(maxlen);
  Tensor y = call.output(options.out, shape, options.dtype);
  check_overlap(y, "lengths", lengths, InPlace::Refused);
  call.run(SequenceMask{in_paddles_type(call, lengths), maxlen, y});
  return y;
}

/// MaxLenTensor overrides the attribute.
int64_t maxlen_of(const Arguments& arguments) {
  check_maxlen("maxlen", arguments.get<int64_t>("maxlen"), true);
  if (!arguments.known("MaxLenTensor")) return arguments.get<int64_t>("maxlen");
  check_maxlen("MaxLenTensor", arguments.integer("MaxLenTensor"), false);
  return arguments.integer("MaxLenTensor");
}

OutputShapes infer_sequence_mask(const Arguments& arguments) {
  int64_t maxlen = maxlen_of(arguments);
  if (arguments.has("MaxLenTensor") && !arguments.known("MaxLenTensor")) {
    maxlen = ops::kUnknown;
  } else if (arguments.known("X")) {
    maxlen = resolve_maxlen(Call(arguments.options().execution), arguments.tensor("X"), maxlen);
  }
  std::optional<Shape> shape = arguments.info("X").shape;
  if (shape) shape->push_back(std::max(maxlen, ops::kUnknown));
  return {shape};
}

std::vector<Tensor> run_sequence_mask(const Arguments& arguments) {
  return {make_mask(arguments.tensor("X"), {.maxlen = maxlen_of(arguments),
                                            .dtype = arguments.get<DType>("out_dtype"),
                                            .out = arguments.out(),
                                            .execution = arguments.options().execution})};
}

}  // namespace

Tensor sequence_mask(const Tensor& lengths, const SequenceMaskOptions& options) {
  return guarded("sequence_mask", [&] { return make_mask(lengths, options); });
}

Operator detail::tensor_ops::sequence_mask_operator() {
  const ops::Schema schema{
      .name = "SequenceMask",
      .short_name = "sequence-mask",
      .doc = "Paddle's sequence_mask: Y[..., j] = j < X[...].",
      .types = {{"T", list_of(kLengthTypes)}, {"MaxLen", {DType::Int32, DType::Int64}}},
      .inputs = {{.name = "X", .type = "T", .doc = "The lengths, of any shape."},
                 {.name = "MaxLenTensor",
                  .type = "MaxLen",
                  .doc = "Above 0. It overrides maxlen.",
                  .arity = ops::Arity::Optional,
                  .form = ops::Form::OneElement,
                  .literal = DType::Int64}},
      .attributes = {{.name = "maxlen",
                      .type = ops::AttributeType::Int,
                      .doc = "The size of the new axis. Negative: the largest length, truncated.",
                      .default_value = int64_t{-1}},
                     {.name = "out_dtype",
                      .type = ops::AttributeType::DType,
                      .doc = "The dtype of the result.",
                      .default_value = DType::Int64,
                      .dtypes = list_of(kResultTypes)}},
      .outputs = {{.name = "Y", .type = "out_dtype", .doc = "Of X's shape and one more axis."}}};
  return {schema, infer_sequence_mask, run_sequence_mask};
}

}  // namespace samebits
