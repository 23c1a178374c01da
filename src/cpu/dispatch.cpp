#include <atomic>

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

std::atomic<const Kernels*> chosen{nullptr};

}  // namespace

const Kernels& detail::cpu::kernels() {
  if (chosen == nullptr) {
    const Kernels* none = nullptr;
    chosen.compare_exchange_strong(none, available().front());
  }
  return *chosen;
}

std::vector<std::string> cpu_targets() {
  std::vector<std::string> names;
  for (const Kernels* table : available()) names.emplace_back(table->name);
  return names;
}

void set_cpu_target(std::string_view name) {
  for (const Kernels* table : available()) {
    if (name == "auto" || name == table->name) {
      chosen = table;
      return;
    }
  }
  detail::fail_value("set_cpu_target: name must be auto, ", detail::alternatives(cpu_targets()),
                     " on this machine, got '", name, "'");
}

std::string cpu_target() { return detail::cpu::kernels().name; }

}  // namespace samebits
