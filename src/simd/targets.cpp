#include "simd/targets.hpp"

#include <atomic>
#include <cstdlib>

#include "core/errors.hpp"
#include "samebits/runtime.hpp"

namespace samebits {
namespace {

using detail::simd::Target;

Target find_target(std::string_view argument, std::string_view name) {
  for (const Target target : detail::simd::available_targets()) {
    if (name == "auto" || name == name_of(target)) return target;
  }
  detail::fail_value(argument, " must be auto, ", detail::alternatives(cpu_targets()),
                     " on this machine, got '", name, "'");
}

Target default_target() {
  constexpr const char* kVariable = "SAMEBITS_CPU_TARGET";
  const char* forced = std::getenv(kVariable);
  return find_target(kVariable, forced != nullptr && *forced != '\0' ? forced : "auto");
}

constexpr int kNotChosen = -1;
std::atomic<int> chosen_target{kNotChosen};

}  // namespace

std::string_view detail::simd::name_of(Target target) {
  constexpr std::array kNames = {"avx512", "avx2", "neon", "scalar"};
  return kNames[static_cast<size_t>(target)];
}

Target detail::simd::current_target() {
  if (int unset = kNotChosen; chosen_target == unset)
    chosen_target.compare_exchange_strong(unset, static_cast<int>(default_target()));
  return static_cast<Target>(chosen_target.load());
}

std::vector<std::string> cpu_targets() {
  std::vector<std::string> names;
  for (const Target target : detail::simd::available_targets()) names.emplace_back(name_of(target));
  return names;
}

void set_cpu_target(std::string_view name) {
  chosen_target = static_cast<int>(name == "auto" ? default_target()
                                                  : find_target("set_cpu_target: name", name));
}

std::string cpu_target() { return std::string(name_of(detail::simd::current_target())); }

}  // namespace samebits
