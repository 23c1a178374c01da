#include "call/torch_cuda/by_name.hpp"

#include "call/torch_arguments.hpp"

namespace samebits::detail {

namespace {

Stream stream_from_attributes(const Arguments& arguments) {
  const auto* gpu = std::get_if<std::string>(&arguments.attribute("gpu"));
  return {.gpu = gpu != nullptr ? *gpu : "",
          .torch_version = arguments.get<std::string>("torch_version")};
}

}  // namespace

std::vector<ops::AttributeSpec> stream_attributes(bool assumes_gpu) {
  return {{.name = "gpu",
           .type = ops::AttributeType::String,
           .doc = "The GPU whose numbers to draw: a name, or SMSxTHREADS.",
           .default_value = assumes_gpu ? ops::Attribute("H20") : ops::Attribute(),
           .default_is_a_guess = assumes_gpu},
          {.name = "torch_version",
           .type = ops::AttributeType::String,
           .doc = "The PyTorch release whose rules apply.",
           .default_value = std::string(kDefaultTorchVersion)}};
}

ops::Port seed_input() {
  return {.name = "seed",
          .type = "Index",
          .doc = "The seed. Its bits are read as unsigned.",
          .form = ops::Form::OneElement,
          .literal = DType::Int64,
          .unsigned_bits = true};
}

ops::Port offset_input() {
  return {.name = "offset",
          .type = "Index",
          .doc = "The generator's offset before the call. Its bits are read as unsigned.",
          .form = ops::Form::OneElement,
          .fallback = Tensor::scalar<int64_t>(0),
          .literal = DType::Int64,
          .unsigned_bits = true,
          .non_negative = true};
}

void check_stream(const Arguments& arguments) {
  const Stream stream = stream_from_attributes(arguments);
  const Draws checked(stream);
}

Stream stream_of(const Arguments& arguments) {
  Stream stream = stream_from_attributes(arguments);
  stream.seed = arguments.integer("seed");
  stream.offset = static_cast<uint64_t>(arguments.integers("offset").back());
  return stream;
}

OutputShapes infer_fill(const Arguments& arguments,
                        std::initializer_list<std::string_view> operands) {
  check_stream(arguments);
  return {infer_region(arguments, operands)};
}

}  // namespace samebits::detail
