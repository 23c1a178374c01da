// `make generate` wrote this file. Edit its source, and not the file.

#include "families/tfjs/fronts/by_name.hpp"
#include "families/tfjs/generated/bodies.hpp"

namespace samebits::detail::tfjs {

std::vector<Operator> operators() {
  using namespace ops;
  // clang-format off
  return {
      {{.name = "TfjsDropout", .short_name = "tfjs-dropout",
        .doc = "tf.dropout of TensorFlow.js.",
        .types = {{"T", {DType::Float32}}},
        .inputs = {{.name = "x", .type = "T", .doc = "A float32 tensor of any shape.", .literal = DType::Float32, .rounds = Rounds::Floats}},
        .attributes = {{.name = "rate", .type = AttributeType::Float, .doc = "The probability of dropping, in [0, 1).", .required = true},
                       {.name = "noise_shape", .type = AttributeType::Ints, .doc = "The shape of the noise. It and x broadcast both ways. -1 is null."},
                       {.name = "seed", .type = AttributeType::NumberOrString, .doc = "A number or a string. Without one, the result is not reproducible."}},
        .outputs = {{.name = "y", .type = "T", .doc = "Of the broadcast shape."}},
        .region_mode = RegionMode::None, .stream = ""},
       infer_tfjs_dropout,
       [](const Arguments& a) { return tensors_of(draw_tfjs_dropout(a.tensor("x"), a.get<double>("rate"), {.noise_shape = a.optional_sizes("noise_shape"), .seed = seed_of(a.attribute("seed")), .out = a.out(), .execution = a.options().execution})); }},
  };
  // clang-format on
}

}  // namespace samebits::detail::tfjs
