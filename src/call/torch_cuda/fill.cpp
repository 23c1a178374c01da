#include "call/torch_cuda/fill.hpp"

namespace samebits::detail {

FillLayout fill_layout(const Draws& draws, const AnyDistribution& distribution, int64_t count) {
  const TorchRelease& release = draws.release();
  const auto [dtype, lanes] = common_part(distribution);
  const bool splits = std::visit([](const auto& kind) { return kind.kSplits; }, distribution);
  const int64_t resident = draws.resident_threads(count);
  const bool reserves_less =
      count > lanes * resident && lanes == 2 && !release.follows("reserves_by_lanes");
  const FillLayout layout(count, splits ? largest_piece(item_size(dtype)) : INT64_MAX, resident,
                          lanes, reserves_less ? 4 : lanes);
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
            const Region& region, const Tensor& out) {
  const Box box = resolve(region, shape);
  const FillLayout layout = fill_layout(draws, distribution, shape.count());
  Tensor y = call.output(out, box.shape, common_part(distribution).dtype);
  const Cursor cursor = draws.reserve(layout.increment());
  call.backend().fill({{cursor, layout, IndexMap::of(box, dense_strides(shape))}, distribution}, y);
  return y;
}

Moment read_operand(Call& call, std::string_view name, const Operand& operand, const Shape& shape) {
  const Tensor& tensor = operand.tensor;
  if (!tensor.defined()) return {{}, operand.number};
  if (tensor.rank() == 0) {
    check_dtype(name, tensor.dtype(), kFloats);
    return {{}, load_double(call.on_host(tensor).data(), tensor.dtype())};
  }
  call.input(name, tensor, kFloats);
  if (!broadcasts_to(tensor.shape(), shape)) {
    fail_value(name, " must broadcast to shape ", shape, ", got shape ", tensor.shape());
  }
  return {tensor, 0};
}

Tensor operand_part(const Tensor& tensor, const Shape& shape, const Region& region) {
  if (!tensor.defined()) return {};
  // Not expand() and then slice(): the whole may have more bytes than a Tensor can.
  const Box box = resolve(region, shape);
  const Shape strides = broadcast_strides(tensor.shape(), tensor.byte_strides(), shape.rank());
  return {static_cast<uint8_t*>(tensor.data()) + IndexMap::of(box, strides).base, tensor.dtype(),
          box.shape, strides, tensor.device()};
}

}  // namespace samebits::detail
