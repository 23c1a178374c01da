"""The library's table of PyTorch releases, as `torch` and `verify` use it."""

import functools
import re
from collections.abc import Mapping

from . import _core

DEFAULT = "2.10"


def numbers(version: str) -> tuple[int, ...]:
    """The major and the minor number."""
    return tuple(map(int, re.findall(r"\d+", version)[:2]))


def nearest_known(version: str) -> str:
    """The release itself, or for a later release the newest whose rules are known."""
    newest = _core.torch_versions()[-1]
    return version if numbers(version) <= numbers(newest) else newest


@functools.cache
def rules(version: str) -> Mapping[str, bool]:
    """For each row of the table, in order, whether the release has that change."""
    return _core.torch_rules(version)
