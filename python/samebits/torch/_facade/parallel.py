"""Work on several cards: gloo for NCCL, and the copies that nn.DataParallel makes."""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import torch
import torch.distributed as dist
from torch.nn.parallel import comm

from .. import _private
from .._changes import Changes
from .._threads import showing_cards

if TYPE_CHECKING:
    from .._scope import Scope

Tensors = Sequence[torch.Tensor]

_REDUCTIONS = {"all_reduce", "reduce_scatter", "reduce_scatter_tensor", "reduce_scatter_single"}


def _new_group(scope: "Scope", original: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    given = inspect.signature(original).bind(*args, **kwargs).arguments
    if "nccl" in given["backend"] or given["backend"] == dist.Backend.UNDEFINED:
        given.update(backend=dist.Backend("gloo"), backend_options=None)
    return original(**given | {"device_id": None})


def _reduce(scope: "Scope", original: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Only NCCL has PREMUL_SUM, which FSDP2 uses. It scales each rank's term."""
    given = inspect.signature(original).bind(*args, **kwargs).arguments
    if getattr(given.get("op"), "op", None) == dist.ReduceOp.PREMUL_SUM:
        factor, given["op"] = given["op"].__getstate__()[1], dist.ReduceOp.SUM
        if "tensor" in given:
            given["tensor"].mul_(factor)
        elif "input" in given:
            given["input"] = given["input"] * factor
        else:
            given["input_list"] = [term * factor for term in given["input_list"]]
    return original(**given)


def _has_nccl(scope: "Scope") -> bool:
    return True


def _copied(tensors: Tensors, devices: Sequence[Any] | None, out: Tensors | None) -> Tensors:
    if (devices is None) == (out is None):
        raise RuntimeError("Exactly one of 'devices' and 'out' must be specified")
    if out is not None:
        return tuple(target.copy_(tensor) for target, tensor in zip(out, tensors, strict=False))
    return tuple(tensor.to(device) for tensor, device in zip(tensors, devices or (), strict=False))


def _scatter(
    scope: "Scope",
    tensor: torch.Tensor,
    devices: Sequence[Any] | None = None,
    chunk_sizes: Sequence[int] | None = None,
    dim: int = 0,
    streams: object = None,
    *,
    out: Tensors | None = None,
) -> Tensors:
    sizes = chunk_sizes if out is None else [target.shape[dim] for target in out]
    split: Any = tensor.split
    chunks = tensor.chunk(len(devices or "?"), dim) if sizes is None else split(sizes, dim)
    return _copied(chunks, devices, out)


def _gather(
    scope: "Scope",
    tensors: Tensors,
    dim: int = 0,
    destination: Any = None,
    *,
    out: torch.Tensor | None = None,
) -> torch.Tensor:
    device = {None: "cuda", -1: "cpu"}.get(destination, destination) if out is None else out.device
    return torch.cat([tensor.to(device) for tensor in tensors], dim, out=out)


def _broadcast(
    scope: "Scope",
    tensor: torch.Tensor,
    devices: Sequence[Any] | None = None,
    *,
    out: Tensors | None = None,
) -> Tensors:
    return _copied([tensor] * len(devices or out or ()), devices, out)


def _broadcast_coalesced(
    scope: "Scope", tensors: Tensors, devices: Sequence[Any], buffer_size: int = 0
) -> list[Tensors]:
    return [[tensor.to(device) for tensor in tensors] for device in devices]


def _reduce_add(scope: "Scope", inputs: Tensors, destination: Any = None) -> torch.Tensor:
    device = "cuda" if destination is None else destination
    return functools.reduce(torch.add, [tensor.to(device) for tensor in inputs])


def _reduce_add_coalesced(
    scope: "Scope", inputs: Sequence[Tensors], destination: Any = None, buffer_size: int = 0
) -> Tensors:
    return tuple(_reduce_add(scope, terms, destination) for terms in zip(*inputs, strict=True))


def install(changes: Changes) -> None:
    stand_ins: list[Callable[..., Any]] = [_scatter, _gather, _broadcast, _broadcast_coalesced]
    stand_ins += [_reduce_add, _reduce_add_coalesced]
    for stand_in in stand_ins:
        changes.replace(comm, stand_in.__name__.lstrip("_"), stand_in, showing_cards)
    if dist.is_available():
        changes.wrap(*_private.NEW_GROUP.slot, _new_group, showing_cards)
        changes.replace(dist, "is_nccl_available", _has_nccl, showing_cards)
        for name in _REDUCTIONS & vars(dist).keys():
            changes.wrap(dist, name, _reduce, showing_cards)
