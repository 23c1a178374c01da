#include "core/float_environment.hpp"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

namespace samebits::detail {

#ifdef __x86_64__

// All our arithmetic is SSE or AVX, and fenv.h would spend most of its time on the x87 unit.
constexpr uint32_t kDefaultControl = 0x1F80;
constexpr uint32_t kStatusFlags = 0x3F;

DefaultFloatEnvironment::DefaultFloatEnvironment() : saved_(_mm_getcsr()) {
  if ((saved_ & ~kStatusFlags) != kDefaultControl) _mm_setcsr(kDefaultControl);
}

DefaultFloatEnvironment::~DefaultFloatEnvironment() {
  if (_mm_getcsr() != saved_) _mm_setcsr(saved_);
}

#else

DefaultFloatEnvironment::DefaultFloatEnvironment() {
  std::fegetenv(&saved_);
  std::fesetenv(FE_DFL_ENV);
}

DefaultFloatEnvironment::~DefaultFloatEnvironment() { std::fesetenv(&saved_); }

#endif

}  // namespace samebits::detail
