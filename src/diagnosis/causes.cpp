// The usual reasons why a port's tensor is not the original's.

#include "diagnosis/causes.hpp"

#include <numeric>

#include "call/parts.hpp"
#include "core/text.hpp"
#include "diagnosis/search.hpp"

namespace samebits::detail::diagnosis {
namespace {

/// So many random values in a row do not agree by chance.
constexpr int64_t kRun = 16;

class Pair {
 public:
  Pair(const Tensor& a, const Tensor& b) : a_(a), b_(b), size_(a.size()) {
    if (!is_floating(a.dtype()) || !is_floating(b.dtype())) return;
    const int digits = std::min(float_digits(a.dtype()), float_digits(b.dtype()));
    // Functions in float32 err by some ulps. In 16 bits, only the last roundings show.
    rounding_ = std::ldexp(digits > 16 ? 128.0 : 4.0, -digits);
    rare_rounding_ = digits > 16 ? 64 * rounding_ : rounding_;
    std::vector<double> sizes;
    for (int64_t i = 0; i < size_; i += size_ / 1001 + 1) {
      if (std::isfinite(number_at(a, i))) sizes.push_back(std::fabs(number_at(a, i)));
    }
    std::sort(sizes.begin(), sizes.end());
    typical_ = sizes.empty() ? 0 : sizes[(sizes.size() - 1) / 2];
  }

  std::optional<Cause> dtype() const {
    if (a_.shape() != b_.shape()) return {};
    if (all([&](int64_t i) { return same(number_at(a_, i), number_at(b_, i)); })) {
      if (a_.dtype() == b_.dtype()) return {};
      return Cause{"dtype", concat("the same values, as ", a_.dtype(), " and as ", b_.dtype())};
    }
    if (!is_floating(a_.dtype()) || !is_floating(b_.dtype())) return {};
    for (const DType dtype : kFloatsTo32) {
      for (const bool second : {true, false}) {
        const Tensor& wide = second ? a_ : b_;
        const Tensor& narrow = second ? b_ : a_;
        if (item_size(wide.dtype()) <= item_size(dtype) && narrow.dtype() != dtype) continue;
        if (wide.dtype() != dtype && all([&](int64_t i) {
              return same(round_to(dtype, number_at(wide, i)), number_at(narrow, i));
            })) {
          return Cause{"dtype", concat("the ", side(second), " is the ", side(!second),
                                       " rounded to ", dtype)};
        }
      }
    }
    return {};
  }

  std::optional<Cause> last_bits() const {
    if (a_.shape() != b_.shape() || rounding_ == 0) return {};
    int64_t rare = 0;
    const auto rounded = [&](int64_t i) {
      return near(i, i, rounding_) || (near(i, i) && ++rare <= size_ / 1000);
    };
    if (!all(rounded)) return {};
    return Cause{
        "last_bits",
        "the same values but for their last bits, as from another rounding of the same steps"};
  }

  std::optional<Cause> axes() const {
    if (a_.shape() != b_.shape() && all([&](int64_t i) { return near(i, i); }))
      return Cause{"shape", "the same values in the same order, in another shape"};
    constexpr int kMostAxes = 7;
    if (a_.rank() != b_.rank() || a_.rank() > kMostAxes) return {};
    std::vector<int64_t> axes(a_.rank());
    std::iota(axes.begin(), axes.end(), 0);
    while (std::next_permutation(axes.begin(), axes.end())) {
      const Shape order(axes);
      const std::string list = python_shape(order);
      if (permuted(a_.shape(), order) == b_.shape() &&
          maps(IndexMap::of(b_.shape(), permuted(dense_strides(a_.shape()), order)), true)) {
        return Cause{
            "axes",
            concat("the same values in another order of axes: the second is first.transpose",
                   list)};
      }
      if (a_.shape() != b_.shape()) continue;
      for (const bool second : {true, false}) {
        if (maps(IndexMap::of(a_.shape(), strides_in_order(a_.shape(), order)), second)) {
          return Cause{"axes",
                       concat("the same values in another order of axes: the ", side(second),
                              " was filled with its axes in memory as ", list,
                              order == Shape{0, 2, 3, 1} ? ", which is channels_last" : "")};
        }
      }
    }
    return {};
  }

