"""PyTorch programs that draw what they would draw on a named NVIDIA GPU.

>>> with samebits.torch.emulate("A100"):
...     model = Model().cuda()  # There need be no GPU.
...     model(torch.randn(8, 64, device="cuda")).sum().backward()
"""

from . import _private as _private  # First, since it checks the release of PyTorch.
from ._dropout import Dropout, dropout
from ._emulate import emulate
from ._generator import Generator, generator
from ._replay import host, replay

__all__ = ["Dropout", "Generator", "dropout", "emulate", "generator", "host", "replay"]
