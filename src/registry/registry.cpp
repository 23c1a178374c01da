#include "registry/operator.hpp"

namespace samebits::ops {
namespace {

using namespace detail;

const std::vector<Operator>& operators() {
  static const std::vector<Operator> all = all_operators();
  return all;
}

const Operator& find(std::string_view name) {
  for (const Operator& op : operators()) {
    if (op.schema.name == name || op.schema.short_name == name) return op;
  }
  fail_value("there is no operator '", name, "'; expected ", alternatives(names()));
}

/// Deals a list out to the schema's outputs.
template <class Result, class Item, class Convert>
Result by_output(const Schema& schema, const std::vector<Item>& items, const Convert& convert) {
  Result result;
  auto next = items.begin();
  for (const Port& port : schema.outputs) {
    auto& list = result[port.name];
    if (next == items.end()) continue;
    for (const auto last = port.arity == Arity::Dynamic ? items.end() : next + 1; next != last;
         ++next) {
      list.push_back(convert(port, *next));
    }
  }
  return result;
}

}  // namespace

std::string_view type_name(AttributeType type) {
  constexpr std::array kNames = {"bool",  "int",  "float",           "string",
                                 "dtype", "ints", "number or string"};
  return kNames.at(static_cast<size_t>(type));
}

std::vector<std::string> names() {
  std::vector<std::string> result;
  for (const Operator& op : operators()) result.push_back(op.schema.name);
  return result;
}

const Schema& schema(std::string_view name) { return find(name).schema; }

TensorInfos infer(std::string_view name, const TensorInfos& inputs, const Attributes& attributes,
                  const RunOptions& options) {
  const Operator& op = find(name);
  return guarded(name, [&] {
    const Arguments arguments(op.schema, name == op.schema.name, inputs, attributes, options);
    return by_output<TensorInfos>(op.schema, op.infer(arguments),
                                  [&](const Port& port, const std::optional<Shape>& shape) {
                                    return TensorInfo{arguments.dtype_of(port), shape};
                                  });
  });
}

Tensors run(std::string_view name, const Tensors& inputs, const Attributes& attributes,
            const RunOptions& options) {
  const Operator& op = find(name);
  return guarded(name, [&] {
    TensorInfos infos;
    for (const auto& [input, tensors] : inputs) {
      auto& list = infos[input];
      for (const Tensor& tensor : tensors) {
        if (tensor.defined()) list.push_back(TensorInfo::constant(tensor));
      }
    }
    const Arguments arguments(op.schema, name == op.schema.name, infos, attributes, options);
    op.infer(arguments);
    return by_output<Tensors>(op.schema, op.run(arguments),
                              [](const Port& /*port*/, const Tensor& tensor) { return tensor; });
  });
}

}  // namespace samebits::ops
