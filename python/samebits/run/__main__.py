"""`python -m samebits.run`."""

import importlib
import os
import runpy
import sys
from types import TracebackType

from .._releases import numbers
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


def _run(program: Program) -> None:
    sys.argv[:] = [program.name, *program.arguments]
    try:
        if program.is_module:
            runpy.run_module(program.name, run_name="__main__", alter_sys=True)
            return
        if not getattr(sys.flags, "safe_path", False):
            sys.path[0] = os.path.dirname(os.path.realpath(program.name))
        runpy.run_path(os.path.abspath(program.name), run_name="__main__")
    except BaseException:
        # Python itself prints it and picks the exit status, as it would for the script alone.
        if not sys.flags.dev_mode:
            _hide_ours_from_the_traceback()
        raise


def _check_pytorch() -> None:
    # Before 2.10 the garbage collector can wipe the mark from a storage that is in use.
    version = importlib.import_module("torch").__version__
    if numbers(version) < (2, 10):
        raise ImportError(
            f"it needs PyTorch 2.10 or later, got {version}. For an older release's numbers, "
            "install a newer one and name the older with --torch-version"
        )


def main() -> None:
    options, program = parse(sys.argv[1:])
    os.environ.pop(VARIABLE, None)  # These options outrank those of a run that started this one.
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1"):
        del os.environ["CUDA_VISIBLE_DEVICES"]  # It was meant to hide real cards.
    try:
        _check_pytorch()
        from ._install import install

        install(options, is_child=False)
    except (ImportError, OSError, ValueError) as error:
        sys.exit(f"samebits.run: {error}")
    options.hand_down()
    _run(program)


if __name__ == "__main__":
    main()
