"""The signs that a draw in `replay` is not what the original program drew on its GPU."""

from collections.abc import Iterator, Sequence
from typing import Any

import torch
from torch.utils.data import Sampler

from . import _layouts
from ._callers import callers, calls_from
from ._engine import name_of, tensors_of
from ._kernels import Arguments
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


class Doubts:
    def __init__(self, torch_version: str) -> None:
        self._torch_version = torch_version
        #: Set when the CPU's state is restored, and cleared if the GPU's follows.
        self.state: str | None = None
        self._laid_out_otherwise: str | None = None

    def see_result(self, op: OpOverload, args: Sequence[Any], result: Any) -> None:
        if op in _layouts.RULES and _layouts.differs(op, args, result, self._torch_version):
            self._laid_out_otherwise = name_of(op)

    def about(self, op: OpOverload, named: Arguments) -> Iterator[str]:
        if self.state:
            yield self.state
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
        if self._laid_out_otherwise and not all(t.is_contiguous() for t in tensors_of(named)):
            yield (
                f"CUDA lays out the result of {self._laid_out_otherwise} in another way than the "
                "CPU did here, and this draw follows its tensor's strides; make that result "
                "contiguous"
            )
