#include "literal.hpp"

#include <algorithm>

#include "core/printed_number.hpp"
#include "formats.hpp"

namespace samebits::cli {
namespace {

int64_t parse_bound(std::string_view text, int64_t otherwise) {
  const Tensor bound = parse_literal(text, Notation::Numbers);
  if (bound.size() == 0) return otherwise;
  if (bound.rank() != 0 || bound.dtype() != DType::Int64)
    fail_value(cli::quoted(text), " is not an integer");
  return bound.values<int64_t>()[0];
}

}  // namespace

void check_no_thousands(std::string_view text) {
  for (size_t comma = text.find(",0"); comma != text.npos; comma = text.find(",0", comma + 1)) {
    const std::string_view group = text.substr(comma + 1, 4);
    if (std::min(group.find_first_not_of(detail::kDigits), group.size()) != 3) continue;
    fail_value(
        cli::quoted(group.substr(0, 3)),
        " after a comma is ambiguous: commas separate numbers, so write a million as 1000000");
  }
}

Tensor parse_literal(std::string_view text, Notation notation) {
  const detail::Printed read = detail::read_printed(text, notation);
  check_no_thousands(text);
  return notation == Notation::Reals ? read.reals : read.numbers();
}

bool is_literal(std::string_view text) {
  for (const Notation notation : {Notation::Reals, Notation::Sizes}) {
    try {
      detail::read_printed(text, notation);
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
