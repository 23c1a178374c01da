"""Checks a file against what `torch.randn(16, 4, 32, 32)` gave on a real GPU with seed 0."""

import hashlib
import struct
import sys
from pathlib import Path

# Of noise.npy in github.com/heepengpeng/Torch-DiT, at commit a5a2e5b.
RECORDED = "a5cdfa3e5d6a0446a9121cb911dc1e1b208b24471a248d3196d6b9ebad79123d"

COUNT = 16 * 4 * 32 * 32

# A .npy file ends with its elements.
floats = Path(sys.argv[1]).read_bytes()[-4 * COUNT :]
if hashlib.sha256(floats).hexdigest() != RECORDED:
    sys.exit("These are not the floats that the GPU drew.")
first = ", ".join(f"{value:.4f}" for value in struct.unpack_from("<4f", floats))
print(f"{sys.argv[1]} starts with {first}.")
print(f"All {COUNT:,} floats equal those recorded on a GPU, bit for bit.")
