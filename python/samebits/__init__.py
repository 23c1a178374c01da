"""Tensor operators that give the same bits as the framework they come from.

>>> import samebits as sb
>>> noise = sb.normal((1, 16, 128, 128), seed=0, gpu="A100")  # torch.randn on an A100
"""

import importlib
from types import ModuleType

from . import ops, torch_cpu
from ._diagnosis import Comparison, Match, Matches, compare, identify
from ._generator import Generator
from ._operators import (
    boosted_trees_bucketize,
    bucketize,
    dropout_backward,
    sequence_mask,
    tfjs_dropout,
    unpack_mask,
)
from ._runtime import (
    Gpu,
    build_info,
    cpu_target,
    cpu_targets,
    find_gpu,
    gpus,
    num_threads,
    set_cpu_target,
    set_num_threads,
    torch_versions,
)

# isort: split
# <generated imports>
from ._random import (
    alpha_dropout,
    attention_dropout_mask,
    bernoulli,
    cauchy,
    dropout,
    exponential,
    feature_alpha_dropout,
    feature_dropout,
    geometric,
    inplace_dropout,
    log_normal,
    multinomial,
    normal,
    poisson,
    randint,
    randperm,
    rrelu_slope,
    standard_gamma,
    uniform,
)

# </generated>

__version__: str = build_info()["version"]

__all__ = [
    "Comparison",
    "Generator",
    "Gpu",
    "Match",
    "Matches",
    "boosted_trees_bucketize",
    "bucketize",
    "build_info",
    "compare",
    "cpu_target",
    "cpu_targets",
    "dropout_backward",
    "find_gpu",
    "gpus",
    "identify",
    "num_threads",
    "ops",
    "sequence_mask",
    "set_cpu_target",
    "set_num_threads",
    "tfjs_dropout",
    "torch_cpu",
    "torch_versions",
    "unpack_mask",
]

# <generated exports>
__all__ += [
    "alpha_dropout",
    "attention_dropout_mask",
    "bernoulli",
    "cauchy",
    "dropout",
    "exponential",
    "feature_alpha_dropout",
    "feature_dropout",
    "geometric",
    "inplace_dropout",
    "log_normal",
    "multinomial",
    "normal",
    "poisson",
    "randint",
    "randperm",
    "rrelu_slope",
    "standard_gamma",
    "uniform",
]
# </generated>


def __getattr__(name: str) -> ModuleType:
    # PyTorch is optional, and slow to import.
    if name == "torch":
        return importlib.import_module("samebits.torch")
    raise AttributeError(f"module 'samebits' has no attribute {name!r}")
