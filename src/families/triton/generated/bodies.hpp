// `make generate` wrote this file. Edit its source, and not the file.

#pragma once

// The body of each function, to which all its fronts lead.

#include "registry/operator.hpp"
#include "samebits/triton.hpp"

namespace samebits::detail::triton {

using namespace samebits::triton;

Tensor draw_rand(Seed seed, const Offsets& offsets, const Options& options);
Tensor draw_randn(Seed seed, const Offsets& offsets, const Options& options);
Tensor draw_randint(Seed seed, const Offsets& offsets, const Options& options);
std::array<Tensor, 4> draw_rand4x(Seed seed, const Offsets& offsets, const Options4x& options);
std::array<Tensor, 4> draw_randn4x(Seed seed, const Offsets& offsets, const Options4x& options);
std::array<Tensor, 4> draw_randint4x(Seed seed, const Offsets& offsets, const Options4x& options);

OutputShapes infer_like_offsets(const Arguments& arguments);

}  // namespace samebits::detail::triton
