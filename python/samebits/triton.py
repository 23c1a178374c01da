"""Triton's generator, from which `torch.compile` and hand-written kernels draw on a GPU.

>>> noise = randn(42, range(1024))  # tl.randn(42, tl.arange(0, 1024))
"""

from ._generated.triton_functions import rand, rand4x, randint, randint4x, randn, randn4x

__all__ = ["rand", "rand4x", "randint", "randint4x", "randn", "randn4x"]
