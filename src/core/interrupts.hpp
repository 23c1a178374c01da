#pragma once

// Lets a front end stop a long call, as Python must for Ctrl-C.

namespace samebits::detail {

/// Sets, for the process, a function that throws if the calling thread's call should stop.
void set_interrupt_check(void (*check)());

/// While one lives, this thread's loops may call that function, about every 50 ms, unless stop()
/// has been called. The innermost one decides.
class Interruptible {
 public:
  Interruptible();
  ~Interruptible();
  Interruptible(const Interruptible&) = delete;
  Interruptible& operator=(const Interruptible&) = delete;

  /// Ends the checks. Call it before writing the caller's memory, which must not be left half done.
  void stop() { allowed_ = false; }

  /// Runs the check if it is due, and so may throw anything. The first call only starts the clock.
  static void poll();

 private:
  Interruptible* outer_;
  bool allowed_ = true;
  long long next_check_ = 0;
};

}  // namespace samebits::detail
