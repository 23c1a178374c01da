import contextlib
import hashlib
import json
import os
import resource
import subprocess
import sys
from pathlib import Path

import ml_dtypes  # noqa: F401 (it gives NumPy the name "bfloat16")
import numpy as np

import samebits as sb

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


def run_shell(script, folder):
    """With this Python and its `samebits` first on the PATH."""
    path = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    done = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=os.environ | path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def generator_of(case):
    """At the start of a recorded or derived case."""
    resident = case.get("resident_threads")
    version = case.get("torch_version") or case.get("release", "2.10")
    return sb.Generator(
        case["seed"], case["offset"], resident and f"{resident // 256}x256", version
    )


def assert_values(case, value_at):
    for index, text in zip(case["indices"], case["expected"], strict=True):
        actual = value_at(index)
        if isinstance(actual, np.integer):
            assert actual == int(text), index
        elif actual != np.array(float(text)).astype(case["dtype"]):
            assert case.get("decimals") is not None, (index, actual, text)
            assert f"{actual:.{case['decimals']}f}" == f"{float(text):.{case['decimals']}f}"


@contextlib.contextmanager
def full_disk():
    """Inside it, a write fails once its file has 100 bytes."""
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
