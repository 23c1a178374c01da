#include "core/printed.hpp"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/errors.hpp"
#include "core/memory.hpp"
#include "core/text.hpp"

namespace samebits::detail {
namespace {

constexpr std::string_view kDigits = "0123456789";
constexpr std::string_view kEnds = " \t\r\n,;[](){}#\"'";

/// What word processors and spreadsheets put in place of plain characters, and their line ends.
std::string plain(std::string_view text) {
  constexpr std::pair<std::string_view, char> kPlain[] = {{"\xEF\xBB\xBF", ' '},
                                                          {"\xC2\xA0", ' '},
                                                          {"\xE2\x88\x92", '-'},
                                                          {"\r\n", '\n'},
                                                          {"\r", '\n'}};
  std::string result;
  while (!text.empty()) {
    const auto* found = std::find_if(std::begin(kPlain), std::end(kPlain), [&](const auto& pair) {
      return text.starts_with(pair.first);
    });
    const bool replaced = found != std::end(kPlain);
    result += replaced ? found->second : text.front();
    text.remove_prefix(replaced ? found->first.size() : 1);
  }
  return result;
}

class Reader {
 public:
  explicit Reader(std::string_view text) : rest_(text) {}

  Printed read() {
    Shape shape = rows();
    if (reals_.empty() && !saw_bracket_) fail_value("there are no numbers");
    if (result_.is_cut) shape = {std::ssize(reals_)};
    const bool whole = integers_.size() == reals_.size();
    result_.numbers = host_tensor(shape, whole ? DType::Int64 : DType::Float64);
    if (whole) {
      std::copy(integers_.begin(), integers_.end(), result_.numbers.values<int64_t>().begin());
    } else {
      std::copy(reals_.begin(), reals_.end(), result_.numbers.values<double>().begin());
    }
    result_.decimals = std::min(fixed_decimals_.value_or(scientific_decimals_.value_or(0)),
                                scientific_decimals_.value_or(INT32_MAX));
    return result_;
  }

 private:
  struct List {
    int64_t items = 0;
    Shape item{};

    Shape shape() const {
      Shape result{items};
      for (const int64_t size : item) result.push_back(size);
      return result;
    }
  };

  template <class... Parts>
  [[noreturn]] void fail(const Parts&... parts) const {
    fail_value("line ", line_, ": ", parts...);
  }

