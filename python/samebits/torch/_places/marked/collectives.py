"""The shapes that NCCL's collectives take, and gloo's do not."""

from collections.abc import Sequence
from typing import Any

import torch.distributed as dist

from ..._draws.schemas import Arguments, bind, name_of
from ..._private import OpOverload, boxed


def _flat(op: OpOverload, args: Sequence[Any]) -> Any:
    """NCCL looks only at the number of elements."""
    output, given, *others = args
    if not (output.is_contiguous() and given.is_contiguous()):
        return boxed(op)(*args)
    return output, boxed(op)(output.view(-1), given.view(-1), *others)[1]


def _gather_unequal(op: OpOverload, args: Sequence[Any]) -> Any:
    (outputs,), (given,), *others = args
    if all(output.shape == given.shape for output in outputs):
        return boxed(op)(*args)
    padded = given.new_zeros(len(outputs) + 1, max(output.numel() for output in outputs))
    padded[-1, : given.numel()] = given.flatten()
    work = boxed(op)([list(padded[:-1])], [padded[-1]], *others)[1]
    dist.Work.unbox(work).wait()
    for output, row in zip(outputs, padded, strict=False):
        output.copy_(row[: output.numel()].view(output.shape))
    return [outputs], work


_KERNELS = {
    "c10d::_allgather_base_": _flat,
    "c10d::_reduce_scatter_base_": _flat,
    "c10d::allgather_": _gather_unequal,
}


def run(op: OpOverload, args: Sequence[Any], kwargs: Arguments) -> Any:
    kernel, args = _KERNELS.get(name_of(op)), list(bind(op, args, kwargs).values())
    return kernel(op, args) if kernel else boxed(op)(*args)
