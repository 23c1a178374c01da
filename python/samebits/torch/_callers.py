"""Who is calling."""

import contextlib
import os
import sys
import warnings
from collections.abc import Iterator
from types import FrameType

import torch

_LIBRARY_PATHS = (
    os.path.dirname(torch.__file__) + os.sep,
    os.path.dirname(__file__) + os.sep,
    contextlib.__file__,
)


def in_backward() -> bool:
    return torch._C._current_graph_task_id() != -1


def _callers() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        yield frame
        frame = frame.f_back


def calls_from(*modules: str) -> int:
    return sum(str(frame.f_globals.get("__name__")).startswith(modules) for frame in _callers())


def warn(message: str) -> None:
    """Points at the user's own line."""
    depth = 0
    for frame in _callers():
        depth += 1
        if not frame.f_code.co_filename.startswith(_LIBRARY_PATHS):
            break
    warnings.warn(f"samebits.torch: {message}", stacklevel=depth)


def in_function_transform() -> bool:
    return bool(calls_from("torch._functorch.vmap", "torch._functorch.eager_transforms"))
