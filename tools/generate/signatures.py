"""Reads src/signatures.toml, whose header explains each key."""

import re
import textwrap
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .kinds import KINDS, Kind

WIDTH = 100


@dataclass(frozen=True)
class Parameter:
    name: str
    kind: str
    doc: str
    default: Any = None
    #: What the command line passes for a parameter that has no default.
    fallback: Any = None

    @property
    def spelling(self) -> Kind:
        return KINDS[self.kind]

    @property
    def is_option(self) -> bool:
        """Whether C++ takes it in the options, and Python lets one leave it out."""
        return self.default is not None or not self.spelling.argument


@dataclass(frozen=True)
class Signature:
    name: str
    doc: str
    schema: str
    parameters: list[Parameter]
    distribution: str = ""
    dtype: str = ""
    dtypes: str = ""
    result: str = "tensor"
    result_dtype: str = ""
    infer: str = ""
    by_hand: list[str] = field(default_factory=list)
    assumes_gpu: bool = False
    on_cpu: bool = False
    aten: list[str] = field(default_factory=list)
    verify: list[list[float]] = field(default_factory=list)

    @property
    def summary(self) -> str:
        return self.doc.split("\n")[0]

    @property
    def options_type(self) -> str:
        return camel(self.name) + "Options"

    @property
    def result_type(self) -> str:
        return "DropoutResult" if self.result == "dropout" else "Tensor"

    @property
    def arguments(self) -> list[Parameter]:
        return [p for p in self.parameters if not p.is_option]

    @property
    def options(self) -> list[Parameter]:
        return [p for p in self.parameters if p.is_option]

    @property
    def in_python(self) -> list[Parameter]:
        return [p for p in self.parameters if p.spelling.python]

    def of_kind(self, *kinds: str) -> list[Parameter]:
        return [p for p in self.parameters if p.kind in kinds]

    @property
    def of_distribution(self) -> list[Parameter]:
        return self.of_kind("real", "operand", "bound")


def camel(name: str) -> str:
    return name.title().replace("_", "")


def snake(name: str) -> str:
    return re.sub("(?<=.)([A-Z])", r"_\1", name).lower()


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


def read(path: Path) -> list[Signature]:
    tables = tomllib.loads(path.read_text())
    shared = tables.pop("shared")

    def parameter(entry: Any, dtype: str) -> Parameter:
        fields = {"name": entry, **shared[entry]} if isinstance(entry, str) else entry
        return Parameter(**({"default": dtype} if entry == "dtype" else {}), **fields)

    signatures = []
    for name, table in tables.items():
        entries = table.pop("parameters")
        if "distribution" in table:
            entries = ["shape", *entries, "dtype", "region", "out"]
            table["dtypes"] = table["distribution"] + "::kDTypes"
        if "execution" not in entries:
            entries.append("execution")
        parameters = [parameter(entry, table.get("dtype", "")) for entry in entries]
        signatures.append(Signature(name, parameters=parameters, **table))
    return signatures
