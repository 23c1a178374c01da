"""Spells the names, includes and comments of generated code."""

import re
import textwrap
from collections.abc import Iterable

WIDTH = 100


def camel(name: str) -> str:
    return name.title().replace("_", "")


def snake(name: str) -> str:
    return re.sub("(?<=.)([A-Z])", r"_\1", name).lower()


def includes(headers: Iterable[str]) -> str:
    return "".join(f'#include "{header}"\n' for header in sorted(set(headers)))


def wrapped(text: str, first: str, rest: str | None = None, width: int = WIDTH) -> str:
    """Each paragraph filled to the width, behind these prefixes."""
    rest = first if rest is None else rest
    paragraphs = [
        textwrap.fill(
            paragraph,
            width,
            initial_indent=rest if i else first,
            subsequent_indent=rest,
            break_on_hyphens=False,
        )
        for i, paragraph in enumerate(text.split("\n\n"))
    ]
    return f"\n{rest.rstrip()}\n".join(paragraphs)
