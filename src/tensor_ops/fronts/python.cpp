// The bindings of the operators that draw nothing.

#include "bindings/module.hpp"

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

}  // namespace

void bind_tensor_ops_by_hand(nb::module_& module) {
  define(module, "dropout_backward", py_dropout_backward);
  define(module, "unpack_mask", py_unpack_mask);
  define(module, "boosted_trees_bucketize", py_boosted_trees_bucketize);
  define(module, "bucketize", py_bucketize);
  define(module, "sequence_mask", py_sequence_mask);
}

}  // namespace samebits::python
