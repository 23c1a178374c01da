"""How close the usual substitutes come to a GPU's torch.randn. Prints the README's table."""

from typing import Any

import numpy as np
import torch

import samebits as sb


def usual_emulator(count: int) -> Any:
    """Seed 0: Philox with a GPU thread for each element, and the C library's log and sine."""
    zeros, low = np.zeros(count, np.uint64), np.uint64(2**32 - 1)
    c = [zeros, zeros, np.arange(count, dtype=np.uint64), zeros]
    for r in range(10):
        p, q = c[0] * 0xD2511F53, c[2] * 0xCD9E8D57
        k0, k1 = r * 0x9E3779B9 % 2**32, r * 0xBB67AE85 % 2**32
        c = [q >> 32 ^ c[1] ^ k0, q & low, p >> 32 ^ c[3] ^ k1, p & low]
    u, v = ((word.astype(np.float32) + 0.5) * 2**-32 for word in c[:2])
    return np.sqrt(-2 * np.log(u)) * np.sin(v * np.float32(2 * np.pi))


def pytorch_cpu(count: int) -> Any:
    return torch.randn(count, generator=torch.Generator().manual_seed(0)).numpy()


def main() -> None:
    # The first of these is also a recording from a real GPU.
    small, large = (sb.normal(count, seed=0, gpu="A100") for count in (2**16, 2**20))
    for draw in pytorch_cpu, usual_emulator:
        equal = np.mean(draw(small.size) == small)
        close = np.mean(abs(draw(large.size) - large) < 1e-4)
        print(f"{draw.__name__}: {equal:.0%} of 2^16 equal, {close:.0%} of 2^20 within 1e-4")


if __name__ == "__main__":
    main()
