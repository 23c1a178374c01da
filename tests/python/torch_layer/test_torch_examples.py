"""The PyTorch examples, run as a user runs them."""

import hashlib
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import samebits as sb

pytest.importorskip("torch")
EXAMPLES = Path(__file__).parents[3] / "examples"


def run(name):
    done = subprocess.run(
        [sys.executable, EXAMPLES / name], capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def digest(*arrays):
    return hashlib.sha256(b"".join(array.tobytes() for array in arrays)).hexdigest()


def test_diffusion_noise():
    pytest.importorskip("diffusers")
    g = sb.Generator(0, gpu="A100")
    noise = g.normal((1, 16, 128, 128), dtype="float16")
    assert run("diffusion_noise.py").splitlines() == [
        "first values: -0.925 -0.425 -2.645 0.145",
        f"sha256: {digest(noise)}",
        f"offset: {g.offset}",
    ]


def test_sharded_init():
    g, bound = sb.Generator(0, gpu="A100"), 1 / 16
    expected = digest(
        g.normal((1001, 256)), g.uniform((1001, 256), -bound, bound), g.uniform(1001, -bound, bound)
    )
    output = run("sharded_init.py")
    assert f"one process: {expected}" in output
    assert f"2 ranks: {expected}" in output


def test_reference_mask():
    g = sb.Generator(0, gpu="H100 SXM")
    x = g.normal((8, 512, 768))
    kept = np.count_nonzero(sb.unpack_mask(g.dropout(x, 0.1)[1], x.shape))
    assert run("reference_mask.py") == f"kept {kept} of {x.size} elements; 0 differ\n"
