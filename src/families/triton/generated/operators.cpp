// `make generate` wrote this file. Edit its source, and not the file.

#include "families/triton/fronts/by_name.hpp"
#include "families/triton/generated/bodies.hpp"

namespace samebits::detail::triton {

std::vector<Operator> operators() {
  using namespace ops;
  const Port seed_input{.name = "seed",
                        .type = "Index",
                        .doc = "The seed. Its bits are read as unsigned.",
                        .form = Form::OneElement,
                        .literal = DType::Int64,
                        .unsigned_bits = true};
  const Port offsets_input{.name = "offsets",
                           .type = "Offsets",
                           .doc = "Integers. For a range of them, give shape instead.",
                           .arity = Arity::Optional,
                           .literal = DType::Int64,
                           .unsigned_bits = true};
  const AttributeSpec shape_attribute{
      .name = "shape",
      .type = AttributeType::Ints,
      .doc = "The shape of a range of offsets, which count in row-major order."};
  const AttributeSpec start_attribute{.name = "start",
                                      .type = AttributeType::Int,
                                      .doc = "The range's first offset.",
                                      .default_value = int64_t{0}};
  const AttributeSpec step_attribute{.name = "step",
                                     .type = AttributeType::Int,
                                     .doc = "The range's step.",
                                     .default_value = int64_t{1}};
  const Port y_output{.name = "y", .type = "T", .doc = "Of the offsets' shape."};
  const Port y0_output{.name = "y0", .type = "T", .doc = "Of the offsets' shape."};
  const Port y1_output{.name = "y1", .type = "T", .doc = "Of the offsets' shape."};
  const Port y2_output{.name = "y2", .type = "T", .doc = "Of the offsets' shape."};
  const Port y3_output{.name = "y3", .type = "T", .doc = "Of the offsets' shape."};
  // clang-format off
  return {
      {{.name = "TritonRand", .short_name = "triton-rand",
        .doc = "Triton's tl.rand: float32 in [0, 1).",
        .types = {{"Index", {DType::Int64}}, {"Offsets", list_of(kOffsetTypes)}, {"T", {DType::Float32}}},
        .inputs = {seed_input, offsets_input},
        .attributes = {shape_attribute, start_attribute, step_attribute},
        .outputs = {y_output},
        .region_mode = RegionMode::None, .stream = ""},
       infer_like_offsets,
       [](const Arguments& a) { return tensors_of(draw_rand(a.integer("seed"), offsets_of(a), {.out = a.out(), .execution = a.options().execution})); }},
      {{.name = "TritonRandn", .short_name = "triton-randn",
        .doc = "Triton's tl.randn: standard normal float32.",
        .types = {{"Index", {DType::Int64}}, {"Offsets", list_of(kOffsetTypes)}, {"T", {DType::Float32}}},
        .inputs = {seed_input, offsets_input},
        .attributes = {shape_attribute, start_attribute, step_attribute},
        .outputs = {y_output},
        .region_mode = RegionMode::None, .stream = ""},
       infer_like_offsets,
       [](const Arguments& a) { return tensors_of(draw_randn(a.integer("seed"), offsets_of(a), {.out = a.out(), .execution = a.options().execution})); }},
      {{.name = "TritonRandint", .short_name = "triton-randint",
        .doc = "Triton's tl.randint: 32 random bits as uint32.",
        .types = {{"Index", {DType::Int64}}, {"Offsets", list_of(kOffsetTypes)}, {"T", {DType::UInt32}}},
        .inputs = {seed_input, offsets_input},
        .attributes = {shape_attribute, start_attribute, step_attribute},
        .outputs = {y_output},
        .region_mode = RegionMode::None, .stream = ""},
       infer_like_offsets,
       [](const Arguments& a) { return tensors_of(draw_randint(a.integer("seed"), offsets_of(a), {.out = a.out(), .execution = a.options().execution})); }},
      {{.name = "TritonRand4x", .short_name = "triton-rand4x",
        .doc = "Triton's tl.rand4x: four results of float32 in [0, 1).",
        .types = {{"Index", {DType::Int64}}, {"Offsets", list_of(kOffsetTypes)}, {"T", {DType::Float32}}},
        .inputs = {seed_input, offsets_input},
        .attributes = {shape_attribute, start_attribute, step_attribute},
        .outputs = {y0_output, y1_output, y2_output, y3_output},
        .region_mode = RegionMode::None, .stream = ""},
       infer_like_offsets,
       [](const Arguments& a) { return tensors_of(draw_rand4x(a.integer("seed"), offsets_of(a), {.out = a.out_of_each(), .execution = a.options().execution})); }},
      {{.name = "TritonRandn4x", .short_name = "triton-randn4x",
        .doc = "Triton's tl.randn4x: four results of standard normal float32.",
        .types = {{"Index", {DType::Int64}}, {"Offsets", list_of(kOffsetTypes)}, {"T", {DType::Float32}}},
        .inputs = {seed_input, offsets_input},
        .attributes = {shape_attribute, start_attribute, step_attribute},
        .outputs = {y0_output, y1_output, y2_output, y3_output},
        .region_mode = RegionMode::None, .stream = ""},
       infer_like_offsets,
       [](const Arguments& a) { return tensors_of(draw_randn4x(a.integer("seed"), offsets_of(a), {.out = a.out_of_each(), .execution = a.options().execution})); }},
      {{.name = "TritonRandint4x", .short_name = "triton-randint4x",
        .doc = "Triton's tl.randint4x: four results of 32 random bits as uint32.",
        .types = {{"Index", {DType::Int64}}, {"Offsets", list_of(kOffsetTypes)}, {"T", {DType::UInt32}}},
        .inputs = {seed_input, offsets_input},
        .attributes = {shape_attribute, start_attribute, step_attribute},
        .outputs = {y0_output, y1_output, y2_output, y3_output},
        .region_mode = RegionMode::None, .stream = ""},
       infer_like_offsets,
       [](const Arguments& a) { return tensors_of(draw_randint4x(a.integer("seed"), offsets_of(a), {.out = a.out_of_each(), .execution = a.options().execution})); }},
  };
  // clang-format on
}

}  // namespace samebits::detail::triton
