#include "families/torch_cuda/dirichlet.hpp"

#include "families/torch_cuda/generated/bodies.hpp"
#include "families/torch_cuda/ops/sample.hpp"

namespace samebits::detail::torch_cuda {

Tensor draw_dirichlet(GeneratorLease& lease, const Tensor& concentration,
                      const DirichletOptions& options) {
  // Several of PyTorch's blocks may share a longer row, and how many depends on the card.
  constexpr int64_t kLongestRow = 130'560;
  Call call(options.execution);
  const Gamma gamma = Gamma::of(call, lease.release(), concentration);
  const int rank = concentration.rank();
  const int64_t columns = rank == 0 ? 1 : concentration.shape()[rank - 1];
  if (concentration.size() > 0 && columns > 2) {
    constexpr std::string_view kWayOut = "; draw standard_gamma and divide, in the original too";
    if (columns > kLongestRow) {
      fail_unsupported("concentration must have rows of at most ", kLongestRow, ", got ", columns,
                       ". The order in which a GPU sums more is not known", kWayOut);
    }
    if (!lease.release().follows("sum_folds_by_halves")) {
      fail_unsupported("concentration must have rows of at most 2 before torch_version 2.10, got ",
                       columns, ". The order in which those releases sum more is not known",
                       kWayOut);
    }
  }
  Tensor y = sample(call, lease, gamma, {concentration}, options.out);
  if (y.size() > 0) call.run(NormalizeRows{y, columns});
  return y;
}

}  // namespace samebits::detail::torch_cuda
