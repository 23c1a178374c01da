#include "ops/operator.hpp"

namespace samebits::ops {
namespace {

using namespace detail;

const std::vector<Operator>& operators() {
  static const std::vector<Operator> all = {
      stateless_normal_operator(),
      stateless_uniform_operator(),
      stateless_randint_operator(),
      stateless_bernoulli_operator(),
      stateless_randperm_operator(),
      dropout_operator(),
      dropout_grad_operator(),
      tfjs_dropout_operator(),
      boosted_trees_bucketize_operator(),
      bucketize_operator(),
      sequence_mask_operator(),
  };
  return all;
}

const Operator& find(std::string_view name) {
  for (const Operator& op : operators()) {
    if (op.schema.name == name || op.schema.short_name == name) return op;
  }
  fail_value("there is no operator '", name, "'; expected ", alternatives(names()));
}

void check_integers_fit(std::string_view name, const Tensor& numbers, DType dtype) {
  const Tensor wide = numbers.to(DType::Int64);
  const Tensor kept = wide.to(dtype).to(DType::Int64);
  for (int64_t i = 0; i < wide.size(); ++i) {
    const int64_t value = wide.values<int64_t>()[i];
    if (numbers.dtype() == DType::UInt64 && value < 0) {
      fail_value(name, " must fit in ", dtype, ", got ", static_cast<uint64_t>(value));
    }
    if (kept.values<int64_t>()[i] != value)
      fail_value(name, " must fit in ", dtype, ", got ", value);
  }
}

/// Deals a list out to the schema's outputs.
template <class Result, class Item, class Convert>
Result by_output(const Schema& schema, const std::vector<Item>& items, const Convert& convert) {
  Result result;
  auto next = items.begin();
  for (const Port& port : schema.outputs) {
    auto& list = result[port.name];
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

TensorInfos infer(std::string_view name, const TensorInfos& inputs, const Attributes& attributes) {
  const Operator& op = find(name);
  return guarded(name, [&] {
    const RunOptions options;
    const Arguments arguments(op.schema, inputs, attributes, options);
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
    const Arguments arguments(op.schema, infos, attributes, options);
    op.infer(arguments);
    return by_output<Tensors>(op.schema, op.run(arguments),
                              [](const Port& /*port*/, const Tensor& tensor) { return tensor; });
  });
}

Tensor from_literal(const Port& input, const Tensor& numbers, DType result) {
  if (!input.literal) return numbers;
  DType dtype = *input.literal;
  if (input.operand && (numbers.rank() == 0 || result == DType::Float64)) dtype = DType::Float64;
  // An empty list has no type of its own. Fractions for an integer input are for run() to refuse.
  if (numbers.size() == 0) return Tensor::empty(numbers.shape(), dtype);
  if (is_floating(numbers.dtype()) && !is_floating(dtype)) return numbers;
  if (!is_floating(dtype) && !input.unsigned_bits) check_integers_fit(input.name, numbers, dtype);
  Tensor converted = numbers.to(dtype);
  if (input.form != Form::Vector || numbers.rank() != 0 || input.arity == Arity::Dynamic)
    return converted;
  return expand(converted, {1});
}

Tensor from_array(const Port& input, const Tensor& array) {
  const bool rounds = input.rounds == Rounds::Reals ||
                      (input.rounds == Rounds::Floats && is_floating(array.dtype()));
  if (!rounds || array.dtype() == DType::Float32 || array.device().is_cuda()) return array;
  return array.to(DType::Float32);
}

}  // namespace samebits::ops
