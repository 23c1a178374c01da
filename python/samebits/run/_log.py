"""Counts the draws, and describes each in the log."""

import collections
import contextlib
import functools
import inspect
import json
import linecache
import math
import multiprocessing
import os
import site
import sysconfig
import threading
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import torch

from .._generator import Generator
from ..torch._callers import LIBRARY_PATHS, callers
from ..torch._source import Source

_INSTALLED = (
    *site.getsitepackages(),
    site.getusersitepackages(),
    sysconfig.get_path("stdlib"),
    "<frozen",
)


class Draw:
    """One of PyTorch's operators, and the calls of samebits that it came to."""

    def __init__(self) -> None:
        self.calls: list[dict[str, Any]] = []
        self.result: Any = None


class _ThisThread(threading.local):
    draw: Draw | None = None


_now = _ThisThread()


def _plain(value: Any) -> Any:
    """As JSON has it. Of an array, only the shape and the dtype."""
    if isinstance(value, torch.Tensor):
        return {
            "shape": None if value.is_nested else list(value.shape),
            "dtype": _plain(value.dtype),
        }
    if isinstance(value, torch.dtype):
        return str(value).removeprefix("torch.")
    if isinstance(value, slice):
        return [value.start, value.stop]
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _noting(method: Callable[..., Any]) -> Callable[..., Any]:
    signature = inspect.signature(method)

    @functools.wraps(method)
    def call(stream: Generator, *args: Any, **kwargs: Any) -> Any:
        offset = stream.offset
        result = method(stream, *args, **kwargs)
        given = signature.bind(stream, *args, **kwargs).arguments
        region = given.get("region") or ()
        unsaid = ["self", "out"]
        if isinstance(region, tuple) and all(part == slice(None) for part in region):
            unsaid += ["region", "global_shape"]
        arguments = {name: _plain(value) for name, value in given.items() if name not in unsaid}
        if _now.draw is not None:
            _now.draw.calls.append(
                {"offset": offset, "function": method.__name__, "arguments": arguments}
            )
        return result

    return call


@functools.cache
def _noting_stream() -> type[Generator]:
    # A method that draws has a function of the same name.
    package = inspect.getmodule(Generator)
    names = [name for name in vars(Generator) if inspect.isfunction(getattr(package, name, None))]
    return type("Generator", (Generator,), {n: _noting(getattr(Generator, n)) for n in names})


def _lines() -> dict[str, str]:
    """The user's own line, and the line of a library that it led to."""
    found: dict[str, str] = {}
    for frame in callers():
        path = frame.f_code.co_filename
        if path.startswith(LIBRARY_PATHS):
            continue
        place, code = f"{path}:{frame.f_lineno}", linecache.getline(path, frame.f_lineno).strip()
        if not path.startswith(_INSTALLED):
            return {"source": place, "code": code, **found}
        found = found or {"library": place, "library_code": code}
    return {"source": found.get("library", ""), "code": found.get("library_code", "")}


def log_path(path: str) -> Path:
    """Each rank has a file of its own."""
    given = Path(path)
    if "RANK" not in os.environ or os.environ.get("WORLD_SIZE", "1") == "1":
        return given
    return given.with_name(f"{given.stem}.rank{os.environ['RANK']}{given.suffix}")


class Draws:
    def __init__(self, path: Path | None, anew: bool) -> None:
        self.counts: collections.Counter[str] = collections.Counter()
        self.left_to_torch = 0
        self._file = None
        if path is not None:
            if anew:
                path.write_bytes(b"")
            # Unbuffered and appending, so that workers can share it and a crash loses nothing.
            self._file = path.open("ab", buffering=0)

    def stream(self, seed: int, gpu: str, torch_version: str) -> Generator:
        return (_noting_stream() if self._file else Generator)(seed, 0, gpu, torch_version)

    def _write(self, operator: str, result: Any, device: str, fields: dict[str, Any]) -> None:
        assert self._file is not None
        tensor = result[0] if isinstance(result, list | tuple) else result
        record = {"operator": operator, **_plain(tensor), "device": device, **fields, **_lines()}
        if multiprocessing.parent_process() is not None:
            record["process"] = multiprocessing.current_process().name
        self._file.write(json.dumps(record).encode() + b"\n")

    def note_on_host(self, operator: str, result: Any, generator: torch.Generator | None) -> None:
        self.counts["the CPU"] += 1
        if self._file:
            seed = (generator or torch.default_generator).initial_seed()
            self._write(operator, result, "cpu", {"seed": seed, "offset": None})

    @contextlib.contextmanager
    def on_card(self, operator: str, card: int, source: Source) -> Iterator[Draw]:
        """The parts of a draw count as the whole."""
        if _now.draw is not None:
            yield Draw()
            return
        stream, left_to_torch = source.stream, self.left_to_torch
        start = stream.offset
        draw = _now.draw = Draw()
        try:
            yield draw
        finally:
            _now.draw = None
        if stream.offset == start and self.left_to_torch == left_to_torch:
            return
        self.counts[f"cuda:{card}"] += 1
        if self._file:
            calls = draw.calls or [{"offset": start, "function": None}]
            ends = [*(call["offset"] for call in calls[1:]), stream.offset]
            for call, end in zip(calls, ends, strict=True):
                place = {"offset": call["offset"], "increment": (end - call["offset"]) % 2**64}
                fields = {"seed": stream.seed, **place, **call}
                self._write(operator, draw.result, f"cuda:{card}", fields)
