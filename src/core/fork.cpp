#include "core/fork.hpp"

#include <atomic>

#ifndef _WIN32
#include <pthread.h>
#endif
#ifdef __linux__
#include <fstream>
#include <sstream>
#endif

namespace samebits::detail {
namespace {

// Asks Linux, since a process may fork after another library used OpenMP, and load us only then.
bool forked_without_exec() {
#ifdef __linux__
  constexpr unsigned kForkNoExecFlag = 0x40;
  constexpr int kFieldsBeforeFlags = 6;
  std::string line;
  std::getline(std::ifstream("/proc/self/stat"), line);
  std::istringstream fields(line.substr(line.rfind(')') + 1));
  std::string skipped;
  for (int i = 0; i < kFieldsBeforeFlags; ++i) fields >> skipped;
  unsigned flags = 0;
  return fields >> flags && (flags & kForkNoExecFlag) != 0;
#else
  return false;
#endif
}

std::atomic<uint32_t> depth{forked_without_exec() ? 1U : 0U};

#ifndef _WIN32
[[maybe_unused]] const int fork_handler = pthread_atfork(nullptr, nullptr, [] { ++depth; });
#endif

}  // namespace

uint32_t fork_depth() { return depth; }

}  // namespace samebits::detail
