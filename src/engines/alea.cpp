#include "engines/alea.hpp"

#include <array>
#include <cmath>

namespace samebits::detail {
namespace {

class Mash {
 public:
  uint32_t operator()(std::u16string_view text) {
    for (const char16_t unit : text) {
      const double product = 0x1.9ccfd23ep-6 * (sum_ + unit);
      const double whole = std::floor(product);
      const double rest = (product - whole) * whole;
      sum_ = std::floor(rest) + (rest - std::floor(rest)) * 0x1p32;
    }
    return static_cast<uint32_t>(static_cast<uint64_t>(sum_));
  }

 private:
  /// The sum can have a fraction and exceed 2^32, and both matter.
  double sum_ = 0xEFC8249D;
};

}  // namespace

Alea seed_alea(std::u16string_view text) {
  Mash mash;
  std::array<uint32_t, 3> x{};
  for (uint32_t& word : x) word = mash(u" ");
  for (uint32_t& word : x) word -= mash(text);
  return {x[0], x[1], x[2], 1};
}

}  // namespace samebits::detail
