#include <algorithm>
#include <cctype>
#include <iostream>

#include "commands.hpp"
#include "core/element.hpp"
#include "core/shapes.hpp"
#include "input.hpp"
#include "literal.hpp"
#include "output.hpp"
#include "summary.hpp"

namespace samebits::cli {
namespace {

/// How much of a random tensor is in memory at once.
constexpr int64_t kChunkBytes = int64_t{32} << 20;

template <class F>
auto for_option(std::string_view name, const F& read) {
  try {
    return read();
  } catch (const Error& error) {
    fail_value(option_name(name), ": ", error.what());
  }
}

Tensor file_or_literal(const std::string& text, LiteralKind kind) {
  return names_a_file(text) ? only_tensor(load_file(text), text).tensor : parse_literal(text, kind);
}

Tensor one_number(const std::string& text, LiteralKind kind) {
  Tensor number = file_or_literal(text, kind);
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
      return integers(one_number(text, LiteralKind::Numbers), text)[0];
    case ops::AttributeType::Float:
      return real(one_number(text, LiteralKind::Reals));
    case ops::AttributeType::DType:
      return parse_dtype(text);
    case ops::AttributeType::Ints:
      return integers(file_or_literal(text, LiteralKind::Sizes), text);
    case ops::AttributeType::NumberOrString:
      return number_or_string(text);
    default:
      return text;
  }
}

Tensor read_file(const ops::Schema& schema, const ops::Port& port, const std::string& path,
                 DType result) {
  const NamedTensor named = only_tensor(load_file(path), path);
  if (named.is_text) return ops::from_literal(port, named.tensor, result);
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

LiteralKind literal_kind(const ops::Port& port) {
  if (port.literal && is_floating(*port.literal) && !port.promotes) return LiteralKind::Reals;
  const bool sizes =
      port.form == ops::Form::Vector && port.literal == DType::Int64 && !port.unsigned_bits;
  return sizes ? LiteralKind::Sizes : LiteralKind::Numbers;
}

Tensor read_literal(const ops::Port& port, const std::string& text, DType result) {
  const Tensor numbers = parse_literal(text, literal_kind(port));
  if (port.name == "offset" && numbers.dtype() == DType::Int64) {
    for (const int64_t offset : numbers.values<int64_t>()) {
      if (offset < 0) fail_value("offset must be from 0 to 2^64 - 1, got ", offset);
    }
  }
  Tensor value = ops::from_literal(port, numbers, result);
  if (numbers.rank() > 0 || port.form != ops::Form::Vector) return value;
  if (!port.fallback.defined() || value.dtype() != DType::Int64) return detail::expand(value, {1});
  // A lone number is the last entry of the fallback: an offset of 8 is [0, 8].
  Tensor filled = port.fallback.to(DType::Int64);
  filled.values<int64_t>().back() = value.values<int64_t>()[0];
  return filled;
}

class Command {
 public:
  Command(const ops::Schema& schema, const OperatorOptions& options)
      : schema_(schema), metadata_(describe(schema, options)) {
    read_attributes(options);
    read_inputs(options);
    if (draws_a_mask(schema)) read_mask_shape(options);
    region_ = for_option("region", [&] { return parse_region(options.region); });
    describe_outputs();
  }

  void print() const {
    const bool piecemeal = schema_.has_regions && bytes() > kChunkBytes;
    const std::vector<Tensor> whole = piecemeal ? std::vector<Tensor>() : run(region_);
    for (size_t i = 0; i < outputs_.size(); ++i) {
      const TensorHeader& output = outputs_[i];
      const std::string text = summarize(output.dtype, output.shape, [&](const Shape& at) {
        Region one;
        for (int axis = 0; axis < at.rank(); ++axis) {
          const int64_t index = at[axis] + (piecemeal ? start_[axis] : 0);
          one.push_back({index, index + 1});
        }
        const Tensor element = piecemeal ? run(one)[0] : whole[i].slice(one);
        return detail::load_encoded(element.data(), item_size(output.dtype));
      });
      std::cout << concat(output.name, ": ", output.dtype, " ", output.shape, "\n", text, "\n");
    }
  }

  void write(const std::string& path) const {
    const std::string header = header_for(path, outputs_, metadata_);
    // The arguments are checked before the disk is touched.
    const bool chunked = schema_.has_regions && bytes() > kChunkBytes;
    const std::vector<Tensor> whole = run(chunked ? Region{{0, 0}} : region_);
    OutputFile file(path, bytes() + std::min<int64_t>(std::ssize(header), INT64_MAX - bytes()));
    file.write(header.data(), std::ssize(header));
    if (chunked) {
      Region part;
      write_chunks(file, part, bytes());
    } else {
      for (const Tensor& tensor : whole) file.write(tensor.data(), tensor.nbytes());
    }
    file.commit();
  }

 private:
  void read_attributes(const OperatorOptions& options) {
    for (const ops::AttributeSpec& spec : schema_.attributes) {
      if (const auto given = options.values.find(spec.name); given != options.values.end()) {
        attributes_[spec.name] =
            for_option(spec.name, [&] { return read_attribute(spec, given->second[0]); });
      } else if (spec.name == "gpu") {
        attributes_[spec.name] = std::string();
      } else if (spec.counts_dynamic) {
        attributes_[spec.name] = int64_t{std::ssize(options.values.at(schema_.inputs[0].name))};
      }
    }
  }

  void read_inputs(const OperatorOptions& options) {
    const auto dtype = attributes_.find("dtype");
    DType result = dtype == attributes_.end() ? DType::Float32 : std::get<DType>(dtype->second);
    for (const ops::Port& port : schema_.inputs) {
      if (!port.promotes || !names_a_file(options.values.at(port.name)[0])) continue;
      const std::string& path = options.values.at(port.name)[0];
      const NamedTensor named =
          for_option(port.name, [&] { return only_tensor(load_file(path), path); });
      if (!named.is_text && named.tensor.dtype() == DType::Float64) result = DType::Float64;
    }
    for (const ops::Port& port : schema_.inputs) {
      const auto given = options.values.find(port.name);
      if (given == options.values.end()) {
        if (port.fallback.defined()) inputs_[port.name] = {port.fallback};
        continue;
      }
      for (const std::string& text : given->second) {
        inputs_[port.name].push_back(for_option(port.name, [&] {
          return names_a_file(text) ? read_file(schema_, port, text, result)
                                    : read_literal(port, text, result);
        }));
      }
    }
  }

  void read_mask_shape(const OperatorOptions& options) {
    if (inputs_.contains("x") == options.mask_shape.has_value())
      fail_value(options.mask_shape ? "give --x or --shape, not both"
                                    : "--x is required, or --shape for the mask alone");
    if (options.mask_dtype && !options.mask_shape)
      fail_value("--dtype goes with --shape; x has its own");
    if (!options.mask_shape) return;
    const std::string& text = *options.mask_shape;
    const Shape shape = for_option(
        "shape", [&] { return Shape(integers(file_or_literal(text, LiteralKind::Sizes), text)); });
    const DType dtype =
        for_option("dtype", [&] { return parse_dtype(options.mask_dtype.value_or("float32")); });
    inputs_["x"] = {detail::expand(Tensor::scalar<uint8_t>(0).to(dtype), shape)};
    first_output_ = 1;
  }

  std::span<const ops::Port> ports() const {
    return std::span(schema_.outputs).subspan(first_output_);
  }

  void describe_outputs() {
    ops::TensorInfos infos;
    for (const auto& [name, tensors] : inputs_) {
      for (const Tensor& tensor : tensors) infos[name].push_back(ops::TensorInfo::constant(tensor));
    }
    // A slice of the output is cut here, since the chunks need to know where it starts.
    const Region slice = schema_.has_regions ? region_ : Region();
    const ops::TensorInfos inferred =
        ops::infer(schema_.short_name, infos, attributes_,
                   {.region = schema_.has_regions ? Region() : region_});
    for (const ops::Port& port : ports()) {
      const auto& list = inferred.at(port.name);
      for (size_t i = 0; i < list.size(); ++i) {
        const detail::Box box = detail::resolve(slice, list[i].shape.value());
        start_ = box.start;
        outputs_.push_back(
            {port.arity == ops::Arity::Dynamic ? concat(port.name, ".", i) : port.name,
             list[i].dtype, box.shape});
      }
    }
  }

  int64_t bytes() const {
    int64_t total = 0;
    for (const TensorHeader& output : outputs_)
      total += detail::checked_bytes(output.shape, output.dtype);
    return total;
  }

  std::vector<Tensor> run(const Region& region) const {
    const ops::Tensors results =
        ops::run(schema_.short_name, inputs_, attributes_, {.region = region});
    std::vector<Tensor> all;
    for (const ops::Port& port : ports()) {
      all.insert(all.end(), results.at(port.name).begin(), results.at(port.name).end());
    }
    return all;
  }

  /// Writes the `bytes` that lie under the leading slices in `part`, cutting the next axis.
  void write_chunks(OutputFile& file, Region& part, int64_t bytes) const {
    const Shape& shape = outputs_[0].shape;
    const auto axis = static_cast<int>(part.size());
    const int64_t row_bytes = bytes / shape[axis];
    const int64_t rows = std::max<int64_t>(kChunkBytes / row_bytes, 1);
    for (int64_t row = 0; row < shape[axis]; row += rows) {
      part.resize(axis);
      part.push_back({start_[axis] + row, start_[axis] + std::min(row + rows, shape[axis])});
      if (row_bytes > kChunkBytes) {
        write_chunks(file, part, row_bytes);
        continue;
      }
      for (int rest = axis + 1; rest < shape.rank(); ++rest)
        part.push_back({start_[rest], start_[rest] + shape[rest]});
      const Tensor chunk = run(part)[0];
      file.write(chunk.data(), chunk.nbytes());
    }
  }

  const ops::Schema& schema_;
  ops::Attributes attributes_;
  ops::Tensors inputs_;
  Metadata metadata_;
  size_t first_output_ = 0;
  Region region_;
  /// Where the region starts.
  Shape start_;
  std::vector<TensorHeader> outputs_;
};

}  // namespace

std::string option_name(std::string_view name) {
  std::string option = "--";
  for (const char c : name) {
    const bool upper = std::isupper(static_cast<unsigned char>(c)) != 0;
    if (c == '_' || (upper && option.size() > 2)) option += '-';
    if (c != '_') option += static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  }
  return option;
}

bool draws_a_mask(const ops::Schema& schema) {
  return schema.outputs.size() > 1 && schema.outputs[1].name == "mask";
}

void run_operator(const ops::Schema& schema, const OperatorOptions& options) {
  const Command command(schema, options);
  options.output ? command.write(*options.output) : command.print();
}

}  // namespace samebits::cli
