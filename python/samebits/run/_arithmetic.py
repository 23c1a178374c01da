"""16-bit operators that CUDA has, and that the CPU lacks or is slow at. They run in float32."""

import re
from collections.abc import Sequence
from typing import Any

import torch

from ..torch._kernels import Arguments
from ..torch._private import OpOverload, boxed
from ._place import Base

_aten = torch.ops.aten
_HALVES = (torch.float16, torch.bfloat16)
_MISSING = re.compile("not implemented for '(Half|BFloat16)'")

#: By id, since an operator is slow to hash.
PRODUCTS = frozenset(
    id(getattr(_aten, name).default)
    for name in ("mm", "addmm", "bmm", "baddbmm", "convolution", "convolution_backward")
)


def _half_of(args: Sequence[Any]) -> torch.dtype | None:
    """The 16-bit dtype that all the float tensors have, if any."""
    dtypes = {t.dtype for t in args if isinstance(t, Base) and t.is_floating_point()}
    return dtypes.pop() if len(dtypes) == 1 and not dtypes.isdisjoint(_HALVES) else None


def _cast(value: Any, old: torch.dtype, new: torch.dtype) -> Any:
    if isinstance(value, list | tuple):
        return type(value)(_cast(item, old, new) for item in value)
    return Base.to(value, new) if isinstance(value, Base) and value.dtype is old else value


def _widened(op: OpOverload, args: Sequence[Any], kwargs: Arguments, half: torch.dtype) -> Any:
    return _cast(boxed(op)(*_cast(args, half, torch.float32), **kwargs), torch.float32, half)


def retry(error: RuntimeError, op: OpOverload, args: Sequence[Any], kwargs: Arguments) -> Any:
    half = _half_of(args)
    if half is None or not _MISSING.search(str(error)):
        raise error
    return _widened(op, args, kwargs, half)


def run(op: OpOverload, args: Sequence[Any], kwargs: Arguments) -> Any:
    if id(op) in PRODUCTS and args[0].dtype in _HALVES and (half := _half_of(args)):
        return _widened(op, args, kwargs, half)
    try:
        return boxed(op)(*args, **kwargs)
    except RuntimeError as error:
        return retry(error, op, args, kwargs)
