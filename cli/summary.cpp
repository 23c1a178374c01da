#include "summary.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <vector>

#include "core/element.hpp"
#include "formats.hpp"

namespace samebits::cli {
namespace {

using detail::element_text;
using detail::float_text;

// NumPy's default print options.
constexpr int64_t kThreshold = 1000;
constexpr int64_t kEdgeItems = 3;
constexpr size_t kLineWidth = 75;
constexpr int kPrecision = 8;

struct FloatParts {
  std::string whole, fraction, exponent;
};

FloatParts split_float(const std::string& text) {
  const size_t e = std::min(text.find('e'), text.size());
  const size_t point = std::min(text.find('.'), e);
  std::string fraction = point < e ? text.substr(point + 1, e - point - 1) : "";
  fraction.erase(fraction.find_last_not_of('0') + 1);
  return {text.substr(0, point), fraction, text.substr(e)};
}

/// Floats with their points in line, and all in scientific form if their sizes call for it.
std::vector<std::string> float_cells(const std::vector<uint64_t>& elements, DType dtype) {
  double smallest = INFINITY;
  double largest = 0;
  for (const uint64_t bits : elements) {
    const double size = std::fabs(detail::decode_double(bits, dtype));
    if (!std::isfinite(size) || size == 0) continue;
    smallest = std::min(smallest, size);
    largest = std::max(largest, size);
  }
  const double too_large = dtype == DType::Float16 ? 1e3 : dtype == DType::Float32 ? 1e6 : 1e8;
  const bool scientific = largest >= too_large || smallest < 1e-4 || largest / smallest > 1e3;
  const auto format = scientific ? std::chars_format::scientific : std::chars_format::fixed;
  size_t digits = 0;
  size_t exponent_size = 0;
  for (const uint64_t bits : elements) {
    const double value = detail::decode_double(bits, dtype);
    if (!std::isfinite(value)) continue;
    const FloatParts parts = split_float(float_text(value, dtype, format, 0, kPrecision));
    digits = std::max(digits, parts.fraction.size());
    exponent_size = std::max(exponent_size, parts.exponent.size());
  }
  std::vector<std::string> cells;
  for (const uint64_t bits : elements) {
    const double value = detail::decode_double(bits, dtype);
    if (!std::isfinite(value)) {
      cells.push_back(element_text(bits, dtype));
      continue;
    }
    auto [whole, fraction, exponent] = split_float(
        float_text(value, dtype, format, scientific ? static_cast<int>(digits) : 0, kPrecision));
    fraction.resize(digits, scientific ? '0' : ' ');
    if (scientific) exponent.insert(2, exponent_size - exponent.size(), '0');
    cells.push_back(concat(whole, ".", fraction, exponent));
  }
  return cells;
}

class Layout {
 public:
  Layout(DType dtype, const Shape& shape, const std::function<uint64_t(const Shape&)>& element)
      : shape_(shape), elides_(shape.count() > kThreshold) {
    // With many axes even the corners are too many to read.
    int64_t corners = 1;
    for (const int64_t size : shape) corners *= std::min(size, 2 * kEdgeItems);
    if (corners > 10 * kThreshold) edge_ = 1;
    std::vector<uint64_t> elements;
    Shape at = shape;
    collect(at, 0, [&] { elements.push_back(element(at)); });
    if (is_floating(dtype)) {
      cells_ = float_cells(elements, dtype);
    } else {
      for (const uint64_t bits : elements) cells_.push_back(element_text(bits, dtype));
    }
    width_ = dtype == DType::Bool ? element_text(0, dtype).size() : 0;
    for (const std::string& cell : cells_) width_ = std::max(width_, cell.size());
  }

  std::string text() {
    write(0);
    return text_;
  }

 private:
  static constexpr int64_t kGap = -1;

  std::vector<int64_t> shown(int axis) const {
    std::vector<int64_t> indices;
    for (int64_t i = 0; i < shape_[axis]; ++i) {
      if (elides_ && i == edge_ && shape_[axis] > 2 * edge_) {
        indices.push_back(kGap);
        i = shape_[axis] - edge_;
      }
      indices.push_back(i);
    }
    return indices;
  }

  void collect(Shape& at, int axis, const std::function<void()>& visit) const {
    if (axis == shape_.rank()) return visit();
    for (const int64_t i : shown(axis)) {
      at[axis] = i;
      if (i != kGap) collect(at, axis + 1, visit);
    }
  }

  void write(int axis) {
    const int inner_axes = shape_.rank() - axis - 1;
    const std::string indent(axis + 1, ' ');
    text_ += '[';
    for (const int64_t i : shown(axis)) {
      if (inner_axes > 0) {
        if (i != 0) text_.append(inner_axes, '\n') += indent;
        i == kGap ? void(text_ += "...") : write(axis + 1);
        continue;
      }
      std::string cell = i == kGap ? "..." : cells_[next_++];
      if (i != kGap) cell.insert(0, width_ - cell.size(), ' ');
      const size_t column = text_.size() - (text_.rfind('\n') + 1);
      if (i != 0 && column + 1 + cell.size() > kLineWidth - shape_.rank()) {
        text_.erase(text_.find_last_not_of(' ') + 1) += concat("\n", indent);
      } else if (i != 0) {
        text_ += ' ';
      }
      text_ += cell;
    }
    text_ += ']';
  }

  Shape shape_;
  bool elides_;
  int64_t edge_ = kEdgeItems;
  std::vector<std::string> cells_;
  size_t width_ = 0;
  size_t next_ = 0;
  std::string text_;
};

}  // namespace

std::string summarize(DType dtype, const Shape& shape,
                      const std::function<uint64_t(const Shape&)>& element) {
  if (shape.count() == 0) return "[]";
  if (shape.rank() == 0) return element_text(element({}), dtype);
  return Layout(dtype, shape, element).text();
}

}  // namespace samebits::cli
