"""Runs a call through a real Triton kernel."""

# mypy: ignore-errors

import torch
import triton
import triton.language as tl

from ._calls import Call, make_offsets, to_torch

BLOCK = 256


@triton.jit
def kernel(
    out, offsets, seed, count, function: tl.constexpr, is_4x: tl.constexpr, block: tl.constexpr
):
    i = tl.program_id(0) * block + tl.arange(0, block)
    inside = i < count
    values = function(tl.load(seed), tl.load(offsets + i, inside))
    if is_4x:
        for k in tl.static_range(4):
            tl.store(out + k * count + i, values[k], inside)
    else:
        tl.store(out + i, values, inside)


def draw(call: Call, device: str) -> dict[str, torch.Tensor]:
    """The seed comes from memory, as it does in Inductor's kernels."""
    name, (count,) = call.op.removeprefix("triton."), call.shape
    is_4x = name.endswith("4x")
    out = torch.empty(4 if is_4x else 1, count, dtype=getattr(torch, call.dtype), device=device)
    seed = torch.tensor([call.seed - (call.seed >> 63 << 64)], device=device)
    offsets = to_torch(make_offsets(call), device)
    blocks = triton.cdiv(count, BLOCK)
    kernel[(blocks,)](out, offsets, seed, count, getattr(tl, name), is_4x, BLOCK)
    return {f"y{k}": y for k, y in enumerate(out)}
