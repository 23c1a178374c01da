"""What the tests of samebits.torch share."""

import torch

import samebits as sb

# It holds 512 threads, so that small tensors already depend on the GPU and on every lane.
GPU = "2x256"
SEED = 7
FLOATS = [torch.float32, torch.float16, torch.bfloat16, torch.float64]


def replay(**options):
    return sb.torch.replay(GPU, SEED, **{"torch_version": "2.10", **options})


def direct(**options):
    return sb.Generator(SEED, gpu=GPU, **{"torch_version": "2.10", **options})


def assert_same_bits(actual, expected):
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    actual, expected = (
        t.detach().cpu().clone(memory_format=torch.contiguous_format).view(-1).view(torch.uint8)
        for t in (actual, expected)
    )
    assert torch.equal(actual, expected)


def sample(*shape, dtype=torch.float32, seed=99):
    return sb.normal(shape, seed=seed, gpu=GPU, dtype=dtype)


def in_memory(tensor):
    """The elements of a dense tensor, as they lie."""
    return tensor.as_strided((tensor.numel(),), (1,))
