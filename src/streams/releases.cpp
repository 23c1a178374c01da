#include "streams/releases.hpp"

#include <charconv>

#include "core/errors.hpp"
#include "samebits/stream.hpp"

namespace samebits {
namespace detail {

TorchRelease::TorchRelease(std::string_view version) {
  const char* end = version.data() + version.size();
  int major = 0;
  auto parsed = std::from_chars(version.data(), end, major);
  const auto at = [&](char c) { return parsed.ptr != end && *parsed.ptr == c; };
  const bool dotted = parsed.ec == std::errc() && at('.');
  if (dotted) parsed = std::from_chars(parsed.ptr + 1, end, minor_);
  if (!dotted || parsed.ec != std::errc() || (parsed.ptr != end && !at('.') && !at('+'))) {
    fail_value("torch_version must look like '2.6' or '2.10.0+cu128', got '", version, "'");
  }
  if (at('.')) std::from_chars(parsed.ptr + 1, end, patch_);
  patch_ = std::max(patch_, 0);
  if (major < 2 || (major == 2 && minor_ < kOldestMinor)) {
    fail_value("torch_version must be 2.", kOldestMinor, " or later, got '", version, "'");
  }
  if (major > 2 || minor_ > kNewestMinor) {
    fail_value("torch_version '", version, "' is newer than 2.", kNewestMinor,
               ", the newest release whose rules are known");
  }
}

bool TorchRelease::follows(Rule rule) const {
  consulted_rules() |= uint64_t{1} << rule.row;
  return has(kChanges[rule.row]);
}

uint64_t& consulted_rules() {
  thread_local uint64_t rows = 0;
  return rows;
}

}  // namespace detail

const std::vector<std::string>& torch_versions() {
  static const std::vector<std::string> all = [] {
    std::vector<std::string> names;
    for (int minor = detail::kOldestMinor; minor <= detail::kNewestMinor; ++minor)
      names.push_back(detail::concat("2.", minor));
    return names;
  }();
  return all;
}

}  // namespace samebits
