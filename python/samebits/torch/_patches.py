"""All that is changed in PyTorch while at least one block is open, on any thread."""

import functools
import threading
from collections.abc import Callable
from typing import Any

import torch

from . import _overrides, _private, _seeding, _shards
from ._block import Block
from ._watch import watch

_lock = threading.RLock()
_open_blocks: set[Block] = set()
_changes = _overrides.Changes()


def _dtensor_factory(own: Callable[..., Any], factory: Any, *args: Any, **kwargs: Any) -> Any:
    """PyTorch's draws a plain tensor of the local shape, which has lost its place in the whole."""
    block = Block.current()
    if block is None or block.on_host or factory not in (torch.rand, torch.randn):
        return own(factory, *args, **kwargs)
    tensor = own(torch.empty, *args, **kwargs)
    with torch.no_grad():
        return tensor.uniform_() if factory is torch.rand else tensor.normal_()


def _install() -> None:
    _overrides.install(_changes)
    replace = _changes.replace
    replace(torch.random, "default_generator", _seeding.DefaultGenerator())
    for module in (torch.cuda, torch.cuda.random):
        for name in _seeding.CUDA_FUNCTIONS:
            replace(module, name, _seeding.cuda_function(name, getattr(module, name)))
    for helper in _private.CUDA_RANDOM_HELPERS:
        replace(*helper.slot, _seeding.cuda_guard(helper.get()))
    if _shards.DISTRIBUTED:
        factory = _private.DTENSOR_FACTORY
        replace(*factory.slot, functools.partial(_dtensor_factory, factory.get()))


def acquire(block: Block) -> None:
    with _lock:
        if not _open_blocks:
            _changes.undo()  # Another thread may have been interrupted.
            _install()
        _open_blocks.add(block)


def release(block: Block) -> None:
    """It may be repeated, and may follow an `acquire` that did not finish."""
    with _lock:
        _open_blocks.discard(block)
        if not _open_blocks:
            _changes.undo()
            watch.forget_announcements()
