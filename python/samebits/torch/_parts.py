"""The elements that this process holds of a tensor, and that tensor's layout on one GPU."""

from collections.abc import Sequence
from dataclasses import dataclass

import torch

from . import _shards
from ._errors import Irreproducible


def memory_order(strides: Sequence[int]) -> list[int]:
    """The axes, slowest first."""
    return sorted(range(len(strides)), key=lambda axis: -strides[axis])


def dense_strides(shape: Sequence[int], strides: Sequence[int]) -> list[int]:
    """The strides of a tensor with no gaps and the same order of axes."""
    dense, step = [0] * len(shape), 1
    for axis in reversed(memory_order(strides)):
        dense[axis] = step
        step *= shape[axis]
    return dense


def check_device(tensor: torch.Tensor) -> None:
    if tensor.is_nested or tensor.layout is not torch.strided or tensor.is_quantized:
        raise Irreproducible("its tensor is sparse, nested or quantized; use a strided one")
    if tensor.device.type not in ("cpu", "cuda"):
        raise Irreproducible(f"its tensor is on {tensor.device}; draw on the CPU and move it")
    if tensor.is_cuda and torch.cuda.is_current_stream_capturing():
        raise Irreproducible("a CUDA graph would repeat one draw; draw outside the capture")


@dataclass(frozen=True)
class Part:
    """`data` is `region` of a tensor with this shape and these strides."""

    data: torch.Tensor
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    region: tuple[slice, ...]

    @staticmethod
    def of(tensor: torch.Tensor) -> "Part":
        """Its rank is at least 1, since samebits reads an operand of rank 0 as a number."""
        check_device(tensor)
        shape, strides = tuple(tensor.shape) or (1,), tensor.stride() or (1,)
        region = (slice(None),) * len(shape)
        data = tensor
        if _shards.is_dtensor(tensor):
            data = _shards.local(tensor)
            bounds = _shards.bounds(tensor)
            if bounds is None:
                data, region = data.new_empty((0,) * len(shape)), (slice(0, 0),) * len(shape)
            elif tensor.dim():
                region = tuple(map(slice, *bounds))
        data = data.detach()
        return Part(data if data.dim() else data.unsqueeze(0), shape, strides, region)

    @property
    def is_dense(self) -> bool:
        dense = dense_strides(self.shape, self.strides)
        return 0 in self.shape or all(
            size == 1 or a == b for size, a, b in zip(self.shape, self.strides, dense, strict=True)
        )

    def as_real(self) -> "Part":
        if not self.data.is_complex():
            return self
        return Part(
            torch.view_as_real(self.data),
            (*self.shape, 2),
            (*(2 * stride for stride in self.strides), 1),
            (*self.region, slice(None)),
        )

    def permute(self, order: Sequence[int]) -> "Part":
        return Part(
            self.data.permute(*order),
            tuple(self.shape[axis] for axis in order),
            tuple(self.strides[axis] for axis in order),
            tuple(self.region[axis] for axis in order),
        )

    def in_memory_order(self) -> "Part":
        """Permuted so that row-major order is the order in which the GPU fills it."""
        span = sum((size - 1) * step for size, step in zip(self.shape, self.strides, strict=True))
        if not self.is_dense and 1 + span * self.data.element_size() >= 2**31:
            raise Irreproducible(
                "its tensor has gaps and spans 2 GiB or more, so the GPU would fill it in pieces; "
                "fill a dense tensor and copy it"
            )
        return self.permute(memory_order(self.strides))
