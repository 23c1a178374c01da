#include "literal.hpp"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <optional>
#include <vector>

#include "formats.hpp"

namespace samebits::cli {
namespace {

constexpr std::string_view kSpaces = " \t\r\n";

struct Number {
  double real;
  /// For an integer from -2^63 to 2^64-1, its two's complement.
  std::optional<uint64_t> bits;
};

Number parse_number(std::string_view token, LiteralKind kind) {
  std::string text(token);
  std::transform(text.begin(), text.end(), text.begin(),
                 [](unsigned char c) { return static_cast<char>(std::tolower(c)); });
  if (kind == LiteralKind::Sizes && (text == "none" || text == "null")) return {-1, UINT64_MAX};
  char* end = nullptr;
  const double real = std::strtod(text.c_str(), &end);
  if (text.empty() || end != text.c_str() + text.size())
    fail_value(cli::quoted(token), " is not a number");
  if (std::isinf(real) && text.find("inf") == std::string::npos)
    fail_value(cli::quoted(token), " does not fit in float64");
  if (kind == LiteralKind::Reals) return {real, {}};

  std::string_view digits = text;
  const bool negative = digits.starts_with('-');
  if (negative || digits.starts_with('+')) digits.remove_prefix(1);
  const bool hex = digits.starts_with("0x");
  if (hex) digits.remove_prefix(2);
  uint64_t size = 0;
  const auto parsed =
      std::from_chars(digits.data(), digits.data() + digits.size(), size, hex ? 16 : 10);
  if (parsed.ptr != digits.data() + digits.size()) return {real, {}};
  if (parsed.ec != std::errc() || (negative && size > uint64_t{1} << 63)) {
    fail_value("the integer ", cli::quoted(token), " does not fit in 64 bits");
  }
  return {real, negative ? 0 - size : size};
}

class Parser {
 public:
  Parser(std::string_view text, LiteralKind kind, bool checks_thousands)
      : rest_(text), kind_(kind), checks_thousands_(checks_thousands) {}

  Tensor parse() {
    const List outer = list('\0', 0);
    // What stands alone, such as "3" or "[3, 1]", is not in a list of one.
    const bool alone = outer.items == 1 && !outer.separated;
    const Shape shape = alone ? outer.item_shape : outer.shape();
    const auto all = [&](const auto& test) {
      return std::all_of(numbers_.begin(), numbers_.end(), test);
    };
    const bool integers = all([](const Number& n) { return n.bits.has_value(); });
    const bool fit_signed =
        all([](const Number& n) { return n.real < 0 || n.bits <= uint64_t{INT64_MAX}; });
    const bool fit_unsigned = all([](const Number& n) { return n.real >= 0; });
    const DType dtype = integers && fit_signed     ? DType::Int64
                        : integers && fit_unsigned ? DType::UInt64
                                                   : DType::Float64;
    Tensor result = Tensor::empty(shape, dtype);
    for (size_t i = 0; i < numbers_.size(); ++i) {
      if (dtype == DType::Float64) {
        static_cast<double*>(result.data())[i] = numbers_[i].real;
      } else {
        static_cast<uint64_t*>(result.data())[i] = numbers_[i].bits.value_or(0);
      }
    }
    return result;
  }

 private:
  struct List {
    int64_t items = 0;
    bool separated = false;
    Shape item_shape;

    Shape shape() const {
      Shape result{items};
      for (const int64_t size : item_shape) result.push_back(size);
      return result;
    }
  };

  std::string_view separators() const { return kind_ == LiteralKind::Sizes ? ",xX" : ","; }

  /// Skips spaces. At the end it is NUL.
  char peek() {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(kSpaces), rest_.size()));
    return rest_.empty() ? '\0' : rest_.front();
  }

  List list(char closer, int depth) {
    if (depth > kMaxRank) fail_value("brackets may be nested ", kMaxRank, " deep at most");
    List result;
    while (peek() != closer) {
      if (rest_.empty()) fail_value("a bracket is not closed");
      const Shape shape = item(depth);
      if (result.items++ > 0 && shape != result.item_shape) {
        fail_value("rows must have one shape, got ", result.item_shape, " and ", shape);
      }
      result.item_shape = shape;
      if (separators().find(peek()) != std::string_view::npos) {
        const bool comma = rest_.front() == ',';
        result.separated = true;
        rest_.remove_prefix(1);
        if (comma && checks_thousands_) check_not_thousands(rest_);
        if (!comma && peek() == closer) fail_value("a size must follow 'x'");
      }
    }
    if (closer == '\0' && !rest_.empty()) fail_value("there is a NUL byte in the text");
    rest_.remove_prefix(closer == '\0' ? 0 : 1);
    return result;
  }

  Shape item(int depth) {
    const char first = rest_.front();
    if (first == '[' || first == '(') {
      rest_.remove_prefix(1);
      return list(first == '[' ? ']' : ')', depth + 1).shape();
    }
    const size_t length =
        std::min(rest_.find_first_of(concat(kSpaces, separators(), "[]()")), rest_.size());
    if (length == 0) fail_value("expected a number at ", cli::quoted(rest_));
    numbers_.push_back(parse_number(rest_.substr(0, length), kind_));
    rest_.remove_prefix(length);
    return {};
  }

  std::string_view rest_;
  LiteralKind kind_;
  bool checks_thousands_;
  std::vector<Number> numbers_;
};

int64_t parse_bound(std::string_view text, int64_t otherwise) {
  const Tensor bound = parse_literal(text, LiteralKind::Numbers);
  if (bound.size() == 0) return otherwise;
  if (bound.rank() != 0 || bound.dtype() != DType::Int64)
    fail_value(cli::quoted(text), " is not an integer");
  return bound.values<int64_t>()[0];
}

}  // namespace

void check_not_thousands(std::string_view token) {
  if (token.starts_with('0') &&
      std::min(token.find_first_not_of("0123456789"), token.size()) == 3) {
    fail_value(
        cli::quoted(token.substr(0, 3)),
        " after a comma is ambiguous: commas separate numbers, so write a million as 1000000");
  }
}

Tensor parse_literal(std::string_view text, LiteralKind kind) {
  return Parser(text, kind, true).parse();
}

bool is_literal(std::string_view text) {
  for (const LiteralKind kind : {LiteralKind::Reals, LiteralKind::Sizes}) {
    try {
      Parser(text, kind, false).parse();
      return true;
    } catch (const Error&) {
      continue;
    }
  }
  return false;
}

Region parse_region(std::string_view text) {
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  Region region;
  while (!text.empty()) {
    const std::string_view slice = text.substr(0, text.find(','));
    text.remove_prefix(std::min(slice.size() + 1, text.size()));
    if (std::count(slice.begin(), slice.end(), ':') != 1)
      fail_value("expected START:STOP, got ", cli::quoted(slice));
    const size_t colon = slice.find(':');
    region.push_back(
        {parse_bound(slice.substr(0, colon), 0), parse_bound(slice.substr(colon + 1), INT64_MAX)});
  }
  return region;
}

}  // namespace samebits::cli
