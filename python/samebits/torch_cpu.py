"""PyTorch's CPU random stream, as a named kind of machine draws it, on any host.

>>> g = Generator(42, cpu="x86")
>>> noise = g.normal((1, 4, 64, 64))  # torch.manual_seed(42); torch.randn(1, 4, 64, 64)
"""

from typing import Any

from . import _core
from ._generated.torch_cpu_functions import Methods

__all__ = ["Generator"]


class Generator(Methods):
    """`torch.Generator("cpu")`, with the methods and arguments of `samebits.Generator`.

    A call that fails leaves the state as it was. Threads may share a generator, and it pickles. The
    stream is serial, so a region saves the memory of the whole tensor but not all of its time. Its
    state is the 5,056 bytes of `torch.get_rng_state()`.

    Args:
        seed: From -2**63 to 2**64 - 1. Only the low 32 bits decide the numbers, as in PyTorch.
        cpu: "x86" (with AVX2 or AVX-512), "arm" or "x86-baseline", each under Linux.
        torch_version: The PyTorch release whose rules apply. The default is "2.10", but a call with
            PyTorch's tensors or dtypes is refused if the installed release draws it otherwise.
    """

    _core: _core.CpuGenerator

    def __init__(self, seed: int, cpu: str = "x86", torch_version: str | None = None) -> None:
        self._core = _core.CpuGenerator(seed, cpu, torch_version)

    @property
    def cpu(self) -> str:
        """The kind of machine whose numbers these are."""
        return self._core.cpu()

    @property
    def torch_version(self) -> str:
        """The PyTorch release whose rules apply."""
        return self._core.torch_version()

    def skip(self, words: int) -> "Generator":
        """Passes over up to 2**38 words of 32 bits, of which a float32 `uniform` takes one."""
        self._core.skip(words)
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        # Pickles are stored data: they name only the public class and PyTorch's own state.
        release = self.torch_version if self._core.names_release else None
        return type(self), (self.seed, self.cpu, release), self.get_state()

    def __setstate__(self, state: bytes) -> None:
        self.set_state(state)

    def __repr__(self) -> str:
        return (
            f"torch_cpu.Generator(seed={self.seed}, cpu={self.cpu!r}, "
            f"torch_version={self.torch_version!r})"
        )
