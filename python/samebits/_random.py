"""The stateless random functions."""

from collections.abc import Sequence

from . import _core
from ._types import Array, ArrayLike, DTypeLike, NoiseShape, Region, Shape


def normal(
    shape: Shape,
    mean: float | ArrayLike = 0.0,
    std: float | ArrayLike = 1.0,
    *,
    seed: int,
    offset: int = 0,
    gpu: str | None = None,
    torch_version: str = "2.10",
    dtype: DTypeLike = "float32",
    region: Region | None = None,
    out: Array | None = None,
) -> Array:
    """`torch.randn` and `torch.normal`, as `gpu` draws them.

    Args:
        shape: The shape of the whole tensor.
        mean: A number, or a float array that broadcasts to `shape`.
        std: The same, and at least 0.
        seed: From -2**63 to 2**64 - 1.
        offset: The generator's offset before the call.
        gpu: A name from `gpus()`, what `torch.cuda.get_device_name()` prints, or "SMSxTHREADS".
            It may be left out for at most 16,384 draws.
        torch_version: The PyTorch release whose rules apply, from "2.1" to "2.10".
        dtype: float16, bfloat16, float32 or float64. PyTorch's dtype gives a PyTorch tensor.
        region: Slices with step 1, such as `np.s_[2:4, :, 100:]`. Only that part is computed.
        out: Written in place and returned. It must have the result's shape and dtype.
    """
    return _core.normal((seed, offset, gpu, torch_version), shape, mean, std, dtype, region, out)


def uniform(
    shape: Shape,
    low: float = 0.0,
    high: float = 1.0,
    *,
    seed: int,
    offset: int = 0,
    gpu: str | None = None,
    torch_version: str = "2.10",
    dtype: DTypeLike = "float32",
    region: Region | None = None,
    out: Array | None = None,
) -> Array:
    """`torch.rand` and `Tensor.uniform_`, as `gpu` draws them: floats in [low, high).

    The keywords are those of `normal`.
    """
    return _core.uniform((seed, offset, gpu, torch_version), shape, low, high, dtype, region, out)


def randint(
    shape: Shape,
    low: int | None,
    high: int | None,
    *,
    seed: int,
    offset: int = 0,
    gpu: str | None = None,
    torch_version: str = "2.10",
    dtype: DTypeLike = "int64",
    region: Region | None = None,
    out: Array | None = None,
) -> Array:
    """`torch.randint`, as `gpu` draws it: integers in [low, high), in any dtype.

    With `high=None` it is `Tensor.random_(low, None)`, and with both None `Tensor.random_()`.
    The keywords are those of `normal`.
    """
    return _core.randint((seed, offset, gpu, torch_version), shape, low, high, dtype, region, out)


def bernoulli(
    shape: Shape,
    p: float | ArrayLike,
    *,
    seed: int,
    offset: int = 0,
    gpu: str | None = None,
    torch_version: str = "2.10",
    dtype: DTypeLike = "bool",
    region: Region | None = None,
    out: Array | None = None,
) -> Array:
    """`Tensor.bernoulli_`, as `gpu` draws it: 1 with probability `p`, and otherwise 0.

    `p` is a number, or a float array that broadcasts to `shape`. PyTorch draws the two with
    different kernels, and the array's needs no `gpu`. The keywords are those of `normal`.
    """
    return _core.bernoulli((seed, offset, gpu, torch_version), shape, p, dtype, region, out)


def randperm(
    n: int,
    *,
    seed: int,
    offset: int = 0,
    gpu: str | None = None,
    torch_version: str = "2.10",
    dtype: DTypeLike = "int64",
) -> Array:
    """`torch.randperm`, as `gpu` draws it. The keywords are those of `normal`."""
    return _core.randperm((seed, offset, gpu, torch_version), n, dtype, None)


def dropout(
    x: ArrayLike,
    p: float,
    *,
    seed: int,
    offset: int = 0,
    gpu: str | None = None,
    torch_version: str = "2.10",
    noise_shape: NoiseShape | None = None,
    global_shape: Shape | None = None,
    region: Region | None = None,
    dim_order: Sequence[int] | None = None,
    storage_offset: int = 0,
    out: Array | None = None,
) -> tuple[Array, Array]:
    """Out-of-place `torch.nn.functional.dropout`, as `gpu` draws it. Returns (y, mask).

    The mask has one bit a draw, in row-major order; see `unpack_mask` and `dropout_backward`.
    `seed`, `gpu` and `torch_version` are as for `normal`.

    Args:
        x: A float array with any strides, which do not change the result.
        p: The probability of dropping.
        offset: The generator's offset before the call, a multiple of 4.
        noise_shape: Draw for a tensor of this shape and broadcast it to x. At equal rank, None
            takes x's size. This is not PyTorch's `dropout2d`, which draws in another way.
        global_shape: With `region`, says that x is that part of a tensor of this shape.
        region: Slices with step 1.
        dim_order: The order of the axes in the GPU's memory, as `Tensor.dim_order()` gives it.
        storage_offset: The tensor's `storage_offset()` on the GPU.
        out: Where y goes. It may be x, which is not PyTorch's `inplace=True`.
    """
    stream = (seed, offset, gpu, torch_version)
    return _core.dropout(
        stream, x, p, noise_shape, global_shape, region, dim_order, storage_offset, out
    )
