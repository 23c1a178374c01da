#include "families/torch_cuda/dirichlet.hpp"

#include "core/threads.hpp"

namespace samebits::detail::torch_cuda {

void NormalizeRows::on_cpu() const {
  with_float_type(gammas.dtype(), [&]<DType Type> {
    parallel_for(gammas.size() / columns, 1 + 8192 / columns, [&](int64_t first, int64_t last) {
      const NormalizeRow<Type> normalize(gammas, columns);
      for (int64_t row = first; row < last; ++row) normalize(row);
    });
  });
}

}  // namespace samebits::detail::torch_cuda