  /// A card's second row of elements begins at its number of threads, with the same values on all.
  std::optional<Cause> cards() const {
    if (a_.shape() != b_.shape()) return {};
    int64_t end = 0;
    while (end < size_ && near(end, end)) ++end;
    const int64_t threads = end / kThreadsPerBlock * kThreadsPerBlock;
    if (threads == 0 || end - threads >= kRun || threads + kRun > size_) return {};
    const std::string start = concat("equal up to index ", threads, ", as two cards are: ");
    for (int64_t other = threads + kThreadsPerBlock; other + kRun <= size_;
         other += kThreadsPerBlock) {
      for (const bool second : {true, false}) {
        if (!(second ? run_agrees(other, threads) : run_agrees(threads, other))) continue;
        return Cause{"cards", concat(start, "the first has ", card(second ? other : threads),
                                     ", and the second ", card(second ? threads : other))};
      }
    }
    const std::vector<std::string> larger = cards_with(size_ - kRun + 1, INT64_MAX);
    if (cards_with(threads, threads).empty() || larger.empty() || !varies(a_, threads) ||
        !varies(b_, threads) || run_mostly_agrees(size_ - kRun)) {
      return {};
    }
    return Cause{"cards", concat(start, "one has ", card(threads), ", and the other at least ",
                                 size_, " (", some_of(larger), ")")};
  }

  std::optional<Cause> shift() const {
    if (a_.shape() != b_.shape() || size_ < 2 * kRun) return {};
    for (const bool second : {true, false}) {
      if (!varies(second ? b_ : a_, 0)) continue;
      const auto agrees = [&](int64_t by, int64_t i) {
        return second ? near(i + by, i) : near(i, i + by);
      };
      // A few starts are tried in full, so that a tensor of one repeated pattern stays linear.
      for (int64_t by = 1, tries = 0; by + kRun <= size_ && tries < kRun; ++by) {
        if (!(second ? run_agrees(by, 0) : run_agrees(0, by))) continue;
        ++tries;
        int64_t i = 0;
        while (i + by < size_ && agrees(by, i)) ++i;
        // The CPU's normal draws its last 16 elements anew.
        if (i + by + kRun < size_) continue;
        return Cause{"offset", concat("the same stream at another offset: the ", side(second),
                                      " begins at element ", by, " of the ", side(!second))};
      }
    }
    return {};
  }

 private:
  static const char* side(bool second) { return second ? "second" : "first"; }
  static bool same(double x, double y) { return x == y || (std::isnan(x) && std::isnan(y)); }

  static std::string card(int64_t threads) {
    const std::vector<std::string> names = cards_with(threads, threads);
    return concat(threads, " threads (", names.empty() ? "no known card" : some_of(names), ")");
  }

  static bool varies(const Tensor& tensor, int64_t begin) {
    std::array<double, kRun> values{};
    for (int64_t i = 0; i < kRun; ++i) values[i] = number_at(tensor, begin + i);
    if (std::any_of(values.begin(), values.end(), [](double x) { return std::isnan(x); }))
      return false;
    std::sort(values.begin(), values.end());
    return std::unique(values.begin(), values.end()) - values.begin() > kRun / 2;
  }

  template <class Test>
  bool all(const Test& test) const {
    for (int64_t i = 0; i < size_; ++i) {
      if (!test(i)) return false;
    }
    return true;
  }

  /// An error is measured against the tensor's typical size too, since values near 0 cancel.
  bool near(int64_t i, int64_t j, double rounding) const {
    const double x = number_at(a_, i);
    const double y = number_at(b_, j);
    if (rounding == 0 && a_.dtype() == b_.dtype() && item_size(a_.dtype()) == 8)
      return load<uint64_t>(static_cast<const uint8_t*>(a_.data()) + 8 * i) ==
             load<uint64_t>(static_cast<const uint8_t*>(b_.data()) + 8 * j);
    return same(x, y) ||
           std::fabs(x - y) <= rounding * std::max(std::min(std::fabs(x), std::fabs(y)), typical_);
  }
  bool near(int64_t i, int64_t j) const { return near(i, j, rare_rounding_); }

  bool run_agrees(int64_t in_a, int64_t in_b) const {
    for (int64_t i = 0; i < kRun; ++i) {
      if (!near(in_a + i, in_b + i)) return false;
    }
    return varies(a_, in_a);
  }

