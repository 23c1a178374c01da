"""The library's table of cards, and the manual's."""

import csv
import string
from collections.abc import Iterator
from pathlib import Path

from .text import wrapped

Card = dict[str, str]
#: The most draws that a call makes without a named GPU.
DEFAULT_THREADS = 16384
_EVIDENCE = {"printout": "Printout", "two-tables": "Two tables", "one-table": "One table"}


def read(path: Path) -> list[Card]:
    return list(csv.DictReader(path.read_text().splitlines()))


def _threads(card: Card) -> int:
    return int(card["sms"]) * int(card["threads_per_sm"])


def rows(cards: list[Card]) -> Iterator[str]:
    yield "// clang-format off"
    yield f"inline constexpr std::array<GpuRow, {len(cards)}> kGpuRows = {{{{"
    for card in cards:
        names = "|".join(filter(None, [card["driver_names"], card["other_names"]]))
        capability = card["compute_capability"].replace(".", ", ")
        gpu = (
            f'"{card["name"]}", {card["sms"]}, {card["threads_per_sm"]}, Capability{{{capability}}}'
        )
        yield f'    {{{{{gpu}}}, "{names}"}},'
    yield "}};\n// clang-format on"


def _table(cards: list[Card]) -> Iterator[str]:
    yield "| Name | SMs | Threads an SM | Threads in all | Capability | Evidence |"
    yield "|---|--:|--:|--:|--:|---|"
    for card in cards:
        figures = card["name"], card["sms"], card["threads_per_sm"], f"{_threads(card):,}"
        cells = [*figures, card["compute_capability"], _EVIDENCE[card["evidence"]]]
        yield f"| {' | '.join(cells)} |"


def page(cards: list[Card]) -> Iterator[str]:
    """The manual's page, whose text is in gpus.md beside this file."""
    small = sorted((c for c in cards if _threads(c) < DEFAULT_THREADS), key=_threads)
    names = ", ".join(f"{c['name']} ({_threads(c):,})" for c in small) + "."
    template = string.Template(Path(__file__).with_name("gpus.md").read_text().rstrip())
    yield template.substitute(
        small_cards=wrapped(names, "", width=120), table="\n".join(_table(cards))
    )
