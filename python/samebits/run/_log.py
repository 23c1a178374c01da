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
from typing import Any

import torch

from .. import torch_cpu
from .._generator import Generator
from ..torch._callers import LIBRARY_PATHS, callers
from ..torch._release import installed
from ..torch._source import Source
from ..torch._watch import state_bytes
from ._cpu_position import CpuPositions
from ._host import this_machine
from ._log_file import LogFile

_INSTALLED = (
    *site.getsitepackages(),
    site.getusersitepackages(),
    sysconfig.get_path("stdlib"),
    "<frozen",
)
#: More words than any of PyTorch's samplers takes for one element, on average.
_MOST_WORDS_EACH = 64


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
    if isinstance(value, torch.dtype | torch.layout | torch.memory_format):
        return str(value).removeprefix("torch.")
    if isinstance(value, slice):
        return [value.start, value.stop]
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _noting(method: Callable[..., Any]) -> Callable[..., Any]:
    signature = inspect.signature(method)

    @functools.wraps(method)
    def call(stream: Any, *args: Any, **kwargs: Any) -> Any:
        offset = getattr(stream, "offset", None)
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
def _noting_stream(kind: Any) -> Any:
    # The methods that draw are those that can fill an array, or a region of one.
    methods = {
        name: _noting(method)
        for name, method in inspect.getmembers(kind, inspect.isfunction)
        if {"out", "region"} & inspect.signature(method).parameters.keys()
    }
    return type("Generator", (kind,), methods)


@contextlib.contextmanager
def _noted() -> Iterator[Draw]:
    outer, draw = _now.draw, Draw()
    try:
        _now.draw = draw
        yield draw
    finally:
        _now.draw = outer


def _operator_arguments(named: dict[str, Any]) -> dict[str, Any]:
    """Those of PyTorch's operator that decide its values. A tensor's strides do too."""
    arguments = {}
    for name, value in named.items():
        if value is not None and name not in ("generator", "device", "pin_memory"):
            arguments[name] = _plain(value)
            if isinstance(value, torch.Tensor) and arguments[name]["shape"] is not None:
                arguments[name]["strides"] = value.layout is torch.strided and value.stride()
    return arguments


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


class Draws:
    def __init__(self, file: LogFile | None) -> None:
        self.counts: collections.Counter[str] = collections.Counter()
        self.left_to_torch = 0
        self._file = file
        self._cpu_positions = CpuPositions()

    def stream(self, seed: int, gpu: str, torch_version: str) -> Generator:
        kind = _noting_stream(Generator) if self._file else Generator
        return kind(seed, 0, gpu, torch_version)

    def cpu_stream(self, cpu: str, torch_version: str) -> torch_cpu.Generator:
        kind = _noting_stream(torch_cpu.Generator) if self._file else torch_cpu.Generator
        return kind(0, cpu, torch_version)

    def _write(self, operator: str, result: Any, device: str, fields: dict[str, Any]) -> None:
        assert self._file is not None
        tensor = result[0] if isinstance(result, list | tuple) else result
        record = {"operator": operator, **_plain(tensor), "device": device, **fields, **_lines()}
        if "RANK" in os.environ:
            record["rank"] = os.environ["RANK"]
        if multiprocessing.parent_process() is not None:
            record["process"] = multiprocessing.current_process().name
        self._file.write(json.dumps(record, default=str).encode() + b"\n")

    def on_host(
        self,
        operator: str,
        named: dict[str, Any],
        stream: torch_cpu.Generator | None,
        run: Callable[[], Any],
    ) -> Any:
        """Runs a draw on the CPU. `stream` makes it if it can, and otherwise PyTorch does."""
        if not self._file:
            result = run()
            self.counts["the CPU"] += 1
            return result
        generator = named.get("generator") or torch.default_generator
        before = state_bytes(generator)
        with _noted() as draw:
            result = run()
        self.counts["the CPU"] += 1
        sizes = [t.numel() for t in (result, *named.values()) if isinstance(t, torch.Tensor)]
        most_words = _MOST_WORDS_EACH * sum(sizes)
        fields = self._cpu_positions.describe(before, state_bytes(generator), most_words)
        if stream is not None and draw.calls:
            fields |= {"cpu": stream.cpu, "torch_version": stream.torch_version}
        else:
            fields |= {"cpu": this_machine(), "torch_version": installed()}
        if len(draw.calls) == 1:
            fields |= draw.calls[0]
        else:
            fields |= {"function": None, "arguments": _operator_arguments(named)}
        self._write(operator, result, "cpu", fields)
        return result

    @contextlib.contextmanager
    def on_card(self, operator: str, card: int, source: Source) -> Iterator[Draw]:
        """The parts of a draw count as the whole."""
        if _now.draw is not None:
            yield Draw()
            return
        stream, left_to_torch = source.stream, self.left_to_torch
        start = stream.offset
        with _noted() as draw:
            yield draw
        if stream.offset == start and self.left_to_torch == left_to_torch:
            return
        self.counts[f"cuda:{card}"] += 1
        if self._file:
            calls = draw.calls or [{"offset": start, "function": None}]
            ends = [*(call["offset"] for call in calls[1:]), stream.offset]
            for call, end in zip(calls, ends, strict=True):
                place = {"offset": call["offset"], "increment": (end - call["offset"]) % 2**64}
                rules = {"gpu": stream.gpu, "torch_version": stream.torch_version}
                fields = {"seed": stream.seed, **place, **rules, **call}
                self._write(operator, draw.result, f"cuda:{card}", fields)
