"""Settings and facts of the process. None of them changes a result."""

from typing import Any, TypedDict

from . import _core, _gpus

__all__ = [
    "build_info",
    "cpu_target",
    "cpu_targets",
    "num_threads",
    "set_cpu_target",
    "set_num_threads",
    "torch_versions",
]


class Gpu(_gpus.Gpu, tuple[Any, ...]):
    """Reads the pickles of releases in which a Gpu was a tuple, and had this module's name."""

    def __new__(cls, *fields: Any) -> Any:
        return _gpus.Gpu(*fields)

    # Protocols 0 and 1 make the tuple themselves, and then set at most the capability.
    def __getattr__(self, name: str) -> Any:
        return getattr(_gpus.Gpu(*self), name)


class BuildInfo(TypedDict):
    version: str
    compiler: str
    highway: str
    openmp: bool
    cuda: bool
    cpu_target: str
    threads: int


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
