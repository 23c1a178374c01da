"""`python -m samebits.run`."""

import dataclasses
import os
import runpy
import sys
from collections.abc import Iterator
from types import TracebackType
from typing import Any

from ._log_file import LogFile
from ._options import VARIABLE, Program, parse

_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep


def _without_ours(trace: TracebackType | None) -> TracebackType | None:
    entries = []
    while trace is not None:
        frame = trace.tb_frame
        if not (frame.f_code.co_filename.startswith(_PACKAGE) or frame.f_globals is vars(runpy)):
            entries.append(trace)
        trace = trace.tb_next
    for entry in reversed(entries):
        trace = TracebackType(trace, entry.tb_frame, entry.tb_lasti, entry.tb_lineno)
    return trace


def _hide_ours_from_the_traceback() -> None:
    own = sys.excepthook

    def hook(kind: type[BaseException], error: BaseException, trace: TracebackType | None) -> None:
        trace = _without_ours(trace)
        own(kind, error.with_traceback(trace), trace)

    sys.excepthook = hook


def _starting(log: LogFile | None) -> Iterator[tuple[str, Any]]:
    """The program's initial globals, of which there are none.

    runpy reads them only once it has found and compiled the program, and it has no other hook.
    """
    if log:
        log.start()
    yield from ()


def _run(program: Program, log: LogFile | None) -> None:
    sys.argv[:] = [program.name, *program.arguments]
    no_globals: Any = _starting(log)
    try:
        if program.is_module:
            runpy.run_module(program.name, no_globals, run_name="__main__", alter_sys=True)
            return
        if not getattr(sys.flags, "safe_path", False):
            sys.path[0] = os.path.dirname(os.path.realpath(program.name))
        runpy.run_path(os.path.abspath(program.name), no_globals, run_name="__main__")
    except BaseException:
        # Python itself prints it and picks the exit status, as it would for the script alone.
        if not sys.flags.dev_mode:
            _hide_ours_from_the_traceback()
        raise


def main() -> None:
    options, program = parse(sys.argv[1:])
    os.environ.pop(VARIABLE, None)  # These options outrank those of a run that started this one.
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        del os.environ["CUDA_VISIBLE_DEVICES"]  # It was meant to hide real cards.
    try:
        from ._install import install

        log = install(options, is_child=False)
    except (ImportError, OSError, ValueError) as error:
        sys.exit(f"samebits.run: {error}")
    dataclasses.replace(options, log=log.name_for_children if log else None).hand_down()
    try:
        _run(program, log)
    except SystemExit as stop:
        if stop.code:
            raise
    if log and log.failure:
        sys.exit(f"samebits.run: {log.failure}")


if __name__ == "__main__":
    main()
