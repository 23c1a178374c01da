#include "operator_arguments.hpp"

#include <algorithm>
#include <cctype>

#include "core/shapes.hpp"
#include "input.hpp"
#include "literal.hpp"
#include "text.hpp"

namespace samebits::cli {
namespace {

/// Calls `read`, and puts the option's name on any error.
template <class F>
auto for_option(std::string_view name, const F& read) {
  try {
    return read();
  } catch (const Error& error) {
    fail_value(option_name(name), ": ", error.what());
  }
}

Tensor file_or_literal(const std::string& text, Notation notation) {
  return names_a_file(text) ? only_tensor(load_file(text), text).tensor
                            : parse_literal(text, notation);
}

Tensor one_number(const std::string& text, Notation notation) {
  Tensor number = file_or_literal(text, notation);
  if (number.size() != 1) fail_value("expected one number, got ", cli::quoted(text));
  return number;
}

std::vector<int64_t> integers(const Tensor& numbers, const std::string& text) {
  if (is_floating(numbers.dtype()) || numbers.rank() > 1)
    fail_value("expected integers, got ", cli::quoted(text));
  const Tensor wide = ops::from_literal(
      {.name = "a value", .type = "", .doc = "", .literal = DType::Int64}, numbers);
  return {wide.values<int64_t>().begin(), wide.values<int64_t>().end()};
}

double real(const Tensor& number) {
  const Tensor wide = number.to(DType::Float64);
  return wide.values<double>()[0];
}

ops::Attribute number_or_string(const std::string& text) {
  if (text.size() > 1 && text.front() == '"' && text.back() == '"')
    return text.substr(1, text.size() - 2);
  char* end = nullptr;
  const double number = std::strtod(text.c_str(), &end);
  // A word such as "inf" or "nan" stays a word.
  const bool has_digit = text.find_first_of("0123456789") != std::string::npos;
  if (has_digit && *end == '\0' && std::isspace(static_cast<unsigned char>(text[0])) == 0)
    return number;
  return text;
}

ops::Attribute read_attribute(const ops::AttributeSpec& spec, const std::string& text) {
  switch (spec.type) {
    case ops::AttributeType::Bool:
      return text == "true";
    case ops::AttributeType::Int:
      return integers(one_number(text, Notation::Numbers), text)[0];
    case ops::AttributeType::Float:
      return real(one_number(text, Notation::Reals));
    case ops::AttributeType::DType:
      return parse_dtype(text);
    case ops::AttributeType::Ints:
      return integers(file_or_literal(text, Notation::Sizes), text);
    case ops::AttributeType::NumberOrString:
      return number_or_string(text);
    default:
      return text;
  }
}

Tensor from_numbers(const ops::Port& port, const Tensor& numbers, DType result) {
  if (port.non_negative && numbers.dtype() == DType::Int64) {
    for (const int64_t number : numbers.values<int64_t>()) {
      if (number < 0) fail_value(port.name, " must be from 0 to 2^64 - 1, got ", number);
    }
  }
  return ops::from_literal(port, numbers, result);
}

Tensor read_file(const ops::Schema& schema, const ops::Port& port, const std::string& path,
                 DType result) {
  const NamedTensor named = only_tensor(load_file(path), path);
  if (named.is_bare_text()) {
    const bool keeps_integers = port.promotes || (port.literal && !is_floating(*port.literal));
    const Tensor numbers =
        !keeps_integers && port.literal ? named.text->reals : integers_if_large(*named.text);
    return from_numbers(port, numbers, result);
  }
  Tensor array = ops::from_array(port, named.tensor);
  for (const auto& [variable, dtypes] : schema.types) {
    if (variable != port.type || std::count(dtypes.begin(), dtypes.end(), array.dtype()) > 0)
      continue;
    const bool takes_float32 = std::count(dtypes.begin(), dtypes.end(), DType::Float32) > 0;
    const bool needs_floats = is_floating(array.dtype()) || is_floating(dtypes[0]);
    const DType first = port.promotes ? DType::Int64 : dtypes[0];
    const DType fix = takes_float32 && needs_floats ? DType::Float32 : first;
    fail_value(path, " must be ", alternatives(dtypes), ", got ", array.dtype(),
               ". Convert it first, as with array.astype('", fix, "')");
  }
  return array;
}

Notation notation_of(const ops::Port& port) {
  if (port.literal && is_floating(*port.literal) && !port.promotes) return Notation::Reals;
  const bool sizes =
      port.form == ops::Form::Vector && port.literal == DType::Int64 && !port.unsigned_bits;
  return sizes ? Notation::Sizes : Notation::Numbers;
}

Tensor read_literal(const ops::Port& port, const std::string& text, DType result) {
  const Tensor numbers = parse_literal(text, notation_of(port));
  Tensor value = from_numbers(port, numbers, result);
  if (numbers.rank() > 0 || port.form != ops::Form::Vector) return value;
  if (!port.fallback.defined() || value.dtype() != DType::Int64) return detail::expand(value, {1});
  // A lone number is the last entry of the fallback: beside [0, 0], 8 is [0, 8].
  Tensor filled = port.fallback.to(DType::Int64);
  filled.values<int64_t>().back() = value.values<int64_t>()[0];
  return filled;
}

ops::Attributes read_attributes(const ops::Schema& schema, const OperatorOptions& options) {
  ops::Attributes attributes;
  for (const ops::AttributeSpec& spec : schema.attributes) {
    if (const auto given = options.values.find(spec.name); given != options.values.end()) {
      attributes[spec.name] =
          for_option(spec.name, [&] { return read_attribute(spec, given->second[0]); });
    } else if (spec.counts_dynamic) {
      attributes[spec.name] = int64_t{std::ssize(options.values.at(schema.inputs[0].name))};
    }
  }
  return attributes;
}

/// The `result` argument that ops::from_literal asks for.
DType result_dtype(const ops::Schema& schema, const OperatorOptions& options,
                   const ops::Attributes& attributes) {
  for (const ops::Port& port : schema.inputs) {
    if (!port.promotes || !names_a_file(options.values.at(port.name)[0])) continue;
    const std::string& path = options.values.at(port.name)[0];
    const NamedTensor named =
        for_option(port.name, [&] { return only_tensor(load_file(path), path); });
    if (!named.is_bare_text() && named.tensor.dtype() == DType::Float64) return DType::Float64;
  }
  const auto dtype = attributes.find(schema.outputs[0].type);
  return dtype == attributes.end() ? DType::Float32 : std::get<DType>(dtype->second);
}

/// Zeros of the given shape and dtype, which take no memory.
Tensor zeros_in_place_of_input(const std::string& shape, const std::string& dtype) {
  const Shape sizes = for_option(
      "shape", [&] { return Shape(integers(file_or_literal(shape, Notation::Sizes), shape)); });
  return detail::expand(
      Tensor::scalar<uint8_t>(0).to(for_option("dtype", [&] { return parse_dtype(dtype); })),
      sizes);
}

}  // namespace

OperatorArguments::OperatorArguments(const ops::Schema& schema, const OperatorOptions& options)
    : attributes(read_attributes(schema, options)),
      region(for_option("region", [&] { return parse_region(options.region); })),
      outputs(schema.outputs) {
  const DType result = result_dtype(schema, options, attributes);
  for (const ops::Port& port : schema.inputs) {
    const std::string option = option_name(port.name);
    if (const auto given = options.values.find(port.name); given != options.values.end()) {
      if (port.shape_suffices && options.input_shape)
        fail_value("give ", option, " or --shape, not both");
      if (port.shape_suffices && options.input_dtype)
        fail_value("--dtype goes with --shape; ", port.name, " has its own");
      for (const std::string& text : given->second) {
        inputs[port.name].push_back(for_option(port.name, [&] {
          return names_a_file(text) ? read_file(schema, port, text, result)
                                    : read_literal(port, text, result);
        }));
      }
    } else if (port.shape_suffices) {
      if (!options.input_shape)
        fail_value(option, " is required, or --shape for the outputs that need none of its values");
      inputs[port.name] = {
          zeros_in_place_of_input(*options.input_shape, options.input_dtype.value_or("float32"))};
      std::erase_if(outputs, [&](const ops::Port& output) { return output.type == port.type; });
    } else if (port.fallback.defined()) {
      inputs[port.name] = {port.fallback};
    }
  }
}

std::string option_name(std::string_view name) {
  std::string option = "--";
  for (const char c : name) {
    const bool upper = std::isupper(static_cast<unsigned char>(c)) != 0;
    if (c == '_' || (upper && option.size() > 2)) option += '-';
    if (c != '_') option += static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  }
  return option;
}

std::string default_text(const ops::AttributeSpec& spec) {
  if (const auto* flag = std::get_if<bool>(&spec.default_value)) return *flag ? "true" : "false";
  if (const auto* whole = std::get_if<int64_t>(&spec.default_value)) return concat(*whole);
  if (const auto* real = std::get_if<double>(&spec.default_value)) return concat(*real);
  if (const auto* dtype = std::get_if<DType>(&spec.default_value)) return concat(*dtype);
  const auto* text = std::get_if<std::string>(&spec.default_value);
  return text != nullptr ? *text : "";
}

}  // namespace samebits::cli
