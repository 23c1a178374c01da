"""Notices when PyTorch's own generators move where no block could see it.

A dispatch mode sees one thread, and does not see into a custom operator or an extension.
"""

import contextlib
import os
import threading
from collections.abc import Iterator

import torch

from ._private import without_dispatch


def own_generators() -> list[torch.Generator]:
    """The CPU's, then one for each card if CUDA has been started."""
    return [torch.default_generator, *torch.cuda.default_generators]


def state_bytes(generator: torch.Generator) -> bytes:
    with without_dispatch():
        return generator.get_state().numpy().tobytes()


class _Watch:
    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._states: list[bytes] = []
        self._announced: set[object] = set()
        self._surprises = 0

    def renew_lock(self) -> None:
        self._lock = threading.RLock()

    def forget_announcements(self) -> None:
        """Ctrl-C can leave one behind."""
        self._announced.clear()

    def _compare(self) -> bool:
        before, self._states = self._states, [state_bytes(g) for g in own_generators()]
        return before != self._states[: len(before)]

    def surprises(self) -> int:
        """A count that grows whenever a generator is found to have moved unannounced."""
        with self._lock:
            if not self._announced:
                self._surprises += self._compare()
            return self._surprises

    @contextlib.contextmanager
    def announced(self) -> Iterator[None]:
        """Surrounds code that is meant to move them."""
        token = object()
        with self._lock:
            self.surprises()
            self._announced.add(token)
        try:
            yield
        finally:
            with self._lock:
                self._announced.discard(token)
                self._compare()


watch = _Watch()
if hasattr(os, "register_at_fork"):
    # The thread that holds the lock may not exist in a data loader's worker.
    os.register_at_fork(after_in_child=watch.renew_lock)
