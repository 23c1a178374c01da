"""`scaled_dot_product_attention` with the dropout mask of the back end that a GPU would run.

The mask, its scale and the offset are the GPU's. The products are PyTorch's, in float32.
"""

import dataclasses
import math
from typing import Any

import numpy as np
import torch

from .._generator import Generator
from .._releases import rules
from . import _operators, _private, _shards
from ._attention_choice import Attention, choose
from ._callers import in_function_transform
from ._errors import Irreproducible
from ._parts import dense_strides

_LARGEST_OLD_BATCH = 65535
_AVOID_CUDNN = (
    "the GPU would run cuDNN's attention, whose mask is not public; call "
    "torch.backends.cuda.enable_cudnn_sdp(False) or torch.use_deterministic_algorithms(True), or "
    "set TORCH_CUDNN_SDPA_DEPRIORITIZED=1, here and in the original program"
)


def draws(call: Attention) -> bool:
    """If not, nothing is drawn or it is an error, and both are for PyTorch's own kernel."""
    if not 0 <= call.dropout_p <= 1:
        raise ValueError(
            f"scaled_dot_product_attention: dropout_p must be in [0, 1], got {call.dropout_p}"
        )
    q, mask = call.query, call.attn_mask
    return (
        call.dropout_p > 0
        and q.is_floating_point()
        and all(t.dim() >= 2 and t.numel() and t.dtype == q.dtype for t in call.inputs)
        and (mask is None or mask.dtype in (torch.bool, torch.float32, q.dtype))
    )


def lacks_cpu_kernel(call: Attention) -> bool:
    """Whether `sdpa_kernel` left only back ends that a GPU has. The CPU's flash has no dropout."""
    cuda: Any = torch.backends.cuda
    if not _private.TensorBase.is_cpu.__get__(call.query) or cuda.math_sdp_enabled():
        return False
    if cuda.flash_sdp_enabled():
        return call.dropout_p > 0
    return bool(cuda.mem_efficient_sdp_enabled() or cuda.cudnn_sdp_enabled())


def _additive(mask: torch.Tensor | None, dtype: torch.dtype) -> torch.Tensor | None:
    if mask is None or mask.dtype != torch.bool:
        return mask
    return torch.zeros_like(mask, dtype=dtype).masked_fill(~mask, -math.inf)


def run_math(call: Attention) -> torch.Tensor:
    """PyTorch's own, whose ordinary dropout comes back to the block."""
    result: torch.Tensor = _private.math_attention(
        *call.inputs,
        _additive(call.attn_mask, call.query.dtype),
        call.dropout_p,
        call.is_causal,
        scale=call.scale,
        enable_gqa=call.enable_gqa,
    )[0]
    return result


def _kept_scale(backend: str, p: float, dtype: torch.dtype) -> float:
    with np.errstate(divide="ignore"):
        if backend == "flash":
            return float(np.float32(1) / (np.float32(1) - np.float32(p)))
        inverse = np.float32(1 / (1 - np.float64(np.float32(p))))
    return torch.tensor(float(inverse), dtype=dtype, device="cpu").item()


