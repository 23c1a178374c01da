#include "call/torch_cuda/fill.hpp"

namespace samebits::detail {

FillLayout fill_layout(const Draws& draws, const AnyDistribution& distribution, int64_t count) {
  const TorchRelease& release = draws.release();
  const auto [dtype, lanes] = common_part(distribution);
  const bool splits = std::visit([](const auto& kind) { return kind.kSplits; }, distribution);
  const int64_t resident = draws.resident_threads(count);
  const int64_t largest = splits ? largest_piece(item_size(dtype)) : INT64_MAX;
  const bool reserves_less =
      count > lanes * resident && lanes == 2 &&
      !release.follows("reserves_by_lanes", draws.advances() || count > largest);
  const FillLayout layout(count, largest, resident, lanes, reserves_less ? 4 : lanes);
  if (count <= INT32_MAX / 2) return layout;
  for (const Piece& piece : {layout.piece(0), layout.piece(count - 1)}) {
    const int64_t step = piece.lanes * piece.threads;
    if (piece.size > INT32_MAX / step * step && !release.follows("wide_fill_index")) {
      fail_value("before torch_version 2.6, PyTorch's index overflows for ", count, " elements of ",
                 dtype, ", and there is no result to reproduce");
    }
  }
  return layout;
}

Tensor fill(Call& call, Draws& draws, const AnyDistribution& distribution, const Shape& shape,
            const Region& region, const Tensor& out, std::span<const Moment> moments) {
  const Box box = resolve(region, shape);
  const FillLayout layout = fill_layout(draws, distribution, shape.count());
  Tensor y = call.output(out, box.shape, common_part(distribution).dtype);
  const Cursor cursor = draws.reserve(layout.increment());
  const FillPlan plan{{cursor, layout, IndexMap::of(box, dense_strides(shape))}, distribution};
  moments.empty() ? call.backend().fill(plan, y)
                  : call.backend().fill_with_moments(plan, moments[0], moments[1], y);
  return y;
}

}  // namespace samebits::detail
