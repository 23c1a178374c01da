#pragma once

// From the words that were typed for an operator to the inputs and attributes of its schema.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "formats.hpp"
#include "samebits/registry.hpp"

namespace samebits::cli {

/// An operator's options as they were typed.
struct OperatorOptions {
  /// The inputs and attributes, by their names in the schema.
  std::map<std::string, std::vector<std::string>> values;
  std::string region;
  std::optional<std::string> output;
  /// These two take the place of an input with Port::shape_suffices.
  std::optional<std::string> input_shape;
  std::optional<std::string> input_dtype;
};

/// The options as the registry takes them, with their files read.
struct OperatorArguments {
  OperatorArguments(const ops::Schema& schema, const OperatorOptions& options);

  ops::Attributes attributes;
  ops::Tensors inputs;
  Region region;
  /// The schema's outputs, less those that need the values of an input that was given as a shape.
  std::vector<ops::Port> outputs;
};

/// The metadata that says how a file was drawn: the command, and each of its options.
Metadata describe(const ops::Schema& schema, const OperatorOptions& options);

/// The option for a name: "noise_shape" is --noise-shape, and "MaxLenTensor" --max-len-tensor.
std::string option_name(std::string_view name);
/// An attribute's default as it would be typed, or empty.
std::string default_text(const ops::AttributeSpec& spec);

}  // namespace samebits::cli
