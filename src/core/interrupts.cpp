#include "core/interrupts.hpp"

#include <atomic>
#include <chrono>

namespace samebits::detail {
namespace {

std::atomic<void (*)()> interrupt_check{nullptr};
thread_local Interruptible* innermost = nullptr;

}  // namespace

void set_interrupt_check(void (*check)()) { interrupt_check = check; }

Interruptible::Interruptible() : outer_(innermost) { innermost = this; }

Interruptible::~Interruptible() { innermost = outer_; }

void Interruptible::poll() {
  using namespace std::chrono;
  constexpr int kMilliseconds = 50;
  void (*check)() = interrupt_check;
  if (check == nullptr || innermost == nullptr || !innermost->allowed_) return;
  const long long now = duration_cast<milliseconds>(steady_clock::now().time_since_epoch()).count();
  if (now < innermost->next_check_) return;
  const bool started = innermost->next_check_ != 0;
  innermost->next_check_ = now + kMilliseconds;
  if (started) check();
}

}  // namespace samebits::detail
