"""Compares a result with PyTorch's, whole or as a recording has it."""

import hashlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from ._calls import Array

# What is put down to the float64 logarithm: few results, each off by a few ulps of the larger of
# itself and 1. The measured rate is about 4 in a million.
_LOG_RATE = 5e-5
_LOG_ERROR = 2.0**-48


@dataclass(frozen=True)
class Verdict:
    """`difference` is empty if they are equal but for `inexact` results of the float64 log."""

    difference: str = ""
    inexact: int = 0


def _raw_bits(array: Array) -> Array:
    return array.ravel().view(f"u{array.itemsize}")


def _uniform_bits(array: Array) -> Array:
    """Every NaN becomes all ones."""
    bits = _raw_bits(array)
    with np.errstate(invalid="ignore"):
        nan = (array != array).ravel()
    return np.where(nan, ~bits.dtype.type(0), bits) if nan.any() else bits


def _digest(array: Array) -> str:
    return hashlib.sha256(_uniform_bits(array).data).hexdigest()


def _differing(ours: Array, theirs: Array) -> Array:
    return np.flatnonzero(_uniform_bits(ours) != _uniform_bits(theirs))


def _layout(dtype: object, shape: Any) -> str:
    return f"{dtype} {list(shape)}"


def _judge(ours: Array, theirs: Array, positions: Array, size: int, lenient: bool) -> Verdict:
    """For the values at which they differ."""
    if positions.size == 0:
        return Verdict()
    if lenient and positions.size <= 2 + _LOG_RATE * size:
        with np.errstate(invalid="ignore"):
            if (abs(ours - theirs) <= _LOG_ERROR * np.maximum(abs(ours), 1)).all():
                return Verdict(inexact=positions.size)
    shown = [f"{side[0]} (0x{_raw_bits(side)[0]:x})" for side in (theirs, ours)]
    return Verdict(f"index {positions[0]}: PyTorch has {shown[0]}, samebits {shown[1]}")


def compare(ours: Array, theirs: Array, lenient: bool) -> Verdict:
    if (ours.dtype, ours.shape) != (theirs.dtype, theirs.shape):
        return Verdict(
            f"PyTorch has {_layout(theirs.dtype, theirs.shape)}, "
            f"samebits {_layout(ours.dtype, ours.shape)}"
        )
    at = _differing(ours, theirs)
    verdict = _judge(ours.ravel()[at], theirs.ravel()[at], at, ours.size, lenient)
    return (
        Verdict(f"{verdict.difference}; {at.size} of {ours.size} differ")
        if verdict.difference
        else verdict
    )


def summarize(theirs: Array, ours: Array) -> dict[str, Any]:
    """What a recording keeps of PyTorch's result. `ours` only chooses which values.

    Those where samebits differs are kept, so that a replay can say how, and can account for the
    float64 logarithm. NaNs keep their payloads there, though not in the digest.
    """
    n = theirs.size
    kept = {i for i in (0, 1, 2, 3, 4, n // 2, n - 1) if 0 <= i < n}
    if (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape):
        kept.update(_differing(ours, theirs)[: 8 + int(_LOG_RATE * n)].tolist())
    bits = _raw_bits(theirs)
    return {
        "dtype": theirs.dtype.name,
        "shape": list(theirs.shape),
        "sha256": _digest(theirs),
        "bits": {str(i): f"{bits[i]:x}" for i in sorted(kept)},
    }


def compare_summary(ours: Array, summary: dict[str, Any], lenient: bool) -> Verdict:
    layouts = _layout(summary["dtype"], summary["shape"]), _layout(ours.dtype, ours.shape)
    if layouts[0] != layouts[1]:
        return Verdict(f"PyTorch has {layouts[0]}, samebits {layouts[1]}")
    positions = np.array([int(i) for i in summary["bits"]], np.int64)
    values = np.array(
        [int(text, 16) for text in summary["bits"].values()], f"u{ours.itemsize}"
    ).view(ours.dtype)
    patched = ours.flatten()
    at = _differing(patched[positions], values)
    verdict = _judge(patched[positions[at]], values[at], positions[at], ours.size, lenient)
    patched[positions] = values
    if not verdict.difference and _digest(patched) != summary["sha256"]:
        return Verdict("the digest differs, though the recorded values agree")
    return verdict
