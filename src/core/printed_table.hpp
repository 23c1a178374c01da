#pragma once

#include <string_view>

namespace samebits::detail {

/// Throws if lines of numbers without brackets, as spreadsheets and pandas save them, can be read
/// in two ways: with an empty cell, a header or an index of numbers, or marks inside the numbers.
/// It leaves any other text to the parser.
void check_table(std::string_view text);

}  // namespace samebits::detail
