"""The signs that a draw in `replay` is not what the original program drew on its GPU."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch.utils.data import Sampler

from . import _layouts
from ._callers import callers, calls_from
from ._engine import name_of, tensors_of
from ._kernels import Arguments
from ._parts import memory_order
from ._private import OpOverload

REWOUND = (
    "torch.set_rng_state has moved the stream too, where on CUDA it restores only the CPU's "
    "generator. If that is meant, also call torch.cuda.set_rng_state"
)
NOT_RESTORED = (
    "torch.set_rng_state was given a state of the CPU's alone, so the stream goes on from where it "
    "was. To resume a GPU's run, also pass its CUDA state to torch.cuda.set_rng_state"
)


def _in_sampler() -> bool:
    return any(
        frame.f_code.co_name == "__iter__" and isinstance(frame.f_locals.get("self"), Sampler)
        for frame in callers()
    )


def _order(tensor: torch.Tensor) -> tuple[int, ...]:
    return tuple(memory_order(tensor.stride()))


class Doubts:
    def __init__(self, torch_version: str) -> None:
        self._torch_version = torch_version
        self._saved: deque[bytes] = deque(maxlen=64)
        # A program may restore the two generators in either order, so the next draw decides.
        self._cpu_restored: str | None = None
        self._gpu_restored = False
        self._laid_out_otherwise: dict[tuple[int, ...], str] = {}

    def see_save(self, position: bytes) -> None:
        self._saved.append(position)

    def see_cpu_restore(self, saved: bytes | None, present: bytes) -> None:
        """Both are positions of the stream. One from another block is a run that resumes."""
        if saved is None:
            self._cpu_restored = NOT_RESTORED
        elif saved != present and saved in self._saved:
            self._cpu_restored = REWOUND

    def see_gpu_restart(self, restored: bool) -> None:
        self._cpu_restored, self._gpu_restored = None, restored

    def see_result(self, op: OpOverload, args: Sequence[Any], result: Any) -> None:
        if op in _layouts.RULES and _layouts.differs(op, args, result, self._torch_version):
            y = result if isinstance(result, torch.Tensor) else result[_layouts.RULES[op].place]
            self._laid_out_otherwise[_order(y)] = name_of(op)

    def about(self, op: OpOverload, named: Arguments) -> Iterator[str]:
        if self._cpu_restored and not self._gpu_restored:
            yield self._cpu_restored
        self._cpu_restored, self._gpu_restored = None, False
        is_coin = op is torch.ops.aten.rand.default and not named["size"]
        if is_coin and calls_from("torch.nn.modules.module"):
            yield (
                "torch.rand([]) in a model, as in LayerDrop, is usually a draw on the CPU, and "
                "here it moves the stream; put it in samebits.torch.host()"
            )
        if _in_sampler():
            yield (
                "a sampler usually draws on the CPU, and outside a DataLoader it moves the stream; "
                "iterate it in samebits.torch.host()"
            )
        for tensor in tensors_of(named) if self._laid_out_otherwise else ():
            is_plain = tensor.layout is torch.strided and not tensor.is_nested
            if is_plain and (culprit := self._laid_out_otherwise.get(_order(tensor))):
                yield (
                    f"CUDA lays out the result of {culprit} in another way than the CPU did here, "
                    "and this draw follows its tensor's strides; give that result CUDA's layout"
                )
