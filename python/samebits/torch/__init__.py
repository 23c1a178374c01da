"""PyTorch programs that draw what they would draw on a named NVIDIA GPU.

>>> with samebits.torch.replay("A100", seed=0):
...     model = Model()  # as if built on that GPU
...     model(x).sum().backward()
"""

from ._dropout import Dropout, dropout
from ._generator import Generator, generator
from ._replay import host, replay

__all__ = ["Dropout", "Generator", "dropout", "generator", "host", "replay"]