  bool run_mostly_agrees(int64_t begin) const {
    int64_t count = 0;
    for (int64_t i = begin; i < begin + kRun; ++i) count += near(i, i) ? 1 : 0;
    return count > kRun / 2;
  }

  /// Whether each element of one is the other's at the mapped position.
  bool maps(const IndexMap& map, bool second) const {
    const auto agrees = [&](int64_t i) { return second ? near(map.at(i), i) : near(i, map.at(i)); };
    return !map.is_one_run() && agrees(first_difference()) && all(agrees);
  }

  int64_t first_difference() const {
    while (difference_ + 1 < size_ && near(difference_, difference_)) ++difference_;
    return difference_;
  }

  const Tensor& a_;
  const Tensor& b_;
  int64_t size_;
  double rounding_ = 0;
  double rare_rounding_ = 0;
  double typical_ = 0;
  mutable int64_t difference_ = 0;
};

std::optional<Match> quickly_identified(const Tensor& tensor, std::span<const uint64_t> seeds) {
  if (!is_floating(tensor.dtype())) return {};
  const DType dtype = tensor.dtype() == DType::Float64 ? DType::Float32 : tensor.dtype();
  const Observed observed(tensor, dtype, {});
  IdentifyOptions options;
  for (const uint64_t seed : seeds) options.seeds.push_back({seed});
  Identification found = search(observed, options, Effort::Quick);
  if (found.matches.empty() && !seeds.empty()) found = search(observed, {}, Effort::Quick);
  if (found.matches.empty()) return {};
  return found.matches.front();
}

std::string draw_text(const Match& match) {
  return concat(match.function, match.stream == "cuda" ? " on CUDA" : " on the CPU", " with seed ",
                match.seed, " at offset ", match.offset);
}

std::optional<Cause> draws(const Tensor& a, const Tensor& b, std::span<const uint64_t> seeds) {
  std::optional<Match> first = quickly_identified(a, seeds);
  std::vector hints(seeds.begin(), seeds.end());
  if (first) hints.push_back(first->seed);
  const std::optional<Match> second = quickly_identified(b, hints);
  if (second && !first) first = quickly_identified(a, std::array{second->seed});
  if (!first || !second) return {};
  const auto but_offset = [](const Match& m) { return std::tie(m.stream, m.function, m.seed); };
  if (but_offset(*first) != but_offset(*second)) {
    return Cause{"draw", concat("two different draws: the first is ", draw_text(*first),
                                ", and the second ", draw_text(*second))};
  }
  if (first->offset != second->offset) {
    return Cause{"offset",
                 concat("the same stream at another offset: the first is ", draw_text(*first),
                        ", and the second is at offset ", second->offset)};
  }
  return Cause{
      first->threads != second->threads ? "cards" : "draw",
      concat("both are ", draw_text(*first),
             ". The first: ", first->description.substr(first->description.find(". ") + 2),
             " The second: ", second->description.substr(second->description.find(". ") + 2))};
}

}  // namespace

double number_at(const Tensor& contiguous, int64_t position) {
  const DType dtype = contiguous.dtype();
  const uint8_t* address =
      static_cast<const uint8_t*>(contiguous.data()) + position * item_size(dtype);
  if (is_floating(dtype)) return load_double(address, dtype);
  return dtype == DType::UInt64 ? static_cast<double>(load<uint64_t>(address))
                                : static_cast<double>(load_integer(address, dtype));
}

std::optional<Cause> find_cause(const Tensor& first, const Tensor& second,
                                std::span<const uint64_t> seeds) {
  if (first.size() != second.size() || first.size() == 0) return {};
  const Pair pair(first, second);
  for (const auto test : {&Pair::dtype, &Pair::last_bits, &Pair::axes}) {
    if (std::optional<Cause> cause = (pair.*test)()) return cause;
  }
  // A draw that is known outranks a pattern, except that the pattern names both cards briefly.
  std::optional<Cause> known = draws(first, second, seeds);
  if (known && std::string_view(known->name) != "cards") return known;
  if (std::optional<Cause> cause = pair.cards()) return cause;
  return known ? known : pair.shift();
}

}  // namespace samebits::detail::diagnosis
