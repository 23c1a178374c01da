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


def patched_things():
    """Whatever a block changes in PyTorch."""
    dumps = [torch._C._dispatch_dump(f"aten::{name}") for name in ("dropout", "lstm.input")]
    owners = (
        torch.random,
        torch.cuda,
        torch.cuda.random,
        torch.distributed.tensor._api,
        torch.utils._python_dispatch,
        torch.nn.init,
        torch.nn.modules.conv._ConvNd,
        torch._ops.HigherOrderOperator,
    )
    names = [{name: id(value) for name, value in vars(owner).items()} for owner in owners]
    return dumps, names, torch._dynamo.eval_frame._stance, torch._C._len_torch_dispatch_stack()
