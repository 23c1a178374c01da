"""What stands in for each of PyTorch's random CUDA kernels.

The factories and the `_like`, functional and most `out=` forms are absent: PyTorch builds them from
these in the same way on every device.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

import torch

from .._generated.fills import PLAIN_FILLS
from .._generator import Generator
from .._operators import unpack_mask
from . import _shards
from ._errors import Irreproducible
from ._parts import Part, check_device, launches, memory_order

Arguments = dict[str, Any]

FLOATS = (torch.float16, torch.bfloat16, torch.float32, torch.float64)

# native_dropout draws at p = 0, where samebits.dropout does not. 1 minus this is still 1.
_NEARLY_ZERO = 1e-300


def _fill(draw: Any, tensor: torch.Tensor, *parameters: object) -> torch.Tensor:
    """`draw` is a method of the stream."""
    part = Part.of(tensor).as_real().in_memory_order()
    dtype = part.data.dtype
    if not part.is_split_at_gaps:
        # A DTensor's share may have another order of axes than the whole, which decides.
        in_place = part.data.is_contiguous() or not _shards.is_dtensor(tensor)
        out = part.data if in_place else part.data.new_empty(part.data.shape)
        draw(part.shape, *parameters, dtype=dtype, region=part.region, out=out)
        if not in_place:
            part.data.copy_(out)
        return tensor
    count = math.prod(part.shape)
    if _shards.is_dtensor(tensor) or count * dtype.itemsize >= 2**31:
        raise Irreproducible(
            "its tensor has gaps, and is a DTensor that spans 2 GiB or a view that holds as much; "
            "fill a dense tensor and copy it"
        )
    # Before its pieces, PyTorch reserves for the whole and never uses that.
    draw(count, *parameters, dtype=dtype, region=slice(0))
    for piece in launches(part.data):
        draw(piece.shape, *parameters, dtype=dtype, out=piece)
    return tensor


def _check_real(name: str, tensor: torch.Tensor) -> None:
    if tensor.is_complex():
        raise TypeError(f"{name}: the tensor must be real, got {tensor.dtype}")


def resize(out: torch.Tensor, shape: tuple[int, ...]) -> torch.Tensor:
    return out if out.shape == shape else out.resize_(shape)


def _fill_normal(stream: Generator, tensor: torch.Tensor, mean: float, std: float) -> torch.Tensor:
    return _fill(stream.normal, tensor, mean, std / math.sqrt(2) if tensor.is_complex() else std)


def _normal_(stream: Generator, a: Arguments) -> torch.Tensor:
    return _fill_normal(stream, a["self"], a["mean"], a["std"])


def _uniform_(stream: Generator, a: Arguments) -> torch.Tensor:
    return _fill(stream.uniform, a["self"], a["from"], a["to"])


def _plain_fill(name: str, stream: Generator, a: Arguments) -> torch.Tensor:
    fill = PLAIN_FILLS[name]
    _check_real(fill.method, a["self"])
    tensor = a["self"]
    try:
        return _fill(getattr(stream, name), tensor, *(a[key] for key in fill.parameters.values()))
    except NotImplementedError as reason:
        # Any other fill with this dtype reserves as much.
        other = Generator(0, 0, stream.gpu, stream.torch_version)
        other.bernoulli(tensor.numel(), 0.5, dtype=tensor.dtype, region=slice(0))
        raise Irreproducible(str(reason), other.offset) from None


def _random_(stream: Generator, a: Arguments) -> torch.Tensor:
    _check_real("random_", a["self"])
    return _fill(stream.randint, a["self"], a.get("from", 0 if "to" in a else None), a.get("to"))


def normal_result(mean: Any, std: Any, out: torch.Tensor | None) -> torch.Tensor:
    tensors = [value for value in (mean, std) if isinstance(value, torch.Tensor)]
    for tensor in tensors:
        _shards.check_alike(tensors[0] if out is None else out, tensor)
    if out is not None and out.numel() and not isinstance(std, torch.Tensor):
        # In this form alone, PyTorch broadcasts to the shape that `out` has.
        tensors.append(out)
    shape = tuple(torch.broadcast_shapes(*(tensor.shape for tensor in tensors)))  # type: ignore[no-untyped-call]
    if out is not None:
        return resize(out, shape)
    if _shards.is_dtensor(tensors[0]):
        return torch.empty_like(tensors[0], memory_format=torch.contiguous_format)
    return tensors[0].new_empty(shape)


def _normal(stream: Generator, a: Arguments) -> torch.Tensor:
    """The overloads with a tensor, whose steps are each rounded."""
    mean, std = a["mean"], a["std"]
    result = normal_result(mean, std, a.get("out"))
    data = Part.of(result).data

    def operand(tensor: torch.Tensor) -> torch.Tensor:
        if tensor.dim() == 0 and tensor.device != result.device:
            return tensor
        values = Part.of(tensor).data
        return values.to(result.dtype) if tensor.dim() == 0 < result.dim() else values

    shift = operand(mean) if isinstance(mean, torch.Tensor) else data.new_full((1,), mean)
    if isinstance(std, torch.Tensor):
        _check_real("normal", std)
        given = Part.of(std).data
        if given.numel() and not given.min() >= 0:
            raise ValueError(f"normal: std must be at least 0, got {given.min().item()}")
        _fill_normal(stream, result, 0.0, 1.0)
        data.mul_(operand(std))
    else:
        _fill_normal(stream, result, 0.0, std)
    data.add_(shift)
    return result


def _bernoulli_order(out: Part, p_strides: tuple[int, ...]) -> list[int]:
    """The order of axes for a tensor p: two are swapped only if neither tensor objects."""
    order = list(range(len(out.shape)))
    for i in range(len(order)):
        for j in range(i + 1, len(order)):
            first, second = order[i], order[j]
            steps = [strides[second] - strides[first] for strides in (out.strides, p_strides)]
            if 1 not in (out.shape[first], out.shape[second]) and max(steps) > 0 <= min(steps):
                order[i], order[j] = second, first
    return order


def _fill_bernoulli(stream: Generator, tensor: torch.Tensor, p: Any) -> torch.Tensor:
    _check_real("bernoulli", tensor)
    if not isinstance(p, torch.Tensor):
        return _fill(stream.bernoulli, tensor, p)
    if not p.is_floating_point():
        raise TypeError(f"bernoulli: p must be a float tensor, got {p.dtype}")
    _shards.check_alike(tensor, p)
    out = Part.of(tensor)
    dtype = torch.float64 if tensor.dtype == torch.float64 else torch.float32
    p = p.to(tensor.device, dtype)
    chances = Part.of(p if p.shape == tensor.shape else p.expand(tensor.shape))
    order = _bernoulli_order(out, chances.strides)
    out, share = out.permute(order), chances.permute(order).data
    whole = share
    if share.shape != out.shape:
        # samebits takes p for the whole tensor, of which it uses only the region.
        whole = share.new_zeros(out.shape)
        whole[out.region] = share
    stream.bernoulli(out.shape, whole, dtype=tensor.dtype, region=out.region, out=out.data)
    return tensor


def _bernoulli_(stream: Generator, a: Arguments) -> torch.Tensor:
    return _fill_bernoulli(stream, a["self"], a["p"])


def _bernoulli_out(stream: Generator, a: Arguments) -> torch.Tensor:
    return _fill_bernoulli(stream, resize(a["out"], a["self"].shape), a["self"])


def _randperm_out(stream: Generator, a: Arguments) -> torch.Tensor:
    out = a["out"]
    check_device(out)
    if _shards.is_dtensor(out):
        raise Irreproducible("a permutation is drawn whole; draw a plain tensor and distribute it")
    permutation = stream.randperm(a["n"], dtype=out.dtype, out=out.new_empty(max(a["n"], 0)))
    return resize(out, (a["n"],)).copy_(permutation)


def fused_dropout(
    stream: Generator, x: Part, p: float, storage_offset: int, out: torch.Tensor | None
) -> torch.Tensor:
    """Writes y to `out`, and returns the packed mask."""
    mask: torch.Tensor = stream.dropout(
        x.data,
        p,
        global_shape=x.shape,
        region=x.region,
        dim_order=memory_order(x.strides),
        # With gaps the GPU loads one element at a time, as it does from an odd offset.
        storage_offset=storage_offset if x.is_dense else 1,
        out=out,
    )[1]
    return mask


def _native_dropout(stream: Generator, a: Arguments) -> tuple[torch.Tensor, torch.Tensor]:
    x, p = a["input"], a["p"]
    part = Part.of(x)
    if a["train"] is False or x.numel() == 0:
        return x.clone(), torch.ones_like(x, dtype=torch.bool)
    if p == 1:
        return torch.zeros_like(x), torch.zeros_like(x, dtype=torch.bool)
    if x.dtype not in FLOATS:
        raise TypeError(f"dropout: x must be a real float tensor, got {x.dtype}")
    y, kept = torch.empty_like(x), torch.empty_like(x, dtype=torch.bool)
    offset = 0 if _shards.is_dtensor(x) else x.storage_offset()
    mask = fused_dropout(stream, part, p or _NEARLY_ZERO, offset, Part.of(y).data)
    Part.of(kept).data.copy_(unpack_mask(mask, part.data.shape))
    return y, kept


_aten = torch.ops.aten

KERNELS: dict[object, Callable[[Generator, Arguments], object]] = {
    **{
        getattr(_aten, fill.method).default: functools.partial(_plain_fill, name)
        for name, fill in PLAIN_FILLS.items()
    },
    _aten.normal_.default: _normal_,
    _aten.normal.Tensor_float: _normal,
    _aten.normal.Tensor_float_out: _normal,
    _aten.normal.float_Tensor: _normal,
    _aten.normal.float_Tensor_out: _normal,
    _aten.normal.Tensor_Tensor: _normal,
    _aten.normal.Tensor_Tensor_out: _normal,
    _aten.uniform_.default: _uniform_,
    _aten.random_.default: _random_,
    _aten.random_.to: _random_,
    getattr(_aten.random_, "from"): _random_,
    _aten.bernoulli_.float: _bernoulli_,
    _aten.bernoulli_.Tensor: _bernoulli_,
    _aten.bernoulli.out: _bernoulli_out,
    _aten.randperm.generator_out: _randperm_out,
    _aten.native_dropout.default: _native_dropout,
}
