#include "ops/random.hpp"

#include <cfloat>

namespace samebits::detail {

FillLayout fill_layout(const Draws& draws, const Transform& transform, int64_t count) {
  const TorchRules& rules = draws.rules();
  const FillLayout layout(count, item_size(transform.dtype), draws.resident_threads(count),
                          transform.lanes, rules.reserves_by_lanes ? transform.lanes : 4);
  if (rules.wide_fill_index || count == 0) return layout;
  for (const Piece& piece : {layout.piece(0), layout.piece(count - 1)}) {
    if (round_up(piece.size, piece.lanes * piece.threads) > INT32_MAX) {
      fail_value("before torch_version 2.6, PyTorch's index overflows for ", count, " elements of ",
                 transform.dtype, ", and there is no result to reproduce");
    }
  }
  return layout;
}

Fill::Fill(Call& call, Draws& draws, const Transform& transform, const Shape& shape,
           const Region& region, const Tensor& out)
    : call_(call),
      draws_(draws),
      transform_(transform),
      shape_(shape),
      box_(resolve(region, shape)),
      layout_(fill_layout(draws, transform, shape.count())),
      out_(call.output(out, box_.shape, transform.dtype)) {}

Tensor Fill::run() const {
  const Cursor cursor = draws_.reserve(layout_.increment());
  call_.backend().fill({cursor, transform_, layout_, IndexMap::of(box_, dense_strides(shape_))},
                       out_);
  return out_;
}

Moment read_operand(Call& call, std::string_view name, const Operand& operand, const Shape& shape) {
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

Tensor operand_part(const Tensor& tensor, const Shape& shape, const Region& region) {
  if (!tensor.defined()) return {};
  // Not expand() and then slice(): the whole may have more bytes than a Tensor can.
  const Box box = resolve(region, shape);
  const Shape strides = broadcast_strides(tensor.shape(), tensor.byte_strides(), shape.rank());
  return {static_cast<uint8_t*>(tensor.data()) + IndexMap::of(box, strides).base, tensor.dtype(),
          box.shape, strides, tensor.device()};
}

double largest_float(DType dtype) {
  if (dtype == DType::Float16) return from_float16(0x7BFF);
  if (dtype == DType::BFloat16) return from_bfloat16(0x7F7F);
  return dtype == DType::Float32 ? FLT_MAX : DBL_MAX;
}

int float_digits(DType dtype) {
  if (dtype == DType::Float16) return 11;
  if (dtype == DType::BFloat16) return 8;
  return dtype == DType::Float32 ? FLT_MANT_DIG : DBL_MANT_DIG;
}

Transform randint_transform(const TorchRules& rules, DType dtype, int64_t base, uint64_t range) {
  const bool had_wide_draws =
      dtype == DType::Int64 || (is_floating(dtype) && dtype != DType::Float16);
  const bool wide = rules.wide_randint_from_28_bits ? range >= uint64_t{1} << 28
                                                    : range >= uint64_t{1} << 32 && had_wide_draws;
  return {.distribution = Distribution::Randint,
          .dtype = dtype,
          .lanes = wide || range == 0 ? 2 : 4,
          .range = range,
          .base = base};
}

std::vector<ops::AttributeSpec> stream_attributes(bool assumes_gpu) {
  return {{.name = "gpu",
           .type = ops::AttributeType::String,
           .doc = "The GPU whose numbers to draw: a name, or SMSxTHREADS.",
           .default_value = assumes_gpu ? ops::Attribute("H20") : ops::Attribute()},
          {.name = "torch_version",
           .type = ops::AttributeType::String,
           .doc = "The PyTorch release whose rules apply.",
           .default_value = std::string(kDefaultTorchVersion)}};
}

ops::Schema RandomSchema::build() const {
  ops::Schema schema{
      .name = name,
      .short_name = short_name,
      .doc = doc,
      .types = {{"Index", {DType::Int64}}},
      .inputs = {{.name = "shape",
                  .type = "Index",
                  .doc = "The sizes of the result.",
                  .form = ops::Form::Vector,
                  .literal = DType::Int64},
                 {.name = "seed",
                  .type = "Index",
                  .doc = "The seed. Its bits are read as unsigned.",
                  .form = ops::Form::OneElement,
                  .literal = DType::Int64,
                  .unsigned_bits = true},
                 {.name = "offset",
                  .type = "Index",
                  .doc = "The generator's offset before the call. Its bits are read as unsigned.",
                  .form = ops::Form::OneElement,
                  .fallback = Tensor::scalar<int64_t>(0),
                  .literal = DType::Int64,
                  .unsigned_bits = true}},
      .attributes = {{.name = "dtype",
                      .type = ops::AttributeType::DType,
                      .doc = "The dtype of the result.",
                      .default_value = default_dtype,
                      .dtypes = dtypes}},
      .outputs = {{.name = "y", .type = "dtype", .doc = "The random tensor."}},
      .has_regions = true};
  for (const ops::Port& input : inputs) {
    schema.types.push_back({input.type, input_dtypes});
    schema.inputs.push_back(input);
  }
  for (const auto& attribute : stream_attributes(assumes_gpu))
    schema.attributes.push_back(attribute);
  return schema;
}

Stream stream_from_attributes(const Arguments& arguments) {
  const auto* gpu = std::get_if<std::string>(&arguments.attribute("gpu"));
  Stream stream{.gpu = gpu != nullptr ? *gpu : "",
                .torch_version = arguments.get<std::string>("torch_version")};
  const Draws checked(stream);
  return stream;
}

Stream stream_of(const Arguments& arguments) {
  Stream stream = stream_from_attributes(arguments);
  stream.seed = arguments.integer("seed");
  stream.offset = static_cast<uint64_t>(arguments.integers("offset").back());
  return stream;
}

OutputShapes infer_fill(const Arguments& arguments,
                        std::initializer_list<std::string_view> operands) {
  stream_from_attributes(arguments);
  const std::optional<Shape> shape = arguments.sizes("shape");
  if (arguments.known("shape")) shape->count();
  for (const std::string_view name : operands) {
    const std::optional<Shape>& given = arguments.info(name).shape;
    if (shape && given && !broadcasts_to(*given, *shape)) {
      fail_value(name, " must broadcast to shape ", *shape, ", got shape ", *given);
    }
  }
  return {shape};
}

}  // namespace samebits::detail
