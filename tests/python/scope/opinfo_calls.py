"""Prints what PyTorch's OpInfo samples give on "cuda". opinfo_sweep.py runs and compares this.

The variable OPINFO has the names of the operators, and the number of samples for each dtype.
"""

import itertools
import json
import os
import re
import signal
import warnings

import torch
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils._pytree import tree_flatten, tree_leaves, tree_unflatten

ABOUT_DEVICES = re.compile(r"(?i)same device|different devices?|on (the )?cpu|cuda|\bdevice\b")
SECONDS_EACH = 60


def on_card(x, layout):
    x = x.detach()
    if layout == "channels last" and x.dim() >= 3:
        return x.movedim(1, -1).contiguous().cuda().movedim(-1, 1)
    return x.cuda()


def described(values):
    return [
        [str(t.device), str(t.dtype), list(t.shape), significant_strides(t)]
        for t in tree_leaves(values)
        if isinstance(t, torch.Tensor)
    ]


def significant_strides(t):
    """Those that can decide the order of a later draw."""
    if t.layout is not torch.strided or t.is_nested or not t.numel():
        return None
    return [stride for size, stride in zip(t.shape, t.stride(), strict=True) if size > 1]


def call(info, leaves, structure):
    first, args, kwargs = tree_unflatten(leaves, structure)
    if kwargs.get("device") is not None:
        kwargs = kwargs | {"device": "cuda"}
    return info(first, *args, **kwargs)


def outcomes(info, sample):
    """Yields a name for each way of calling, and what came of it."""
    given, structure = tree_flatten((sample.input, sample.args, sample.kwargs))
    tensors = [i for i, value in enumerate(given) if isinstance(value, torch.Tensor)]

    def moved(layout, but=None):
        leaves = list(given)
        for i in tensors:
            leaves[i] = given[i].detach().clone() if i == but else on_card(given[i], layout)
            leaves[i].requires_grad_(given[i].requires_grad)
        return leaves

    is_deep = any(given[i].dim() >= 3 and given[i].layout is torch.strided for i in tensors)
    for layout in ["row-major", "channels last"][: 1 + is_deep]:
        leaves = moved(layout)
        results = call(info, leaves, structure)
        yield f"result, {layout}", described(results)
        outputs = [t for t in tree_leaves(results) if getattr(t, "requires_grad", False)]
        inputs = [leaves[i] for i in tensors if leaves[i].requires_grad]
        if outputs and inputs:
            # Tensor.grad takes its tensor's strides, so only autograd.grad shows a kernel's.
            ones = [torch.ones_like(t) for t in outputs]
            gradients = torch.autograd.grad(outputs, inputs, ones, allow_unused=True)
            yield f"gradient, {layout}", described(gradients)
    for i in tensors[:4] if len(tensors) > 1 else ():
        try:
            devices = [t[0] for t in described(call(info, moved("row-major", but=i), structure))]
        except (RuntimeError, ValueError, AssertionError) as error:
            if not ABOUT_DEVICES.search(str(error)) or "CUDA error" in str(error):
                continue
            devices = "raises"
        yield f"mixed, argument {i} of rank {given[i].dim()} on the CPU", devices


def main():
    warnings.simplefilter("ignore")
    names, count = json.loads(os.environ["OPINFO"])
    for info in (info for info in op_db if info.full_name in names):
        print(json.dumps({"operator": info.full_name}), flush=True)
        signal.alarm(SECONDS_EACH)  # No kernel runs under the tracer, so a loop may never end.
        dtypes = info.supported_dtypes("cuda")
        usual = [d for d in (torch.float32, torch.int64, torch.complex64) if d in dtypes][:1]
        for dtype in usual + [torch.float16] * (torch.float16 in dtypes):
            torch.manual_seed(0)
            tracked = dtype in info.supported_backward_dtypes("cuda") and info.supports_autograd
            # sample_inputs would inspect the stack, which takes ten times as long as the sweep.
            samples = info.sample_inputs_func(info, "cpu", dtype, tracked)
            try:
                samples = list(itertools.islice(samples, 200))
            except (RuntimeError, TypeError):
                continue  # The CPU cannot make them in this dtype.
            for index in range(len(samples) - 1, -1, -max(len(samples) // count, 1)):
                case, found = f"{info.full_name}, {dtype}, sample {index}", {}
                try:
                    found.update(outcomes(info, samples[index]))
                except Exception as error:
                    found["error"] = f"{type(error).__name__}: {error}"[:200]
                print(json.dumps({"case": case, "found": found}), flush=True)
    signal.alarm(0)


main()
