#pragma once

// What an operator's file gives the registry, and what it gets from it.

#include "core/function_ref.hpp"
#include "exec/call.hpp"
#include "samebits/registry.hpp"

namespace samebits::detail {

/// Inputs and attributes that agree with a schema, with the defaults filled in.
class Arguments {
 public:
  Arguments(const ops::Schema& schema, bool by_full_name, const ops::TensorInfos& inputs,
            const ops::Attributes& attributes, const ops::RunOptions& options);

  const ops::Schema& schema() const { return schema_; }
  const ops::RunOptions& options() const { return options_; }

  /// The tensors of an input, of which there are none if it is left out.
  std::span<const ops::TensorInfo> list(std::string_view input) const;
  bool has(std::string_view input) const { return !list(input).empty(); }
  const ops::TensorInfo& info(std::string_view input) const { return list(input).front(); }
  /// Whether an input is given, with its value. Only inference may lack the value.
  bool known(std::string_view input) const { return has(input) && tensor(input).defined(); }
  const Tensor& tensor(std::string_view input) const { return info(input).value; }
  std::vector<Tensor> tensors(std::string_view input) const;

  /// The values of small inputs.
  std::vector<int64_t> integers(std::string_view input) const;
  int64_t integer(std::string_view input) const { return integers(input).front(); }
  double number(std::string_view input) const;
  /// The sizes that a vector holds: `unknown` for each, if only its length is known.
  std::optional<Shape> sizes(std::string_view input, int64_t unknown = ops::kUnknown) const;

  /// The sizes in an attribute of type Ints, if it is given.
  std::optional<Shape> optional_sizes(std::string_view name) const;

  /// Where the first output goes: one tensor or none, unless the output is dynamic.
  std::vector<Tensor> outs() const;
  Tensor out() const { return outs().empty() ? Tensor() : outs().front(); }
  /// Where each output goes, if none is dynamic. Those that were not given are undefined.
  std::vector<Tensor> out_of_each() const;

  const ops::Attribute& attribute(std::string_view name) const {
    return attributes_.find(name)->second;
  }
  template <class T>
  const T& get(std::string_view name) const {
    return std::get<T>(attribute(name));
  }
  DType dtype_of(const ops::Port& output) const;

 private:
  void check_attributes(const ops::Attributes& given, bool by_full_name);
  void check_input(const ops::Port& port);
  void check_options(const ops::Attributes& given) const;

  const ops::Schema& schema_;
  const ops::TensorInfos& inputs_;
  const ops::RunOptions& options_;
  ops::Attributes attributes_;
  std::map<std::string, DType, std::less<>> bound_types_;
};

/// The outputs' shapes, in the schema's order. A dynamic or optional output comes last, and takes
/// any that remain.
using OutputShapes = std::vector<std::optional<Shape>>;

struct Operator {
  ops::Schema schema;
  /// Checks what the schema cannot, and gives the outputs' shapes. It also runs before `run`.
  OutputShapes (*infer)(const Arguments&);
  std::vector<Tensor> (*run)(const Arguments&);
};

/// The operators of all families. src/generated/families.cpp defines it.
std::vector<Operator> all_operators();

/// Throws unless the generator is of one of these streams.
void check_stream(const GeneratorBase& generator, std::initializer_list<std::string_view> streams);

/// The shape of the first input, for an operator that works element by element.
inline OutputShapes infer_like_input(const Arguments& arguments) {
  return {arguments.info(arguments.schema().inputs.front().name).shape};
}

/// A typed function's result as the list of its outputs.
inline std::vector<Tensor> tensors_of(const Tensor& result) { return {result}; }

template <size_t Count>
std::vector<Tensor> tensors_of(const std::array<Tensor, Count>& results) {
  return {results.begin(), results.end()};
}

template <class Range>
std::vector<DType> list_of(const Range& dtypes) {
  return {dtypes.begin(), dtypes.end()};
}

}  // namespace samebits::detail
