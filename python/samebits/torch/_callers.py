"""Who is calling."""

import contextlib
import os
import sys
import warnings
from collections.abc import Iterator
from types import FrameType

import torch

from . import _private

LIBRARY_PATHS = (
    os.path.dirname(torch.__file__) + os.sep,
    os.path.dirname(os.path.dirname(__file__)) + os.sep,
    contextlib.__file__,
)


def in_backward() -> bool:
    return bool(_private.graph_task_id() != -1)


def callers() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe(1)
    while frame is not None:
        yield frame
        frame = frame.f_back


def calls_from(*modules: str) -> int:
    return sum(str(frame.f_globals.get("__name__")).startswith(modules) for frame in callers())


def warn(message: str, speaker: str = "samebits.torch") -> None:
    """Points at the user's own line."""
    depth = 0
    for frame in callers():
        depth += 1
        if not frame.f_code.co_filename.startswith(LIBRARY_PATHS):
            break
    warnings.warn(f"{speaker}: {message}", stacklevel=depth)


def in_function_transform() -> bool:
    return bool(calls_from(*_private.TRANSFORMS))
