"""How a run reaches the processes that it starts, and how their draws reach its summary."""

import collections
import contextlib
import dataclasses
import functools
import inspect
import json
import os
import subprocess
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import samebits_hooks

from ..torch._draws.log import DrawLog
from ..torch._draws.log_file import LogFile
from ._options import VARIABLE, Options

_STARTUP = str(Path(samebits_hooks.__file__).with_name("startup"))
ON_CARD, ON_CPU, LEFT_TO_TORCH = b"gct"


def _variables(options: Options, environment: Mapping[str, str]) -> dict[str, str]:
    paths = environment.get("PYTHONPATH", "")
    if _STARTUP not in paths.split(os.pathsep):
        paths = _STARTUP + (paths and os.pathsep + paths)
    return {VARIABLE: json.dumps(dataclasses.asdict(options)), "PYTHONPATH": paths}


def hand_down(options: Options) -> None:
    """Any Python that this process starts then follows, even in an environment of its own."""
    os.environ.update(_variables(options, os.environ))
    original = subprocess.Popen.__init__
    signature = inspect.signature(original)

    @functools.wraps(original)
    def start(*args: Any, **kwargs: Any) -> None:
        given = signature.bind(*args, **kwargs)
        if (own := given.arguments.get("env")) is not None:
            own = {os.fsdecode(name): os.fsdecode(value) for name, value in own.items()}
            given.arguments["env"] = own | _variables(options, own)
        original(*given.args, **given.kwargs)

    setattr(subprocess.Popen, "__init__", start)  # noqa: B010


class SharedLog(DrawLog):
    """In a child, it adds a byte to a file for each draw, since a worker runs no exit handlers."""

    def __init__(self, file: LogFile | None, tally: str, is_child: bool) -> None:
        super().__init__(file)
        self._tally = tally
        self._first_process = None if is_child else os.getpid()

    def _tell(self, kind: int) -> None:
        if os.getpid() != self._first_process:
            # The first process removes the file when it ends, and a child may outlive it.
            with contextlib.suppress(FileNotFoundError):
                descriptor = os.open(self._tally, os.O_WRONLY | os.O_APPEND)
                os.write(descriptor, bytes([kind]))
                os.close(descriptor)

    def count(self, card: int | None) -> None:
        super().count(card)
        self._tell(ON_CPU if card is None else ON_CARD)

    def count_left_to_torch(self) -> None:
        super().count_left_to_torch()
        self._tell(LEFT_TO_TORCH)

    def collect(self) -> collections.Counter[int]:
        """The children's counts. Only the first process may call it, at its end."""
        with contextlib.suppress(FileNotFoundError):
            counts = collections.Counter(Path(self._tally).read_bytes())
            os.remove(self._tally)
            return counts
        return collections.Counter()