  char peek() const { return rest_.empty() ? '\n' : rest_.front(); }
  std::string_view take(size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    line_ += std::count(taken.begin(), taken.end(), '\n');
    return taken;
  }
  void skip(std::string_view characters) {
    for (take(rest_.find_first_not_of(characters)); peek() == '#';
         take(rest_.find_first_not_of(characters))) {
      const size_t capitals =
          std::min(rest_.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ", 1), rest_.size());
      if (capitals > 1 && rest_.substr(capitals).find_first_of("/!?") == 0)
        fail(detail::quoted(rest_.substr(0, rest_.find_first_of(kEnds, 1))),
             " is a spreadsheet's error, and not a number");
      take(rest_.find('\n'));
    }
  }

  void add(List& list, const Shape& item) const {
    if (list.items++ > 0 && item != list.item && !result_.is_cut)
      fail("rows must have one shape, got ", item, " after ", list.item);
    list.item = item;
  }

  /// A lone row is a vector, and so is a column.
  Shape rows() {
    List all;
    for (; !rest_.empty(); take(1)) {
      const List row = items('\n', 0);
      if (row.items > 0) add(all, row.items == 1 ? row.item : row.shape());
    }
    return all.items == 1 && all.item.rank() > 0 ? all.item : all.shape();
  }

  List items(char closer, int depth) {
    if (depth > kMaxRank) fail("brackets may be nested ", kMaxRank, " deep at most");
    List list;
    int separators = 0;
    bool has_comma = false;
    bool has_other = false;
    while (true) {
      const size_t before = rest_.size();
      skip(closer == '\n' ? " \t\"'" : " \t\n\"'");
      const bool spaced = rest_.size() != before && separators == 0 && list.items > 0;
      if (peek() == closer) return list;
      if (rest_.empty()) fail("a bracket is not closed");
      if (peek() == ',' || peek() == ';') {
        (take(1) == "," ? has_comma : has_other) = true;
        ++separators;
        continue;
      }
      if (separators > (list.items > 0 ? 1 : 0))
        fail("a number is missing before ", detail::quoted(token()));
      has_other = has_other || (spaced && depth == 0);
      separators = 0;
      if (const std::optional<Shape> shape = item(depth)) add(list, *shape);
      if (has_comma && has_other) {
        fail(
            "commas stand beside other separators, so they may be decimal commas or mark "
            "thousands; write 1234.5, with one kind of separator");
      }
    }
  }

  std::string_view token() const {
    return rest_.substr(0, std::max<size_t>(rest_.find_first_of(kEnds), 1));
  }

  std::optional<Shape> item(int depth) {
    const std::string_view word = token();
    const size_t bracket = std::string_view("[({").find(peek());
    if (bracket != std::string_view::npos) {
      saw_bracket_ = true;
      take(1);
      const List list = items("])}"[bracket], depth + 1);
      take(1);
      return list.shape();
    }
    const bool is_call = rest_.substr(word.size()).starts_with('(');
    if (is_call &&
        (word.ends_with("tensor") || word.ends_with("array") || word.starts_with("np."))) {
      take(word.size() + 1);
      const List arguments = items(')', depth + 1);
      if (arguments.items != 1) fail(word, "() must hold one list");
      take(1);
      return arguments.item;
    }
    if (depth > 0 && word.find('=') != std::string_view::npos) {
      keyword();
    } else if (word == "...") {
      result_.is_cut = true;
      take(word.size());
    } else {
      number(word);
      return Shape{};
    }
    return {};
  }

  /// Such as device='cuda:0' or shape=(2, 3).
  void keyword() {
    const std::string_view name = take(rest_.find('=') + 1);
    std::string_view value = take(peek() == '(' ? rest_.find(')') + 1 : rest_.find_first_of(",)"));
    if (name != "dtype=") return;
    value.remove_prefix(value.rfind('.') + 1);
    result_.dtype = parse_dtype(value);
  }

  void number(std::string_view word) {
    const std::optional<double> real = read_real(word);
    if (!real) {
      fail(detail::quoted(word), " is not a number",
           reals_.empty() ? "; begin a title or a header with #" : "");
    }
    if (std::isinf(*real) && word.find_first_of(kDigits) != std::string_view::npos)
      fail(detail::quoted(word), " does not fit in float64");
    if (after_comma_ && word.size() >= 3 && word[0] == '0' &&
        word.find_first_not_of(kDigits) >= 3) {
      fail(detail::quoted(word),
           " follows a comma, which may be a decimal comma or mark thousands; write 1234.5");
    }
    take(word.size());
    after_comma_ =
        rest_.size() > 1 && rest_[0] == ',' && kDigits.find(rest_[1]) != std::string_view::npos;
    if (result_.is_cut) return;
    reals_.push_back(*real);
    int64_t whole = 0;
    const char* end = word.data() + word.size();
    const auto [stop, error] = std::from_chars(word.data() + (word[0] == '+' ? 1 : 0), end, whole);
    if (stop == end && error == std::errc()) integers_.push_back(whole);
    note_decimals(word, *real);
  }

  void note_decimals(std::string_view word, double value) {
    const size_t e = std::min(word.find_first_of("eE"), word.size());
    const auto digits = static_cast<int>(e - std::min(word.find('.'), e - 1) - 1);
    if (e == word.size()) {
      fixed_decimals_ = std::max(fixed_decimals_.value_or(0), digits);
    } else if (value != 0 && digits > 0) {
      const int decimals = digits - static_cast<int>(std::floor(std::log10(std::fabs(value))));
      scientific_decimals_ = std::min(scientific_decimals_.value_or(decimals), decimals);
    }
  }

  std::string_view rest_;
  int64_t line_ = 1;
  bool saw_bracket_ = false;
  bool after_comma_ = false;
  std::vector<double> reals_;
  std::vector<int64_t> integers_;
  std::optional<int> fixed_decimals_;
  std::optional<int> scientific_decimals_;
  Printed result_;
};

}  // namespace

Printed read_printed(std::string_view text) {
  if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF"))
    fail_value("the text is UTF-16; save it as UTF-8");
  const std::string cleaned = plain(text);
  return Reader(cleaned).read();
}

}  // namespace samebits::detail
