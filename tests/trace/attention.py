"""A seeded sweep of attention calls, around the conditions that decide the back end."""

import contextlib
import random

import torch
import torch.nn.functional as F

SWITCHES = ("flash", "mem_efficient", "math", "cudnn")


def cases(seed, count):
    pick = random.Random(seed)

    def mostly(usual, *others):
        return usual if pick.random() < 0.8 else pick.choice(others)

    for _ in range(count):
        heads, queries = pick.choice([1, 2, 4, 6]), pick.choice([1, 2, 17, 33, 64, 77, 128, 130])
        head = mostly(pick.choice([8, 32, 64, 128]), 1, 4, 6, 20, 72, 192, 200, 224, 256, 264)
        yield {
            "dtype": pick.choice(
                ["float16"] * 3 + ["bfloat16"] * 3 + ["float32"] * 2 + ["float64"]
            ),
            "batch": mostly([pick.randint(1, 3)], [], [2, 1], [70]),
            "heads": [heads, mostly(heads, 1, max(heads // 2, 1))],
            "lengths": [queries, pick.choice([queries, queries, 1, 40])],
            "sizes": [head, mostly(head, 8, 12, 64)],
            "p": pick.choice([0.1, 0.125, 0.5]),
            "mask": pick.choice(
                [None] * 4
                + [
                    "causal",
                    "causal",
                    "bool",
                    "float",
                    mostly("rank 3", "transposed", "learned", "column"),
                ]
            ),
            "grouped": pick.random() < 0.7,
            "gradient": pick.random() < 0.5,
            "layout": mostly(
                pick.choice(["plain", "by token"]), "gaps", "shifted", "packed", "odd rows"
            ),
            "off": mostly(
                [],
                ["flash"],
                ["mem_efficient"],
                ["cudnn"],
                ["flash", "cudnn"],
                ["math"],
                ["flash", "mem_efficient"],
                ["flash", "mem_efficient", "math"],
            ),
        }


def _tensor(shape, layout, **options):
    *batch, heads, length, size = shape
    if layout == "gaps":
        return torch.empty(*shape, 2, **options)[..., 0]
    if layout == "shifted":
        return torch.empty(torch.Size(shape).numel() + 2, **options)[2:].view(shape)
    if layout == "odd rows":
        return torch.empty(*batch, heads, length, size + 1, **options)[..., :size]
    if layout == "plain":
        return torch.empty(shape, **options)
    parts = 3 if layout == "packed" else 1
    return (
        torch.empty(*batch, length, parts, heads, size, **options).select(-3, 0).transpose(-3, -2)
    )


def _mask(kind, shape, dtype, device):
    if kind in (None, "causal"):
        return None
    if kind == "bool":
        return torch.ones(shape[-2:], dtype=torch.bool, device=device)
    if kind == "transposed":
        return torch.zeros(shape[-1], shape[-2], dtype=dtype, device=device).t()
    sizes = {"rank 3": shape[-3:], "column": (shape[-2], 1)}.get(kind, shape)
    return torch.zeros(sizes, dtype=dtype, device=device, requires_grad=kind == "learned")


@contextlib.contextmanager
def _switched_off(names):
    switches = [getattr(torch.backends.cuda, f"enable_{name}_sdp", bool) for name in names]
    try:
        for enable in switches:
            enable(False)
        yield
    finally:
        for enable in switches:
            enable(True)


def run(
    dtype, batch, heads, lengths, sizes, p, mask, grouped, gradient, layout, off, device="cuda"
):
    """Returns the strides of the result."""
    dtype = getattr(torch, dtype)
    q, k, v = (
        _tensor([*batch, heads[i], lengths[i], sizes[j]], layout, dtype=dtype, device=device)
        for i, j in [(0, 0), (1, 0), (1, 1)]
    )
    for tensor in (q, k, v) if device == "cpu" else ():
        tensor.zero_()
    bias = _mask(mask, (*batch, heads[0], *lengths), dtype, device)
    options = {"enable_gqa": True} if grouped and torch.__version__ >= "2.5" else {}
    with _switched_off(off):
        y = F.scaled_dot_product_attention(
            q.requires_grad_(gradient), k, v, bias, p, mask == "causal", **options
        )
    return list(y.stride())
