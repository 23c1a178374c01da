// samebits._core. The package's functions pass their arguments here by position.

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "arrays.hpp"
#include "registry.hpp"

namespace samebits::python {
namespace {

using nb::handle;

const ops::Port& port(std::string_view op, std::string_view name) {
  const std::vector<ops::Port>& inputs = ops::schema(op).inputs;
  return *std::find_if(inputs.begin(), inputs.end(),
                       [&](const ops::Port& p) { return p.name == name; });
}

template <class F>
auto without_gil(const F& f) {
  const nb::gil_scoped_release released;
  return f();
}

/// `source` is a Generator, or a tuple for read_stream.
template <class Stateless, class Stateful>
auto draw(std::string_view function, handle source, const Stateless& stateless,
          const Stateful& stateful) {
  if (PyTuple_Check(source.ptr())) {
    const Stream stream = read_stream(function, source);
    return without_gil([&] { return stateless(stream); });
  }
  auto& generator = nb::cast<Generator&>(source);
  return without_gil([&] { return stateful(generator); });
}

/// The arguments that all the fill functions have.
template <class Options>
struct FillCall {
  FillCall(std::string_view function, handle sizes, handle dtype, handle region, handle out)
      : arrays(function), shape(arrays.argument("shape", sizes).shape()) {
    options.dtype = arrays.dtype(arrays.argument("dtype", dtype));
    options.region = arrays.argument("region", region).region(shape.rank());
    options.out = arrays.output(arrays.argument("out", out));
    options.execution = arrays.execution();
  }

  Operand operand(std::string_view name, handle value, const ops::Port& port) {
    Operand result = arrays.operand(arrays.argument(name, value), port, options.dtype);
    options.execution = arrays.execution();
    // Even an operand of rank 0 says where the caller wants the result.
    if (!options.out.defined()) options.execution.device = arrays.device();
    return result;
  }

