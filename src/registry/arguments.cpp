#include <algorithm>

#include "core/element.hpp"
#include "registry/operator.hpp"

namespace samebits::detail {
namespace {

using ops::Attribute;
using ops::AttributeType;

template <class Given, class Declared>
void check_names(std::string_view kind, const Given& given, const Declared& declared) {
  for (const auto& entry : given) {
    const auto named = [&](const auto& item) { return item.name == entry.first; };
    if (std::any_of(declared.begin(), declared.end(), named)) continue;
    std::vector<std::string_view> names;
    names.reserve(declared.size());
    for (const auto& item : declared) names.push_back(item.name);
    fail_value("there is no ", kind, " '", entry.first, "'",
               names.empty() ? "" : concat("; expected ", alternatives(names)));
  }
}

std::string describe(const Attribute& value) {
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  if (const auto* whole = std::get_if<int64_t>(&value)) return concat("the number ", *whole);
  if (const auto* real = std::get_if<double>(&value)) return concat("the number ", *real);
  if (const auto* text = std::get_if<std::string>(&value)) return concat("'", *text, "'");
  if (const auto* dtype = std::get_if<DType>(&value)) return concat("the dtype ", *dtype);
  return "a list";
}

Attribute checked(const ops::AttributeSpec& spec, Attribute value) {
  const bool real = spec.type == AttributeType::Float || spec.type == AttributeType::NumberOrString;
  if (const auto* whole = std::get_if<int64_t>(&value); whole != nullptr && real) {
    value = static_cast<double>(*whole);
  }
  if (const auto* name = std::get_if<std::string>(&value);
      name != nullptr && spec.type == AttributeType::DType) {
    value = parse_dtype(*name);
  }
  const auto require = [&](bool holds, std::string_view expected) {
    if (!holds) fail_type(spec.name, " must be ", expected, ", got ", describe(value));
  };
  const bool text = std::holds_alternative<std::string>(value);
  const bool number = std::holds_alternative<double>(value);
  switch (spec.type) {
    case AttributeType::Bool:
      require(std::holds_alternative<bool>(value), "true or false");
      break;
    case AttributeType::Int:
      require(std::holds_alternative<int64_t>(value), "an integer");
      break;
    case AttributeType::Float:
      require(number, "a number");
      break;
    case AttributeType::String:
      require(text, "a string");
      break;
    case AttributeType::DType:
      require(std::holds_alternative<DType>(value), "a dtype");
      check_dtype(spec.name, std::get<DType>(value), spec.dtypes);
      break;
    case AttributeType::Ints:
      require(std::holds_alternative<std::vector<int64_t>>(value), "a list of integers");
      break;
    case AttributeType::NumberOrString:
      require(number || text, "a number or a string");
      break;
  }
  return value;
}

bool is_given(const ops::Attributes& attributes, std::string_view name) {
  const auto found = attributes.find(name);
  return found != attributes.end() && !std::holds_alternative<std::monostate>(found->second);
}

void check_form(const std::string& name, ops::Form form, const Shape& shape) {
  if (std::any_of(shape.begin(), shape.end(), [](int64_t size) { return size < ops::kUnknown; })) {
    fail_value(name, " must have sizes from 0, or -1 for unknown, got ", shape);
  }
  if (form == ops::Form::Vector && shape.rank() != 1) {
    fail_value(name, " must have rank 1, got shape ", shape);
  }
  const auto may_be_one = [](int64_t size) { return size == 1 || size == ops::kUnknown; };
  if (form == ops::Form::OneElement && !std::all_of(shape.begin(), shape.end(), may_be_one)) {
    fail_value(name, " must have one element, got shape ", shape);
  }
}

}  // namespace

void check_stream(const GeneratorBase& generator, std::initializer_list<std::string_view> streams) {
  if (std::count(streams.begin(), streams.end(), generator.stream()) > 0) return;
  fail_value("generator must be of the ", alternatives(streams), " stream, got one of the ",
             generator.stream(), " stream");
}

Arguments::Arguments(const ops::Schema& schema, bool by_full_name, const ops::TensorInfos& inputs,
                     const ops::Attributes& attributes, const ops::RunOptions& options)
    : schema_(schema), inputs_(inputs), options_(options) {
  check_names("input", inputs, schema.inputs);
  check_names("attribute", attributes, schema.attributes);
  check_options(attributes);
  check_attributes(attributes, by_full_name);
  for (const ops::Port& port : schema.inputs) {
    if (options.generator == nullptr || !port.in_key) check_input(port);
  }
}

void Arguments::check_options(const ops::Attributes& given) const {
  if (!options_.region.empty() && schema_.region_mode == ops::RegionMode::None)
    fail_value("region does not apply");
  check_names("output", options_.out, schema_.outputs);
  for (const ops::Port& port : schema_.outputs) {
    const auto out = options_.out.find(port.name);
    if (out == options_.out.end()) continue;
    if (!port.takes_out) fail_value("out does not apply to ", port.name);
    if (out->second.size() > 1 && port.arity != ops::Arity::Dynamic)
      fail_value("out must have one tensor for ", port.name, ", got ", out->second.size());
  }
  if (options_.generator == nullptr) return;
  if (schema_.stream.empty()) fail_value("generator does not apply");
  check_stream(*options_.generator, {schema_.stream});
  const auto refuse = [](std::string_view name) {
    fail_value(name, " must be left out, since the generator has one");
  };
  for (const ops::Port& port : schema_.inputs) {
    if (port.in_key && has(port.name)) refuse(port.name);
  }
  for (const ops::AttributeSpec& spec : schema_.attributes) {
    if (spec.in_key && is_given(given, spec.name)) refuse(spec.name);
  }
}

void Arguments::check_attributes(const ops::Attributes& given, bool by_full_name) {
  for (const ops::AttributeSpec& spec : schema_.attributes) {
    Attribute& value = attributes_[spec.name];
    if (is_given(given, spec.name)) {
      value = checked(spec, given.at(spec.name));
    } else if (spec.required) {
      fail_value("attribute ", spec.name, " is required");
    } else if (by_full_name || !spec.default_needs_full_name) {
      value = spec.default_value;
    }
  }
}

void Arguments::check_input(const ops::Port& port) {
  const std::span<const ops::TensorInfo> given = list(port.name);
  const bool dynamic = port.arity == ops::Arity::Dynamic;
  if (given.empty() && port.arity == ops::Arity::Required) {
    fail_value("input ", port.name, " is required");
  }
  if (given.size() > 1 && !dynamic)
    fail_value(port.name, " must be one tensor, got ", given.size());
  for (const ops::AttributeSpec& spec : schema_.attributes) {
    if (dynamic && spec.counts_dynamic && get<int64_t>(spec.name) != std::ssize(given)) {
      fail_value(spec.name, " is ", get<int64_t>(spec.name), ", but ", port.name, " has ",
                 given.size(), " tensors");
    }
  }
  const auto variable =
      std::find_if(schema_.types.begin(), schema_.types.end(),
                   [&](const ops::TypeVariable& type) { return type.name == port.type; });
  for (size_t i = 0; i < given.size(); ++i) {
    const auto& [dtype, shape, value] = given[i];
    const std::string name = dynamic ? concat(port.name, "[", i, "]") : port.name;
    check_dtype(name, dtype, variable->dtypes);
    check_dtype(name, dtype, std::array{bound_types_.emplace(port.type, dtype).first->second});
    if (shape) check_form(name, port.form, *shape);
    if (value.defined() && (value.dtype() != dtype || value.shape() != shape)) {
      fail_value("the value of ", name, " does not have its dtype and shape");
    }
  }
}

std::span<const ops::TensorInfo> Arguments::list(std::string_view input) const {
  const auto found = inputs_.find(input);
  if (found == inputs_.end()) return {};
  return found->second;
}

std::vector<Tensor> Arguments::tensors(std::string_view input) const {
  std::vector<Tensor> values;
  for (const ops::TensorInfo& info : list(input)) values.push_back(info.value);
  return values;
}

std::vector<int64_t> Arguments::integers(std::string_view input) const {
  const Tensor values = Call(options_.execution).on_host(tensor(input)).to(DType::Int64);
  const std::span<int64_t> all = values.values<int64_t>();
  return {all.begin(), all.end()};
}

double Arguments::number(std::string_view input) const {
  const Tensor value = Call(options_.execution).on_host(tensor(input)).to(DType::Float64);
  return value.values<double>().front();
}

std::optional<Shape> Arguments::sizes(std::string_view input, int64_t unknown) const {
  if (known(input)) return Shape(integers(input));
  if (!has(input) || !info(input).shape || (*info(input).shape)[0] == ops::kUnknown) return {};
  Shape result;
  while (result.rank() < (*info(input).shape)[0]) result.push_back(unknown);
  return result;
}

std::optional<Shape> Arguments::optional_sizes(std::string_view name) const {
  const auto* sizes = std::get_if<std::vector<int64_t>>(&attribute(name));
  if (sizes == nullptr) return {};
  return Shape(*sizes);
}

std::vector<Tensor> Arguments::outs() const {
  const auto found = options_.out.find(schema_.outputs.front().name);
  return found == options_.out.end() ? std::vector<Tensor>() : found->second;
}

std::vector<Tensor> Arguments::out_of_each() const {
  std::vector<Tensor> tensors;
  for (const ops::Port& port : schema_.outputs) {
    const auto found = options_.out.find(port.name);
    const bool has_one = found != options_.out.end() && !found->second.empty();
    tensors.push_back(has_one ? found->second.front() : Tensor());
  }
  return tensors;
}

DType Arguments::dtype_of(const ops::Port& output) const {
  if (const auto bound = bound_types_.find(output.type); bound != bound_types_.end()) {
    return bound->second;
  }
  for (const ops::TypeVariable& variable : schema_.types) {
    if (variable.name == output.type) return variable.dtypes.front();
  }
  return get<DType>(output.type);
}

}  // namespace samebits::detail
