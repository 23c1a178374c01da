// Calls by name, and the schemas.

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "bindings/module.hpp"

namespace samebits::python {
namespace {

template <class Item>
const Item* find_named(const std::vector<Item>& items, std::string_view name) {
  const auto found =
      std::find_if(items.begin(), items.end(), [&](const Item& i) { return i.name == name; });
  return found == items.end() ? nullptr : &*found;
}

template <class F>
void for_each_entry(const Argument& dictionary, const F& f) {
  if (dictionary.is_none()) return;
  if (!nb::hasattr(dictionary.value(), "items")) dictionary.wrong_type("a dict");
  for (const handle entry : dictionary.value().attr("items")()) {
    const nb::object key = entry[0];
    const nb::object value = entry[1];
    if (!value.is_none()) f(dictionary.with(key).text(), value);
  }
}

ops::Attribute read_attribute(Arrays& arrays, const Argument& value, ops::AttributeType type) {
  switch (type) {
    case ops::AttributeType::Bool:
      return value.flag();
    case ops::AttributeType::Int:
      return value.integer();
    case ops::AttributeType::Float:
      return value.number();
    case ops::AttributeType::String:
      return value.gpu();
    case ops::AttributeType::DType:
      return arrays.dtype(value);
    case ops::AttributeType::Ints: {
      const bool one_size = PyLong_Check(value.value().ptr());
      const Shape sizes = one_size ? value.shape() : value.noise_shape(true).value_or(Shape{});
      return std::vector<int64_t>(sizes.begin(), sizes.end());
    }
    case ops::AttributeType::NumberOrString:
      if (PyBool_Check(value.value().ptr())) value.wrong_type("a number or a string");
      if (PyUnicode_Check(value.value().ptr())) return value.text();
      return value.number();
  }
  return {};
}

/// One call by name. Names that the schema lacks are passed on, for the registry to refuse.
class NamedCall {
 public:
  NamedCall(const char* function, handle name, handle attributes)
      : name_(Argument(function, "name", name).text()),
        schema_(ops::schema(name_)),
        arrays_(name_) {
    for_each_entry(
        arrays_.argument("attrs", attributes), [&](const std::string& key, handle value) {
          const ops::AttributeSpec* spec = find_named(schema_.attributes, key);
          attributes_[key] =
              spec == nullptr ? ops::Attribute()
                              : read_attribute(arrays_, arrays_.argument(key, value), spec->type);
        });
  }

  /// `generator` is None or a GeneratorBase, and `out` None or a dict.
  nb::dict run(handle inputs, handle generator, handle out, handle region) {
    ops::RunOptions options;
    std::map<std::string, nb::tuple> given;
    for_each_entry(arrays_.argument("out", out), [&](const std::string& key, handle value) {
      const ops::Port* port = find_named(schema_.outputs, key);
      const Argument argument = arrays_.argument("out", value);
      const bool dynamic = port != nullptr && port->arity == ops::Arity::Dynamic;
      given[key] = dynamic ? argument.items("a list of arrays") : nb::make_tuple(value);
      auto& list = options.out[key];
      for (const handle item : given[key]) list.push_back(arrays_.output(argument.with(item)));
    });
    auto tensors = read<ops::Tensors>(
        inputs, [&](const Argument& item, const ops::Port& port) { return tensor(item, port); });
    if (!region.is_none()) options.region = read_region(region, tensors, options.out);
    options.execution = arrays_.execution();
    if (!generator.is_none()) options.generator = &nb::cast<GeneratorBase&>(generator);
    arrays_.names_storage_offset = attributes_.contains("storage_offset");
    const bool names_release =
        generator.is_none()
            ? attributes_.contains("torch_version")
            : nb::cast<bool>(nb::getattr(generator, "names_release", nb::bool_(true)));
    if (!names_release) arrays_.expect_installed_release();
    const ops::Tensors outputs =
        without_gil([&] { return ops::run(name_, tensors, attributes_, options); });
    return write(outputs, [&](const Tensor& output, const std::string& name, size_t index) {
      const auto items = given.find(name);
      if (items == given.end() || index >= items->second.size()) return arrays_.result(output);
      return arrays_.result(output, items->second[index]);
    });
  }

  /// `info_type` is the class TensorInfo(shape, dtype).
  nb::dict infer(handle inputs, handle info_type) {
    const auto infos = read<ops::TensorInfos>(inputs, [&](const Argument& item,
                                                          const ops::Port& port) {
      if (!nb::isinstance(item.value(), info_type))
        return ops::TensorInfo::constant(tensor(item, port));
      return ops::TensorInfo{arrays_.dtype(item.with(nb::object(item.value().attr("dtype")))),
                             item.with(nb::object(item.value().attr("shape"))).noise_shape(true)};
    });
    return write(ops::infer(name_, infos, attributes_), [&](const ops::TensorInfo& info,
                                                            const auto&...) {
      const nb::object shape =
          info.shape
              ? nb::object(nb::tuple(nb::cast(std::vector(info.shape->begin(), info.shape->end()))))
              : nb::none();
      return info_type(shape, dtype_name(info.dtype));
    });
  }

 private:
  /// The first tensor with this name, which is undefined if there is none.
  Tensor& first(ops::Tensors& tensors, const char* name) {
    const auto found = tensors.find(name);
    return found == tensors.end() || found->second.empty() ? none_ : found->second.front();
  }

  std::optional<Shape> sizes_attribute(const char* name) const {
    const auto given = attributes_.find(name);
    if (given == attributes_.end()) return {};
    const auto* sizes = std::get_if<std::vector<int64_t>>(&given->second);
    return sizes == nullptr ? std::nullopt : std::optional<Shape>(*sizes);
  }