  Arrays arrays;
  Shape shape;
  Options options;
};

nb::object py_normal(handle source, handle shape, handle mean, handle std, handle dtype,
                     handle region, handle out) {
  static const ops::Port& mean_port = port("normal", "mean");
  static const ops::Port& std_port = port("normal", "std");
  FillCall<NormalOptions> call("normal", shape, dtype, region, out);
  call.arrays.look_ahead(mean, call.arrays.argument("std", std));
  call.options.mean = call.operand("mean", mean, mean_port);
  call.options.std = call.operand("std", std, std_port);
  const Tensor y = draw(
      "normal", source, [&](const Stream& s) { return normal(call.shape, s, call.options); },
      [&](Generator& g) { return g.normal(call.shape, call.options); });
  return call.arrays.result(y, out);
}

nb::object py_uniform(handle source, handle shape, handle low, handle high, handle dtype,
                      handle region, handle out) {
  FillCall<UniformOptions> call("uniform", shape, dtype, region, out);
  call.options.low = call.arrays.argument("low", low).number();
  call.options.high = call.arrays.argument("high", high).number();
  const Tensor y = draw(
      "uniform", source, [&](const Stream& s) { return uniform(call.shape, s, call.options); },
      [&](Generator& g) { return g.uniform(call.shape, call.options); });
  return call.arrays.result(y, out);
}

nb::object py_randint(handle source, handle shape, handle low, handle high, handle dtype,
                      handle region, handle out) {
  FillCall<RandintOptions> call("randint", shape, dtype, region, out);
  const auto from = call.arrays.argument("low", low).optional_integer();
  const auto to = call.arrays.argument("high", high).optional_integer();
  const Tensor y = draw(
      "randint", source,
      [&](const Stream& s) { return randint(call.shape, from, to, s, call.options); },
      [&](Generator& g) { return g.randint(call.shape, from, to, call.options); });
  return call.arrays.result(y, out);
}

nb::object py_bernoulli(handle source, handle shape, handle probability, handle dtype,
                        handle region, handle out) {
  static const ops::Port& p_port = port("bernoulli", "p");
  FillCall<BernoulliOptions> call("bernoulli", shape, dtype, region, out);
  const Operand p = call.operand("p", probability, p_port);
  const Tensor y = draw(
      "bernoulli", source,
      [&](const Stream& s) { return bernoulli(call.shape, p, s, call.options); },
      [&](Generator& g) { return g.bernoulli(call.shape, p, call.options); });
  return call.arrays.result(y, out);
}

/// The result goes to the device of `beside`, if that is an array.
nb::object py_randperm(handle source, handle count, handle dtype, handle beside) {
  Arrays arrays("randperm");
  const int64_t n = arrays.argument("n", count).integer();
  RandpermOptions options{.dtype = arrays.dtype(arrays.argument("dtype", dtype))};
  const Device device = arrays.output(arrays.argument("beside", beside)).device();
  options.execution = arrays.execution();
  options.execution.device = device;
  return arrays.result(draw(
      "randperm", source, [&](const Stream& s) { return randperm(n, s, options); },
      [&](Generator& g) { return g.randperm(n, options); }));
}

nb::object py_dropout(handle source, handle array, handle probability, handle noise_shape,
                      handle global_shape, handle region, handle dim_order, handle storage_offset,
                      handle out) {
  static const ops::Port& x_port = port("dropout", "x");
  Arrays arrays("dropout");
  DropoutOptions options;
  options.out = arrays.output(arrays.argument("out", out));
  const Tensor x = arrays.input(arrays.argument("x", array), x_port);
  const double p = arrays.argument("p", probability).number();
  options.noise_shape = arrays.argument("noise_shape", noise_shape).noise_shape(true);
  options.global_shape = arrays.argument("global_shape", global_shape).optional_shape();
  options.region = arrays.argument("region", region).region(x.rank());
  options.dim_order = arrays.argument("dim_order", dim_order).optional_shape();
  options.storage_offset = arrays.argument("storage_offset", storage_offset).integer();
  options.execution = arrays.execution();
  const auto [y, mask] = draw(
      "dropout", source, [&](const Stream& s) { return dropout(x, p, s, options); },
      [&](Generator& g) { return g.dropout(x, p, options); });
  return nb::make_tuple(arrays.result(y, out), arrays.result(mask));
}

nb::object py_dropout_backward(handle gradient, handle packed, handle probability,
                               handle noise_shape, handle out) {
  static const ops::Port& dy_port = port("dropout-backward", "grad_y");
  static const ops::Port& mask_port = port("dropout-backward", "mask");
  Arrays arrays("dropout_backward");
  DropoutBackwardOptions options;
  options.out = arrays.output(arrays.argument("out", out));
  arrays.look_ahead(gradient, arrays.argument("mask", packed));
  const Tensor dy = arrays.input(arrays.argument("dy", gradient), dy_port);
  const Tensor mask = arrays.input(arrays.argument("mask", packed), mask_port);
  const double p = arrays.argument("p", probability).number();
  options.noise_shape = arrays.argument("noise_shape", noise_shape).noise_shape(true);
  options.execution = arrays.execution();
  return arrays.result(without_gil([&] { return dropout_backward(dy, mask, p, options); }), out);
}

nb::object py_unpack_mask(handle packed, handle sizes) {
  Arrays arrays("unpack_mask");
  const Tensor mask =
      arrays.input(arrays.argument("mask", packed), port("dropout-backward", "mask"));
  const Shape shape = arrays.argument("shape", sizes).shape();
  const Execution execution = arrays.execution();
  return arrays.result(without_gil([&] { return unpack_mask(mask, shape, execution); }));
}

nb::object py_tfjs_dropout(handle array, handle probability, handle noise_shape, handle seed,
                           handle out) {
  static const ops::Port& x_port = port("tfjs-dropout", "x");
  Arrays arrays("tfjs_dropout");
  TfjsDropoutOptions options;
  options.out = arrays.output(arrays.argument("out", out));
  const Tensor x = arrays.input(arrays.argument("x", array), x_port);
  const double rate = arrays.argument("rate", probability).number();
  // At rate 0 TF.js looks at neither.
  if (rate != 0) {
    options.noise_shape = arrays.argument("noise_shape", noise_shape).noise_shape(false);
    const Argument given = arrays.argument("seed", seed);
    if (PyBool_Check(seed.ptr())) given.wrong_type("a number or a string");
    if (PyUnicode_Check(seed.ptr())) {
      options.seed = given.text();
    } else if (!given.is_none()) {
      options.seed = given.number();
    }
  }
  options.execution = arrays.execution();
  return arrays.result(without_gil([&] { return tfjs_dropout(x, rate, options); }), out);
}

nb::object py_boosted_trees_bucketize(handle value_lists, handle boundary_lists, handle out) {
  Arrays arrays("boosted_trees_bucketize");
  const ops::Port& feature_port = port("boosted-trees-bucketize", "float_values");
  const auto read = [&](std::string_view name, handle list, const auto& convert) {
    std::vector<Tensor> tensors;
    for (const handle item :
         arrays.argument(name, list).items("a list with a vector for each feature")) {
      const std::string label = detail::concat(name, " of feature ", tensors.size());
      tensors.push_back(convert(arrays.argument(label, item)));
    }
    return tensors;
  };
  const auto input = [&](const Argument& item) { return arrays.input(item, feature_port); };
  const std::vector<Tensor> values = read("values", value_lists, input);
  const std::vector<Tensor> boundaries = read("boundaries", boundary_lists, input);
  BoostedTreesBucketizeOptions options;
  const nb::tuple outs =
      out.is_none() ? nb::tuple() : arrays.argument("out", out).items("a list of arrays");
  if (!out.is_none() && outs.size() != values.size()) {
    arrays.argument("out", out).wrong_value(detail::concat("a list of ", values.size(), " arrays"));
  }
  options.out = read("out", outs, [&](const Argument& item) { return arrays.output(item); });
  options.execution = arrays.execution();
  const std::vector<Tensor> buckets =
      without_gil([&] { return boosted_trees_bucketize(values, boundaries, options); });
  nb::list results;
  for (size_t f = 0; f < buckets.size(); ++f) {
    results.append(out.is_none() ? arrays.result(buckets[f]) : arrays.result(buckets[f], outs[f]));
  }
  return out.is_none() ? nb::object(results) : nb::borrow(out);
}

nb::object py_bucketize(handle array, handle limits, handle right, handle dtype, handle out) {
  static const ops::Port& x_port = port("bucketize", "x");
  Arrays arrays("bucketize");
  BucketizeOptions options{.right = arrays.argument("right", right).flag(),
                           .dtype = arrays.dtype(arrays.argument("dtype", dtype)),
                           .out = arrays.output(arrays.argument("out", out))};
  arrays.look_ahead(array, arrays.argument("boundaries", limits));
  const Tensor x = arrays.input(arrays.argument("x", array), x_port);
  const Tensor boundaries = arrays.input(arrays.argument("boundaries", limits), x_port);
  options.execution = arrays.execution();
  return arrays.result(without_gil([&] { return bucketize(x, boundaries, options); }), out);
}

nb::object py_sequence_mask(handle array, handle maxlen, handle dtype, handle out) {
  static const ops::Port& x_port = port("sequence-mask", "X");
  Arrays arrays("sequence_mask");
  SequenceMaskOptions options{
      .maxlen = arrays.argument("maxlen", maxlen).optional_integer().value_or(-1),
      .dtype = arrays.dtype(arrays.argument("dtype", dtype)),
      .out = arrays.output(arrays.argument("out", out))};
  const Tensor lengths = arrays.input(arrays.argument("lengths", array), x_port);
  options.execution = arrays.execution();
  return arrays.result(without_gil([&] { return sequence_mask(lengths, options); }), out);
}

void bind_generator(nb::module_& module) {
  nb::class_<Generator>(module, "Generator")
      .def("__init__",
           [](Generator* self, const nb::tuple& stream) {
             new (self) Generator(read_stream("Generator", stream));
           })
      .def("seed", &Generator::seed)
      .def("offset", &Generator::offset)
      .def("gpu", &Generator::gpu)
      .def("torch_version", &Generator::torch_version)
      .def(
          "manual_seed",
          [](Generator& self, handle seed) {
            self.manual_seed(Argument("manual_seed", "seed", seed).seed());
          },
          nb::arg().none())
      .def(
          "set_offset",
          [](Generator& self, handle offset) {
            self.set_offset(Argument("Generator", "offset", offset).offset());
          },
          nb::arg().none())
      .def("get_state",
           [](const Generator& self) {
             const auto state = self.get_state();
             return nb::bytes(state.data(), state.size());
           })
      .def("set_state", [](Generator& self, const nb::bytes& state) {
        self.set_state({static_cast<const uint8_t*>(state.data()), state.size()});
      });
}

void bind_runtime(nb::module_& module) {
  define(
      module, "set_num_threads", +[](handle n) {
        const Argument count("set_num_threads", "n", n);
        if (count.integer() != static_cast<int>(count.integer()))
          count.wrong_value("from 0 to 1024");
        set_num_threads(static_cast<int>(count.integer()));
      });
  define(
      module, "set_cpu_target",
      +[](handle name) { set_cpu_target(Argument("set_cpu_target", "name", name).text()); });
  module.def("num_threads", num_threads);
  module.def("cpu_targets", cpu_targets);
  module.def("cpu_target", cpu_target);
  module.def("cuda_device_count", cuda_device_count);
  const auto as_tuple = [](const Gpu& gpu) {
    return nb::make_tuple(gpu.name, gpu.sms, gpu.threads_per_sm);
  };
  module.def(
      "find_gpu",
      [=](handle name) { return as_tuple(find_gpu(Argument("find_gpu", "name", name).text())); },
      nb::arg().none());
  module.def("gpus", [=] {
    nb::list all;
    for (const Gpu& gpu : gpus()) all.append(as_tuple(gpu));
    return all;
  });
  module.def("build_info", [] {
    const BuildInfo info = build_info();
    return nb::make_tuple(info.version, info.compiler, info.highway, info.openmp, info.cuda);
  });
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const std::array types = {PyExc_ValueError, PyExc_TypeError, PyExc_MemoryError,
                              PyExc_RuntimeError};
    // A message may quote text that is not UTF-8.
    PyErr_Format(types[static_cast<size_t>(error.kind())], "%s", error.what());
  }
}

}  // namespace
}  // namespace samebits::python

NB_MODULE(_core, module) {
  using namespace samebits::python;
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  import_numpy();
  define(module, "normal", py_normal);
  define(module, "uniform", py_uniform);
  define(module, "randint", py_randint);
  define(module, "bernoulli", py_bernoulli);
  define(module, "randperm", py_randperm);
  define(module, "dropout", py_dropout);
  define(module, "dropout_backward", py_dropout_backward);
  define(module, "unpack_mask", py_unpack_mask);
  define(module, "tfjs_dropout", py_tfjs_dropout);
  define(module, "boosted_trees_bucketize", py_boosted_trees_bucketize);
  define(module, "bucketize", py_bucketize);
  define(module, "sequence_mask", py_sequence_mask);
  bind_generator(module);
  bind_runtime(module);
  bind_registry(module);
}
