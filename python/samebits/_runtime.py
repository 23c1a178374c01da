"""Settings and facts of the process. None of them changes a result."""

from typing import NamedTuple, TypedDict

from . import _core


class _Geometry(NamedTuple):
    name: str
    sms: int
    threads_per_sm: int


class Gpu(_Geometry):
    """A GPU's name, and the geometry that decides its numbers, as a tuple of those three.

    `capability` is its compute capability, such as (8, 0), or None for a geometry that gives none.
    """

    capability: tuple[int, int] | None = None


def _gpu(name: str, sms: int, threads_per_sm: int, capability: tuple[int, int] | None) -> Gpu:
    gpu = Gpu(name, sms, threads_per_sm)
    gpu.capability = capability
    return gpu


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
    return [_gpu(*fields) for fields in _core.gpus()]


def find_gpu(name: str) -> Gpu:
    """The GPU that a `gpu` argument means. Its name is empty for a geometry."""
    return _gpu(*_core.find_gpu(name))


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
