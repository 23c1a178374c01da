// `make generate` wrote this file. Edit its source, and not the file.

#include "diagnosis/searcher.hpp"
#include "registry/listings.hpp"
#include "tensor_ops/operators.hpp"

namespace samebits::detail {

namespace torch_cuda {
std::vector<Operator> operators();
const diagnosis::Searcher& searcher();
std::string list_gpus();
}  // namespace torch_cuda

namespace torch_cpu {
std::vector<Operator> operators();
const diagnosis::Searcher& searcher();
}  // namespace torch_cpu

namespace tfjs {
std::vector<Operator> operators();
}  // namespace tfjs

std::string list_releases();

namespace triton {
std::vector<Operator> operators();
const diagnosis::Searcher& inductor_searcher();
const diagnosis::Searcher& kernel_searcher();
}  // namespace triton

std::vector<Operator> all_operators() {
  std::vector<Operator> all;
  for (const std::vector<Operator>& list :
       {torch_cuda::operators(), torch_cpu::operators(), tfjs::operators(), triton::operators(),
        tensor_ops::operators()})
    all.insert(all.end(), list.begin(), list.end());
  return all;
}

std::vector<Listing> all_listings() {
  return {
      {"gpus", "List the GPUs that are known by name.", torch_cuda::list_gpus},
      {"releases", "Show what differs between PyTorch's releases, as Markdown.", list_releases}};
}

std::span<const diagnosis::Searcher* const> diagnosis::searchers() {
  static const std::array all = {&torch_cuda::searcher(), &torch_cpu::searcher(),
                                 &triton::inductor_searcher(), &triton::kernel_searcher()};
  return all;
}

}  // namespace samebits::detail
