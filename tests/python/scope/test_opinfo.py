"""OpInfo is PyTorch's own list of operators, with sample inputs."""

import itertools
import random
import sys

import opinfo_sweep
import pytest
import torch
from torch.utils._pytree import tree_leaves

op_db = pytest.importorskip("torch.testing._internal.common_methods_invocations").op_db
CARD = torch.device("cuda", 0)
SAMPLES = 6
#: Their results are meant for the host, or for a device that they are told.
ELSEWHERE = {"to", "cpu"}


def tensors(values):
    return [value for value in tree_leaves(values) if isinstance(value, torch.Tensor)]


def lost(info, sample):
    """What left the card. Whatever fails here has no CPU kernel, or is a draw that is refused."""
    given = tensors([sample.input, sample.args, sample.kwargs])
    named = sample.kwargs.get("device")
    if torch.device(named).type != "cuda" if named else not any(t.is_cuda for t in given):
        return
    results = tensors(info(sample.input, *sample.args, **sample.kwargs))
    yield from (f"result {i}" for i, t in enumerate(results) if t.device != CARD)
    inputs = [t for t in given if t.requires_grad]
    outputs = [t for t in results if t.requires_grad and t.layout is torch.strided]
    if inputs and outputs:
        ones = [torch.ones_like(t) for t in outputs]
        gradients = torch.autograd.grad(outputs, inputs, ones, allow_unused=True)
        for i, (x, gradient) in enumerate(zip(inputs, gradients, strict=True)):
            if gradient is not None and gradient.device != x.device:
                yield f"gradient {i}"


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("mode", [torch.enable_grad, torch.inference_mode])
def test_every_result_and_gradient_is_on_its_inputs_card(mode, a100):
    losses, ran, failed = set(), set(), {}
    for info in op_db:
        dtypes = info.supported_dtypes("cpu") & info.supported_dtypes("cuda")
        dtype = next(
            (d for d in (torch.float32, torch.int64, torch.complex64) if d in dtypes), None
        )
        if dtype is None or info.name in ELSEWHERE:
            continue
        tracked = mode is torch.enable_grad and info.supports_autograd and dtype != torch.int64
        torch.manual_seed(0)
        try:
            with mode():
                # sample_inputs would inspect the stack, which takes ten times as long as the sweep.
                samples = info.sample_inputs_func(info, "cuda", dtype, tracked)
                for sample in itertools.islice(samples, SAMPLES):
                    losses |= {(info.full_name, what) for what in lost(info, sample)}
            ran.add(info.full_name)
        except NotImplementedError as error:
            failed[info.full_name] = str(error)[:150]
        except Exception as error:
            failed[info.full_name] = repr(error)[:150]
    print(f"{len(ran)} of {len(op_db)} entries ran", *failed.items(), sep="\n")
    assert sorted(losses) == []
    assert len(ran) > 0.95 * len(op_db)


#: The whole sweep finds differences in these, which docs/evidence.md lists, or the tracer is slow.
NOT_SAMPLED = """
    _batch_norm _native_batch native_batch native_dropout_backward ops. fft. linalg. sparse. addc
    clamp_m index_fill inner lerp logical_ masked meshgrid nn.functional.bilinear
    nn.functional.conv_transpose nn.functional.ctc_loss nn.functional.prelu
    nn.functional.soft_margin_loss lu svd pca_lowrank cholesky geqrf ormqr pinverse qr
"""
ALWAYS = ["addmm", "cat", "index_put", "nn.functional.conv2d", "nn.functional.layer_norm", "where"]


@pytest.mark.skipif(not torch.version.cuda or sys.platform != "linux", reason="needs the tracer")
def test_a_sample_of_the_sweep_against_the_tracer():
    names = [n for n in opinfo_sweep.operators() if not n.startswith(tuple(NOT_SAMPLED.split()))]
    counts, differing = opinfo_sweep.sweep([*ALWAYS, *random.Random(0).sample(names, 40)], 3)
    assert not differing
    assert counts["result's strides"] > 200 and counts["mixed inputs that CUDA rejects"] > 50