  std::optional<Shape> sizes_input(ops::Tensors& inputs, const char* name) {
    const Tensor& sizes = first(inputs, name);
    if (!sizes.defined() || is_floating(sizes.dtype()) || sizes.size() > kMaxRank) return {};
    const Tensor host = sizes.to(Device{}, arrays_.cuda_stream()).to(DType::Int64);
    return Shape(host.values<int64_t>());
  }

  Region read_region(handle region, ops::Tensors& inputs, ops::Tensors& out) {
    const Shape whole =
        sizes_input(inputs, "shape")
            .value_or(sizes_attribute("global_shape").value_or(first(inputs, "x").shape()));
    const Argument argument = arrays_.argument("region", region);
    if (schema_.outputs.front().name == "mask") return arrays_.region(argument, whole);
    return arrays_.region(argument, whole, {&first(inputs, "x"), &first(out, "y")});
  }

  Tensor tensor(const Argument& item, const ops::Port& port) {
    const auto dtype = attributes_.find("dtype");
    const DType* result = dtype == attributes_.end() ? nullptr : std::get_if<DType>(&dtype->second);
    const bool sizes_with_none =
        port.form == ops::Form::Vector && port.arity == ops::Arity::Optional && port.literal &&
        (PyList_Check(item.value().ptr()) || PyTuple_Check(item.value().ptr()));
    if (!sizes_with_none) return arrays_.input(item, port, result != nullptr ? *result : lists_);
    const Shape sizes = item.noise_shape(true).value_or(Shape{});
    return Tensor::of(std::vector(sizes.begin(), sizes.end()));
  }

  template <class Map, class Convert>
  Map read(handle inputs, const Convert& convert) {
    Map map;
    if (nb::hasattr(inputs, "values")) arrays_.look_among(inputs.attr("values")());
    if (schema_.inputs.front().promotes && nb::hasattr(inputs, "values"))
      lists_ = arrays_.promoted_lists(inputs.attr("values")());
    for_each_entry(arrays_.argument("inputs", inputs), [&](const std::string& key, handle value) {
      auto& list = map[key];
      const ops::Port* port = find_named(schema_.inputs, key);
      if (port == nullptr) return;
      const Argument argument = arrays_.argument(key, value);
      const nb::tuple items = port->arity == ops::Arity::Dynamic
                                  ? argument.vectors(key == "float_values")
                                  : nb::make_tuple(value);
      for (const handle item : items) list.push_back(convert(argument.with(item), *port));
    });
    return map;
  }

  template <class Map, class Convert>
  nb::dict write(const Map& outputs, const Convert& convert) const {
    nb::dict result;
    for (const ops::Port& port : schema_.outputs) {
      nb::list items;
      for (const auto& output : outputs.at(port.name))
        items.append(convert(output, port.name, items.size()));
      if (port.arity == ops::Arity::Optional && outputs.at(port.name).empty()) continue;
      result[port.name.c_str()] = port.arity == ops::Arity::Dynamic ? nb::object(items) : items[0];
    }
    return result;
  }

  std::string name_;
  const ops::Schema& schema_;
  Arrays arrays_;
  ops::Attributes attributes_;
  Tensor none_;
  DType lists_ = DType::Float32;
};

nb::tuple dtype_names(const std::vector<DType>& dtypes) {
  nb::list names;
  for (const DType dtype : dtypes) names.append(dtype_name(dtype));
  return nb::tuple(names);
}

nb::list describe(const std::vector<ops::Port>& ports) {
  constexpr std::array kArities = {"required", "optional", "dynamic"};
  nb::list result;
  for (const ops::Port& port : ports) {
    result.append(
        nb::make_tuple(port.name, port.type, kArities[static_cast<size_t>(port.arity)], port.doc));
  }
  return result;
}

nb::object describe(const ops::Attribute& value) {
  return std::visit(
      []<class T>(const T& held) -> nb::object {
        if constexpr (std::is_same_v<T, std::monostate>) {
          return nb::none();
        } else if constexpr (std::is_same_v<T, DType>) {
          return nb::cast(dtype_name(held));
        } else {
          return nb::cast(held);
        }
      },
      value);
}

/// The fields of samebits.ops.Schema.
nb::tuple schema_fields(handle name) {
  const ops::Schema& schema = ops::schema(Argument("schema", "name", name).text());
  nb::dict types;
  for (const ops::TypeVariable& type : schema.types)
    types[type.name.c_str()] = dtype_names(type.dtypes);
  nb::list attributes;
  for (const ops::AttributeSpec& spec : schema.attributes) {
    attributes.append(nb::make_tuple(spec.name, ops::type_name(spec.type), spec.required,
                                     describe(spec.default_value), dtype_names(spec.dtypes),
                                     spec.doc));
  }
  return nb::make_tuple(schema.name, schema.short_name, schema.doc, types, describe(schema.inputs),
                        attributes, describe(schema.outputs));
}

}  // namespace

void bind_registry(nb::module_& module) {
  module.def("op_names", ops::names);
  define(module, "op_schema", schema_fields);
  define(
      module, "op_run",
      +[](handle name, handle inputs, handle attributes, handle generator, handle out,
          handle region) {
        return NamedCall("run", name, attributes).run(inputs, generator, out, region);
      });
  define(
      module, "op_infer", +[](handle name, handle inputs, handle attributes, handle info_type) {
        return NamedCall("infer", name, attributes).infer(inputs, info_type);
      });
}

}  // namespace samebits::python
