// `make generate` wrote this file. Edit its source, and not the file.

// A vector form may use those before it.
// clang-format off
#include "families/torch_cuda/distributions/normal.inl"
#include "families/torch_cuda/distributions/uniform.inl"
#include "families/torch_cuda/distributions/randint.inl"
#include "families/torch_cuda/distributions/bernoulli.inl"
#include "families/torch_cuda/distributions/exponential.inl"
#include "families/torch_cuda/distributions/log_normal.inl"
#include "families/torch_cuda/distributions/cauchy.inl"
#include "families/torch_cuda/distributions/geometric.inl"
// clang-format on
