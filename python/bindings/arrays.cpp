#include "bindings/arrays.hpp"

#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>

#define NPY_NO_DEPRECATED_API NPY_1_23_API_VERSION
#include <numpy/arrayobject.h>

#include <array>
#include <bit>
#include <cmath>
#include <utility>

#include "exec/cuda/driver.hpp"

namespace samebits::python {
namespace {

/// NumPy's descriptor of each dtype, and the module samebits._interop. Both are never released.
std::array<PyArray_Descr*, kDTypeCount> descriptors;
nb::handle interop;

/// A descriptor is looked up at its first use, since bfloat16 has to import ml_dtypes.
PyArray_Descr* descriptor_of(DType dtype) {
  PyArray_Descr*& descriptor = descriptors[static_cast<size_t>(dtype)];
  if (descriptor == nullptr) {
    nb::object found = interop.attr("numpy_dtype")(dtype_name(dtype));
    descriptor = reinterpret_cast<PyArray_Descr*>(found.release().ptr());
  }
  return descriptor;
}

std::optional<DType> find_dtype(PyArray_Descr* descriptor) {
  const bool is_builtin = descriptor->type_num >= 0 && descriptor->type_num < NPY_USERDEF;
  for (const bool exact : {true, false}) {
    for (int i = 0; i < kDTypeCount; ++i) {
      const auto dtype = static_cast<DType>(i);
      if (dtype == DType::BFloat16 && is_builtin) continue;
      if (exact ? descriptors[i] == descriptor
                : PyArray_EquivTypes(descriptor_of(dtype), descriptor) != 0) {
        return dtype;
      }
    }
  }
  return {};
}

void check_rank(const Argument& argument, size_t rank) {
  if (rank > kMaxRank) {
    detail::fail_value(argument.label(), " may have at most ", kMaxRank, " axes, got ", rank);
  }
}

Tensor view_numpy(const Argument& argument, PyArrayObject* array, DType dtype) {
  check_rank(argument, PyArray_NDIM(array));
  Shape shape;
  Shape strides;
  for (int axis = 0; axis < PyArray_NDIM(array); ++axis) {
    shape.push_back(PyArray_DIM(array, axis));
    strides.push_back(PyArray_STRIDE(array, axis));
  }
  const Tensor tensor(PyArray_DATA(array), dtype, shape, strides);
  return PyArray_ISWRITEABLE(array) ? tensor : tensor.read_only();
}

DType dlpack_dtype(const Argument& argument, nb::dlpack::dtype type) {
  using Code = nb::dlpack::dtype_code;
  for (int i = 0; i < kDTypeCount; ++i) {
    const auto dtype = static_cast<DType>(i);
    const Code code = dtype == DType::Bool                    ? Code::Bool
                      : dtype == DType::BFloat16              ? Code::Bfloat
                      : is_floating(dtype)                    ? Code::Float
                      : dtype_name(dtype).starts_with("uint") ? Code::UInt
                                                              : Code::Int;
    if (type.code == static_cast<uint8_t>(code) && type.bits == 8 * item_size(dtype) &&
        type.lanes == 1) {
      return dtype;
    }
  }
  detail::fail_type(argument.label(), " must hold real numbers, got ",
                    nb::str(nb::getattr(argument.value(), "dtype", nb::none())).c_str());
}

Tensor view_dlpack(const Argument& argument, const nb::ndarray<nb::ro>& array) {
  check_rank(argument, array.ndim());
  const DType dtype = dlpack_dtype(argument, array.dtype());
  Shape shape;
  Shape strides;
  for (size_t axis = 0; axis < array.ndim(); ++axis) {
    shape.push_back(static_cast<int64_t>(array.shape(axis)));
    strides.push_back(array.stride(axis) * item_size(dtype));
  }
  const bool cuda = array.device_type() == nb::device::cuda::value ||
                    array.device_type() == nb::device::cuda_managed::value;
  return {const_cast<void*>(array.data()), dtype, shape, strides,
          cuda ? Device::cuda(array.device_id()) : Device{}};
}

nb::object to_numpy(const Tensor& tensor) {
  std::array<npy_intp, kMaxRank> sizes{};
  std::copy(tensor.shape().begin(), tensor.shape().end(), sizes.begin());
  PyArray_Descr* descriptor = descriptor_of(tensor.dtype());
  nb::capsule owner(new std::shared_ptr<void>(tensor.owner()),
                    [](void* held) noexcept { delete static_cast<std::shared_ptr<void>*>(held); });
  Py_INCREF(descriptor);
  nb::object array =
      nb::steal(PyArray_NewFromDescr(&PyArray_Type, descriptor, tensor.rank(), sizes.data(),
                                     nullptr, tensor.data(), NPY_ARRAY_CARRAY, nullptr));
  if (!array.is_valid() || PyArray_SetBaseObject(reinterpret_cast<PyArrayObject*>(array.ptr()),
                                                 owner.release().ptr()) != 0) {
    throw nb::python_error();
  }
  return array;
}

}  // namespace

void import_numpy() {
  if (PyArray_ImportNumPyAPI() < 0) throw nb::python_error();
  interop = nb::module_::import_("samebits._interop").release();
}

DType Arrays::dtype(const Argument& argument) {
  nb::object name = nb::borrow(argument.value());
  if (!PyUnicode_Check(name.ptr())) {
    const nb::tuple found(interop.attr("dtype_name")(name, argument.label()));
    name = found[0];
    torch_ = torch_ || nb::cast<bool>(found[1]);
  }
  try {
    return parse_dtype(argument.with(name).text());
  } catch (const Error& error) {
    const nb::object known = interop.attr("numpy_name")(name, argument.label());
    if (known.is_none() || known.equal(name)) detail::fail_type(function_, ": ", error.what());
    return dtype(argument.with(known));
  }
}

Arrays::Imported Arrays::import(const Argument& argument, bool writable) {
  nb::object object = nb::borrow(argument.value());
  const auto as_numpy = [&]() -> std::optional<Tensor> {
    auto* array = reinterpret_cast<PyArrayObject*>(object.ptr());
    const std::optional<DType> dtype =
        PyArray_CheckExact(object.ptr()) ? find_dtype(PyArray_DESCR(array)) : std::nullopt;
    if (!dtype) return {};
    held_.push_back(object);
    return view_numpy(argument, array, *dtype);
  };
  if (const auto tensor = as_numpy()) return {*tensor};

  const nb::object stream = cuda_array_.is_valid()
                                ? nb::object(nb::int_(reinterpret_cast<uintptr_t>(cuda_stream_)))
                                : nb::none();
  const nb::tuple found(interop.attr("import_array")(object, argument.label(), writable, stream));
  object = found[0];
  const auto origin = nb::cast<std::string_view>(found[1]);
  if (origin.starts_with("torch")) {
    torch_ = true;
    torch_tensors_.emplace_back(argument.name(), nb::borrow(argument.value()));
  }
  must_wait_ = must_wait_ || origin.ends_with("elsewhere");
  if (const auto tensor = as_numpy()) return {*tensor, origin == "literal"};

  using Dlpack = nb::ndarray<nb::ro>;
  auto array = std::make_unique<Dlpack>();
  if (!nb::try_cast(object, *array, false)) argument.wrong_type("an array of real numbers");
  const Tensor tensor = view_dlpack(argument, *array);
  held_.push_back(
      nb::capsule(array.release(), [](void* held) noexcept { delete static_cast<Dlpack*>(held); }));
  if (tensor.device().is_cuda() && !cuda_array_.is_valid()) {
    cuda_array_ = nb::borrow(argument.value());
    device_ = tensor.device();
    cuda_stream_ = PyLong_AsVoidPtr(nb::object(found[2]).ptr());
  }
  return {tensor};
}

void Arrays::expect_installed_release() {
  if (torch_)
    installed =
        detail::TorchRelease::nearest(nb::cast<std::string>(interop.attr("torch_version")()));
}

int64_t Arrays::storage_offset(const Argument& argument) {
  names_storage_offset = !argument.is_none();
  return argument.optional_integer().value_or(0);
}

std::optional<detail::TorchLayout> Arrays::layout_of(std::string_view name) const {
  for (const auto& [given, tensor] : torch_tensors_) {
    if (given != name) continue;
    const nb::gil_scoped_acquire gil;
    const nb::tuple found(interop.attr("torch_layout")(tensor));
    const auto field = [&](int i) { return argument(name, PyTuple_GetItem(found.ptr(), i)); };
    return detail::TorchLayout{field(0).shape(), field(1).shape(), field(2).integer()};
  }
  return {};
}

void Arrays::look_ahead(nb::handle first, const Argument& later) {
  const bool is_list = PyList_Check(first.ptr()) || PyTuple_Check(first.ptr());
  if (is_list && nb::hasattr(later.value(), "__dlpack__")) import(later, false);
}

void Arrays::look_among(nb::handle arguments) {
  if (device_.is_cuda()) return;
  const nb::object found = interop.attr("first_on_a_device")(arguments);
  if (!found.is_none()) import(argument("a tensor", found), false);
}

Tensor Arrays::input(const Argument& argument, const ops::Port& port, DType result) {
  const auto [tensor, literal] = import(argument, false);
  try {
    if (!literal) return ops::from_array(port, tensor);
    // A list has no device of its own.
    Tensor numbers = ops::from_literal(port, tensor, result);
    if (!device_.is_cuda() || numbers.rank() == 0) return numbers;
    return numbers.to(device_, cuda_stream_);
  } catch (const Error& error) {
    throw Error(error.kind(), detail::concat(function_, ": ", error.what()));
  }
}

Operand Arrays::operand(const Argument& argument, const ops::Port& port, DType result) {
  has_operand_ = true;
  PyObject* value = argument.value().ptr();
  if (PyFloat_Check(value) || PyLong_Check(value) || PyArray_IsScalar(value, Integer)) {
    return argument.number();
  }
  return input(argument, port, result);
}

DType Arrays::promoted_lists(nb::handle inputs) const {
  return nb::cast<bool>(interop.attr("lists_are_float64")(inputs)) ? DType::Float64
                                                                   : DType::Float32;
}

int64_t Arrays::truncated(const Argument& argument) {
  if (PyLong_Check(argument.value().ptr())) return argument.integer();
  const Tensor given = import(argument, false).tensor;
  if (given.size() != 1) argument.wrong_value("one number");
  const Tensor number = given.to(Device{}, cuda_stream_).to(DType::Float64);
  if (!(std::fabs(number.values<double>()[0]) < 0x1p63))
    argument.wrong_value("an integer that fits in 64 bits");
  return static_cast<int64_t>(number.values<double>()[0]);
}

Region Arrays::region(const Argument& argument, const Shape& whole,
                      std::initializer_list<Tensor*> locals) {
  Region region = argument.region(whole, indexed_axes);
  for (Tensor* local : locals) {
    if (!local->defined() || indexed_axes == 0) continue;
    if (local->rank() + std::popcount(indexed_axes) != whole.rank())
      argument.wrong_value(
          detail::concat("one that leaves the ", local->rank(), " axes of shape ", local->shape()));
    Shape shape;
    Shape strides;
    for (int axis = 0, kept = 0; axis < whole.rank(); ++axis) {
      const bool dropped = (indexed_axes >> axis & 1) != 0;
      shape.push_back(dropped ? 1 : local->shape()[kept]);
      strides.push_back(dropped ? 0 : local->byte_strides()[kept++]);
    }
    const Tensor view(local->data(), local->dtype(), shape, strides, local->device(),
                      local->owner());
    *local = local->writable() ? view : view.read_only();
  }
  // A packed mask has no axes to drop.
  if (locals.size() == 0) indexed_axes = 0;
  return region;
}

Tensor Arrays::output(const Argument& argument) {
  has_out_ = !argument.is_none();
  return argument.is_none() ? Tensor() : import(argument, true).tensor;
}

std::vector<Tensor> Arrays::outputs(const Argument& argument, size_t count) {
  if (argument.is_none()) return {};
  const std::string expected = detail::concat("a sequence of ", count, " arrays");
  const nb::tuple items = argument.items(expected);
  if (items.size() != count) argument.wrong_value(expected);
  std::vector<Tensor> tensors;
  for (const nb::handle item : items) {
    if (item.is_none()) argument.wrong_type(expected);
    tensors.push_back(output(argument.with(item)));
    outs_.push_back(nb::borrow(item));
  }
  return tensors;
}

Execution Arrays::execution() {
  Execution execution{.cuda_stream = cuda_stream_, .caller = torch_ ? this : nullptr};
  // Even an operand of rank 0 says where the caller wants the result.
  if (has_operand_ && !has_out_) execution.device = device_;
  if (device_.is_cuda()) {
    execution.allocate = [this](const Shape& shape, DType dtype, Device device) {
      return device.is_cuda() ? allocate_on_device(shape, dtype) : Tensor::empty(shape, dtype);
    };
  }
  return execution;
}

// The framework's own allocator knows which streams use its memory.
Tensor Arrays::allocate_on_device(const Shape& shape, DType dtype) {
  const nb::gil_scoped_acquire gil;
  nb::list sizes;
  for (const int64_t size : shape) sizes.append(size);
  const nb::object array =
      interop.attr("empty_beside")(cuda_array_, nb::tuple(sizes), dtype_name(dtype));
  const Tensor view = import(argument("the result", array), true).tensor;
  held_.push_back(array);
  // The owner only tells result() which object this is.
  return {view.data(),         dtype,         shape,
          view.byte_strides(), view.device(), std::shared_ptr<void>(array.ptr(), [](void*) {})};
}

nb::object Arrays::result(const Tensor& tensor, nb::handle out) {
  const uint32_t dropped = std::exchange(indexed_axes, 0);
  if (must_wait_) {
    const nb::gil_scoped_release released;
    detail::cuda::driver().transfer(nullptr, nullptr, 0, {device_.index, cuda_stream_});
  }
  if (!out.is_none()) {
    if (torch_) interop.attr("mark_written")(out);
    return nb::borrow(out);
  }
  nb::object array = tensor.device().is_cuda()
                         ? nb::borrow(static_cast<PyObject*>(tensor.owner().get()))
                         : to_numpy(tensor);
  for (int axis = tensor.rank() - 1; axis >= 0; --axis) {
    if ((dropped >> axis & 1) != 0) array = array.attr("squeeze")(axis);
  }
  return torch_ && !tensor.device().is_cuda() ? interop.attr("to_torch")(array) : array;
}

nb::object Arrays::results(const std::vector<Tensor>& tensors, nb::handle out) {
  nb::list all;
  if (outs_.empty()) outs_.push_back(nb::borrow(out));
  outs_.resize(tensors.size(), nb::none());
  for (size_t i = 0; i < tensors.size(); ++i) all.append(result(tensors[i], outs_[i]));
  return nb::tuple(all);
}

}  // namespace samebits::python
