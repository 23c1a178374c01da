# `make generate` wrote this file. Edit its source, and not the file.

# mypy: warn-return-any=False

from collections.abc import Sequence

from .. import _core
from .._generator_base import GeneratorBase
from .._types import Array, ArrayLike, DTypeLike, NoiseShape, Region, Shape


class Methods(GeneratorBase):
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
        """`torch.randn` or `torch.normal`, as a CPU draws it."""
        return _core.cpu_normal(self._core, shape, mean, std, dtype, region, out)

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
        """`Tensor.normal_` on a tensor that is not contiguous, as a CPU draws it.

        PyTorch draws that by another method, and in the order of its memory. Give the shape with
        its axes in that order.
        """
        return _core.cpu_strided_normal(self._core, shape, mean, std, dtype, region, out)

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
        """`torch.rand` or `Tensor.uniform_`, as a CPU draws it."""
        return _core.cpu_uniform(self._core, shape, low, high, dtype, region, out)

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
        """`torch.randint`, as a CPU draws it."""
        return _core.cpu_randint(self._core, shape, low, high, dtype, region, out)

    def bernoulli(
        self,
        shape: Shape,
        p: float | ArrayLike,
        *,
        dtype: DTypeLike = "bool",
        region: Region | None = None,
        out: Array | None = None,
    ) -> Array:
        """`Tensor.bernoulli_`, as a CPU draws it."""
        return _core.cpu_bernoulli(self._core, shape, p, dtype, region, out)

    def randperm(self, n: int, *, dtype: DTypeLike = "int64", out: Array | None = None) -> Array:
        """`torch.randperm`, as a CPU draws it."""
        return _core.cpu_randperm(self._core, n, dtype, out)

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
        """`torch.nn.functional.dropout` with a packed mask, as a CPU draws it."""
        return _core.cpu_dropout(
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
        """`Tensor.exponential_`, as a CPU draws it."""
        return _core.cpu_exponential(self._core, shape, rate, dtype, region, out)

    def multinomial(
        self,
        weights: ArrayLike,
        num_samples: int = 1,
        replacement: bool = False,
        *,
        dim_order: Sequence[int] | None = None,
        out: Array | None = None,
    ) -> Array:
        """`torch.multinomial`, as a CPU draws it."""
        return _core.cpu_multinomial(self._core, weights, num_samples, replacement, dim_order, out)
