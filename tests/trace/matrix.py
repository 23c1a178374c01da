"""The calls to trace. A case is plain data, which `run` turns into a call on "cuda" tensors."""

import torch
import torch.nn.functional as F

FLOATS = ("float16", "bfloat16", "float32", "float64")
OTHERS = ("bool", "uint8", "int8", "int16", "int32", "int64")
SHAPE = [2, 8, 3, 5]
CHANNELS_LAST = [120, 1, 40, 8]


def _attention(q, p, mask=None):
    size = q.shape[2]
    masks = {"bool": torch.bool, "float": q.dtype}
    bias = q.new_ones(size, size, dtype=masks[mask]) if mask in masks else None
    F.scaled_dot_product_attention(q, q, q, bias, p, mask == "causal")


def _lstm(x, cudnn):
    hidden = [x.new_empty(2, *x.shape[1:])] * 2
    weights = [x.new_empty(4 * x.shape[2], x.shape[2]) for _ in range(4)]
    with torch.backends.cudnn.flags(enabled=cudnn):
        torch.lstm(x, hidden, weights, False, 2, 0.1, True, False, False)


def _noise_strides(x, name):
    """Autograd saves the noise that unfused dropout multiplies by. Alpha dropout then adds."""
    node = getattr(F, name)(x.requires_grad_().clone(), 0.5, True, name == "dropout").grad_fn
    product = node.next_functions[0][0] if "alpha" in name else node
    return list(product._saved_other.stride())


def _state(x):
    x.uniform_()
    state = bytes(torch.cuda.get_rng_state().tolist())
    return [len(state), state[-16:].hex()]


# Any other name is a method of Tensor, or else a function of F or torch that takes x first.
CALLS = {
    "bernoulli_0d": lambda x, device: x.bernoulli_(
        torch.tensor(0.5, device=x.device if device == "cuda" else "cpu")
    ),
    "bernoulli_tensor": lambda x: x.bernoulli_(x.new_ones(x.shape, dtype=torch.float32)),
    "normal_mean": lambda x: torch.normal(x, 0.3),
    "normal_std": lambda x: torch.normal(0.1, x),
    "normal_both": lambda x: torch.normal(x, x),
    "randperm": lambda x: torch.randperm(x.numel(), out=x),
    "binomial": lambda x: torch.binomial(x, x),
    "trunc_normal_": torch.nn.init.trunc_normal_,
    "dropout_backward": lambda x, p: F.dropout(x.requires_grad_(), p).backward(x.detach()),
    "noise_strides": _noise_strides,
    "result_strides": lambda x, name: list((CALLS.get(name) or getattr(torch, name))(x).stride()),
    "attention": _attention,
    "lstm": _lstm,
    "state": _state,
}
# These ask the GPU whether their arguments are valid. Bit i answers question i; the default is no.
ANSWERS = {"multinomial": 0b01, "normal_std": 0b11, "normal_both": 0b11, "result_strides": 0b11}


def run(op, dtype, shape, args=(), strides=None, storage_offset=0, device="cuda"):
    """Calls `op`. On "cuda" its tensor is never read or written, and so may be of any size."""
    strides = strides or torch.empty(shape, device="meta").stride()
    last = sum((n - 1) * step for n, step in zip(shape, strides, strict=True))
    x = torch.empty(storage_offset + last + 1, dtype=getattr(torch, dtype), device=device)
    if device == "cpu":
        x.fill_(1)
    x = x.as_strided(shape, strides, storage_offset).detach()
    found = (getattr(owner, op) for owner in (torch.Tensor, F, torch) if hasattr(owner, op))
    return (CALLS.get(op) or next(found))(x, *args)


def case(op, dtype, shape, *args, **layout):
    shape = [shape] if isinstance(shape, int) else shape
    return {"op": op, "dtype": dtype, "shape": shape, **({"args": args} if args else {}), **layout}


def by_geometry(full):
    """What depends on the `full` number of threads that the GPU holds."""
    for n in (1, 257, full - 256, full, full + 1, 2 * full + 1, 4 * full, 4 * full + 1):
        yield case("normal_", "float32", n)
        yield case("normal_", "float64", n)
    for n in (2 * full, 2 * full + 8, 4 * full, 4 * full + 8, 8 * full, 8 * full + 8):
        for dtype in ("float16", "float32", "float64"):
            yield case("dropout", dtype, n, 0.1)
    for n in (4 * full + 1, 4 * full + 2, 4 * full + 4):
        yield case("dropout", "float16", n, 0.1)
    for dtype, n in (
        ("uint8", 2**31 - 1),
        ("float16", 2**30),
        ("float32", 2**29),
        ("int64", 2**28),
    ):
        for size in (n, n + 1):
            yield case("random_", dtype, size)
    yield case("normal_", "float64", 2**30 + 3)
    yield case("uniform_", "bfloat16", 3 * 2**30 + 1)
    yield case("randperm", "int64", 2 * full + 1)
    yield case("rrelu", "float32", 4 * full + 1, 0.1, 0.3, True)
    yield case("rrelu", "float64", 4 * full + 1, 0.1, 0.3, True)


