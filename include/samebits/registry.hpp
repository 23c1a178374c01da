#pragma once

// The one description of each operator, and running operators by name.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "samebits/generator_base.hpp"
#include "samebits/tensor.hpp"

namespace samebits::ops {

/// A dimension that inference does not know.
inline constexpr int64_t kUnknown = -1;

enum class Arity {
  Required,
  Optional,
  Dynamic,  ///< A list of tensors.
};

enum class Form { Any, OneElement, Vector };

/// Which arrays of another dtype the operator's own framework rounds to float32.
enum class Rounds { Nothing, Floats, Reals };

/// An input or an output.
struct Port {
  std::string name;
  /// The name of a type variable. An output may name a dtype attribute instead.
  std::string type;
  std::string doc;
  Arity arity = Arity::Required;
  Form form = Form::Any;
  /// What the command line passes when the option is left out.
  Tensor fallback{};
  /// The dtype that a literal of numbers takes. None: it stays int64 or float64.
  std::optional<DType> literal{};
  /// Whether the input may be a number or a tensor, like normal's mean. A lone number then keeps
  /// its precision, and so does a list if the result is float64.
  bool operand = false;
  Rounds rounds = Rounds::Nothing;
  /// Whether its bits are read as unsigned, so that a literal may reach 2^64-1.
  bool unsigned_bits = false;
  /// For an output: whether RunOptions::out may hold it.
  bool takes_out = true;
  /// Whether it is compared with the operator's other inputs in their common dtype. A literal of
  /// integers then stays int64, and one of floats stays float64 beside an array of float64.
  bool promotes = false;
  /// Whether it says where the random numbers come from, so that a generator stands in for it.
  bool in_key = false;
  /// Whether the command line refuses a negative number, which would be read as a very large one.
  bool non_negative = false;
  /// Whether only the outputs of its type need its values. For the others, the command line takes a
  /// shape and a dtype in its place.
  bool shape_suffices = false;
};

/// Ports with the same variable have the same dtype.
struct TypeVariable {
  std::string name;
  std::vector<DType> dtypes;
};

enum class AttributeType { Bool, Int, Float, String, DType, Ints, NumberOrString };

/// A type in words, such as "number or string".
SAMEBITS_API std::string_view type_name(AttributeType type);

/// An attribute's value. An integer serves as a Float, and a name as a DType. std::monostate is the
/// same as leaving the attribute out.
using Attribute =
    std::variant<std::monostate, bool, int64_t, double, std::string, DType, std::vector<int64_t>>;

struct AttributeSpec {
  std::string name;
  AttributeType type;
  std::string doc;
  bool required = false;
  Attribute default_value{};
  /// What a DType attribute may be.
  std::vector<DType> dtypes{};
  /// For an Int: the dynamic inputs have this many tensors each.
  bool counts_dynamic = false;
  /// Whether a generator stands in for it, as with Port::in_key.
  bool in_key = false;
  /// Whether the default holds only in a call by the operator's full name, as graphs make it.
  bool default_needs_full_name = false;
};

/// What RunOptions::region means to an operator.
enum class RegionMode {
  None,
  /// The result is that slice of the output, at the cost of the slice. A front may so compute a
  /// large output piece by piece.
  Slice,
  /// The operator's doc says what it means, such as which region of a whole tensor the input holds.
  ByOperator,
};

struct Schema {
  /// The full name, such as "StatelessNormal".
  std::string name;
  /// The command line's subcommand, such as "normal".
  std::string short_name;
  std::string doc;
  std::vector<TypeVariable> types;
  std::vector<Port> inputs;
  std::vector<AttributeSpec> attributes;
  std::vector<Port> outputs;
  RegionMode region_mode = RegionMode::None;
  /// The stream of the generators that RunOptions::generator may be, or empty if there are none.
  std::string stream{};
};

/// What is known of a tensor before it exists.
struct TensorInfo {
  DType dtype = DType::Float32;
  /// Sizes may be kUnknown. None: the rank is unknown too.
  std::optional<Shape> shape{};
  /// The value of a constant input.
  Tensor value{};

  static TensorInfo constant(const Tensor& value) { return {value.dtype(), value.shape(), value}; }
};

/// Tensors by the name of their port. A port that is not dynamic has a list of one.
using Tensors = std::map<std::string, std::vector<Tensor>, std::less<>>;
using TensorInfos = std::map<std::string, std::vector<TensorInfo>, std::less<>>;
using Attributes = std::map<std::string, Attribute, std::less<>>;

struct RunOptions {
  /// Compute only this region of the output, where the schema has regions. For a dropout, it is the
  /// region of global_shape that x holds.
  Region region{};
  Execution execution{};
  /// A generator to draw from and advance. Leave out the inputs and attributes that are `in_key`.
  GeneratorBase* generator = nullptr;
  /// Where outputs go, by their names. The rules are those of the typed functions' `out`.
  Tensors out{};
};

SAMEBITS_API std::vector<std::string> names();
/// The functions here take an operator's name or its short name.
SAMEBITS_API const Schema& schema(std::string_view name);

/// The outputs' dtypes and shapes, without computing them.
SAMEBITS_API TensorInfos infer(std::string_view name, const TensorInfos& inputs,
                               const Attributes& attributes = {}, const RunOptions& options = {});

SAMEBITS_API Tensors run(std::string_view name, const Tensors& inputs,
                         const Attributes& attributes = {}, const RunOptions& options = {});

/// For front ends: numbers that a user typed, held as int64, uint64 or float64, in the dtype that
/// the input gives them. `result` is the operator's dtype attribute, if it has one. For an input
/// that promotes, it is float64 if another input is an array of float64.
SAMEBITS_API Tensor from_literal(const Port& input, const Tensor& numbers,
                                 DType result = DType::Float32);
/// For front ends: an array, rounded to float32 where the operator's own framework would round it.
SAMEBITS_API Tensor from_array(const Port& input, const Tensor& array);

}  // namespace samebits::ops
