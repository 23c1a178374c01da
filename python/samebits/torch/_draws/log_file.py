"""The file of the draw log. It replaces nothing but an earlier log."""

import os
import re
from pathlib import Path

_FIRST_LINE = re.compile(rb'\{"operator": .*"shape": .*"device": .*"seed": .*"offset": ')
_LINE_START = b'{"operator": '
_ENOUGH_OF_A_LINE = 1024


def descriptor_behind(path: str) -> int | None:
    """The open descriptor that a path such as /dev/stdout or /dev/fd/3 leads to."""
    name = os.path.basename(path)
    for descriptor in (*([int(name)] if name.isdecimal() else []), 1, 2):
        try:
            if os.path.samestat(os.stat(path), os.fstat(descriptor)):
                return descriptor
        except (OSError, OverflowError):
            continue
    return None


def _is_draw_log(path: Path) -> bool:
    """Its last line may be cut short."""
    with path.open("rb") as file:
        if not _FIRST_LINE.match(file.readline(_ENOUGH_OF_A_LINE)):
            return False
        file.seek(0)
        return all(_LINE_START.startswith(line[: len(_LINE_START)]) for line in file)


def _of_this_rank(path: Path) -> Path:
    if "RANK" not in os.environ or os.environ.get("WORLD_SIZE", "1") == "1":
        return path
    return path.with_name(f"{path.stem}.rank{os.environ['RANK']}{path.suffix}")


class LogFile:
    """Appends whole lines, unbuffered, so that workers can share it and a crash loses nothing.

    Each rank has a file of its own. A pipe, a device or a redirected output is only appended to.
    `run_started` is the time at which a child's run began, and None in the first process.
    """

    def __init__(self, name: str, run_started: float | None) -> None:
        #: The first write that failed. The script may catch the exception.
        self.failure: OSError | None = None
        #: The path under which child processes reach the log.
        self.name_for_children = name
        self._path = path = Path(name)
        self._holds_old_log = False
        descriptor = descriptor_behind(name)
        if descriptor is not None:
            # A copy shares its position with what the script prints.
            self._file = os.fdopen(os.dup(descriptor), "ab", buffering=0)
            # A child's own /dev/stdout may be a pipe that the script reads.
            if os.path.exists(shared := f"/proc/{os.getpid()}/fd/{self._file.fileno()}"):
                self.name_for_children = shared
            return
        if not (path.exists() and not path.is_file()) and not name.startswith("/proc/"):
            self._path = _of_this_rank(path)
            self._holds_old_log = self._is_from_before(run_started, self._path != path)
        if self._holds_old_log and not _is_draw_log(self._path):
            raise ValueError(
                f"the log would overwrite {str(self._path)!r}, which is not a draw log; name a new "
                "file, such as draws.jsonl"
            )
        self._file = self._path.open("ab", buffering=0)

    def _is_from_before(self, run_started: float | None, is_a_ranks: bool) -> bool:
        if not self._path.is_file() or not self._path.stat().st_size:
            return False
        return run_started is None or (is_a_ranks and self._path.stat().st_mtime < run_started)

    def start(self) -> None:
        """Empties an earlier run's log. A program that cannot start leaves it as it was."""
        if self._holds_old_log:
            self._holds_old_log = False
            self._file.truncate(0)

    def __del__(self) -> None:
        if file := vars(self).get("_file"):
            file.close()

    def write(self, line: bytes) -> None:
        self.start()
        try:
            # A disk that fills takes a part of the line, and reports the error at the next write.
            while line:
                line = line[self._file.write(line) :]
        except OSError as error:
            self.failure = OSError(f"cannot write the log {str(self._path)!r}: {error.strerror}")
            raise OSError(f"samebits {self.failure}") from None
