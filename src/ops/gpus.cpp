#include <algorithm>
#include <array>
#include <charconv>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "core/errors.hpp"
#include "samebits/stream.hpp"

namespace samebits {
namespace {

using detail::fail_value;

// docs/gpus.md says where each figure comes from.
constexpr std::array kGpus = std::to_array<Gpu>({
    {"V100", 80, 2048},
    {"T4", 40, 1024},
    {"A100", 108, 2048},
    {"A10", 72, 1536},
    {"A10G", 80, 1536},
    {"A40", 84, 1536},
    {"RTX A4000", 48, 1536},
    {"RTX A6000", 84, 1536},
    {"L4", 58, 1536},
    {"L40S", 142, 1536},
    {"H100 SXM", 132, 2048},
    {"H100 PCIe", 114, 2048},
    {"H100 NVL", 132, 2048},
    {"H200", 132, 2048},
    {"H20", 78, 2048},
    {"B200", 148, 2048},
    {"RTX 2080 Ti", 68, 1024},
    {"RTX 3060", 28, 1536},
    {"RTX 3080 10GB", 68, 1536},
    {"RTX 3080 12GB", 70, 1536},
    {"RTX 3090", 82, 1536},
    {"RTX 4070", 46, 1536},
    {"RTX 4080", 76, 1536},
    {"RTX 4080 Super", 80, 1536},
    {"RTX 4090", 128, 1536},
    {"RTX 4090 D", 114, 1536},
    {"RTX 5090", 170, 1536},
});

struct Aliases {
  std::string_view gpu;
  /// Between commas. One that several GPUs have is ambiguous.
  std::string_view names;
};

constexpr std::array kAliases = std::to_array<Aliases>({
    {"V100",
     "V100 16GB,V100 32GB,V100 SXM,V100 SXM2,V100 PCIe,V100-SXM2-16GB,V100-SXM2-32GB,"
     "V100-SXM3-32GB,V100-PCIE-16GB,V100-PCIE-32GB"},
    {"A100",
     "A100 40GB,A100 80GB,A100 SXM,A100 SXM4,A100 PCIe,A100-SXM4-40GB,A100-SXM4-80GB,"
     "A100-PCIE-40GB,A100-PCIE-80GB,A100 80GB PCIe"},
    {"H100 SXM", "H100,H100 80GB,H100 SXM5,H100 SXM5 80GB,H100 80GB HBM3"},
    {"H100 PCIe", "H100,H100 80GB,H100 PCIe 80GB"},
    {"H100 NVL", "H100"},
    {"H200", "H200 SXM"},
    {"RTX 3060", "RTX 3060 12GB"},
    {"RTX 3080 10GB", "RTX 3080"},
    {"RTX 3080 12GB", "RTX 3080"},
});

constexpr std::string_view kHowToFindGeometry =
    "For any other card pass SMSxTHREADS, such as 108x2048. With p = "
    "torch.cuda.get_device_properties(0), that is "
    "f\"{p.multi_processor_count}x{p.max_threads_per_multi_processor}\"";

/// Without case, punctuation and leading brand words.
std::string key_of(std::string_view name) {
  std::string key;
  for (const char c : name) {
    if (c >= 'A' && c <= 'Z') {
      key += static_cast<char>(c - 'A' + 'a');
    } else if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || (c & 0x80) != 0) {
      key += c;
    }
  }
  for (const std::string_view brand : {"nvidia", "geforce", "tesla", "rtx"}) {
    if (key.starts_with(brand)) key.erase(0, brand.size());
  }
  return key;
}

struct Entry {
  std::string key;
  const Gpu* gpu;
};

std::vector<Entry> make_entries() {
  std::vector<Entry> entries;
  for (const Gpu& gpu : kGpus) {
    entries.push_back({key_of(gpu.name), &gpu});
    for (auto [owner, names] : kAliases) {
      while (owner == gpu.name && !names.empty()) {
        const size_t length = std::min(names.find(','), names.size());
        entries.push_back({key_of(names.substr(0, length)), &gpu});
        names.remove_prefix(std::min(length + 1, names.size()));
      }
    }
  }
  return entries;
}

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), size_t{0});
  for (const char c : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j < row.size(); ++j) {
      const size_t best =
          std::min({row[j] + 1, row[j - 1] + 1, diagonal + (c == b[j - 1] ? 0 : 1)});
      diagonal = std::exchange(row[j], best);
    }
  }
  return row.back();
}

std::optional<Gpu> parse_geometry(std::string_view name) {
  constexpr int kMaxSms = 4096;
  constexpr int kMinThreads = 256;
  constexpr int kMaxThreads = 8192;
  Gpu gpu{};
  const char* end = name.data() + name.size();
  const auto sms = std::from_chars(name.data(), end, gpu.sms);
  if (sms.ec != std::errc() || sms.ptr == end || (*sms.ptr != 'x' && *sms.ptr != 'X')) return {};
  const auto threads = std::from_chars(sms.ptr + 1, end, gpu.threads_per_sm);
  if (threads.ec != std::errc() || threads.ptr != end) return {};
  if (gpu.sms < 1 || gpu.sms > kMaxSms || gpu.threads_per_sm < kMinThreads ||
      gpu.threads_per_sm > kMaxThreads) {
    fail_value("gpu must have 1 to ", kMaxSms, " SMs of ", kMinThreads, " to ", kMaxThreads,
               " threads, got '", name, "'");
  }
  return gpu;
}

[[noreturn]] void fail_unknown(std::string_view name, const std::string& key,
                               const std::vector<Entry>& entries) {
  if (key.starts_with("p100")) {
    fail_value("gpu '", name, "' is older than Volta, and its sine unit is not reproduced");
  }
  // Words left over at the end are the commonest miss, so a known beginning counts as nearest.
  const auto distance = [&](const Entry& entry) {
    return key.starts_with(entry.key) ? -std::ssize(entry.key)
                                      : static_cast<ptrdiff_t>(edit_distance(key, entry.key));
  };
  const auto nearest =
      std::min_element(entries.begin(), entries.end(),
                       [&](const Entry& a, const Entry& b) { return distance(a) < distance(b); });
  fail_value("unknown gpu '", name, "'. The nearest known name is '", nearest->gpu->name, "'. ",
             kHowToFindGeometry);
}

}  // namespace

std::span<const Gpu> gpus() { return kGpus; }

Gpu find_gpu(std::string_view name) {
  if (const auto geometry = parse_geometry(name)) return *geometry;
  static const std::vector<Entry> entries = make_entries();
  const std::string key = key_of(name);
  const auto matches = [&](const Entry& entry) { return entry.key == key; };
  const auto first = std::find_if(entries.begin(), entries.end(), matches);
  if (first == entries.end()) fail_unknown(name, key, entries);
  if (std::none_of(first + 1, entries.end(), matches)) return *first->gpu;

  std::vector<std::string> choices;
  for (const auto& [known, gpu] : entries) {
    if (known != key) continue;
    choices.push_back(
        detail::concat("'", gpu->name, "' (", gpu->sms, "x", gpu->threads_per_sm, ")"));
  }
  fail_value("gpu '", name, "' fits cards that draw different numbers; name ",
             detail::alternatives(choices));
}

}  // namespace samebits
