// MinGW-w64's own fma rounds more than once, which would change results. These take its place.

#if defined(__MINGW32__) && defined(__x86_64__)

#include <windows.h>

namespace {

/// The Universal C Runtime is a part of Windows since 10.
template <class T>
T fused(const char* name, T a, T b, T c) {
  static const auto function = reinterpret_cast<T (*)(T, T, T)>(
      reinterpret_cast<void*>(GetProcAddress(LoadLibraryA("ucrtbase.dll"), name)));
  return function(a, b, c);
}

}  // namespace

extern "C" double fma(double a, double b, double c) { return fused("fma", a, b, c); }

extern "C" float fmaf(float a, float b, float c) { return fused("fmaf", a, b, c); }

#endif
