"""A program's CPU draws as a named kind of machine makes them, under a named release.

The state stays in PyTorch's own generators, so seeding, saving and restoring need no change.
"""

import os
import platform
import sys
import threading
from collections.abc import Sequence
from typing import Any

import torch

from ..._releases import numbers, rules
from ...torch_cpu import Generator
from .._callers import is_running
from .._private import OpOverload
from .._state import as_tensor
from . import composites, dispatch
from .errors import Irreproducible
from .local_view import LocalView, memory_order
from .schemas import Arguments, name_of
from .sources import Source, Tensor

_KERNELS = ("normal", "uniform", "random", "exponential", "bernoulli", "randperm", "multinomial")
_lock = threading.Lock()


def this_machine() -> str | None:
    """Its kind, if samebits has that machine's numbers."""
    if sys.platform != "linux":
        return None
    has_avx = torch.backends.cpu.get_cpu_capability().startswith("AVX")
    return {"aarch64": "arm", "x86_64": "x86" if has_avx else "x86-baseline"}.get(
        platform.machine()
    )


class CpuSource(Source):
    stream: Generator

    def __init__(self, stream: Generator, is_named: bool) -> None:
        """`is_named` is false if the user named only a release, and the machine is this one."""
        self.stream = stream
        self._is_named = is_named

    def draw(
        self, generator: torch.Generator, op: OpOverload, args: Sequence[Any], kwargs: Arguments
    ) -> Any:
        """Raises Irreproducible, unless PyTorch's own draw is known to be the right one."""
        try:
            with _lock:
                self.stream.set_state(generator.get_state())
                result = dispatch.draw(self, op, args, kwargs)
                generator.set_state(as_tensor(self.stream.get_state()))
            return result
        except (Irreproducible, NotImplementedError) as reason:
            if not (self._is_native() or self._is_as_installed(op, reason)):
                raise Irreproducible(str(reason)) from None
        return op(*args, **kwargs)

    def _is_native(self) -> bool:
        is_installed = numbers(torch.__version__) == numbers(self.stream.torch_version)
        return is_installed and this_machine() == self.stream.cpu

    def _is_as_installed(self, op: OpOverload, reason: Exception) -> bool:
        """Of the operators that samebits lacks on the CPU, only native_dropout has changed."""
        has_changed = (
            op is torch.ops.aten.native_dropout.default
            and not rules(self.stream.torch_version)["cpu_without_mkl"]
        )
        return isinstance(reason, Irreproducible) and not (self._is_named or has_changed)

    def check_has(self, op: OpOverload) -> None:
        if name_of(op).rstrip("_") not in _KERNELS:
            raise Irreproducible("samebits does not have this distribution on the CPU")

    def _fills_bernoulli_row_major(self) -> bool:
        has = rules(self.stream.torch_version)
        by_mkl = self.stream.cpu != "arm" and not has["cpu_without_mkl"]
        return by_mkl or (not has["noise_follows_layout"] and is_running(composites.run_original))

    def fill(self, distribution: str, tensor: Tensor, *parameters: object) -> Tensor:
        if distribution == "bernoulli" and self._fills_bernoulli_row_major():
            draw: Any = self.stream.bernoulli
            return tensor.copy_(draw(tensor.shape, *parameters, dtype=tensor.dtype))
        if distribution == "normal" and not tensor.is_contiguous():
            distribution = "strided_normal"
        view = LocalView.of(tensor).as_real().in_memory_order()
        getattr(self.stream, distribution)(
            view.shape, *parameters, dtype=view.data.dtype, out=view.data
        )
        return tensor

    def fill_by_chances(self, tensor: Tensor, p: Tensor) -> Tensor:
        if not p.is_floating_point():
            return tensor.bernoulli_(p)  # For PyTorch's own error.
        out = LocalView.of(tensor)
        order = memory_order(out.strides)
        out, chances = out.permute(order), LocalView.of(p.expand(tensor.shape)).permute(order)
        self.stream.bernoulli(out.shape, chances.data, dtype=tensor.dtype, out=out.data)
        return tensor

    def moment(self, value: Tensor | float, result: Tensor) -> Any:
        if isinstance(value, Tensor):
            return value
        # With a std of 0, the library gives the mean as this machine and release round it.
        spare = Generator(0, self.stream.cpu, self.stream.torch_version)
        return spare.normal(1, value, [0.0], dtype=result.real.dtype)[0]

    def permutation(self, n: int, like: Tensor) -> Tensor:
        dtype = torch.int64 if like.dtype == torch.bfloat16 else like.dtype
        drawn: Tensor = self.stream.randperm(n, dtype=dtype)
        return drawn


def _renew_lock() -> None:
    """A forked child has no thread that could release it."""
    global _lock
    _lock = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew_lock)
