#include "diagnosis/searcher.hpp"

#include <algorithm>

#include "core/errors.hpp"

namespace samebits::detail::diagnosis {

const std::vector<Range>& common_seeds() {
  // What tutorials and libraries like. The last is the seed of a new torch.Generator.
  static const std::vector<Range> seeds = {
      {0, 129}, {666},   {777},    {999, 2}, {1111},    {1234},     {1337},      {2018, 13},
      {3407},   {12345}, {114514}, {123456}, {1234567}, {12345678}, {123456789}, {67280421310721}};
  return seeds;
}

bool is_only_zero(const std::vector<Range>& offsets) {
  return offsets.size() == 1 && offsets[0].first == 0 && offsets[0].count == 1;
}

std::vector<Range> widening_offsets(uint64_t end) {
  std::vector<Range> ranges{{0}};
  for (uint64_t first = 1, next = kEarlyOffsets; first < end; first = next, next *= 64)
    ranges.push_back({first, std::min(next, end) - first});
  return ranges;
}

std::vector<Range> multiples_of_four(const std::vector<Range>& offsets) {
  std::vector<Range> result;
  for (const auto& [first, count, step] : offsets) {
    const uint64_t period = step % 4 == 0 ? 1 : step % 2 == 0 ? 2 : 4;
    for (uint64_t i = 0; i < std::min(period, count); ++i) {
      if ((first + i * step) % 4 == 0)
        result.push_back({first + i * step, (count - i - 1) / period + 1, step * period});
    }
  }
  return result;
}

double count_of(const std::vector<Range>& ranges) {
  double count = 0;
  for (const Range& range : ranges) count += static_cast<double>(range.count);
  return count;
}

std::string in_words(const std::vector<Range>& ranges, std::string_view what) {
  const Range& range = ranges.front();
  if (ranges.size() > 1 || (range.count > 1 && range.step > 1)) {
    return concat("the ", static_cast<uint64_t>(std::min(count_of(ranges), 0x1p63)), " given ",
                  what, "s");
  }
  if (range.count == 1) return concat(what, " ", range.first);
  return concat(what, "s ", range.first, " to ", range.first + (range.count - 1));
}

std::string dtype_keyword(DType dtype) {
  return dtype == DType::Float32 ? "" : concat(", dtype=\"", dtype, "\"");
}

}  // namespace samebits::detail::diagnosis
