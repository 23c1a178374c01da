"""Counts the bytes of each card's live storages."""

import collections
import weakref
from typing import Any


class Total:
    """A quantity that rises and falls, with the figures that CUDA's allocator keeps of it."""

    def __init__(self) -> None:
        self.current = self.peak = self.allocated = self.freed = 0


class Allocations:
    def __init__(self) -> None:
        self.bytes, self.count = Total(), Total()
        self._sizes: dict[weakref.ref[Any], int] = {}
        # A callback in Python would swallow a Ctrl-C, so a dead storage only joins this list.
        self._dead: list[weakref.ref[Any]] = []
        self._bury = self._dead.append

    def note(self, storage: Any) -> None:
        """Counts a storage that is new, or has changed its size. Every operator calls this."""
        sizes, total = self._sizes, self.bytes
        if self._dead:
            self._forget_the_dead()
        key, size = weakref.ref(storage, self._bury), storage.nbytes()
        growth = size - sizes.get(key, 0)
        sizes[key] = size
        total.current += growth
        if total.current > total.peak:
            total.peak = total.current
        if len(sizes) > self.count.peak:
            self.count.peak = len(sizes)

    def _forget_the_dead(self) -> None:
        try:
            while self._dead:
                size = self._sizes.pop(self._dead.pop(), 0)
                self.bytes.current -= size
                self.bytes.freed += size
                self.count.freed += 1
        except IndexError:
            pass  # Another thread was quicker.

    def update(self) -> "Allocations":
        """Fills in what `note` leaves out. A storage can also be resized where no mode sees it."""
        for key in list(self._sizes):
            if (storage := key()) is not None:
                self.note(storage)
        self._forget_the_dead()
        self.count.current = len(self._sizes)
        for total in (self.bytes, self.count):
            total.allocated = total.current + total.freed
        return self


of_card: collections.defaultdict[int, Allocations] = collections.defaultdict(Allocations)
