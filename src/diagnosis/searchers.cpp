#include "diagnosis/searcher.hpp"

namespace samebits::detail {

namespace cuda_stream {
const diagnosis::Searcher& searcher();
}
namespace cpu_stream {
const diagnosis::Searcher& searcher();
}

std::span<const diagnosis::Searcher* const> diagnosis::searchers() {
  static const std::array all = {&cuda_stream::searcher(), &cpu_stream::searcher()};
  return all;
}

}  // namespace samebits::detail
