#include "families/torch_cuda/ops/sample.hpp"

#include "families/torch_cuda/ops/doubts.hpp"

namespace samebits::detail::torch_cuda {

Shape broadcast_parameters(std::span<const char* const> names, const Shape& first,
                           const Shape& last) {
  const std::optional<Shape> both = broadcast(first, last);
  if (!both) {
    fail_value(names.front(), " and ", names.back(), " must broadcast together, got shapes ", first,
               " and ", last);
  }
  return *both;
}

Tensor sample(Call& call, GeneratorLease& lease, const AnySampler& sampler,
              std::vector<Tensor> parameters, const Tensor& out) {
  using Names = std::span<const char* const>;
  const Names names =
      std::visit([](const auto& concrete) { return Names(concrete.kNames); }, sampler);
  const Shape shape =
      broadcast_parameters(names, parameters.front().shape(), parameters.back().shape());
  lease.require_aligned_offset();
  Tensor y = call.output(out, shape, as_sampler(sampler).dtype);
  for (size_t i = 0; i < parameters.size(); ++i) {
    parameters[i] = expand(parameters[i], shape);
    check_overlap(y, names[i], parameters[i], InPlace::Allowed);
  }
  // PyTorch reserves even for an empty tensor.
  const Cursor cursor =
      lease.reserve(std::visit([](const auto& concrete) { return concrete.kIncrement; }, sampler));
  draw_unless_in_doubt(call, as_sampler(sampler).may_doubt, y, out, [&](const Tensor& drawn) {
    call.run(Sample{sampler, cursor, parameters, drawn});
  });
  return y;
}

}  // namespace samebits::detail::torch_cuda
