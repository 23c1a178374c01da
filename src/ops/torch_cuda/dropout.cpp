#include <algorithm>
#include <bit>

#include "call/noise.hpp"
#include "call/parts.hpp"
#include "call/torch_cuda/by_name.hpp"
#include "core/overlap.hpp"
#include "ops/operators.hpp"
#include "ops/torch_cuda/functions.hpp"

namespace samebits::detail {

int load_width(const TorchRelease& release, DType dtype, int64_t count, int64_t storage_offset) {
  const auto fitted = [&](int width) {
    return 1 << std::countr_zero(static_cast<uint64_t>(count | storage_offset | width));
  };
  const int by_bytes = fitted(16 / item_size(dtype));
  return by_bytes == fitted(4) || release.follows("dropout_loads_16_bytes") ? by_bytes : fitted(4);
}

namespace {

struct Launch {
  DropoutLayout layout;
  uint64_t increment;
};

Launch launch_of(const Draws& draws, DType dtype, int64_t count, int64_t storage_offset) {
  if (count == 0) return {{kThreadsPerBlock, 1, false}, 0};
  const TorchRelease& release = draws.release();
  const int64_t resident = draws.resident_threads(count);
  const int64_t threads = launched_threads(count, resident);
  const int width = load_width(release, dtype, count, storage_offset);
  const bool shares_calls =
      width == 2 && count > 2 * threads && release.follows("dropout_uses_all_lanes");
  const uint64_t usual = launch_increment(count, resident, 4);
  const uint64_t read = width == 8 ? 2 * launch_increment(count, resident, 8) : usual;
  return {{threads, width, shares_calls},
          read != usual && release.follows("dropout_reserves_width_8", draws.advances()) ? read
                                                                                         : usual};
}

}  // namespace

DropoutResult draw_dropout(Draws& draws, const Tensor& x, double p, const DropoutOptions& options) {
  Call call(options.execution);
  call.input("x", x, kFloats);
  check_probability(p);
  draws.require_aligned_offset();
  if (options.storage_offset < 0) {
    fail_value("storage_offset must be at least 0, got ", options.storage_offset);
  }
  const Shape& whole = options.global_shape ? *options.global_shape : x.shape();
  const Box part = place_of(x.shape(), options.global_shape, options.region);
  const Shape noise = noise_shape_within(options.noise_shape, whole);
  const Box drawn = options.noise_shape ? noise_part(noise, part) : part;
  Shape strides = dense_strides(noise);
  const bool random = p > 0 && p < 1;
  const Launch launch =
      launch_of(draws, x.dtype(), random ? noise.count() : 0, options.storage_offset);
  const bool reordered =
      options.dim_order && !std::is_sorted(options.dim_order->begin(), options.dim_order->end());
  if (options.noise_shape && (reordered || options.storage_offset != 0)) {
    fail_value(
        "dim_order and storage_offset describe x, and do not apply to a noise_shape's draws");
  }
  if (options.dim_order) {
    const Shape in_memory = strides_in_order(whole, *options.dim_order);
    // At width 1 the GPU walks the tensor in row-major order, however it is stored.
    if (launch.layout.width > 1 && reordered) strides = in_memory;
  }

  const int64_t count = drawn.shape.count();
  Tensor y = call.output(options.out, x.shape(), x.dtype());
  check_overlap(y, "x", x, InPlace::Allowed);
  Tensor mask = call.allocate({packed_mask_bytes(count)}, DType::UInt8);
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
  const MaskPlan plan{draws.reserve(launch.increment), launch.layout, word_threshold(keep), count,
                      IndexMap::of(drawn, strides)};
  if (count == x.size()) {
    backend.dropout(plan, scale, x, y, mask);
  } else {
    backend.draw_mask(plan, mask);
    backend.apply_mask(mask, draw_of_position(drawn.shape, x.shape()), scale, x, y);
  }
  return {std::move(y), std::move(mask)};
}

namespace {

OutputShapes infer(const Arguments& arguments) {
  check_stream(arguments);
  if (const auto length = arguments.sizes("offset"); length) {
    if (length->rank() != 2 || (arguments.known("offset") && (*length)[0] != 0)) {
      fail_value("offset must be [0, k], got ", *length);
    }
  }
  const int64_t draws = infer_draws(arguments, "x", arguments.optional_sizes("global_shape"));
  return {arguments.info("x").shape, Shape{draws < 0 ? ops::kUnknown : packed_mask_bytes(draws)}};
}

std::vector<Tensor> run(const Arguments& arguments) {
  const DropoutOptions options{.noise_shape = arguments.sizes("noise_shape"),
                               .global_shape = arguments.optional_sizes("global_shape"),
                               .region = arguments.options().region,
                               .dim_order = arguments.optional_sizes("dim_order"),
                               .storage_offset = arguments.get<int64_t>("storage_offset"),
                               .out = arguments.out(),
                               .execution = arguments.options().execution};
  const auto [y, mask] = with_draws(arguments, [&](Draws& draws) {
    return draw_dropout(draws, arguments.tensor("x"), arguments.number("p"), options);
  });
  return {y, mask};
}

}  // namespace

Operator dropout_operator() {
  ops::Schema schema{
      .name = "DropOutV3",
      .short_name = "dropout",
      .doc = "torch.nn.functional.dropout, as a GPU draws it, with a packed mask.",
      .types = {{"T", list_of(kFloats)},
                {"Index", {DType::Int64}},
                {"P", list_of(kFloats)},
                {"Seed", {DType::Int32, DType::Int64}},
                {"Mask", {DType::UInt8}}},
      .inputs = {{.name = "x",
                  .type = "T",
                  .doc = "Of rank 1 to 8.",
                  .literal = DType::Float32,
                  .shape_suffices = true},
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
                  .unsigned_bits = true,
                  .non_negative = true}},
      .attributes = stream_attributes(true),
      .outputs = {{.name = "y",
                   .type = "T",
                   .doc = "Kept elements over 1 - p, and the rest times 0."},
                  {.name = "mask",
                   .type = "Mask",
                   .doc = "One bit a draw, least significant first, padded to 16 bytes. 1 is kept.",
                   .takes_out = false}},
      .has_parts = true,
      .has_stream = true};
  schema.attributes.insert(
      schema.attributes.end(),
      {{"global_shape", ops::AttributeType::Ints,
        "With a region, says that x is that part of a tensor of this shape."},
       {"dim_order", ops::AttributeType::Ints, "The order of the axes in the GPU's memory."},
       {.name = "storage_offset",
        .type = ops::AttributeType::Int,
        .doc = "The tensor's storage offset on the GPU.",
        .default_value = int64_t{0}}});
  return {schema, infer, run};
}

}  // namespace samebits::detail
