from collections.abc import Sequence
from typing import Any

from . import _core
from ._interop import state_bytes
from ._types import Array, ArrayLike, DTypeLike, NoiseShape, Region, Shape


class Generator:
    """A random stream whose offset advances as that of PyTorch's CUDA generator does.

    Its methods are the functions of the same names, less their stream keywords. A region advances
    the offset as the whole tensor would, and a call that fails does not. Threads may share a
    generator, and it pickles. Without a `torch_version` it follows 2.10, and refuses a call with
    PyTorch's tensors or dtypes that the installed release draws otherwise.
    """

    def __init__(
        self, seed: int, offset: int = 0, gpu: str | None = None, torch_version: str | None = None
    ) -> None:
        self._core = _core.Generator((seed, offset, gpu, torch_version))

    @property
    def seed(self) -> int:
        """The seed, from 0 to 2**64 - 1."""
        return self._core.seed()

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

    def manual_seed(self, seed: int) -> "Generator":
        """Sets the seed, and the offset to 0."""
        self._core.manual_seed(seed)
        return self

    def get_state(self) -> bytes:
        """The 16 bytes of `torch.cuda.get_rng_state()`: the seed, then the offset."""
        return self._core.get_state()

    def set_state(self, state: ArrayLike) -> None:
        """Takes what `get_state()` or `torch.cuda.get_rng_state()` returned."""
        self._core.set_state(state_bytes(state))

    # <generated Python methods>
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
        """See `samebits.normal`."""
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
        """See `samebits.uniform`."""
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
        """See `samebits.randint`."""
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
        """See `samebits.bernoulli`."""
        return _core.bernoulli(self._core, shape, p, dtype, region, out)

    def randperm(self, n: int, *, dtype: DTypeLike = "int64", out: Array | None = None) -> Array:
        """See `samebits.randperm`."""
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
        """See `samebits.dropout`."""
        return _core.dropout(
            self._core, x, p, noise_shape, global_shape, region, dim_order, storage_offset, out
        )

    def inplace_dropout(
        self,
        x: ArrayLike,
        p: float,
        *,
        global_shape: Shape | None = None,
        region: Region | None = None,
        dim_order: Sequence[int] | None = None,
        out: Array | None = None,
    ) -> tuple[Array, Array]:
        """See `samebits.inplace_dropout`."""
        return _core.inplace_dropout(self._core, x, p, global_shape, region, dim_order, out)

    def feature_dropout(
        self,
        x: ArrayLike,
        p: float,
        *,
        global_shape: Shape | None = None,
        region: Region | None = None,
        out: Array | None = None,
    ) -> tuple[Array, Array]:
        """See `samebits.feature_dropout`."""
        return _core.feature_dropout(self._core, x, p, global_shape, region, out)

    def alpha_dropout(
        self,
        x: ArrayLike,
        p: float,
        *,
        global_shape: Shape | None = None,
        region: Region | None = None,
        dim_order: Sequence[int] | None = None,
        out: Array | None = None,
    ) -> tuple[Array, Array]:
        """See `samebits.alpha_dropout`."""
        return _core.alpha_dropout(self._core, x, p, global_shape, region, dim_order, out)

    def feature_alpha_dropout(
        self,
        x: ArrayLike,
        p: float,
        *,
        global_shape: Shape | None = None,
        region: Region | None = None,
        out: Array | None = None,
    ) -> tuple[Array, Array]:
        """See `samebits.feature_alpha_dropout`."""
        return _core.feature_alpha_dropout(self._core, x, p, global_shape, region, out)

    def exponential(
        self,
        shape: Shape,
        rate: float = 1.0,
        *,
        dtype: DTypeLike = "float32",
        region: Region | None = None,
        out: Array | None = None,
    ) -> Array:
        """See `samebits.exponential`."""
        return _core.exponential(self._core, shape, rate, dtype, region, out)

    def log_normal(
        self,
        shape: Shape,
        mean: float = 1.0,
        std: float = 2.0,
        *,
        dtype: DTypeLike = "float32",
        region: Region | None = None,
        out: Array | None = None,
    ) -> Array:
        """See `samebits.log_normal`."""
        return _core.log_normal(self._core, shape, mean, std, dtype, region, out)

    def cauchy(
        self,
        shape: Shape,
        median: float = 0.0,
        sigma: float = 1.0,
        *,
        dtype: DTypeLike = "float32",
        region: Region | None = None,
        out: Array | None = None,
    ) -> Array:
        """See `samebits.cauchy`."""
        return _core.cauchy(self._core, shape, median, sigma, dtype, region, out)

    def geometric(
        self,
        shape: Shape,
        p: float,
        *,
        dtype: DTypeLike = "float32",
        region: Region | None = None,
        out: Array | None = None,
    ) -> Array:
        """See `samebits.geometric`."""
        return _core.geometric(self._core, shape, p, dtype, region, out)

    def rrelu_slope(
        self,
        shape: Shape,
        lower: float = 0.125,
        upper: float = 0.3333333333333333,
        *,
        dtype: DTypeLike = "float32",
        region: Region | None = None,
        out: Array | None = None,
    ) -> Array:
        """See `samebits.rrelu_slope`."""
        return _core.rrelu_slope(self._core, shape, lower, upper, dtype, region, out)

    def poisson(self, rate: ArrayLike, *, out: Array | None = None) -> Array:
        """See `samebits.poisson`."""
        return _core.poisson(self._core, rate, out)

    def standard_gamma(self, concentration: ArrayLike, *, out: Array | None = None) -> Array:
        """See `samebits.standard_gamma`."""
        return _core.standard_gamma(self._core, concentration, out)

    def multinomial(
        self,
        weights: ArrayLike,
        num_samples: int = 1,
        replacement: bool = False,
        *,
        dim_order: Sequence[int] | None = None,
        out: Array | None = None,
    ) -> Array:
        """See `samebits.multinomial`."""
        return _core.multinomial(self._core, weights, num_samples, replacement, dim_order, out)

    def attention_dropout_mask(
        self, shape: Shape, p: float, *, backend: str, region: Region | None = None
    ) -> Array:
        """See `samebits.attention_dropout_mask`."""
        return _core.attention_dropout_mask(self._core, shape, p, backend, region)

    # </generated>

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
