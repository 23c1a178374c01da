#pragma once

#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <string>

namespace samebits::cli {

/// A bar on standard error, if that is a terminal and the work takes a while. It clears itself.
class Progress {
 public:
  Progress() = default;
  ~Progress() {
    if (shown_) std::fputs("\r\033[K", stderr);
  }
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void show(double share, const std::string& what) {
    constexpr int kWidth = 40;
    const auto now = std::chrono::steady_clock::now();
    if (now < next_ || isatty(STDERR_FILENO) == 0) return;
    next_ = now + kInterval;
    shown_ = true;
    const std::string bar(static_cast<size_t>(share * kWidth), '#');
    std::fprintf(stderr, "\r[%-*s] %3.0f%% %s", kWidth, bar.c_str(), 100 * share, what.c_str());
  }

 private:
  static constexpr std::chrono::milliseconds kInterval{100};

  std::chrono::steady_clock::time_point next_ = std::chrono::steady_clock::now() + kInterval;
  bool shown_ = false;
};

}  // namespace samebits::cli
