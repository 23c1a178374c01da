"""Which of a thread's open blocks a call belongs to.

Tasks and generators take turns on one thread, so the block that was opened last may be asleep.
"""

import asyncio
import contextvars
import inspect
import threading
from collections.abc import Sequence
from types import FrameType

from ._callers import callers

_RESUMABLE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_inherited: contextvars.ContextVar[tuple["Owner", ...]] = contextvars.ContextVar(
    "samebits.torch", default=()
)


def _resumable_frames() -> set[FrameType]:
    return {frame for frame in callers() if frame.f_code.co_flags & _RESUMABLE}


class Owner:
    """The code that opened a block."""

    def __init__(self) -> None:
        self.is_open = True
        self._thread = threading.get_ident()
        self._frames = _resumable_frames()
        try:
            self._task = asyncio.current_task()
        except RuntimeError:
            self._task = None
        else:
            _inherited.set((*(owner for owner in _inherited.get() if owner.is_open), self))

    def close(self) -> None:
        self.is_open, self._frames, self._task = False, set(), None

    def covers_this_task(self) -> bool:
        """A task's block covers the tasks that it starts, and not those beside it."""
        return self.is_open and (
            self._task is None
            or self._task.done()
            or self._thread != threading.get_ident()
            or self in _inherited.get()
        )

    @staticmethod
    def choose(owners: Sequence["Owner"]) -> int | None:
        """The index of the one in charge. They are in the order of their opening."""
        awake = [i for i, owner in enumerate(owners) if owner.covers_this_task()]
        if not awake:
            return None
        chosen = awake.pop()
        running = _resumable_frames() if awake else set()
        for earlier in reversed(awake):
            # Its generator runs now, and slept when the later block was opened.
            if (owners[earlier]._frames & running) - owners[chosen]._frames:
                chosen = earlier
        return chosen
