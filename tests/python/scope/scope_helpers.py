"""What the tests of scopes share."""

import copyreg
import gc
import importlib.util
import os
import sys
import threading
from multiprocessing.reduction import ForkingPickler

import pytest
import torch

# What GPUs and CPUs print for torch.randn(4) with seed 42.
ON_A_GPU = pytest.approx([0.1940, 2.1614, -0.1721, 0.8491], abs=5e-5)
ON_A_CPU = pytest.approx([0.3367, 0.1288, 0.2345, 0.2303], abs=5e-5)

MODULES = """
    torch torch._C torch.accelerator torch.autograd torch.backends.cuda torch.cuda
    torch.cuda.memory torch.cuda.random torch.distributed torch.distributed.tensor._api torch.fft
    torch.jit torch.nn.init torch.random torch.utils._python_dispatch torch.utils.checkpoint
"""
OPERATORS = "dropout mm rms_norm scaled_dot_product_attention"


def state_of_pytorch(modules=None):
    """What a scope changes, or some of that. By default it looks at every module of PyTorch's."""
    operators = OPERATORS.split()
    if modules is None:
        gc.collect()  # A card's generator keeps the changes to the CPU's kernels while it lives.
        operators.append("normal_")
    names = modules.split() if modules else [n for n in sys.modules if n.startswith("torch")]
    owners = [
        *(sys.modules[name] for name in names),
        *(torch.Tensor, torch.UntypedStorage, torch.autograd.Function, torch.utils.data.DataLoader),
        *(torch._ops.OpOverload, torch._ops.HigherOrderOperator, threading.Thread, importlib.util),
    ]
    return (
        [{name: id(v) for name, v in vars(owner).items() if callable(v)} for owner in owners],
        set(vars(torch.Tensor)),
        [torch._C._dispatch_dump(f"aten::{name}") for name in operators],
        (type(torch.cuda), torch._dynamo.eval_frame._stance, torch.jit._state._enabled.enabled),
        (dict(copyreg.dispatch_table), dict(ForkingPickler._extra_reducers)),
        (torch._C._len_torch_dispatch_stack(), str(torch._C._dispatch_tls_local_include_set())),
        (
            os.environ.get("USE_HUB_KERNELS"),
            torch.utils._python_dispatch.is_in_torch_dispatch_mode(),
        ),
    )
