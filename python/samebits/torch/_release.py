"""The warning for a user who named no release, and whose own PyTorch would draw differently."""

import contextlib
from collections.abc import Iterator

import torch

from .. import _core, _releases
from ._callers import warn


def installed() -> str:
    return _releases.nearest_known(str(torch.__version__))


class ReleaseCheck:
    """One for each block and each generator, since each warns once."""

    def __init__(self, torch_version: str | None) -> None:
        self._changed_rules = 0
        if torch_version is None:
            ours, theirs = _releases.rules(_releases.DEFAULT), _releases.rules(installed())
            self._changed_rules = sum((ours[r] != theirs[r]) << i for i, r in enumerate(ours))
        self._in_draw = False

    @property
    def pending(self) -> bool:
        """Whether it may still warn."""
        return self._changed_rules != 0

    def warn(self, operation: str) -> None:
        self._changed_rules = 0
        warn(
            f"this {operation} follows PyTorch {_releases.DEFAULT}, and the installed "
            f"{torch.__version__} would draw it differently on a GPU. Pass torch_version="
            f'"{installed().split("+")[0]}" for its numbers, or "{_releases.DEFAULT}" to keep these'
        )

    @contextlib.contextmanager
    def around(self, operation: str) -> Iterator[None]:
        """Surrounds a draw. The library tells which rules decided its result."""
        if self._in_draw or not self.pending:
            yield
            return
        _core.take_consulted_rules()
        self._in_draw = True
        try:
            yield
        finally:
            self._in_draw = False
        if _core.take_consulted_rules() & self._changed_rules:
            self.warn(operation)
