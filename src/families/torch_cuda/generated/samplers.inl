// `make generate` wrote this file. Edit its source, and not the file.

// A vector form may use those before it.
// clang-format off
#include "families/torch_cuda/distributions/poisson.inl"
#include "families/torch_cuda/distributions/gamma.inl"
#include "families/torch_cuda/distributions/binomial.inl"
// clang-format on
