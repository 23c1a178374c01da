"""What stands in for the kernels of multinomial, the samplers and rrelu."""

import contextlib
import math
from collections.abc import Callable, Iterator

import torch

from .._generator import Generator
from . import _private, _shards
from ._errors import Irreproducible
from ._kernels import Arguments, resize
from ._parts import Part, check_device, memory_order

_POISSON_INCREMENT = 20
_GAMMA_INCREMENT = 12
_BINOMIAL_INCREMENT = 44
# A single row with replacement is the only multinomial that ordinary sizes have refused.
_SINGLE_ROW_INCREMENT = 4


@contextlib.contextmanager
def _refusing(increment: int | None) -> Iterator[None]:
    """The library's refusal becomes the layer's."""
    try:
        yield
    except NotImplementedError as reason:
        raise Irreproducible(str(reason), increment) from None


def _whole(tensor: torch.Tensor) -> torch.Tensor:
    """Its values, which this rank must hold all of."""
    check_device(tensor)
    if not _shards.is_dtensor(tensor):
        return tensor.detach()
    if _shards.local(tensor).shape != tensor.shape:
        raise Irreproducible("its DTensor is sharded; pass its full_tensor()")
    return _shards.local(tensor).detach()


def _placed_as(result: torch.Tensor, given: torch.Tensor) -> torch.Tensor:
    if not _shards.is_dtensor(given):
        return result
    return _shards.wrap_like(result, given, result.stride(), result.shape)


def _multinomial(stream: Generator, a: Arguments) -> torch.Tensor:
    weights, out = _whole(a["self"]), a.get("out")
    if out is not None and out.dtype != torch.int64:
        raise TypeError(f"multinomial: out must be int64, got {out.dtype}")
    # PyTorch fills the noise in the order of empty_like(weights).
    order = memory_order(torch.empty_like(weights, device="meta").stride())
    with _refusing(_SINGLE_ROW_INCREMENT if weights.shape[:-1].numel() == 1 else None):
        indices = stream.multinomial(weights, a["num_samples"], a["replacement"], dim_order=order)
    indices = _placed_as(indices, a["self"])
    return indices if out is None else resize(out, indices.shape).copy_(indices)


def _poisson(stream: Generator, a: Arguments) -> torch.Tensor:
    with _refusing(_POISSON_INCREMENT):
        return _placed_as(stream.poisson(_whole(a["self"])), a["self"])


def _standard_gamma(stream: Generator, a: Arguments) -> torch.Tensor:
    with _refusing(_GAMMA_INCREMENT):
        return _placed_as(stream.standard_gamma(_whole(a["self"])), a["self"])


def _dirichlet(stream: Generator, a: Arguments) -> torch.Tensor:
    with _refusing(_GAMMA_INCREMENT):
        return _placed_as(stream.dirichlet(_whole(a["self"])), a["self"])


def _clamped(tensor: torch.Tensor, high: float) -> torch.Tensor:
    """The GPU's binomial takes a parameter beyond its range for the nearest one within it."""
    return tensor.clamp(0, high) if ((tensor < 0) | (tensor > high)).any() else tensor


def _binomial(stream: Generator, a: Arguments) -> torch.Tensor:
    _shards.check_alike(a["count"], a["prob"])
    count, prob = _whole(a["count"]), _whole(a["prob"])
    # The result is row-major unless count is broadcast, and the GPU draws it in memory order.
    result = count + prob
    if result.shape == count.shape:
        result = result.contiguous()
    order = memory_order(result.stride())
    given = (_clamped(count, math.inf), _clamped(prob, 1))
    count, prob = (tensor.expand(result.shape).permute(order) for tensor in given)
    with _refusing(_BINOMIAL_INCREMENT):
        stream.binomial(count, prob, out=result.permute(order))
    return _placed_as(result, a["count"])


def _rrelu(stream: Generator, a: Arguments, out: torch.Tensor | None) -> torch.Tensor:
    x, noise = a["self"], a["noise"]
    _shards.check_alike(x, noise)
    if noise.shape != x.shape:
        raise ValueError(f"rrelu: noise must have shape {tuple(x.shape)}, got {tuple(noise.shape)}")
    part = Part.of(x)
    slopes = part.data.new_empty(part.data.shape)
    stream.rrelu_slope(
        part.shape, a["lower"], a["upper"], dtype=x.dtype, region=part.region, out=slopes
    )
    slopes.masked_fill_(~(part.data <= 0), 1)
    Part.of(noise).data.copy_(slopes)
    if out is None:
        out = torch.empty_like(x, memory_format=torch.contiguous_format)
    torch.mul(part.data, slopes, out=Part.of(resize(out, x.shape)).data)
    return out


_aten = torch.ops.aten

KERNELS: dict[object, Callable[[Generator, Arguments], object]] = {
    _aten.multinomial.default: _multinomial,
    _aten.multinomial.out: _multinomial,
    _aten.poisson.default: _poisson,
    _private.standard_gamma: _standard_gamma,
    _private.sample_dirichlet: _dirichlet,
    _aten.binomial.default: _binomial,
    _aten.rrelu_with_noise.default: lambda stream, a: _rrelu(stream, a, None),
    _aten.rrelu_with_noise.out: lambda stream, a: _rrelu(stream, a, a["out"]),
    _aten.rrelu_with_noise_.default: lambda stream, a: _rrelu(stream, a, a["self"]),
}
