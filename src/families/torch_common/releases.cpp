#include "families/torch_common/releases.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "core/errors.hpp"
#include "samebits/stream.hpp"

namespace samebits {
namespace detail {
namespace {

/// The major, minor and patch numbers.
std::array<int, 3> numbers_of(std::string_view version) {
  const char* end = version.data() + version.size();
  int major = 0;
  int minor = 0;
  int patch = 0;
  auto parsed = std::from_chars(version.data(), end, major);
  const auto at = [&](char c) { return parsed.ptr != end && *parsed.ptr == c; };
  const bool dotted = parsed.ec == std::errc() && at('.');
  if (dotted) parsed = std::from_chars(parsed.ptr + 1, end, minor);
  if (!dotted || parsed.ec != std::errc() || (parsed.ptr != end && !at('.') && !at('+'))) {
    fail_value("torch_version must look like '2.6' or '2.10.0+cu128', got '", version, "'");
  }
  if (at('.')) std::from_chars(parsed.ptr + 1, end, patch);
  return {major, minor, std::max(patch, 0)};
}

}  // namespace

TorchRelease::TorchRelease(std::string_view version) {
  const auto [major, minor, patch] = numbers_of(version);
  if (major < 2 || (major == 2 && minor < kOldestMinor)) {
    fail_value("torch_version must be 2.", kOldestMinor, " or later, got '", version, "'");
  }
  if (major > 2 || minor > kNewestMinor) {
    fail_value("torch_version '", version, "' is newer than 2.", kNewestMinor,
               ", the newest release whose rules are known");
  }
  number_ = {minor, patch};
}

TorchRelease TorchRelease::nearest(std::string_view version) {
  constexpr std::array kOldest{2, kOldestMinor, 0};
  constexpr std::array kNewest{2, kNewestMinor, 0};
  const std::array known = std::clamp(numbers_of(version), kOldest, kNewest);
  return TorchRelease(Number{known[1], known[2]});
}

TorchRelease TorchRelease::checked_against(const std::optional<TorchRelease>& installed) const {
  TorchRelease release = *this;
  if (installed) release.installed_ = installed->number_;
  return release;
}

bool TorchRelease::follows(Rule rule, bool decides) const {
  const Change& change = kChanges[rule.row];
  if (decides && installed_ && TorchRelease(*installed_).has(change) != has(change)) {
    fail_value("torch_version is needed, since the installed PyTorch draws this otherwise than 2.",
               number_.first, ", the default. Pass torch_version=\"2.", installed_->first,
               "\" for the installed release's numbers, or torch_version=\"2.", number_.first,
               "\" for the default's. A generator takes it when it is made");
  }
  return has(change);
}

std::string list_releases() {
  std::string text = "| From | What | Before | From then on | Evidence |\n|---|---|---|---|---|\n";
  for (const Change& change : kChanges) {
    text += concat("| 2.", change.minor, change.patch > 0 ? concat(".", change.patch) : "", " | ",
                   change.area, " | ", change.before, " | ", change.after, " | ", change.evidence,
                   " |\n");
  }
  return text;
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
