"""CUDA's streams and events. Every operator has finished when it returns, so none of them waits."""

import functools
import itertools
import threading
import time
from typing import Any

import torch

from ._place import CARDS, as_device, card_in, here

_CUDA_TYPE = 1  # c10::DeviceType::CUDA
_ids = itertools.count(1)


def card_named(device: Any = None) -> int:
    """None and "cuda" mean the current one."""
    if isinstance(device, torch.cuda.device):
        device = device.idx
    card = card_in(as_device("cuda" if device is None else device))
    if card is None:
        raise ValueError(f"Expected a cuda device, but got: {device}")
    return card


class Event:
    def __init__(self, *args: object, **kwargs: object) -> None:
        self.device: torch.device | None = None
        self._seconds: float | None = None

    def record(self, stream: "Stream | None" = None) -> None:
        self.device = (stream or current_stream()).device
        self._seconds = time.perf_counter()

    def elapsed_time(self, end_event: "Event") -> float:
        if self._seconds is None or end_event._seconds is None:
            raise RuntimeError("Both events must be recorded before calculating elapsed time.")
        return 1000 * (end_event._seconds - self._seconds)

    def query(self) -> bool:
        return True

    def wait(self, stream: "Stream | None" = None) -> None:
        pass

    def synchronize(self) -> None:
        pass


class Stream:
    device_type = _CUDA_TYPE

    def __init__(self, device: Any = None, priority: int = 0, **kwargs: object) -> None:
        # torch.Stream takes the CPU too.
        on_host = device is not None and as_device(device).type == "cpu"
        self.device_index = here.card if on_host else card_named(device)
        self.device = as_device(device) if on_host else CARDS[self.device_index]
        self.priority = priority
        self.stream_id = self.cuda_stream = next(_ids)

    def __enter__(self) -> "Stream":
        _current.outer.append((current_stream(self.device_index), here.card))
        set_stream(self)
        return self

    def __exit__(self, *exception: object) -> None:
        before, card = _current.outer.pop()
        set_stream(before)
        here.card = card

    def record_event(self, event: Event | None = None) -> Event:
        event = event or Event()
        event.record(self)
        return event

    def query(self) -> bool:
        return True

    def is_capturing(self) -> bool:
        return False

    def wait_event(self, event: Event) -> None:
        pass

    def wait_stream(self, stream: "Stream") -> None:
        pass

    def synchronize(self) -> None:
        pass


class _Current(threading.local):
    def __init__(self) -> None:
        self.streams: dict[int, Stream] = {}
        self.outer: list[tuple[Stream, int]] = []


_current = _Current()


@functools.cache
def _default_stream(card: int) -> Stream:
    stream = Stream(card)
    stream.stream_id = stream.cuda_stream = 0
    return stream


def default_stream(device: Any = None) -> Stream:
    return _default_stream(card_named(device))


def current_stream(device: Any = None) -> Stream:
    return _current.streams.get(card_named(device)) or default_stream(device)


def set_stream(stream: Stream | None) -> None:
    if stream is not None:
        here.card = stream.device_index
        _current.streams[here.card] = stream
