"""Changes PyTorch, once and for the life of the process."""

import atexit
import dataclasses
import functools
import os
import sys
import threading
from collections.abc import Callable
from typing import Any

import torch

from .._releases import nearest_known
from ..torch import _overrides, _private
from ..torch._callers import calls_from
from . import _autocast, _cuda, _factories, _machine, _mode, _parallel, _storages, _tensors
from ._log import Draws, log_path
from ._machine import Machine
from ._mode import Mode
from ._options import Options

# It owns the kernels that are registered, which must outlive the call that does so.
_changes = _overrides.Changes()


def _enter(mode: Mode) -> None:
    mode.__enter__()
    # A real CUDA tensor brings this key with it.
    _private.include_key(_private.Key.AutocastCUDA, True)


def _follow_threads(mode: Mode) -> None:
    own = _private.THREAD_START.get()

    def start(thread: threading.Thread) -> None:
        _enter(mode)
        try:
            own(thread)
        finally:
            mode.__exit__()

    setattr(*_private.THREAD_START.slot, start)


def _warning_of_compilation(own: Callable[..., Any], mode: Mode) -> Callable[..., Any]:
    @functools.wraps(own)
    def compile(*args: Any, **kwargs: Any) -> Any:
        draws_alike = kwargs.get("disable") or kwargs.get("backend") in ("eager", "aot_eager")
        if not (draws_alike or calls_from(_private.HIGHER_ORDER, "torch.nn.attention")):
            mode.warn_once(
                "compile",
                "torch.compile runs eagerly here. Compiled code has a stream of its own, so a "
                "compiled original drew other numbers",
            )
        return own(*args, **kwargs)

    return compile


def _summary(machine: Machine) -> str:
    counts = machine.draws.counts
    parts = []
    for card, generator in sorted(machine.generators.items()):
        if counts[f"cuda:{card}"]:
            position = f"seed {generator.initial_seed()}, offset {generator.get_offset()}"
            parts.append(f"{counts[f'cuda:{card}']} on cuda:{card} (now at {position})")
    parts = [*(parts or ["0 on cuda"]), f"{counts['the CPU']} on the CPU"]
    left = machine.draws.left_to_torch
    rank = f" rank {os.environ['RANK']}" if "RANK" in os.environ else ""
    return (
        f"samebits.run{rank}: {machine.gpu} with PyTorch {machine.torch_version}; draws: "
        + ", ".join(parts)
        + (f"; {left} could not be reproduced" if left else "")
    )


def _report(machine: Machine, process: int, is_child: bool) -> None:
    used_a_card = any(name.startswith("cuda") for name in machine.draws.counts)
    if os.getpid() == process and (used_a_card or not is_child):
        sys.stderr.write(_summary(machine) + "\n")


def install(options: Options, is_child: bool) -> None:
    installed = str(torch.__version__).partition("+")[0]
    version = options.torch_version or nearest_known(installed)
    is_new_rank = os.environ.get("RANK") != options.rank
    draws = Draws(log_path(options.log) if options.log else None, is_new_rank or not is_child)
    if is_child:
        dataclasses.replace(options, rank=os.environ.get("RANK")).hand_down()
    machine = Machine(options, version, draws)
    mode = Mode(machine, options.lenient)
    if options.torch_version is None and version != installed:
        mode.warn_once(
            "release",
            f"PyTorch {installed} is newer than any that samebits knows, so these are the numbers "
            f"of {version}",
        )
    if threading.current_thread() is not threading.main_thread():
        mode.warn_once("thread", "only this thread and later ones can use cuda; import torch first")

    os.environ.setdefault("USE_HUB_KERNELS", "0")  # Transformers would fetch kernels for a GPU.
    # This goes first, since it imports the compiler, which lists PyTorch's functions.
    _overrides.install(_changes)
    _mode.install(_changes)
    _autocast.install(_changes)
    _machine.install(machine)
    _cuda.install(machine)
    for part in (_tensors, _factories, _storages, _parallel):
        part.install()
    _private.disable_script()
    torch.compile = _warning_of_compilation(torch.compile, mode)
    _follow_threads(mode)
    _enter(mode)
    atexit.register(_report, machine, os.getpid(), is_child)
