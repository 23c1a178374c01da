# `make generate` wrote this file. Edit its source, and not the file.

# mypy: warn-return-any=False

from collections.abc import Sequence

from .. import _core
from .._types import Array, ArrayLike

__all__ = ["rand", "rand4x", "randint", "randint4x", "randn", "randn4x"]


def rand(seed: int, offsets: ArrayLike | range, *, out: Array | None = None) -> Array:
    """Triton's `tl.rand`: float32 in [0, 1).

    Args:
        seed: From -2**63 to 2**64 - 1.
        offsets: An integer array, whose shape the result has, or a `range`, which takes no memory.
            A range or a list counts as 64-bit integers.
        out: Where the result goes. It must have the result's shape and dtype.
    """
    return _core.triton_rand(seed, offsets, out)


def randn(seed: int, offsets: ArrayLike | range, *, out: Array | None = None) -> Array:
    """Triton's `tl.randn`: standard normal float32.

    Args:
        seed: From -2**63 to 2**64 - 1.
        offsets: An integer array, whose shape the result has, or a `range`, which takes no memory.
            A range or a list counts as 64-bit integers.
        out: Where the result goes. It must have the result's shape and dtype.
    """
    return _core.triton_randn(seed, offsets, out)


def randint(seed: int, offsets: ArrayLike | range, *, out: Array | None = None) -> Array:
    """Triton's `tl.randint`: 32 random bits as uint32.

    Args:
        seed: From -2**63 to 2**64 - 1.
        offsets: An integer array, whose shape the result has, or a `range`, which takes no memory.
            A range or a list counts as 64-bit integers.
        out: Where the result goes. It must have the result's shape and dtype.
    """
    return _core.triton_randint(seed, offsets, out)


def rand4x(
    seed: int, offsets: ArrayLike | range, *, out: Sequence[Array] | None = None
) -> tuple[Array, Array, Array, Array]:
    """Triton's `tl.rand4x`: four results of float32 in [0, 1).

    It returns (y0, y1, y2, y3).

    Args:
        seed: From -2**63 to 2**64 - 1.
        offsets: An integer array, whose shape the result has, or a `range`, which takes no memory.
            A range or a list counts as 64-bit integers.
        out: Where the 4 results go. Each must have its result's shape and dtype.
    """
    return _core.triton_rand4x(seed, offsets, out)


def randn4x(
    seed: int, offsets: ArrayLike | range, *, out: Sequence[Array] | None = None
) -> tuple[Array, Array, Array, Array]:
    """Triton's `tl.randn4x`: four results of standard normal float32.

    It returns (y0, y1, y2, y3).

    Args:
        seed: From -2**63 to 2**64 - 1.
        offsets: An integer array, whose shape the result has, or a `range`, which takes no memory.
            A range or a list counts as 64-bit integers.
        out: Where the 4 results go. Each must have its result's shape and dtype.
    """
    return _core.triton_randn4x(seed, offsets, out)


def randint4x(
    seed: int, offsets: ArrayLike | range, *, out: Sequence[Array] | None = None
) -> tuple[Array, Array, Array, Array]:
    """Triton's `tl.randint4x`: four results of 32 random bits as uint32.

    It returns (y0, y1, y2, y3).

    Args:
        seed: From -2**63 to 2**64 - 1.
        offsets: An integer array, whose shape the result has, or a `range`, which takes no memory.
            A range or a list counts as 64-bit integers.
        out: Where the 4 results go. Each must have its result's shape and dtype.
    """
    return _core.triton_randint4x(seed, offsets, out)
