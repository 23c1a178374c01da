#include "families/torch_cuda/ops/fill.hpp"

#include "families/torch_common/layouts.hpp"
#include "families/torch_cuda/ops/doubts.hpp"

namespace samebits::detail::torch_cuda {

namespace {

bool uses_fill_kernel(const AnyDistribution& distribution) {
  return std::visit([](const auto& concrete) { return concrete.kUsesFillKernel; }, distribution);
}

void check_layout_of_out(const Call& call, const Shape& shape, const Tensor& out,
                         const NormalArguments* moments) {
  if (out.is_contiguous()) return;
  const Extent bytes = extent(out);
  // Only a whole tensor is refused, since a region's gaps do not show whether the whole has any.
  if (out.shape() == shape && bytes.end - bytes.begin - item_size(out.dtype()) >= INT32_MAX) {
    if (const auto strided = TorchTensor::of(call, "out", out); strided && !strided->is_dense()) {
      fail_value(strided->description(), ", and with gaps over 2 GiB a GPU fills it in other ",
                 "pieces. For PyTorch's result, call the tensor's own method with ",
                 "generator=samebits.torch.generator(...)", kHowToFillRowMajor);
    }
  }
  check_fill_order(call, shape, out,
                   moments != nullptr ? moments->tensor_names() : std::vector<std::string_view>());
}

}  // namespace

FillLayout fill_layout(const GeneratorLease& lease, const AnyDistribution& distribution,
                       int64_t count) {
  return fill_layout(lease, as_distribution(distribution), uses_fill_kernel(distribution), count);
}

FillLayout fill_layout(const GeneratorLease& lease, const Distribution& distribution,
                       bool in_pieces, int64_t count) {
  const TorchRelease& release = lease.release();
  const auto [dtype, lanes] = distribution;

  const int64_t resident = lease.resident_threads(count);
  const int64_t largest = in_pieces ? largest_piece(item_size(dtype)) : INT64_MAX;
  const bool reserves_less =
      count > lanes * resident && lanes == 2 &&
      !release.follows("reserves_by_lanes", lease.advances() || count > largest);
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

Tensor fill(Call& call, GeneratorLease& lease, const AnyDistribution& distribution,
            const Shape& shape, const Region& region, const Tensor& out,
            const NormalArguments* moments) {
  const Box box = resolve(region, shape);
  const FillLayout layout = fill_layout(lease, distribution, shape.count());
  Tensor y = call.output(out, box.shape, as_distribution(distribution).dtype);
  if (uses_fill_kernel(distribution)) check_layout_of_out(call, shape, y, moments);
  const Cursor cursor = lease.reserve(layout.increment());
  const FillPlan plan{{cursor, layout, IndexMap::of(box, dense_strides(shape))}, distribution};
  if (moments == nullptr) {
    const bool may_doubt =
        std::visit([](const auto& concrete) { return concrete.may_doubt(); }, distribution);
    draw_unless_in_doubt(call, may_doubt, y, out, [&](const Tensor& drawn) {
      call.run(Fill{plan, drawn});
    });
  } else {
    call.run(
        Fill{plan, y, moments->steps(shape, region, round_to(y.dtype(), moments->mean.number))});
  }
  return y;
}

}  // namespace samebits::detail::torch_cuda
