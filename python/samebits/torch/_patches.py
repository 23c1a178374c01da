"""All that is changed in PyTorch while at least one block is open, on any thread."""

import contextlib
import functools
import threading
from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch._ops import OpOverload
from torch.utils._python_dispatch import TorchDispatchMode

from . import _composites, _seeding, _shards
from ._block import Block

_lock = threading.Lock()
_open_blocks = 0
_undo = contextlib.ExitStack()


def _composite(op: OpOverload, /, *args: Any, **kwargs: Any) -> Any:
    block = Block.current()
    if block is None:
        return _composites.run_own(op, *args, **kwargs)
    return block.run_composite(op, args, kwargs)


def _dtensor_factory(own: Callable[..., Any], factory: Any, *args: Any, **kwargs: Any) -> Any:
    """PyTorch's draws a plain tensor of the local shape, which has lost its place in the whole."""
    block = Block.current()
    if block is None or block.on_host or factory not in (torch.rand, torch.randn):
        return own(factory, *args, **kwargs)
    tensor = own(torch.empty, *args, **kwargs)
    with torch.no_grad():
        return tensor.uniform_() if factory is torch.rand else tensor.normal_()


def _replace(owner: object, name: str, value: object) -> None:
    _undo.callback(setattr, owner, name, getattr(owner, name))
    setattr(owner, name, value)


def _switch_off_compilation() -> None:
    """Compiled code has another stream."""
    # Without the stance, a function that is first called in a block would never be compiled.
    _undo.enter_context(torch.compiler.set_stance("force_eager"))
    # This raises the flags that say a mode is active, and leaves no mode on any thread's stack.
    marker = _undo.enter_context(TorchDispatchMode())
    torch._C._pop_torch_dispatch_stack(None)
    _undo.callback(torch._C._push_on_torch_dispatch_stack, marker)


def _install() -> None:
    _switch_off_compilation()

    library = torch.library.Library("aten", "IMPL")  # type: ignore[no-untyped-call]
    _undo.callback(library._destroy)
    for op in _composites.OPERATORS:
        for key in ("AutogradCPU", "AutogradCUDA"):
            library.impl(op, functools.partial(_composite, op), key)  # type: ignore[no-untyped-call]

    _replace(torch.random, "default_generator", _seeding.DefaultGenerator())
    for module in (torch.cuda, torch.cuda.random):
        for name in _seeding.CUDA_FUNCTIONS:
            _replace(module, name, _seeding.cuda_function(name, getattr(module, name)))
    for name in ("_lazy_call", "_lazy_init"):
        _replace(torch.cuda.random, name, _seeding.cuda_guard(getattr(torch.cuda.random, name)))

    if _shards.DISTRIBUTED:
        api = torch.distributed.tensor._api
        own = api._dtensor_init_helper
        _replace(api, "_dtensor_init_helper", functools.partial(_dtensor_factory, own))


@contextlib.contextmanager
def installed() -> Iterator[None]:
    global _open_blocks
    try:
        with _lock:
            _open_blocks += 1
            if _open_blocks == 1:
                _install()
        yield
    finally:
        with _lock:
            _open_blocks -= 1
            if _open_blocks == 0:
                _undo.close()
