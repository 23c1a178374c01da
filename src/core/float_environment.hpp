#pragma once

#include <cfenv>
#include <cstdint>

namespace samebits::detail {

/// While it lives, this thread rounds to nearest, keeps subnormals and traps on nothing.
class DefaultFloatEnvironment {
 public:
  DefaultFloatEnvironment();
  ~DefaultFloatEnvironment();
  DefaultFloatEnvironment(const DefaultFloatEnvironment&) = delete;
  DefaultFloatEnvironment& operator=(const DefaultFloatEnvironment&) = delete;

 private:
#ifdef __x86_64__
  uint32_t saved_;
#else
  std::fenv_t saved_{};
#endif
};

}  // namespace samebits::detail
