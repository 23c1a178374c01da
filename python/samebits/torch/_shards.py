"""Where this rank's share of a DTensor lies in the whole. Only a misplaced mask communicates."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.distributed as dist

from ._errors import Irreproducible

DISTRIBUTED = dist.is_available()
if DISTRIBUTED:
    from torch.distributed._functional_collectives import AsyncCollectiveTensor
    from torch.distributed.tensor import DTensor, Partial, Replicate, Shard, empty


def is_dtensor(value: object) -> bool:
    return DISTRIBUTED and isinstance(value, DTensor)


def several_ranks() -> bool:
    return DISTRIBUTED and dist.is_initialized() and dist.get_world_size() > 1


def check_placements(tensor: Any) -> None:
    for placement in tensor.placements:
        if type(placement) not in (Shard, Replicate):
            raise Irreproducible(
                f"its DTensor has the placement {type(placement).__name__}; redistribute it to "
                "Shard or Replicate first"
            )
    for entry in tensor._spec.shard_order or ():
        if list(entry.mesh_dims) != sorted(entry.mesh_dims):
            raise Irreproducible(
                "its DTensor is not sharded in the order of the mesh's axes; redistribute it first"
            )


def bounds(tensor: Any) -> tuple[list[int], list[int]] | None:
    """Where the share starts and stops on each axis, or None on a rank outside the mesh."""
    check_placements(tensor)
    mesh = tensor.device_mesh
    coordinate = mesh.get_coordinate()
    if coordinate is None:
        return None
    starts, stops = [0] * tensor.dim(), list(tensor.shape)
    for mesh_axis, placement in enumerate(tensor.placements):
        if isinstance(placement, Shard):
            axis = placement.dim
            chunk = -((starts[axis] - stops[axis]) // mesh.size(mesh_axis))
            starts[axis] = min(starts[axis] + chunk * coordinate[mesh_axis], stops[axis])
            stops[axis] = min(starts[axis] + chunk, stops[axis])
    sizes = tuple(stop - start for start, stop in zip(starts, stops, strict=True))
    if sizes != tuple(tensor._local_tensor.shape):
        raise Irreproducible(
            f"its DTensor's local shape is {tuple(tensor._local_tensor.shape)}, where its "
            f"placements give {sizes}; shard it as torch.chunk does"
        )
    return starts, stops


def local(tensor: Any) -> torch.Tensor:
    """The share itself, outside autograd."""
    share: torch.Tensor = tensor._local_tensor
    return share.wait() if isinstance(share, AsyncCollectiveTensor) else share


def check_alike(tensor: Any, other: Any) -> None:
    """Requires that each rank holds the same elements of both, if either is a DTensor."""
    if not (is_dtensor(tensor) or is_dtensor(other)):
        return
    if not (
        is_dtensor(tensor)
        and is_dtensor(other)
        and tensor.shape == other.shape
        and tensor.device_mesh == other.device_mesh
        and tensor.placements == other.placements
    ):
        raise Irreproducible(
            "its tensors differ in shape, mesh or placements; expand and distribute them alike"
        )


def empty_channels(x: Any, shape: Sequence[int]) -> torch.Tensor:
    """A DTensor with an element for each channel of x, on the ranks that hold that channel."""
    placements = [
        Replicate() if isinstance(placement, Shard) and placement.dim >= 2 else placement
        for placement in x.placements
    ]
    return empty(*shape, dtype=x.dtype, device_mesh=x.device_mesh, placements=placements)


def leading_region(tensor: Any, query: Any) -> tuple[slice, ...]:
    """The batches and heads that this rank holds of an input of attention."""
    if not (
        is_dtensor(tensor)
        and is_dtensor(query)
        and (tensor.device_mesh, tensor.placements) == (query.device_mesh, query.placements)
    ):
        raise Irreproducible(
            "its query, key and value differ in mesh or placements; distribute them alike"
        )
    held = bounds(tensor)
    if held is None or any(p.is_shard() and p.dim >= tensor.dim() - 2 for p in tensor.placements):
        raise Irreproducible(
            "its DTensors must be on this rank, and sharded only by batch or by head"
        )
    return tuple(map(slice, *held))[:-2]


def broadcast_share(mask: Any, query: Any, region: Sequence[slice]) -> torch.Tensor:
    """What this rank needs of an attention mask, within autograd."""
    missing = query.dim() - mask.dim()
    wanted = [
        slice(None) if mask.shape[axis] == 1 else part for axis, part in enumerate(region[missing:])
    ]
    if not is_dtensor(mask):
        if mask.requires_grad:
            raise Irreproducible("its mask needs a gradient and is no DTensor; distribute it")
        share: torch.Tensor = mask[tuple(wanted)]
        return share
    placements, gradients = [], []
    for placement in query.placements:
        axis = placement.dim - missing if placement.is_shard() else -1
        splits = axis >= 0 and mask.shape[axis] > 1
        placements.append(Shard(axis) if splits else Replicate())
        # Ranks that share a part of the mask each have a term of its gradient.
        gradients.append(Partial() if placement.is_shard() and not splits else placements[-1])
    part: torch.Tensor = mask.redistribute(query.device_mesh, placements).to_local(
        grad_placements=gradients
    )
    return part


def wrap_like(
    share: torch.Tensor, x: Any, strides: Sequence[int], shape: Sequence[int] | None = None
) -> torch.Tensor:
    """A DTensor placed as x is, within autograd."""
    size = torch.Size(shape or x.shape)
    return DTensor.from_local(share, x.device_mesh, x.placements, shape=size, stride=tuple(strides))


class _Unwrap(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Any) -> torch.Tensor:
        ctx.mesh, ctx.placements, ctx.shape = x.device_mesh, x.placements, x.shape
        return local(x).detach()

    @staticmethod
    def backward(ctx: Any, share: torch.Tensor) -> torch.Tensor:
        strides = torch.empty(ctx.shape, device="meta").stride()
        return DTensor.from_local(
            share.contiguous(), ctx.mesh, ctx.placements, shape=ctx.shape, stride=strides
        )


def unwrap(x: Any) -> torch.Tensor:
    """The share, within autograd.

    `to_local` infers its gradient's strides as if shards were even. When they are not, storing that
    gradient makes the ranks communicate.
    """
    share: torch.Tensor = _Unwrap.apply(x)  # type: ignore[no-untyped-call]
    return share
