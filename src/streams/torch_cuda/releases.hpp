#pragma once

// What differs between PyTorch's releases. Python and the manual read this table too.

#include <array>
#include <cstdint>
#include <string_view>

namespace samebits::detail {

/// The releases 2.kOldestMinor to 2.kNewestMinor are known.
inline constexpr int kOldestMinor = 1;
inline constexpr int kNewestMinor = 16;

/// One way in which a release began to draw differently.
struct Change {
  std::string_view name;
  /// From release 2.minor.patch on.
  int minor;
  int patch;
  std::string_view area;
  std::string_view before;
  std::string_view after;
  /// "traced" in the release's own wheel, read in its "headers", or read in a "copy" of its source.
  std::string_view evidence;
};

// clang-format off
inline constexpr std::array kChanges = std::to_array<Change>({
    {"unsigned_randint", 3, 0, "randint in uint16, uint32 and uint64",
     "An error", "They are drawn", "headers"},
    {"reserves_by_lanes", 5, 0, "The increment of a fill that takes two words a value",
     "4 ceil(N / 4T), which is too little", "4 ceil(N / 2T)", "traced"},
    {"noise_follows_layout", 5, 0, "The noise of in-place and alpha dropout",
     "Row-major", "In the input's order of axes", "traced"},
    {"wide_fill_index", 6, 0, "A fill of almost 2^31 one-byte elements",
     "Its index overflows, so samebits refuses it", "It is drawn", "headers"},
    {"wide_randint_from_28_bits", 7, 0, "When randint, and so randperm, takes two words a value",
     "From a range of 2^32, in int64, bfloat16, float32 and float64",
     "From a range of 2^28, in any dtype", "traced"},
    {"dropout_loads_16_bytes", 7, 0, "Dropout's largest width",
     "4", "8 in 16-bit floats, 4 in float32 and 2 in float64", "traced"},
    {"rounds_reciprocal_once", 10, 0, "The factor of in-place and feature dropout",
     "1 - p is rounded to float32, and then inverted", "1 / (1 - p) is rounded to float32",
     "traced"},
    {"dropout_reserves_width_8", 16, 0, "Dropout's increment at width 8",
     "4 ceil(N / 4T)", "8 ceil(N / 8T)", "traced"},
    {"dropout_uses_all_lanes", 16, 0, "Dropout's mask at width 2",
     "Two words of each call are used", "All four are used", "copy"},
    {"exponential_of_complement", 16, 0,
     "exponential below float64, and so most sampling of tokens", "-log(u)", "-log(1 - u)",
     "headers"},
});
// clang-format on

/// A row of kChanges. A name that is not there does not compile.
struct Rule {
  consteval Rule(const char* name) {
    while (kChanges.at(row).name != name) ++row;
  }
  size_t row = 0;
};

class TorchRelease {
 public:
  /// From text such as "2.6" or "2.10.0+cu128". It throws for a release that is not known.
  explicit TorchRelease(std::string_view version);

  /// Ask only where the answer changes the result: consulted_rules() depends on that.
  bool follows(Rule rule) const;
  bool has(const Change& change) const {
    return minor_ != change.minor ? minor_ > change.minor : patch_ >= change.patch;
  }

 private:
  int minor_ = 0;
  int patch_ = 0;
};

/// Bit i says that row i decided a result on this thread. samebits.torch clears and reads it, to
/// tell whether another release would have drawn differently.
uint64_t& consulted_rules();
static_assert(kChanges.size() <= 64);

}  // namespace samebits::detail
