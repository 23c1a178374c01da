"""Changes PyTorch, once and for the life of the process."""

import atexit
import contextlib
import os
import sys
import threading
import warnings

from ..torch import _overrides, _private
from ..torch._release import named_or_installed
from . import (
    _autocast,
    _compilers,
    _cuda,
    _factories,
    _gradients,
    _handlers,
    _machine,
    _parallel,
    _storages,
    _tensors,
    _transforms,
)
from ._log import Draws
from ._log_file import LogFile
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
        # So the summary is last in a log of both streams. The script may have closed stdout.
        with contextlib.suppress(AttributeError, OSError, ValueError):
            sys.stdout.flush()
        sys.stderr.write(_summary(machine) + "\n")


def install(options: Options, is_child: bool) -> LogFile | None:
    version = named_or_installed(options.torch_version, "--torch-version")
    log = LogFile(options.log, options.started if is_child else None) if options.log else None
    if log and is_child:
        log.start()
    machine = Machine(options, version, Draws(log))
    mode = Mode(machine, options.lenient, options.cpu)
    if threading.current_thread() is not threading.main_thread():
        mode.warn_once("thread", "only this thread and later ones can use cuda; import torch first")

    os.environ.setdefault("USE_HUB_KERNELS", "0")  # Transformers would fetch kernels for a GPU.
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # PyTorch warns of each kernel that is replaced.
        # These go first, since they import what must see PyTorch's own functions.
        _overrides.install(_changes)
        _compilers.install(mode)
        for kernels in (_handlers, _autocast, _transforms):
            kernels.install(_changes)
    _machine.install(machine)
    _cuda.install(machine)
    for part in (_tensors, _factories, _gradients, _storages, _parallel):
        part.install()
    _follow_threads(mode)
    _enter(mode)
    atexit.register(_report, machine, os.getpid(), is_child)
    return log
