"""`emulate`."""

import os
import re
from collections import abc
from typing import Any, Literal

import torch

from .. import torch_cpu
from .._gpus import find_gpu
from .._releases import rules
from . import _private
from ._context import Context
from ._draws.cpu import CpuSource, this_machine
from ._draws.log import DrawLog
from ._draws.log_file import LogFile
from ._opening import opened
from ._places.marked.marks import MOST_CARDS
from ._release import installed_rules, named_or_installed
from ._scope import Scope

#: A scope that `start()` opened stays open, even if nothing else refers to it.
_started: set["Emulation"] = set()


def check_choices(function: str, compute: str, unsupported: str) -> None:
    for name, value, choices in (
        ("compute", compute, ("auto", "cpu")),
        ("unsupported", unsupported, ("raise", "torch")),
    ):
        if value not in choices:
            raise ValueError(
                f"{function}: {name} must be {' or '.join(map(repr, choices))}, got {value!r}"
            )


class Emulation(Context["Emulation"]):
    """What `emulate` returns: a context manager, which can also be started and stopped."""

    def __init__(self, scope: Scope, cpu: str | None, log: str | None = None) -> None:
        super().__init__(self._run)
        self._scope, self._cpu, self._log = scope, cpu, log

    def start(self) -> "Emulation":
        """Opens the scope, until `stop()`. After a `stop()`, the card's generators go on."""
        _started.add(self)
        return self.__enter__()

    def stop(self) -> None:
        """Closes the scope, if it is open."""
        self.leave(None)
        _started.discard(self)

    def _choose_cpu_source(self) -> None:
        scope = self._scope
        is_installed = rules(scope.torch_version) == installed_rules()
        if kind := self._cpu or (None if is_installed else this_machine()):
            stream = scope.log.cpu_stream(kind, scope.torch_version)
            scope.cpu_source = CpuSource(stream, is_named=self._cpu is not None)

    def _run(self) -> abc.Generator["Emulation", None, None]:
        scope, is_first_time = self._scope, not self._scope.sources
        if self._log is not None and scope.log.file is None:
            file = LogFile(self._log, None)
            file.start()
            scope.log = DrawLog(file)
        self._choose_cpu_source()
        # What the program has seeded so far holds for the card too.
        earlier: list[Any] = [generator.get_state() for generator in torch.cuda.default_generators]
        steps = opened(scope)
        try:
            for _ in steps:
                if is_first_time:
                    _take_over_seeds(scope, earlier)
                yield self
        finally:
            steps.close()


def _take_over_seeds(scope: Scope, states: list[Any]) -> None:
    """`states` are an outer scope's or a real card's. Without either, PyTorch queues seeds."""
    for card, state in enumerate(states):
        scope.generator(card).set_state(state)
    for queued in filter(None, () if states else _private.QUEUED_SEEDS.get().get_calls()):
        queued[0]()


def _check(gpu: str, gpu_count: object, torch_version: str, cpu: str | None) -> None:
    if gpu_count is not None and not (type(gpu_count) is int and 1 <= gpu_count <= MOST_CARDS):
        raise ValueError(f"gpu_count must be from 1 to {MOST_CARDS}, got {gpu_count!r}")
    if not isinstance(gpu, str):
        raise TypeError(f"gpu must be the name of a card, got {gpu!r}")
    if find_gpu(gpu).capability is None:
        raise ValueError(f"gpu needs a compute capability, as in 108x2048,8.0, got {gpu!r}")
    torch_cpu.Generator(0, "x86" if cpu is None else cpu, torch_version)


def emulate(
    gpu: str,
    *,
    compute: Literal["auto", "cpu"] = "auto",
    gpu_count: int | None = None,
    torch_version: str | None = None,
    cpu: str | None = None,
    unsupported: Literal["raise", "torch"] = "raise",
    log: str | os.PathLike[str] | None = None,
) -> Emulation:
    """Shows unchanged CUDA code the card `gpu`, and gives it that card's random numbers.

    Use the result in a `with` statement, or call its `start()` and `stop()`. It covers this thread
    and the threads that start in it, and its end undoes every change to PyTorch.

    Args:
        gpu: A known card, or a geometry with its compute capability, such as "108x2048,8.0".
        compute: Where "cuda" tensors really live. Both "auto" and "cpu" mean the CPU.
        gpu_count: How many cards the program sees. The default is as many as CUDA_VISIBLE_DEVICES
            lists, or one for each local rank, or else one.
        torch_version: The PyTorch release whose numbers to draw. The default is the installed one.
        cpu: "x86", "arm" or "x86-baseline" gives the CPU's draws the numbers of such a machine.
        unsupported: For a draw that cannot be reproduced, "raise" raises NotImplementedError.
            "torch" warns once and lets PyTorch draw.
        log: A file that gets a line of JSON for each draw.
    """
    check_choices("emulate", compute, unsupported)
    scope = Scope(gpu, named_or_installed(torch_version), unsupported == "torch", gpu_count)
    try:
        _check(gpu, gpu_count, scope.torch_version, cpu)
    except (TypeError, ValueError) as error:
        raise type(error)(re.sub(r"^([\w.]+: )?", "emulate: ", str(error))) from None
    return Emulation(scope, cpu, None if log is None else os.path.abspath(log))
