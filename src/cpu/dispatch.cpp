#include <atomic>
#include <cstdlib>

#include "core/errors.hpp"
#include "cpu/kernels.hpp"
#include "samebits/runtime.hpp"

namespace samebits {
namespace {

using detail::cpu::Kernels;

std::vector<const Kernels*> available() {
  std::vector<const Kernels*> all = detail::cpu::vector_kernels();
  all.push_back(&detail::cpu::scalar_kernels());
  return all;
}

const Kernels* find(std::string_view what, std::string_view name) {
  for (const Kernels* table : available()) {
    if (name == "auto" || name == table->name) return table;
  }
  detail::fail_value(what, " must be auto, ", detail::alternatives(cpu_targets()),
                     " on this machine, got '", name, "'");
}

const Kernels* default_table() {
  constexpr const char* kVariable = "SAMEBITS_CPU_TARGET";
  const char* forced = std::getenv(kVariable);
  return find(kVariable, forced != nullptr && *forced != '\0' ? forced : "auto");
}

std::atomic<const Kernels*> chosen{nullptr};

}  // namespace

const Kernels& detail::cpu::kernels() {
  if (chosen == nullptr) {
    const Kernels* none = nullptr;
    chosen.compare_exchange_strong(none, default_table());
  }
  return *chosen;
}

std::vector<std::string> cpu_targets() {
  std::vector<std::string> names;
  for (const Kernels* table : available()) names.emplace_back(table->name);
  return names;
}

void set_cpu_target(std::string_view name) {
  chosen = name == "auto" ? default_table() : find("set_cpu_target: name", name);
}

std::string cpu_target() { return detail::cpu::kernels().name; }

}  // namespace samebits
