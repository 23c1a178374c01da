// samebits._core. The package's functions pass their arguments here by position.

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "call/call.hpp"
#include "calls.hpp"
#include "registry.hpp"
#include "streams/torch_cuda/gpu_table.hpp"
#include "streams/torch_cuda/unfused_dropout.hpp"

namespace samebits::python {
namespace {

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
  const nb::tuple value_items = arrays.argument("values", value_lists).vectors(true);
  const nb::tuple boundary_items = arrays.argument("boundaries", boundary_lists).vectors(false);
  const nb::tuple outs =
      out.is_none() ? nb::tuple() : arrays.argument("out", out).items("a list of arrays");
  for (const nb::tuple& items : {outs, value_items, boundary_items}) arrays.look_among(items);
  const auto read = [&](std::string_view name, const nb::tuple& items, const auto& convert) {
    std::vector<Tensor> tensors;
    handle previous;
    for (const handle item : items) {
      // One array that many features share is converted once.
      if (std::exchange(previous, item).is(item)) {
        tensors.push_back(tensors.back());
        continue;
      }
      const std::string label = detail::concat(name, " of feature ", tensors.size());
      tensors.push_back(convert(arrays.argument(label, item)));
    }
    return tensors;
  };
  const auto input = [&](const Argument& item) { return arrays.input(item, feature_port); };
  const std::vector<Tensor> values = read("values", value_items, input);
  const std::vector<Tensor> boundaries = read("boundaries", boundary_items, input);
  BoostedTreesBucketizeOptions options;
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
  const DType lists = arrays.promoted_lists(nb::make_tuple(array, limits));
  const Tensor x = arrays.input(arrays.argument("x", array), x_port, lists);
  const Tensor boundaries = arrays.input(arrays.argument("boundaries", limits), x_port, lists);
  options.execution = arrays.execution();
  return arrays.result(without_gil([&] { return bucketize(x, boundaries, options); }), out);
}

nb::object py_sequence_mask(handle array, handle maxlen, handle dtype, handle out) {
  static const ops::Port& x_port = port("sequence-mask", "X");
  Arrays arrays("sequence_mask");
  SequenceMaskOptions options{
      .maxlen = maxlen.is_none() ? -1 : arrays.truncated(arrays.argument("maxlen", maxlen)),
      .dtype = arrays.dtype(arrays.argument("dtype", dtype)),
      .out = arrays.output(arrays.argument("out", out))};
  const Tensor lengths = arrays.input(arrays.argument("lengths", array), x_port);
  options.execution = arrays.execution();
  return arrays.result(without_gil([&] { return sequence_mask(lengths, options); }), out);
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
  // For the tests, which run the CUDA kernels on the host.
  module.def("substitute_driver", [](const nb::capsule& driver) {
    detail::cuda::substitute_driver(static_cast<const detail::cuda::Driver*>(driver.data()));
  });
  const auto as_tuple = [](const Gpu& gpu) {
    const nb::object capability =
        gpu.capability ? nb::object(nb::make_tuple(gpu.capability->major, gpu.capability->minor))
                       : nb::none();
    return nb::make_tuple(gpu.name, gpu.sms, gpu.threads_per_sm, capability);
  };
  module.def(
      "find_gpu",
      [=](handle name) { return as_tuple(find_gpu(Argument("find_gpu", "name", name).gpu())); },
      nb::arg().none());
  module.def("gpu_names", [](std::string_view name) {
    const std::string_view own = find_gpu(name).name;
    for (const detail::GpuRow& row : detail::kGpuRows) {
      if (row.gpu.name == own) return row.other_names;
    }
    return std::string_view("");
  });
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

/// What samebits.torch needs to know of the releases.
void bind_releases(nb::module_& module) {
  using namespace detail;
  module.def("torch_versions", torch_versions);
  module.def("torch_rules", [](std::string_view version) {
    const TorchRelease release(version);
    nb::dict rules;
    for (const Change& change : kChanges) rules[nb::cast(change.name)] = release.has(change);
    return rules;
  });
  module.def("take_consulted_rules", [] { return std::exchange(consulted_rules(), 0); });
  module.def("unfused_steps",
             [](std::string_view version, std::string_view dtype, double p, bool alpha) {
               const UnfusedSteps steps = guarded("dropout", [&] {
                 return alpha ? UnfusedSteps::alpha(parse_dtype(dtype), p)
                              : UnfusedSteps::plain(TorchRelease(version), parse_dtype(dtype), p);
               });
               return nb::make_tuple(steps.factor, steps.kept_shift, steps.dropped_shift);
             });
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    const std::array types = {PyExc_ValueError, PyExc_TypeError, PyExc_MemoryError,
                              PyExc_RuntimeError, PyExc_NotImplementedError};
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
  samebits::detail::set_interrupt_check([] {
    const nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  });
  import_numpy();
  bind_torch_cuda(module);
  define(module, "dropout_backward", py_dropout_backward);
  define(module, "unpack_mask", py_unpack_mask);
  define(module, "tfjs_dropout", py_tfjs_dropout);
  define(module, "boosted_trees_bucketize", py_boosted_trees_bucketize);
  define(module, "bucketize", py_bucketize);
  define(module, "sequence_mask", py_sequence_mask);
  bind_diagnosis(module);
  bind_generators(module);
  bind_runtime(module);
  bind_releases(module);
  bind_registry(module);
}
