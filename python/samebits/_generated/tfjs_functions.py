# `make generate` wrote this file. Edit its source, and not the file.

# mypy: warn-return-any=False


from .. import _core
from .._types import Array, ArrayLike, NoiseShape

__all__ = ["tfjs_dropout"]


def tfjs_dropout(
    x: ArrayLike,
    rate: float,
    noise_shape: NoiseShape | None = None,
    seed: float | str | None = None,
    *,
    out: Array | None = None,
) -> Array:
    """`tf.dropout` of TensorFlow.js.

    Args:
        x: float32. Lists and other floats are rounded to it.
        rate: The probability of dropping, in [0, 1).
        noise_shape: The shape of the noise, with None for null. It and x broadcast both ways.
        seed: A number or a string. Without one, the result is not reproducible.
        out: Where the result goes. It may be x.
    """
    return _core.tfjs_dropout(x, rate, noise_shape, seed, out)
