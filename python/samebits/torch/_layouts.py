"""The operators whose result has other strides on CUDA than on the CPU.

A dropout mask follows its input's strides. The rules are from sweeps under tests/trace.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import torch

from .._releases import rules
from . import _attention, _private
from ._attention_choice import Attention, choose
from ._errors import Irreproducible
from ._parts import memory_order
from ._private import OpOverload

Tensor = torch.Tensor
Release = Mapping[str, bool]
#: Axes, slowest first. Those of size 1 count too, since they can decide a later format.
Order = Sequence[int]

_aten = torch.ops.aten
_CUFFT_AXES = 3


def _format(rank: int, channels_last: bool) -> Order:
    return [0, *range(2, rank), 1] if channels_last else range(rank)


def _strides(shape: Sequence[int], order: Order) -> tuple[int, ...]:
    strides, step = [0] * len(shape), 1
    for axis in reversed(order):
        strides[axis] = step
        step *= shape[axis]
    return tuple(strides)


def _suggests_channels_last(x: Tensor) -> bool:
    """How PyTorch's kernels read strides, which may have gaps. A tie means row-major."""
    if x.dim() not in (4, 5) or x.stride(1) == 0:
        return False
    shape, strides, least = x.shape, x.stride(), 0
    for axis in reversed(_format(x.dim(), True)):
        if strides[axis] < least or (axis == 0 and least == strides[1]):
            return False
        least = strides[axis] * shape[axis]
    return True


def _meta(x: Tensor) -> Tensor:
    return torch.empty_strided(x.shape, x.stride(), device="meta")


# A rule takes the release, the CPU's result and the operator's arguments, and gives CUDA's strides.


def _row_major(release: Release, y: Tensor, *_: Any) -> Sequence[int]:
    return _strides(y.shape, range(y.dim()))


def _column_major(release: Release, y: Tensor, *_: Any) -> Sequence[int]:
    return _strides(y.shape, (1, 0))


def _as_input(release: Release, y: Tensor, x: Tensor, *_: Any) -> Sequence[int]:
    return x.stride() if x.is_contiguous() else torch.empty_like(_meta(x)).stride()


def _in_format_of_input(release: Release, y: Tensor, x: Tensor, *_: Any) -> Sequence[int]:
    return _strides(y.shape, _format(y.dim(), _suggests_channels_last(x)))


def _group_norm(release: Release, y: Tensor, x: Tensor, *_: Any) -> Sequence[int]:
    rule = _in_format_of_input if release["group_norm_keeps_format"] else _row_major
    return rule(release, y, x)


def _batch_norm(release: Release, y: Tensor, x: Tensor, *others: Any) -> Sequence[int]:
    """CUDA's own kernel keeps any order of axes, and cuDNN's knows two."""
    weight, bias, _, _, training, *_ = others
    in_cudnn = (
        torch.backends.cudnn.enabled
        and weight is not None
        and bias is not None
        and x.dtype != torch.bfloat16
        and weight.dtype in (torch.float32, torch.float64)
        and x.dim() >= 3
        and x.shape[0] <= (880801 if training else 65535)
    )
    return (_in_format_of_input if in_cudnn else _as_input)(release, y, x)


def _convolution(release: Release, y: Tensor, x: Tensor, *others: Any) -> Sequence[int]:
    """Only cuDNN gives channels_last, when either operand has it."""
    weight, _, stride, _, _, _, output_padding, _ = others
    in_cudnn = (
        torch.backends.cudnn.enabled
        and x.dtype != torch.float64
        and all(a < b for a, b in zip(output_padding, stride, strict=False))
    )
    if x.dim() == 3:
        # It runs as an image of one row, after the input is made contiguous.
        operands = [t.unsqueeze(2) for t in (_meta(x).contiguous(), _meta(weight))]
    else:
        operands = [x, weight]
    channels_last = in_cudnn and any(map(_suggests_channels_last, operands))
    return _strides(y.shape, _format(y.dim(), channels_last))


def _transformed(shape: Sequence[int], strides: Sequence[int], axes: Order) -> Sequence[int]:
    """After one call of cuFFT, which puts its axes last."""
    return _strides(shape, [*(a for a in memory_order(strides) if a not in axes), *axes])


def _in_passes(shape: Sequence[int], strides: Sequence[int], axes: Order) -> Sequence[int]:
    """After as many calls as it takes, with the fastest axes first."""
    while axes:
        axes = sorted(axes, key=strides.__getitem__, reverse=True)
        strides = _transformed(shape, strides, axes[-_CUFFT_AXES:])
        axes = axes[:-_CUFFT_AXES]
    return strides


def _takes_one_pass(axes: Order) -> bool:
    return len(axes) <= _CUFFT_AXES and list(axes[:2]) != [0, 1]