def by_capability():
    for dtype in FLOATS:
        for mask in (None, "causal", "bool"):
            yield case("attention", dtype, [2, 3, 128, 64], 0.1, mask)
    for head in (20, 128, 192, 256, 320):
        yield case("attention", "float16", [2, 3, 128, head], 0.1)
    # Each has its own size, since 2.11 crashes when it retries a cuDNN graph that failed to build.
    yield case("attention", "float16", [2, 3, 77, 64], 0.1)
    yield case("attention", "float16", [2, 3, 64, 64], 0.1, "float")
    # Recent releases give cuDNN only multiples of 1/16.
    yield case("attention", "float16", [2, 3, 192, 64], 0.125)
    yield case("attention", "float16", [2, 3, 256, 64], 0.125, "bool")
    yield case("attention", "float16", [2, 3, 320, 256], 0.125)


def fills(n):
    for dtype in FLOATS:
        yield case("normal_", dtype, n, 0.1, 0.3)
        yield case("uniform_", dtype, n, 0.1, 0.7)
        yield case("exponential_", dtype, n, 0.3)
        yield case("log_normal_", dtype, n)
        yield case("cauchy_", dtype, n)
        yield case("geometric_", dtype, n, 0.3)
        for op in ("normal_mean", "normal_std", "normal_both", "bernoulli", "trunc_normal_"):
            yield case(op, dtype, n)
    for dtype in FLOATS + OTHERS:
        yield case("bernoulli_", dtype, n, 0.3)
        yield case("bernoulli_tensor", dtype, n)
        yield case("random_", dtype, n)
        yield case("random_", dtype, n, 0, 2)
        yield case("random_", dtype, n, 0, None)
    for dtype in ("bfloat16", "float32", "float64", "int32", "int64"):
        for top in (2**28 - 1, 2**28, 2**32 - 1, 2**32):
            low = -(2**31) if dtype == "int32" else 0
            yield case("random_", dtype, n, low, low + top)
        yield case("random_", dtype, n, -(2**63), None)
    for op in ("normal_", "uniform_"):
        yield case(op, "complex64", n)
        yield case(op, "float32", 0)
        yield case(op, "float32", SHAPE, strides=CHANNELS_LAST)
    for name in ("randn_like", "bernoulli", "normal_mean", "normal_std", "normal_both"):
        yield case("result_strides", "float32", SHAPE, name, strides=CHANNELS_LAST)
    yield case("normal_", "float32", 2**28 + 1, strides=[2])
    yield case("normal_", "float32", [3, 2**27], strides=[2**28, 1])
    yield case("bernoulli_", "float32", n, 0.0)
    yield case("bernoulli_", "float32", n, 1.0)
    yield case("bernoulli_0d", "float32", n, "cpu")
    yield case("bernoulli_0d", "float32", n, "cuda")
    yield case("bernoulli_tensor", "float32", 0)
    yield case("bernoulli_tensor", "bool", 2**31 + 1)
    yield case("trunc_normal_", "float32", n, 0.0, 1.0, 1.0, 2.0)


def dropouts():
    for dtype in FLOATS:
        for n in (1024, 1025, 1026, 1028):
            yield case("dropout", dtype, n, 0.15)
        for storage_offset in (1, 2, 4, 8):
            yield case("dropout", dtype, 1024, 0.15, storage_offset=storage_offset)
        yield case("dropout", dtype, SHAPE, 0.15, strides=CHANNELS_LAST)
        yield case("dropout", dtype, [8, 16], 0.15, strides=[32, 1])
        yield case("dropout", dtype, 1024, 0.15, True, True)
        yield case("dropout2d", dtype, SHAPE, 0.15)
        yield case("alpha_dropout", dtype, 1024, 0.15, True)
        yield case("feature_alpha_dropout", dtype, SHAPE, 0.15, True)
        yield case("dropout_backward", dtype, 1024, 0.15)
    for p in (0.0, 0.15, 1.0):
        yield case("dropout", "float32", 1024, p)
        yield case("native_dropout", "float32", 1024, p, True)
    yield case("dropout", "float32", [8, 16], 0.15, strides=[0, 1])
    yield case("dropout", "float16", 2**31 + 8, 0.15)
    yield case("dropout", "float32", 2**29 + 4, 0.15, True, True)
    for name in ("dropout", "dropout2d", "alpha_dropout"):
        yield case("noise_strides", "float32", SHAPE, name, strides=CHANNELS_LAST)


def the_rest(n):
    for size in (0, 1, 2, 100, 21272, 21273, 30083, 30084, 1394 * 10**6, 1395 * 10**6):
        yield case("randperm", "int64", size)
    for dtype in FLOATS + OTHERS:
        yield case("randperm", dtype, 100)
    for dtype in FLOATS:
        for samples, replacement in ((1, False), (1, True), (5, False), (5, True), (200, True)):
            yield case("multinomial", dtype, [3, 1000], samples, replacement)
        for op in ("poisson", "_standard_gamma", "binomial", "gumbel_softmax"):
            yield case(op, dtype, n)
    yield case("_sample_dirichlet", "float32", [3, 1000])
    yield case("multinomial", "float32", [70000, 10], 2, True)
    yield case("lstm", "float32", [5, 3, 16], True)
    yield case("lstm", "float32", [5, 3, 16], False)
    yield case("state", "float32", 1)


def cases(full, everything):
    yield from by_geometry(full)
    yield from by_capability()
    if everything:
        # At this size 2 lanes and 4 lanes reserve different amounts.
        n = 4 * full + 1
        yield from (*fills(n), *dropouts(), *the_rest(n))
