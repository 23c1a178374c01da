#include "diagnosis/patterns.hpp"

#include <algorithm>
#include <numeric>

#include "core/checks.hpp"
#include "core/element.hpp"
#include "core/index_map.hpp"
#include "core/shapes.hpp"

namespace samebits::detail::diagnosis {
namespace {

/// One of the two ways to read a pair: `made` may have been made from `source`.
struct Direction {
  const Pair& pair;
  bool second_is_made;

  const Tensor& made() const { return second_is_made ? pair.second() : pair.first(); }
  const Tensor& source() const { return second_is_made ? pair.first() : pair.second(); }
  const char* made_name() const { return second_is_made ? "second" : "first"; }
  const char* source_name() const { return second_is_made ? "first" : "second"; }
  /// Applies a test of Pair's to an element of each.
  bool holds(bool (Pair::*test)(int64_t, int64_t) const, int64_t in_source, int64_t in_made) const {
    return second_is_made ? (pair.*test)(in_source, in_made) : (pair.*test)(in_made, in_source);
  }
};

std::array<Direction, 2> directions(const Pair& pair) { return {{{pair, true}, {pair, false}}}; }

template <class Test>
bool all(const Pair& pair, const Test& test) {
  for (int64_t i = 0; i < pair.size(); ++i) {
    if (!test(i)) return false;
  }
  return true;
}

std::optional<Cause> other_dtype(const Pair& pair) {
  if (all(pair, [&](int64_t i) { return pair.same(i, i); })) {
    return Cause{"dtype", concat("the same values, as ", pair.first().dtype(), " and as ",
                                 pair.second().dtype())};
  }
  if (!pair.has_floats()) return {};
  for (const DType dtype : {DType::Float16, DType::BFloat16, DType::Float32}) {
    for (const Direction& way : directions(pair)) {
      const DType wide = way.source().dtype();
      if (wide == dtype || (item_size(wide) <= item_size(dtype) && way.made().dtype() != dtype))
        continue;
      const auto is_rounded = [&](int64_t i) {
        return Number::at(way.made(), i)
            .is_same({round_to(dtype, Number::at(way.source(), i).nearest)});
      };
      if (!all(pair, is_rounded)) continue;
      return Cause{"dtype", concat("the ", way.made_name(), " is the ", way.source_name(),
                                   " rounded to ", dtype)};
    }
  }
  return {};
}

std::optional<Cause> last_bits(const Pair& pair) {
  int64_t rare = 0;
  const auto is_rounded = [&](int64_t i) {
    return pair.very_near(i, i) || (pair.near(i, i) && ++rare <= pair.size() / 1000);
  };
  if (!pair.has_floats() || !all(pair, is_rounded)) return {};
  return Cause{
      "last_bits",
      "the same values but for their last bits, as from another rounding of the same steps"};
}

std::optional<Cause> fewer_decimals(const Pair& pair) {
  constexpr int kMostDecimals = 15;
  if (!pair.has_floats()) return {};
  double scale = 1;
  for (int decimals = 0; decimals <= kMostDecimals; ++decimals, scale *= 10) {
    for (const Direction& way : directions(pair)) {
      const DType dtype = way.made().dtype();
      const double ulp = std::ldexp(2.0, -float_digits(dtype));
      bool has_digits = false;
      const auto is_rounded = [&](int64_t i) {
        const double made = Number::at(way.made(), i).nearest;
        if (!std::isfinite(made)) return pair.same(i, i);
        has_digits = has_digits || made != 0;
        return round_to(dtype, std::nearbyint(made * scale) / scale) == made &&
               std::fabs(made - Number::at(way.source(), i).nearest) <=
                   0.5 / scale + ulp * std::fabs(made);
      };
      if (!all(pair, is_rounded) || !has_digits) continue;
      return Cause{"rounding", concat("the ", way.made_name(), " is the ", way.source_name(),
                                      " rounded to ", decimals, " decimals")};
    }
  }
  return {};
}

/// The words for how well each made element agrees with the source's at the mapped position, or
/// none if it does not. Most wrong maps fail at `probe`, which keeps the search over maps quick.
std::optional<std::string> mapped(const Direction& way, const IndexMap& map, int64_t probe) {
  const auto near = [&](int64_t i) { return way.holds(&Pair::near, map.at(i), i); };
  if (!near(probe) || !all(way.pair, near)) return {};
  const auto same = [&](int64_t i) { return way.holds(&Pair::same, map.at(i), i); };
  return all(way.pair, same) ? "the same values" : "nearly the same values";
}

std::optional<Cause> other_layout(const Pair& pair) {
  constexpr int kMostAxes = 7;
  const Shape& shape = pair.first().shape();
  const Shape& other = pair.second().shape();
  const int64_t probe = std::min(pair.common_start(), pair.size() - 1);
  const Direction forward = directions(pair)[0];
  if (shape != other) {
    if (const auto values = mapped(forward, IndexMap::of(shape, dense_strides(shape)), probe))
      return Cause{"shape", concat(*values, " in the same order, in another shape")};
  }
  if (shape.rank() != other.rank() || shape.rank() > kMostAxes) return {};
  std::vector<int64_t> axes(shape.rank());
  std::iota(axes.begin(), axes.end(), 0);
  while (std::next_permutation(axes.begin(), axes.end())) {
    const Shape order(axes);
    const auto cause = [&](const Direction& way, const Shape& strides, const std::string& how) {
      const IndexMap map = IndexMap::of(other, strides);
      const auto values = map.is_one_run() ? std::nullopt : mapped(way, map, probe);
      if (!values) return std::optional<Cause>();
      return std::optional(
          Cause{"axes", concat(*values, " in another order of axes: the ", way.made_name(), how)});
    };
    if (permuted(shape, order) == other) {
      if (auto found = cause(forward, permuted(dense_strides(shape), order),
                             concat(" is first.transpose", python_tuple(order)))) {
        return found;
      }
    }
    if (shape != other) continue;
    const std::string how = concat(" was filled with its axes in memory as ", python_tuple(order),
                                   order == Shape{0, 2, 3, 1} ? ", which is channels_last" : "");
    for (const Direction& way : directions(pair)) {
      if (auto found = cause(way, strides_in_order(shape, order), how)) return found;
    }
  }
  return {};
}

}  // namespace

std::optional<Cause> same_values(const Pair& pair) {
  for (const auto test : {other_dtype, last_bits, fewer_decimals}) {
    if (auto cause = pair.has_one_shape() ? test(pair) : std::nullopt) return cause;
  }
  return other_layout(pair);
}

std::optional<Cause> same_prefix(const Pair& pair) {
  if (!pair.has_one_shape() || !pair.run_agrees(0, 0)) return {};
  const int64_t end = pair.common_start();
  const auto apart_before = [&](int64_t stop) {
    int64_t count = 0;
    for (int64_t i = end; i < stop; ++i) count += pair.near(i, i) ? 0 : 1;
    return count;
  };
  // A few wrong elements do not end the prefix: most of the next run must differ.
  if (end + Pair::kRun > pair.size() || apart_before(end + Pair::kRun) <= Pair::kRun / 2) return {};
  return Cause{"prefix",
               concat(pair.equal_up_to(end), ", and ", apart_before(pair.size()), " of the other ",
                      pair.size() - end, " differ by more than rounding")};
}

std::optional<Cause> shifted(const Pair& pair) {
  if (!pair.has_one_shape() || pair.size() < 2 * Pair::kRun || pair.run_agrees(0, 0)) return {};
  for (const Direction& way : directions(pair)) {
    // Only a few starts are tried in full, so that a tensor of one repeated pattern stays linear.
    for (int64_t start = 1, tries = 0; start < pair.size() && tries < Pair::kRun; ++start) {
      if (!way.holds(&Pair::run_agrees, start, 0)) continue;
      ++tries;
      int64_t length = 0;
      while (start + length < pair.size() && way.holds(&Pair::near, start + length, length))
        ++length;
      // A generator that works in blocks may draw a tensor's last block anew.
      if (start + length + Pair::kRun < pair.size()) continue;
      return Cause{"offset", concat("shifted, as one stream is at two offsets: the ",
                                    way.made_name(), " begins at element ", start, " of the ",
                                    way.source_name(), ", and follows it for ", length)};
    }
  }
  return {};
}

}  // namespace samebits::detail::diagnosis
