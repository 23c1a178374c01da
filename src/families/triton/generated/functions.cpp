// `make generate` wrote this file. Edit its source, and not the file.

#include "families/triton/generated/bodies.hpp"

namespace samebits::triton {

Tensor rand(Seed seed, const Offsets& offsets, const Options& options) {
  return detail::guarded("triton.rand",
                         [&] { return detail::triton::draw_rand(seed, offsets, options); });
}

Tensor randn(Seed seed, const Offsets& offsets, const Options& options) {
  return detail::guarded("triton.randn",
                         [&] { return detail::triton::draw_randn(seed, offsets, options); });
}

Tensor randint(Seed seed, const Offsets& offsets, const Options& options) {
  return detail::guarded("triton.randint",
                         [&] { return detail::triton::draw_randint(seed, offsets, options); });
}

std::array<Tensor, 4> rand4x(Seed seed, const Offsets& offsets, const Options4x& options) {
  return detail::guarded("triton.rand4x",
                         [&] { return detail::triton::draw_rand4x(seed, offsets, options); });
}

std::array<Tensor, 4> randn4x(Seed seed, const Offsets& offsets, const Options4x& options) {
  return detail::guarded("triton.randn4x",
                         [&] { return detail::triton::draw_randn4x(seed, offsets, options); });
}

std::array<Tensor, 4> randint4x(Seed seed, const Offsets& offsets, const Options4x& options) {
  return detail::guarded("triton.randint4x",
                         [&] { return detail::triton::draw_randint4x(seed, offsets, options); });
}

}  // namespace samebits::triton
