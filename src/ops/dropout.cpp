#include <algorithm>

#include "core/overlap.hpp"
#include "ops/noise.hpp"
#include "ops/random.hpp"

namespace samebits {
namespace {

using namespace detail;

/// How many neighbouring elements each GPU thread loads: as many as size and alignment allow.
int load_width(const TorchRules& rules, DType dtype, int64_t count, int64_t storage_offset) {
  int width = rules.dropout_loads_16_bytes ? 16 / item_size(dtype) : 4;
  while (count % width != 0 || storage_offset % width != 0) width /= 2;
  return width;
}

/// The strides of a dense tensor whose axes lie in memory in this order, slowest first.
Shape strides_in_order(const Shape& shape, const Shape& order) {
  Shape ordered;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (order.rank() != shape.rank() || std::count(order.begin(), order.end(), axis) != 1) {
      fail_value("dim_order must hold each of the ", shape.rank(), " axes once, got ", order);
    }
  }
  if (order.rank() != shape.rank()) fail_value("dim_order must be empty at rank 0, got ", order);
  for (const int64_t axis : order) ordered.push_back(shape[static_cast<int>(axis)]);
  const Shape dense = dense_strides(ordered);
  Shape strides = shape;
  for (int i = 0; i < shape.rank(); ++i) strides[static_cast<int>(order[i])] = dense[i];
  return strides;
}

/// The part of the whole that x is.
Box place_of(const Tensor& x, const Shape& whole, const DropoutOptions& options) {
  if (!options.region.empty() && !options.global_shape) fail_value("region needs global_shape");
  whole.count();
  const Box box = resolve(options.region, whole);
  if (box.shape != x.shape()) {
    fail_value("x must have the shape of its region of global_shape ", whole, ", which is ",
               box.shape, ", got ", x.shape());
  }
  return box;
}

/// The part of a noise tensor that a part of the whole reads.
Box noise_part(const Shape& noise, const Box& part) {
  Box box{noise, noise};
  for (int axis = 0; axis < noise.rank(); ++axis) {
    const int aligned = axis + part.shape.rank() - noise.rank();
    box.start[axis] = noise[axis] == 1 ? 0 : part.start[aligned];
    box.shape[axis] = noise[axis] == 1 ? 1 : part.shape[aligned];
  }
  return box;
}

DropoutResult drop(const Tensor& x, double p, Draws&& draws, const DropoutOptions& options) {
  Call call(options.execution);
  call.input("x", x, kFloats);
  check_probability(p);
  draws.require_aligned_offset();
  if (options.storage_offset < 0) {
    fail_value("storage_offset must be at least 0, got ", options.storage_offset);
  }
  const Shape& whole = options.global_shape ? *options.global_shape : x.shape();
  const Box part = place_of(x, whole, options);
  const Shape noise = noise_shape_within(options.noise_shape, whole);
  const Box drawn = options.noise_shape ? noise_part(noise, part) : part;
  Shape strides = dense_strides(noise);
  const int64_t whole_draws = noise.count();
  const int width = load_width(draws.rules(), x.dtype(), whole_draws, options.storage_offset);
  const bool reordered =
      options.dim_order && !std::is_sorted(options.dim_order->begin(), options.dim_order->end());
  if (options.noise_shape && (reordered || options.storage_offset != 0)) {
    fail_value(
        "dim_order and storage_offset describe x, and do not apply to a noise_shape's draws");
  }
  if (options.dim_order) {
    const Shape in_memory = strides_in_order(whole, *options.dim_order);
    // At width 1 the GPU walks the tensor in row-major order, however it is stored.
    if (width > 1 && reordered) strides = in_memory;
  }
  const bool random = p > 0 && p < 1;
  const int64_t resident = draws.resident_threads(random ? whole_draws : 0);

  const int64_t count = drawn.shape.count();
  const Tensor y = call.output(options.out, x.shape(), x.dtype());
  check_overlap(y, "x", x, InPlace::Allowed);
  const Tensor mask = call.allocate({packed_mask_bytes(count)}, DType::UInt8);
  const Backend& backend = call.backend();
  if (!random) {
    backend.constant_mask(p == 0, count, mask);
    if (p == 1) {
      backend.zero(y);
    } else if (!same_elements(x, y)) {
      backend.copy(x, y);
    }
    return {y, mask};
  }

  // The scale is the inverse of the rounded probability, not the rounded inverse.
  const DType arithmetic = x.dtype() == DType::Float64 ? DType::Float64 : DType::Float32;
  const double keep = round_to(arithmetic, 1 - p);
  const double scale = round_to(arithmetic, 1 / keep);
  const MaskPlan plan{draws.reserve(launch_increment(whole_draws, resident, 4)),
                      {launched_threads(whole_draws, resident), width},
                      word_threshold(keep),
                      count,
                      IndexMap::of(drawn, strides)};
  if (count == x.size()) {
    backend.dropout(plan, scale, x, y, mask);
  } else {
    backend.draw_mask(plan, mask);
    backend.apply_mask(mask, draw_of_position(drawn.shape, x.shape()), scale, x, y);
  }
  return {y, mask};
}

OutputShapes infer(const Arguments& arguments) {
  stream_from_attributes(arguments);
  if (const auto length = arguments.sizes("offset"); length) {
    if (length->rank() != 2 || (arguments.known("offset") && (*length)[0] != 0)) {
      fail_value("offset must be [0, k], got ", *length);
    }
  }
  const int64_t draws = infer_draws(arguments, "x");
  return {arguments.info("x").shape, Shape{draws < 0 ? ops::kUnknown : packed_mask_bytes(draws)}};
}

std::vector<Tensor> run(const Arguments& arguments) {
  const auto [y, mask] = drop(
      arguments.tensor("x"), arguments.number("p"), Draws(stream_of(arguments)),
      {.noise_shape = arguments.sizes("noise_shape"), .execution = arguments.options().execution});
  return {y, mask};
}

}  // namespace

