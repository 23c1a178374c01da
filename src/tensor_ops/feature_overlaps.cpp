#include "tensor_ops/feature_overlaps.hpp"

#include <algorithm>
#include <numeric>

#include "core/errors.hpp"
#include "core/overlap.hpp"

namespace samebits::detail::tensor_ops {
namespace {

constexpr uintptr_t kItem = 4;

struct Span {
  const Tensor* tensor;
  const char* name;
  size_t feature;
  Extent bytes;
  /// Only spans of one column can meet.
  uintptr_t column = 0;

  bool is_out() const { return name[0] == 'o'; }
};

void check_pair(const Span& written, const Span& other) {
  const bool same_feature = other.name[0] == 'v' && other.feature == written.feature;
  if (written.tensor == other.tensor || !overlaps(*written.tensor, *other.tensor) ||
      (same_feature && same_elements(*written.tensor, *other.tensor))) {
    return;
  }
  fail_value("out of feature ", written.feature, " overlaps ", other.name, " of feature ",
             other.feature);
}

void sort_spans(std::vector<Span>& spans) {
  std::sort(spans.begin(), spans.end(), [](const Span& a, const Span& b) {
    return std::tie(a.column, a.bytes.begin) < std::tie(b.column, b.bytes.begin);
  });
}

/// Checks spans whose extents meet. The columns of a matrix all have much the same extent, so they
/// are told apart by their offset within a row.
void check_group(std::span<const Span> group) {
  uintptr_t period = 0;
  for (const Span& span : group) {
    if (span.tensor->size() > 1)
      period = std::gcd(period, static_cast<uintptr_t>(std::abs(span.tensor->byte_strides()[0])));
  }
  if (period == 0 || period % kItem != 0) period = kItem;
  std::vector<Span> spans;
  for (Span span : group) {
    span.column = span.bytes.begin % period / kItem;
    spans.push_back(span);
    span.column = (span.bytes.begin + kItem - 1) % period / kItem;
    if (span.column != spans.back().column) spans.push_back(span);
  }
  sort_spans(spans);
  // The spans that have not ended yet. Inputs may overlap each other, so only an output looks at
  // them.
  std::vector<const Span*> inputs;
  std::vector<const Span*> outputs;
  for (const Span& span : spans) {
    const auto is_closed = [&](const Span* open) {
      return open->column != span.column || open->bytes.end <= span.bytes.begin;
    };
    std::erase_if(outputs, is_closed);
    for (const Span* written : outputs) check_pair(*written, span);
    if (span.is_out()) {
      std::erase_if(inputs, is_closed);
      for (const Span* input : inputs) check_pair(span, *input);
    }
    (span.is_out() ? outputs : inputs).push_back(&span);
  }
}

}  // namespace

void check_feature_overlaps(const std::vector<Tensor>& values,
                            const std::vector<Tensor>& boundaries, const std::vector<Tensor>& out) {
  std::vector<Span> spans;
  for (const auto& [list, name] :
       {std::pair{&values, "values"}, {&boundaries, "boundaries"}, {&out, "out"}}) {
    for (size_t f = 0; f < list->size(); ++f) {
      if ((*list)[f].size() > 0) spans.push_back({&(*list)[f], name, f, extent((*list)[f])});
    }
  }
  sort_spans(spans);
  for (size_t first = 0, last = 0; first < spans.size(); first = last) {
    for (uintptr_t end = spans[first].bytes.end;
         last < spans.size() && spans[last].bytes.begin < end; ++last)
      end = std::max(end, spans[last].bytes.end);
    if (last > first + 1) check_group(std::span(spans).subspan(first, last - first));
  }
}

}  // namespace samebits::detail::tensor_ops
