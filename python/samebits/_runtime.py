"""Settings and facts of the process. None of them changes a result."""

import functools
from dataclasses import dataclass
from typing import Any, TypedDict

from . import _core


@dataclass(frozen=True, init=False)
class Gpu:
    """A GPU's name, and the geometry that decides its numbers.

    `capability` is its compute capability, such as (8, 0), or None for a geometry that gives none.
    """

    name: str
    sms: int
    threads_per_sm: int
    capability: tuple[int, int] | None

    # Stored pickles call only __new__, with three fields or four, so it sets them.
    def __new__(
        cls, name: str, sms: int, threads_per_sm: int, capability: tuple[int, int] | None = None
    ) -> "Gpu":
        if capability is None:
            capability = _known_capabilities().get((name, sms, threads_per_sm))
        gpu = super().__new__(cls)
        vars(gpu).update(name=name, sms=sms, threads_per_sm=threads_per_sm, capability=capability)
        return gpu

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.name, self.sms, self.threads_per_sm, self.capability)


@functools.cache
def _known_capabilities() -> dict[tuple[str, int, int], tuple[int, int] | None]:
    return {fields[:3]: fields[3] for fields in _core.gpus()}


class BuildInfo(TypedDict):
    version: str
    compiler: str
    highway: str
    openmp: bool
    cuda: bool
    cpu_target: str
    threads: int


def gpus() -> list[Gpu]:
    """The GPUs that are known by name."""
    return [Gpu(*fields) for fields in _core.gpus()]


def find_gpu(name: str) -> Gpu:
    """The GPU that a `gpu` argument means. Its name is empty for a geometry."""
    return Gpu(*_core.find_gpu(name))


def torch_versions() -> list[str]:
    """The PyTorch releases whose rules are known, oldest first."""
    return _core.torch_versions()


def set_num_threads(n: int) -> None:
    """Sets the most threads that a call uses. 0 restores OpenMP's default."""
    _core.set_num_threads(n)


def num_threads() -> int:
    """The most threads that a call uses. It is 1 without OpenMP, and in a forked child."""
    return _core.num_threads()


def cpu_targets() -> list[str]:
    """The instruction sets that this build and this CPU share, best first."""
    return _core.cpu_targets()


def set_cpu_target(name: str) -> None:
    """Forces one of `cpu_targets()`.

    "auto" restores the default: the one that SAMEBITS_CPU_TARGET names, or else the best.
    """
    _core.set_cpu_target(name)


def cpu_target() -> str:
    """The instruction set of the kernels in use."""
    return _core.cpu_target()


def build_info() -> BuildInfo:
    """How the library was built, and how it runs now. "cuda" is true with or without a GPU."""
    version, compiler, highway, openmp, cuda = _core.build_info()
    return BuildInfo(
        version=version,
        compiler=compiler,
        highway=highway,
        openmp=openmp,
        cuda=cuda,
        cpu_target=cpu_target(),
        threads=num_threads(),
    )
