"""Tensor operators that give the same bits as the framework they come from.

>>> import samebits as sb
>>> noise = sb.normal((1, 16, 128, 128), seed=0, gpu="A100")  # torch.randn on an A100
"""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

from . import _diagnosis, _generated, _generator, _gpus, _operators, _runtime
from . import ops as ops
from ._diagnosis import *
from ._generated import *  # normal, uniform and the other random functions
from ._generator import *
from ._gpus import *
from ._operators import *
from ._runtime import *

__version__: str = _runtime.build_info()["version"]

# Type checkers follow the imports above, but could not evaluate this.
if not TYPE_CHECKING:
    _modules = _diagnosis, _generated, _generator, _gpus, _operators, _runtime
    __all__ = sorted(["ops", *(name for module in _modules for name in module.__all__)])


def __getattr__(name: str) -> ModuleType:
    # PyTorch is optional, and slow to import.
    if name == "torch":
        return importlib.import_module("samebits.torch")
    raise AttributeError(f"module 'samebits' has no attribute {name!r}")
