"""Work on several cards: gloo for NCCL, and the copies that nn.DataParallel makes."""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any

import torch
import torch.distributed as dist
from torch.nn.parallel import comm

from ..torch import _private

Tensors = Sequence[torch.Tensor]


def _on_gloo(own: Callable[..., Any]) -> Callable[..., Any]:
    signature = inspect.signature(own)

    @functools.wraps(own)
    def new_group(*args: Any, **kwargs: Any) -> Any:
        given = signature.bind(*args, **kwargs).arguments
        if "nccl" in given["backend"] or given["backend"] == dist.Backend.UNDEFINED:
            given.update(backend=dist.Backend("gloo"), backend_options=None)
        return own(**given | {"device_id": None})

    return new_group


def _scatter(
    tensor: torch.Tensor,
    devices: Sequence[Any],
    chunk_sizes: Sequence[int] | None = None,
    dim: int = 0,
    streams: object = None,
) -> Tensors:
    split: Any = tensor.split
    chunks = tensor.chunk(len(devices), dim) if chunk_sizes is None else split(chunk_sizes, dim)
    return tuple(chunk.to(device) for chunk, device in zip(chunks, devices, strict=False))


def _gather(tensors: Tensors, dim: int = 0, destination: Any = None) -> torch.Tensor:
    device = {None: "cuda", -1: "cpu"}.get(destination, destination)
    return torch.cat([tensor.to(device) for tensor in tensors], dim)


def _broadcast(tensors: Tensors, devices: Sequence[Any], buffer_size: int = 0) -> list[Tensors]:
    return [[tensor.to(device) for tensor in tensors] for device in devices]


def _reduce(inputs: Sequence[Tensors], destination: Any = None, buffer_size: int = 0) -> Tensors:
    device = "cuda" if destination is None else destination
    moved = [[tensor.to(device) for tensor in tensors] for tensors in inputs]
    return tuple(functools.reduce(torch.add, terms) for terms in zip(*moved, strict=True))


def install() -> None:
    vars(comm).update(
        scatter=_scatter,
        gather=_gather,
        broadcast_coalesced=_broadcast,
        reduce_add_coalesced=_reduce,
    )
    if dist.is_available():
        setattr(*_private.NEW_GROUP.slot, _on_gloo(_private.NEW_GROUP.get()))
        vars(dist)["is_nccl_available"] = lambda: True
