"""The operators that draw nothing."""

from collections.abc import Iterable

from . import _core
from ._types import Array, ArrayLike, DTypeLike, NoiseShape, Shape

__all__ = [
    "boosted_trees_bucketize",
    "bucketize",
    "dropout_backward",
    "sequence_mask",
    "unpack_mask",
]


def dropout_backward(
    dy: ArrayLike,
    mask: ArrayLike,
    p: float,
    *,
    noise_shape: NoiseShape | None = None,
    out: Array | None = None,
) -> Array:
    """The gradient of `dropout`, from its packed mask and the same `p`. `out` may be `dy`."""
    return _core.dropout_backward(dy, mask, p, noise_shape, out)


def unpack_mask(mask: ArrayLike, shape: Shape) -> Array:
    """A packed mask as a bool array, true where kept. `shape` is that of the noise."""
    return _core.unpack_mask(mask, shape)


def boosted_trees_bucketize(
    values: Iterable[ArrayLike], boundaries: Iterable[ArrayLike], *, out: list[Array] | None = None
) -> list[Array]:
    """TensorFlow's `BoostedTreesBucketize`. Returns an int32 vector for each feature.

    n boundaries make n buckets, NaN gets bucket 0, and subnormals count as zero.

    Args:
        values: A vector for each feature, such as `list(X.T)`, or a pandas frame. A bare
            matrix is read by rows, and a square one is refused as ambiguous.
        boundaries: An ascending vector for each feature. Both are rounded to float32.
        out: An int32 vector for each feature, written in place and returned.
    """
    if hasattr(values, "columns") and hasattr(values, "items"):
        values = [column for _, column in values.items()]
    return _core.boosted_trees_bucketize(values, boundaries, out)


def bucketize(
    x: ArrayLike,
    boundaries: ArrayLike,
    *,
    right: bool = False,
    dtype: DTypeLike = "int64",
    out: Array | None = None,
) -> Array:
    """`torch.bucketize`: how many of the ascending boundaries are below each value.

    With `right`, equal ones count too. NaN is above them all. `dtype` is int64 or int32. The two
    inputs are promoted to one dtype as in PyTorch. A list of floats is float32, unless the other
    input is float64.
    """
    return _core.bucketize(x, boundaries, right, dtype, out)


def sequence_mask(
    lengths: ArrayLike,
    maxlen: int | ArrayLike | None = None,
    dtype: DTypeLike = "int64",
    *,
    out: Array | None = None,
) -> Array:
    """Paddle's `sequence_mask`: `y[..., j] = j < lengths[...]`, for j below `maxlen`.

    Lengths are integers, float32 or float64. A `maxlen` of None, or a negative one, is the largest
    length, truncated. It may be an array of one element.
    """
    return _core.sequence_mask(lengths, maxlen, dtype, out)