def _complex_fft(release: Release, y: Tensor, x: Tensor, axes: Order, *_: Any) -> Sequence[int]:
    return _in_passes(y.shape, x.stride(), axes) if axes else y.stride()


def _fft_of_real(release: Release, y: Tensor, x: Tensor, axes: Order, *_: Any) -> Sequence[int]:
    if _takes_one_pass(axes):
        return _transformed(y.shape, x.stride(), axes)
    return _in_passes(y.shape, _transformed(y.shape, x.stride(), axes[-1:]), axes[:-1])


def _fft_to_real(release: Release, y: Tensor, x: Tensor, axes: Order, *_: Any) -> Sequence[int]:
    if _takes_one_pass(axes):
        return _transformed(y.shape, _row_major(release, x), axes)
    return _transformed(y.shape, _in_passes(x.shape, x.stride(), axes[:-1]), axes[-1:])


class _Rule(NamedTuple):
    strides: Callable[..., Sequence[int]]
    #: Which result it is about, if there are several.
    place: int = 0


RULES: Mapping[OpOverload, _Rule] = {
    _aten.convolution.default: _Rule(_convolution),
    _aten.native_batch_norm.default: _Rule(_batch_norm),
    _aten.native_group_norm.default: _Rule(_group_norm),
    _aten.log_sigmoid_forward.default: _Rule(_as_input),
    _aten.reflection_pad2d.default: _Rule(_row_major),
    _aten.reflection_pad3d.default: _Rule(_row_major),
    _aten.replication_pad2d.default: _Rule(_row_major),
    _aten.replication_pad3d.default: _Rule(_row_major),
    _aten.pixel_shuffle.default: _Rule(_row_major),
    _aten.pixel_unshuffle.default: _Rule(_row_major),
    _aten.channel_shuffle.default: _Rule(_row_major),
    _aten.native_channel_shuffle.default: _Rule(_row_major),
    _aten.max_unpool2d.default: _Rule(_row_major),
    _aten.roll.default: _Rule(_row_major),
    _aten.nonzero_static.default: _Rule(_column_major),
    _private.complex_fft: _Rule(_complex_fft),
    _private.fft_of_real: _Rule(_fft_of_real),
    _private.fft_to_real: _Rule(_fft_to_real),
    _private.svd: _Rule(_row_major, place=2),
}


def _is_plain(y: Tensor) -> bool:
    is_wrapper = type(y).__torch_dispatch__ is not Tensor.__torch_dispatch__
    special = is_wrapper or y.layout is not torch.strided or y.is_nested or y.is_quantized
    return not special and y.numel() > 0


def _on_cuda(
    op: OpOverload, args: Sequence[Any], result: Any, torch_version: str
) -> tuple[Tensor, Sequence[int] | None]:
    """The result that the rule is about, and CUDA's strides if they are not its own."""
    rule = RULES[op]
    y = result if isinstance(result, Tensor) else result[rule.place]
    if not _is_plain(y):
        return y, None
    strides = rule.strides(rules(torch_version), y, *args)
    return y, None if strides == y.stride() else strides


def _moves_elements(y: Tensor, strides: Sequence[int]) -> bool:
    return any(n > 1 and a != b for n, a, b in zip(y.shape, y.stride(), strides, strict=True))


def differs(op: OpOverload, args: Sequence[Any], result: Any, torch_version: str) -> bool:
    """Whether CUDA has the elements of this result of one of `RULES` in another order."""
    y, strides = _on_cuda(op, args, result, torch_version)
    return strides is not None and _moves_elements(y, strides)


def follow(
    op: OpOverload, args: Sequence[Any], kwargs: Mapping[str, Any], result: Any, torch_version: str
) -> Any:
    """The result of one of `RULES` with CUDA's strides. It must run below autograd."""
    y, strides = _on_cuda(op, args, result, torch_version)
    if strides is None:
        return result
    if not _moves_elements(y, strides):
        y.as_strided_(y.shape, strides)
        return result
    moved = y.new_empty_strided(y.shape, strides).copy_(y)
    return moved if result is y else tuple(moved if each is y else each for each in result)


def follow_attention(
    call: Attention, result: Tensor, gpu: str | None, torch_version: str
) -> Tensor:
    """The result of attention without dropout, with the strides of the card's back end."""
    if not _is_plain(result) or not all(map(_is_plain, call.inputs)):
        return result
    try:
        backend = choose(call, gpu, torch_version)
    except Irreproducible:
        # Nothing is drawn, so an unknown capability is no reason to stop.
        backend = choose(call, "A100", torch_version)
    if backend in (None, "math"):
        return result.contiguous()
    if backend == "cudnn" and result.shape != call.query.shape:
        strides = list(_strides(result.shape, memory_order(call.query.stride())))
    else:
        strides = _attention.result_strides(call, backend)
    return _attention.laid_out(result, strides)
