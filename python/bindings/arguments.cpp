#include "bindings/arguments.hpp"

namespace samebits::python {

using detail::fail_type;
using detail::fail_value;

namespace {

/// Arrays of any rank claim to be integers, and NumPy takes True for a new axis, so both fail.
bool is_index(nb::handle value) {
  return !PyBool_Check(value.ptr()) && PyIndex_Check(value.ptr()) != 0 &&
         nb::getattr(value, "ndim", nb::int_(0)).equal(nb::int_(0));
}

}  // namespace

std::string Argument::shown() const {
  constexpr size_t kLongest = 80;
  const std::string text = nb::repr(value_).c_str();
  const bool brief = text.size() <= kLongest && text.find('\n') == std::string::npos;
  return brief ? text : detail::concat("a long ", nb::inst_name(value_).c_str());
}

void Argument::wrong_type(std::string_view expected) const {
  PyErr_Clear();
  fail_type(label(), " must be ", expected, ", got ", shown());
}

void Argument::wrong_value(std::string_view expected) const {
  PyErr_Clear();
  fail_value(label(), " must be ", expected, ", got ", shown());
}

bool Argument::flag() const {
  if (PyBool_Check(value_.ptr())) return value_.ptr() == Py_True;
  if (value_.is_none() || PyNumber_Check(value_.ptr()) == 0) wrong_type("True or False");
  const double value = number();
  if (value != 0 && value != 1) wrong_value("True or False");
  return value == 1;
}

double Argument::number() const {
  const double value = PyFloat_AsDouble(value_.ptr());
  if (value != -1 || PyErr_Occurred() == nullptr) return value;
  if (PyErr_ExceptionMatches(PyExc_OverflowError) != 0) wrong_value("within float64's range");
  wrong_type("a number");
}

nb::object Argument::index(std::string_view expected) const {
  PyObject* result = PyNumber_Index(value_.ptr());
  if (result == nullptr) wrong_type(expected);
  return nb::steal(result);
}

int64_t Argument::integer() const {
  int overflow = 0;
  const int64_t value = PyLong_AsLongLongAndOverflow(index("an integer").ptr(), &overflow);
  if (overflow != 0) wrong_value("an integer that fits in 64 bits");
  return value;
}

std::optional<int64_t> Argument::optional_integer() const {
  if (is_none()) return {};
  return integer();
}

uint64_t Argument::offset() const {
  const uint64_t value = PyLong_AsUnsignedLongLong(index("an integer").ptr());
  if (value == UINT64_MAX && PyErr_Occurred() != nullptr) wrong_value("from 0 to 2**64 - 1");
  return value;
}

uint64_t Argument::seed() const {
  const nb::object whole = index("an integer");
  int overflow = 0;
  const int64_t small = PyLong_AsLongLongAndOverflow(whole.ptr(), &overflow);
  if (overflow == 0) return static_cast<uint64_t>(small);
  const uint64_t large = PyLong_AsUnsignedLongLong(whole.ptr());
  if (PyErr_Occurred() != nullptr) wrong_value("from -2**63 to 2**64 - 1");
  return large;
}

std::string Argument::text() const {
  if (!PyUnicode_Check(value_.ptr())) wrong_type("a string");
  Py_ssize_t size = 0;
  if (const char* bytes = PyUnicode_AsUTF8AndSize(value_.ptr(), &size)) {
    return {bytes, static_cast<size_t>(size)};
  }
  PyErr_Clear();
  const nb::bytes encoded(value_.attr("encode")("utf-8", "surrogatepass"));
  return {encoded.c_str(), encoded.size()};
}

nb::tuple Argument::items(std::string_view expected) const {
  PyObject* object = value_.ptr();
  const bool iterable = Py_TYPE(object)->tp_iter != nullptr || PySequence_Check(object) != 0;
  if (!iterable || PyUnicode_Check(object) || PyAnySet_Check(object)) wrong_type(expected);
  PyObject* tuple = PySequence_Tuple(object);
  if (tuple == nullptr && PyErr_ExceptionMatches(PyExc_TypeError) == 0) throw nb::python_error();
  if (tuple == nullptr) wrong_type(expected);
  return nb::steal<nb::tuple>(tuple);
}

Shape Argument::shape() const {
  if (PyLong_Check(value_.ptr()) || is_index(value_)) return {integer()};
  const nb::tuple sizes = items("a sequence of integers");
  if (sizes.size() > kMaxRank) wrong_value(detail::concat("of at most ", kMaxRank, " axes"));
  Shape result;
  for (const nb::handle size : sizes) {
    if (PyIndex_Check(size.ptr()) == 0) wrong_type("a sequence of integers");
    result.push_back(with(size).integer());
  }
  return result;
}

std::optional<Shape> Argument::optional_shape() const {
  if (is_none()) return {};
  return shape();
}

std::optional<Shape> Argument::noise_shape(bool allows_negative) const {
  if (is_none()) return {};
  nb::list sizes;
  for (const nb::handle size : items("a sequence of integers and None")) {
    if (!size.is_none() && with(size).integer() < 0 && !allows_negative) {
      wrong_value("of sizes from 0, or None");
    }
    sizes.append(size.is_none() ? nb::int_(-1) : nb::borrow(size));
  }
  return with(sizes).shape();
}

std::string Argument::gpu() const {
  if (PyUnicode_Check(value_.ptr()) || !nb::hasattr(value_, "threads_per_sm")) return text();
  std::string name = with(nb::object(value_.attr("name"))).text();
  if (!name.empty()) return name;
  const nb::object capability = nb::getattr(value_, "capability", nb::none());
  const auto field = [&](const nb::object& value) { return with(value).integer(); };
  return detail::concat(field(value_.attr("sms")), "x", field(value_.attr("threads_per_sm")),
                        capability.is_none()
                            ? ""
                            : detail::concat(",", field(capability[0]), ".", field(capability[1])));
}

nb::tuple Argument::vectors(bool values) const {
  if (values && nb::getattr(value_, "ndim", nb::none()).equal(nb::int_(2))) {
    const Shape sizes = with(nb::object(value_.attr("shape"))).shape();
    if (sizes[0] == sizes[1] && sizes[0] > 1) {
      fail_value(label(), " is a square matrix, of shape ", sizes,
                 "; pass list(X.T) if its columns are the features, or list(X) if its rows are");
    }
  }
  return items("a list with a vector for each feature");
}

Region Argument::region(const Shape& whole, uint32_t& indexed) const {
  const int rank = whole.rank();
  if (is_none()) return {};
  constexpr std::string_view kExpected = "a tuple of slices, such as np.s_[2:4, :, 100:]";
  // To NumPy a list of integers picks elements, so here it is no index.
  const bool may_index = !PyList_Check(value_.ptr()) && !nb::hasattr(value_, "ndim");
  const bool single =
      PySlice_Check(value_.ptr()) || value_.ptr() == Py_Ellipsis || is_index(value_);
  const nb::tuple entries = single ? nb::make_tuple(value_) : items(kExpected);
  Region result;
  bool expanded = false;
  for (const nb::handle entry : entries) {
    if (entry.ptr() == Py_Ellipsis && !expanded) {
      expanded = true;
      result.resize(result.size() +
                    std::max<int64_t>(rank + 1 - static_cast<int64_t>(entries.size()), 0));
      continue;
    }
    if ((single || may_index) && is_index(entry)) {
      const auto axis = static_cast<int>(result.size());
      const int64_t index = with(entry).integer();
      if (axis >= rank || index < -whole[axis] || index >= whole[axis])
        wrong_value(detail::concat("within shape ", whole));
      result.push_back({index, index == -1 ? INT64_MAX : index + 1});
      indexed |= 1U << axis;
      continue;
    }
    if (!PySlice_Check(entry.ptr())) wrong_type(kExpected);
    const nb::object step = entry.attr("step");
    if (!step.is_none() && with(step).integer() != 1) wrong_value("of slices with step 1");
    Py_ssize_t start = 0;
    Py_ssize_t stop = 0;
    Py_ssize_t one = 0;
    if (PySlice_Unpack(entry.ptr(), &start, &stop, &one) != 0) wrong_type(kExpected);
    result.push_back({start, stop});
  }
  return result;
}

}  // namespace samebits::python