DropoutResult dropout(const Tensor& x, double p, const Stream& stream,
                      const DropoutOptions& options) {
  return guarded("dropout", [&] { return drop(x, p, Draws(stream), options); });
}

DropoutResult Generator::dropout(const Tensor& x, double p, const DropoutOptions& options) {
  return guarded("dropout", [&] { return drop(x, p, Draws(&stream_), options); });
}

Operator detail::dropout_operator() {
  const ops::Schema schema{
      .name = "DropOutV3",
      .short_name = "dropout",
      .doc = "torch.nn.functional.dropout, as a GPU draws it, with a packed mask.",
      .types = {{"T", list_of(kFloats)},
                {"Index", {DType::Int64}},
                {"P", list_of(kFloats)},
                {"Seed", {DType::Int32, DType::Int64}},
                {"Mask", {DType::UInt8}}},
      .inputs = {{.name = "x", .type = "T", .doc = "Of rank 1 to 8.", .literal = DType::Float32},
                 noise_shape_input(),
                 {.name = "p",
                  .type = "P",
                  .doc = "The probability of dropping, in [0, 1].",
                  .form = ops::Form::OneElement,
                  .literal = DType::Float64},
                 {.name = "seed",
                  .type = "Seed",
                  .doc = "The seed. An int32 is sign-extended.",
                  .form = ops::Form::OneElement,
                  .literal = DType::Int64,
                  .unsigned_bits = true},
                 {.name = "offset",
                  .type = "Index",
                  .doc = "[0, k], where k is the generator's offset, a multiple of 4.",
                  .form = ops::Form::Vector,
                  .fallback = Tensor::of<int64_t>({0, 0}),
                  .literal = DType::Int64,
                  .unsigned_bits = true}},
      .attributes = stream_attributes(true),
      .outputs = {
          {.name = "y", .type = "T", .doc = "Kept elements over 1 - p, and the rest times 0."},
          {.name = "mask",
           .type = "Mask",
           .doc = "One bit a draw, least significant first, padded to 16 bytes. 1 is kept."}}};
  return {schema, infer, run};
}

}  // namespace samebits
