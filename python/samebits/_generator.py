from typing import Any

from . import _core
from ._generated.torch_cuda_functions import Methods

__all__ = ["Generator"]


class Generator(Methods):
    """A random stream whose offset advances as that of PyTorch's CUDA generator does.

    Its methods are the functions of the same names, less their stream keywords. A region advances
    the offset as the whole tensor would, and a call that fails does not. Threads may share a
    generator, and it pickles. Without a `torch_version` it follows 2.10, and refuses a call with
    PyTorch's tensors or dtypes that the installed release draws otherwise. Its state is the 16
    bytes of `torch.cuda.get_rng_state()`: the seed, then the offset.
    """

    _core: _core.Generator

    def __init__(
        self, seed: int, offset: int = 0, gpu: str | None = None, torch_version: str | None = None
    ) -> None:
        self._core = _core.Generator((seed, offset, gpu, torch_version))

    @property
    def offset(self) -> int:
        """The 32-bit words that each GPU thread has used, a multiple of 4."""
        return self._core.offset()

    @offset.setter
    def offset(self, offset: int) -> None:
        self._core.set_offset(offset)

    @property
    def gpu(self) -> str | None:
        """The GPU, as it was named."""
        return self._core.gpu() or None

    @property
    def torch_version(self) -> str:
        """The PyTorch release whose rules apply."""
        return self._core.torch_version()

    def __reduce__(self) -> tuple[Any, ...]:
        # Pickles are stored data: they name only the public class and its arguments.
        state = self.get_state()
        seed, offset = (int.from_bytes(half, "little") for half in (state[:8], state[8:]))
        release = self.torch_version if self._core.names_release else None
        return type(self), (seed, offset, self.gpu, release)

    def __repr__(self) -> str:
        return (
            f"Generator(seed={self.seed}, offset={self.offset}, gpu={self.gpu!r}, "
            f"torch_version={self.torch_version!r})"
        )


Generator.__module__ = "samebits"


def increment_of(generator: Generator, kernel: str, shape: tuple[int, ...], dtype: str) -> int:
    """What one of PyTorch's kernels would add to the offset, even in a draw that is refused."""
    return generator._core.increment_of(kernel, shape, dtype)
