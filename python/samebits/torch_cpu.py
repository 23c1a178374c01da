"""PyTorch's CPU random stream, as a named kind of machine draws it, on any host.

>>> g = Generator(42, cpu="x86")
>>> noise = g.normal((1, 4, 64, 64))  # torch.manual_seed(42); torch.randn(1, 4, 64, 64)
"""

from collections.abc import Sequence
from typing import Any

from . import _core
from ._interop import state_bytes
from ._types import Array, ArrayLike, DTypeLike, NoiseShape, Region, Shape

__all__ = ["Generator"]


class Generator:
    """`torch.Generator("cpu")`, with the methods and arguments of `samebits.Generator`.

    A call that fails leaves the state as it was. Threads may share a generator, and it pickles. The
    stream is serial, so a region saves the memory of the whole tensor but not all of its time.

    Args:
        seed: From -2**63 to 2**64 - 1. Only the low 32 bits decide the numbers, as in PyTorch.
        cpu: "x86" (with AVX2 or AVX-512), "arm" or "x86-baseline", each under Linux.
        torch_version: The PyTorch release whose rules apply. The default is "2.10", but a call with
            PyTorch's tensors or dtypes is refused if the installed release draws it otherwise.
    """

    def __init__(self, seed: int, cpu: str = "x86", torch_version: str | None = None) -> None:
        self._core = _core.CpuGenerator(seed, cpu, torch_version)

    @property
    def seed(self) -> int:
        """The seed, from 0 to 2**64 - 1."""
        return self._core.seed()

    @property
    def cpu(self) -> str:
        """The kind of machine whose numbers these are."""
        return self._core.cpu()

    @property
    def torch_version(self) -> str:
        """The PyTorch release whose rules apply."""
        return self._core.torch_version()

    def manual_seed(self, seed: int) -> "Generator":
        """Starts the stream of this seed."""
        self._core.manual_seed(seed)
        return self

    def skip(self, words: int) -> "Generator":
        """Passes over 32-bit words, of which a float32 `uniform` takes one."""
        self._core.skip(words)
        return self

    def get_state(self) -> bytes:
        """The 5,056 bytes of `torch.get_rng_state()`."""
        return self._core.get_state()

    def set_state(self, state: ArrayLike) -> None:
        """Takes what `get_state()` or `torch.get_rng_state()` returned."""
        self._core.set_state(state_bytes(state))

    # <generated CPU Python methods>
    def normal(
        self,
        shape: Shape,
        mean: float | ArrayLike = 0.0,
        std: float | ArrayLike = 1.0,
        *,
        dtype: DTypeLike = "float32",
        region: Region | None = None,
        out: Array | None = None,
    ) -> Array:
        """As a CPU draws it. The arguments are those of `samebits.normal`."""
        return _core.normal(self._core, shape, mean, std, dtype, region, out)

    def uniform(
        self,
        shape: Shape,
        low: float = 0.0,
        high: float = 1.0,
        *,
        dtype: DTypeLike = "float32",
        region: Region | None = None,
        out: Array | None = None,
    ) -> Array:
        """As a CPU draws it. The arguments are those of `samebits.uniform`."""
        return _core.uniform(self._core, shape, low, high, dtype, region, out)

    def randint(
        self,
        shape: Shape,
        low: int | None,
        high: int | None,
        *,
        dtype: DTypeLike = "int64",
        region: Region | None = None,
        out: Array | None = None,
    ) -> Array:
        """As a CPU draws it. The arguments are those of `samebits.randint`."""
        return _core.randint(self._core, shape, low, high, dtype, region, out)

    def bernoulli(
        self,
        shape: Shape,
        p: float | ArrayLike,
        *,
        dtype: DTypeLike = "bool",
        region: Region | None = None,
        out: Array | None = None,
    ) -> Array:
        """As a CPU draws it. The arguments are those of `samebits.bernoulli`."""
        return _core.bernoulli(self._core, shape, p, dtype, region, out)

    def randperm(self, n: int, *, dtype: DTypeLike = "int64", out: Array | None = None) -> Array:
        """As a CPU draws it. The arguments are those of `samebits.randperm`."""
        return _core.randperm(self._core, n, dtype, out)

    def dropout(
        self,
        x: ArrayLike,
        p: float,
        *,
        noise_shape: NoiseShape | None = None,
        global_shape: Shape | None = None,
        region: Region | None = None,
        dim_order: Sequence[int] | None = None,
        storage_offset: int | None = None,
        out: Array | None = None,
    ) -> tuple[Array, Array]:
        """As a CPU draws it. The arguments are those of `samebits.dropout`."""
        return _core.dropout(
            self._core, x, p, noise_shape, global_shape, region, dim_order, storage_offset, out
        )

    def exponential(
        self,
        shape: Shape,
        rate: float = 1.0,
        *,
        dtype: DTypeLike = "float32",
        region: Region | None = None,
        out: Array | None = None,
    ) -> Array:
        """As a CPU draws it. The arguments are those of `samebits.exponential`."""
        return _core.exponential(self._core, shape, rate, dtype, region, out)

    def multinomial(
        self,
        weights: ArrayLike,
        num_samples: int = 1,
        replacement: bool = False,
        *,
        dim_order: Sequence[int] | None = None,
        out: Array | None = None,
    ) -> Array:
        """As a CPU draws it. The arguments are those of `samebits.multinomial`."""
        return _core.multinomial(self._core, weights, num_samples, replacement, dim_order, out)

    # </generated>

    def strided_normal(
        self,
        shape: Shape,
        mean: float | ArrayLike = 0.0,
        std: float | ArrayLike = 1.0,
        *,
        dtype: DTypeLike = "float32",
        region: Region | None = None,
        out: Array | None = None,
    ) -> Array:
        """`Tensor.normal_` on a tensor that is not contiguous, such as a channels_last one.

        PyTorch draws that by another method, and in the order of its memory. Give the shape with
        its axes in that order.
        """
        return self._core.strided_normal(shape, mean, std, dtype, region, out)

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
