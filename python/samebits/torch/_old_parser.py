"""Lets `generator=` through before 2.9, which asks only tensors for a `__torch_function__`.

Nothing else sees a call before its arguments are parsed, so the functions themselves are wrapped.
"""

import functools
from collections.abc import Callable
from typing import Any

import torch

from . import _private
from ._engine import KERNELS, name_of
from ._private import OpOverload

_BUILT_ON_KERNELS = {"rand", "randn", "randint", "rrelu", "rrelu_"}


def _wrapped(own: Callable[..., Any], kinds: tuple[type[Any], ...]) -> Callable[..., Any]:
    @functools.wraps(own)
    def function(*args: Any, **kwargs: Any) -> Any:
        for value in (*args, *kwargs.values()):
            if isinstance(value, kinds):
                return value.__torch_function__(own, (type(value),), args, kwargs)
        return own(*args, **kwargs)

    return function


def admit(*kinds: type) -> None:
    """Lets PyTorch's random functions take these kinds of generator, from now on."""
    if _private.RELEASE >= (2, 9):
        return
    # These tables know functions by identity. They must be filled with PyTorch's own.
    _private.DEVICE_CONSTRUCTORS.get()()
    _private.COMPILER_RULES.get()()
    _private.SCRIPT_BUILTINS.get()()
    names = {name_of(op) for op in KERNELS if isinstance(op, OpOverload)} - {"native_dropout"}
    for name in names | _BUILT_ON_KERNELS:
        if hasattr(torch.Tensor, name):
            setattr(torch.Tensor, name, _wrapped(getattr(torch.Tensor, name), kinds))
        if hasattr(torch, name):
            function = _wrapped(getattr(torch, name), kinds)
            function.__qualname__ = name  # For pickle.
            _private.SCRIPT_BUILTINS.get()()[id(function)] = f"aten::{name}"
            setattr(torch, name, function)
