"""Checks a file against what `torch.randn(16, 4, 32, 32)` gave on a real GPU with seed 0."""

import hashlib
import sys

import numpy as np

import samebits as sb

# Of noise.npy in github.com/heepengpeng/Torch-DiT, at commit a5a2e5b.
RECORDED = "a5cdfa3e5d6a0446a9121cb911dc1e1b208b24471a248d3196d6b9ebad79123d"

from_file = np.load(sys.argv[1])
from_python = sb.normal((16, 4, 32, 32), seed=0, gpu="A100")
for noise in from_file, from_python:
    if hashlib.sha256(noise.tobytes()).hexdigest() != RECORDED:
        sys.exit("These are not the floats that the GPU drew.")
print(f"{sys.argv[1]} starts with {from_file.flat[:4]}.")
print(f"All {from_file.size:,} floats equal those recorded on a GPU, bit for bit.")
