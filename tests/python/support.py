import hashlib
import json
import subprocess
import sys
from pathlib import Path

import ml_dtypes  # noqa: F401 (it gives NumPy the name "bfloat16")
import numpy as np

ROOT = Path(__file__).parents[2]
FLOATS = ["float16", "bfloat16", "float32", "float64"]
RESULT_TYPES = ["bool", "uint8", "int8", "int16", "int32", "int64", *FLOATS]


def load(name):
    return json.loads((ROOT / "tests" / "data" / f"{name}.json").read_text())


def sha256(array):
    return hashlib.sha256(array.tobytes()).hexdigest()


def ramp(shape, dtype="float32"):
    return ((np.arange(np.prod(shape, dtype=int)) % 251 - 125) / 16).astype(dtype).reshape(shape)


def assert_same_bits(actual, expected):
    """Any NaN equals any other."""
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    bits = f"u{actual.itemsize}"
    with np.errstate(invalid="ignore"):
        both_nan = (actual != actual) & (expected != expected)
    np.testing.assert_array_equal(
        np.where(both_nan, 0, actual.view(bits)), np.where(both_nan, 0, expected.view(bits))
    )


def unaligned(array):
    """A copy at an odd address."""
    memory = np.zeros(array.nbytes + 1, np.uint8)
    copy = memory[1:].view(array.dtype).reshape(array.shape)
    copy[...] = array
    return copy


def run_python(code, **options):
    done = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, timeout=300, **options
    )
    assert done.returncode == 0, done.stderr
    return done.stdout
