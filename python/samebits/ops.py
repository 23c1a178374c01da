"""The operator registry: schemas, shape inference, and running by name."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from . import _core
from ._generator_base import GeneratorBase
from ._types import DTypeLike, Region

__all__ = ["Attribute", "Port", "Schema", "TensorInfo", "infer", "names", "run", "schema"]


@dataclass(frozen=True)
class Port:
    """An input or an output. `type` names a type variable, or a dtype attribute."""

    name: str
    type: str
    arity: Literal["required", "optional", "dynamic"]
    doc: str


@dataclass(frozen=True)
class Attribute:
    """An attribute. `dtypes` lists what one of type "dtype" may be."""

    name: str
    type: str
    required: bool
    default: Any
    dtypes: tuple[str, ...]
    doc: str


@dataclass(frozen=True)
class Schema:
    """An operator's description. `types` gives the dtypes of each type variable."""

    name: str
    short_name: str
    doc: str
    types: Mapping[str, tuple[str, ...]]
    inputs: tuple[Port, ...]
    attributes: tuple[Attribute, ...]
    outputs: tuple[Port, ...]


class TensorInfo(NamedTuple):
    """A tensor without data. A size of -1 is unknown, and with a shape of None so is the rank."""

    shape: tuple[int, ...] | None
    dtype: DTypeLike


def names() -> list[str]:
    """The registered operators. The functions here also take their short names."""
    return _core.op_names()


def schema(name: str) -> Schema:
    """The description of an operator."""
    full_name, short_name, doc, types, inputs, attributes, outputs = _core.op_schema(name)
    return Schema(
        full_name,
        short_name,
        doc,
        types,
        tuple(Port(*fields) for fields in inputs),
        tuple(Attribute(*fields) for fields in attributes),
        tuple(Port(*fields) for fields in outputs),
    )


def infer(
    name: str, inputs: Mapping[str, Any], attrs: Mapping[str, Any] | None = None
) -> dict[str, Any]:
    """A `TensorInfo` for each output, without computing it.

    Each input is a `TensorInfo`, or a constant: an array, a list or a number. Dynamic inputs and
    outputs are lists.
    """
    return _core.op_infer(name, inputs, attrs, TensorInfo)


def run(
    name: str,
    inputs: Mapping[str, Any],
    attrs: Mapping[str, Any] | None = None,
    *,
    generator: GeneratorBase | None = None,
    out: Mapping[str, Any] | None = None,
    region: Region | None = None,
) -> dict[str, Any]:
    """Runs an operator, and returns its outputs by name. Dynamic inputs and outputs are lists.

    Under the names StatelessNormal and DropOutV3, which graphs use, `gpu` defaults to "H20".

    Args:
        name: The operator's name, or its short name.
        inputs: Arrays, lists and numbers, by the schema's names.
        attrs: The attributes, by their names.
        generator: Draws from this and advances it. Leave out what it has: the seed, the
            release and so on. The operators named "cpu-..." take a `torch_cpu.Generator`.
        out: Arrays to write outputs to, by the outputs' names.
        region: As for the operator's typed function.
    """
    if generator is not None and not isinstance(generator, GeneratorBase):
        kind = type(generator)
        raise TypeError(
            f"{name}: generator must be one of samebits' own, such as a samebits.Generator, "
            f"got {kind.__module__}.{kind.__name__}"
        )
    return _core.op_run(name, inputs, attrs, generator and generator._core, out, region)
