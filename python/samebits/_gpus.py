"""The cards that are known by name."""

import functools
from dataclasses import astuple, dataclass
from typing import Any

from . import _core

__all__ = ["Gpu", "find_gpu", "gpus"]


@dataclass(frozen=True, init=False, eq=False)
class Gpu:
    """A GPU's name, and the geometry that decides its numbers.

    `capability` is its compute capability, such as (8, 0), or None for a geometry that gives none.
    """

    name: str
    sms: int
    threads_per_sm: int
    capability: tuple[int, int] | None

    # Unpickling calls only __new__, so it sets the fields.
    def __new__(
        cls, name: str, sms: int, threads_per_sm: int, capability: tuple[int, int] | None = None
    ) -> "Gpu":
        if capability is None:
            capability = _known_capabilities().get((name, sms, threads_per_sm))
        gpu = super().__new__(cls)
        vars(gpu).update(name=name, sms=sms, threads_per_sm=threads_per_sm, capability=capability)
        return gpu

    def __reduce__(self) -> tuple[Any, ...]:
        return Gpu, astuple(self)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Gpu) and astuple(self) == astuple(other)

    def __hash__(self) -> int:
        return hash(astuple(self))


Gpu.__module__ = "samebits"


@functools.cache
def _known_capabilities() -> dict[tuple[str, int, int], tuple[int, int] | None]:
    return {fields[:3]: fields[3] for fields in _core.gpus()}


def gpus() -> list[Gpu]:
    """The GPUs that are known by name."""
    return [Gpu(*fields) for fields in _core.gpus()]


def find_gpu(name: str) -> Gpu:
    """The GPU that a `gpu` argument means. Its name is empty for a geometry."""
    return Gpu(*_core.find_gpu(name))
