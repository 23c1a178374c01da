#include "families/tfjs/dropout_plan.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>

#include "engines/words.hpp"

namespace samebits::detail::tfjs {

std::string javascript_text(double number) {
  if (std::isnan(number)) return "NaN";
  if (number == 0) return "0";
  if (number < 0) return javascript_text(-number).insert(0, 1, '-');
  if (std::isinf(number)) return "Infinity";

  std::array<char, 32> buffer{};
  std::to_chars(buffer.data(), buffer.data() + buffer.size(), number,
                std::chars_format::scientific);
  const std::string scientific = buffer.data();
  const size_t e = scientific.find('e');
  const int exponent = std::stoi(scientific.substr(e + 1));
  std::string digits = scientific.substr(0, e);
  if (exponent < -6 || exponent > 20) {
    return digits + (exponent < 0 ? "e-" : "e+") + std::to_string(std::abs(exponent));
  }
  std::erase(digits, '.');
  if (exponent < 0) return "0." + std::string(-exponent - 1, '0') + digits;
  const size_t whole = exponent + 1;
  if (digits.size() > whole) return digits.insert(whole, 1, '.');
  return digits.append(whole - digits.size(), '0');
}

DropoutPlan plan_dropout(const Alea& state, double rate, int64_t count) {
  const auto keep = static_cast<float>(1 - rate);
  const auto reaching = [keep](float level) {
    return first_word([=](uint32_t w) { return static_cast<float>(w) * 0x1p-32F + keep >= level; });
  };
  return {state, reaching(1), reaching(2), 1 / keep, count};
}

}  // namespace samebits::detail::tfjs