def _attend(call: Attention, backend: str, kept: torch.Tensor) -> torch.Tensor:
    """Autograd saves what it does for math attention, but one bit for each draw."""
    q, k, v = (t.float() for t in call.inputs)
    if q.shape[-3] != k.shape[-3]:
        k, v = (t.repeat_interleave(q.shape[-3] // t.shape[-3], -3) for t in (k, v))
    scale = 1 / math.sqrt(q.shape[-1]) if call.scale is None else call.scale
    scores = (q * scale) @ k.transpose(-2, -1)
    if call.attn_mask is not None:
        scores = scores.add_(_additive(call.attn_mask, scores.dtype))  # type: ignore[arg-type]
    if call.is_causal:
        scores = scores.add_(scores.new_full(scores.shape[-2:], -math.inf).triu_(1))
    weights = _operators.dropout_backward(_private.safe_softmax(scores, -1), kept, 0.0)
    y = (weights @ v) * _kept_scale(backend, call.dropout_p, call.query.dtype)
    result: torch.Tensor = y.to(call.query.dtype)
    return result


def result_strides(call: Attention, backend: str) -> list[int]:
    """The result's on the GPU. They decide a later mask, and whether a later view works."""
    q = call.query
    shape = (*q.shape[:-1], call.value.shape[-1])
    if backend == "efficient":
        by_token = [*([4] * (q.dim() - 3)), 2, 3, 1]
        return dense_strides(shape, by_token)
    like = torch.empty_strided(q.shape, q.stride(), device="meta")
    if shape[-1] % 8:
        # Flash pads its inputs, and gives a view of its padded result.
        like = torch.nn.functional.pad(like, (0, -shape[-1] % 8))
    return list(torch.empty_like(like).stride())


def laid_out(y: torch.Tensor, strides: list[int]) -> torch.Tensor:
    if list(y.stride()) == strides:
        return y
    return y.new_empty_strided(y.shape, strides).copy_(y)


def _check_efficient(call: Attention, whole: tuple[int, ...], torch_version: str) -> None:
    release = rules(torch_version)
    shares_a_head = whole[1] > 1 and call.key.stride(-3) == call.value.stride(-3) == 0
    takes_shortcut = shares_a_head and whole[2] % 32 == 1 and not call.needs_gradient
    if takes_shortcut and not release["attention_keeps_shared_heads"]:
        raise Irreproducible(
            "with one key head expanded, this release can take heads for queries; make the key "
            "contiguous, here and in the original program"
        )
    if whole[0] > _LARGEST_OLD_BATCH and not release["attention_takes_any_batch"]:
        raise Irreproducible(f"its batch is above {_LARGEST_OLD_BATCH}; split it")


def local_share(call: Attention) -> tuple[Attention, tuple[slice, ...]]:
    """This rank's share of a call on DTensors, and its batches and heads."""
    q = call.query
    regions = [_shards.leading_region(t, q) for t in call.inputs]
    group = q.shape[-3] // call.key.shape[-3]
    heads, key_heads = regions[0][-1], regions[1][-1]
    if (heads.start, heads.stop) != (group * key_heads.start, group * key_heads.stop):
        raise Irreproducible("a rank holds query heads without their key heads; shard both evenly")
    mask = call.attn_mask
    if mask is not None:
        mask = _shards.broadcast_share(mask, q, regions[0])
    query, key, value = map(_shards.unwrap, call.inputs)
    return dataclasses.replace(call, query=query, key=key, value=value, attn_mask=mask), regions[0]


def run(stream: Generator, call: Attention) -> Any:
    q = call.query
    backend = choose(call, stream.gpu, stream.torch_version)
    if backend is None:
        raise RuntimeError(
            "scaled_dot_product_attention: no back end that is enabled takes these inputs on "
            f"{stream.gpu or 'a GPU'} with PyTorch {stream.torch_version}"
        )
    if backend == "math":
        return run_math(call)

    batch = (1,) * (4 - q.dim())
    whole = (*batch, *q.shape[:-1], call.key.shape[-2])
    increment = 32 * whole[0] * whole[1] if backend == "flash" else math.prod(whole)
    if backend == "cudnn":
        raise Irreproducible(_AVOID_CUDNN, increment)
    if in_function_transform():
        raise Irreproducible("torch.func cannot follow its mask; use torch.autograd", increment)
    if backend == "efficient":
        _check_efficient(call, whole, stream.torch_version)
    sharded = any(map(_shards.is_dtensor, call.inputs))
    share, region = local_share(call) if sharded else (call, ())
    start = stream.offset
    try:
        mask = stream.attention_dropout_mask(
            whole, call.dropout_p, backend=backend, region=(slice(None),) * len(batch) + region
        )
        y = _attend(share, backend, torch.from_numpy(mask).to(share.query.device))
    except NotImplementedError as reason:
        stream.offset = start
        raise Irreproducible(str(reason), increment) from None
    except BaseException:
        stream.offset = start
        raise
    strides = result_strides(call, backend)
    if not sharded:
        return laid_out(y, strides)
    shape = (*q.shape[:-1], call.value.shape[-1])
    y = laid_out(y, dense_strides(y.shape, strides))
    return _shards.wrap_like(y, q, dense_strides(shape, strides), shape)
