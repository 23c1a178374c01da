"""CUDA's own attention kernels without dropout, as `varlen_attn` and jagged tensors call them."""

import itertools
import math
from collections.abc import Iterator, Sequence
from typing import Any

import torch

from ... import _private
from ..._draws import blockwise
from ..._draws.blockwise import Scores, Tensor
from ..._draws.schemas import Arguments, bind
from ..._private import OpOverload

_FORWARD = _private.flash_attention, _private.efficient_attention
KERNELS = (*_FORWARD, _private.flash_attention_backward, _private.efficient_attention_backward)
_NOT_FOLLOWED = """
    dropout_p bias seqused_k seqlen_k alibi_slopes block_table window_size return_debug_mask
"""
#: The efficient kernel's values of `custom_mask_type`.
_FROM_TOP_LEFT, _FROM_BOTTOM_RIGHT = 1, 2


def takes(op: OpOverload, args: Sequence[Any], kwargs: Arguments) -> bool:
    given = map(bind(op, args, kwargs).get, _NOT_FOLLOWED.split())
    return not any(isinstance(value, Tensor) or value for value in given)


def _by_head(x: Tensor, tokens: slice, heads: int) -> Tensor:
    """One sequence of a tensor with the axes token, head and feature, in float32."""
    x = x.flatten(0, -3)[tokens].transpose(0, 1)[None].float()
    return x.repeat_interleave(heads // x.shape[1], 1)


def _store(x: Tensor, tokens: slice, by_head: Tensor) -> None:
    """The inverse of `_by_head`, which sums over the heads that it repeated."""
    x.flatten(0, -3)[tokens] = (
        torch.unflatten(by_head[0], 0, (x.shape[-2], -1)).sum(1).transpose(0, 1)
    )


def _ranges(x: Tensor, starts: Tensor | None) -> list[slice]:
    is_packed = starts is not None and starts.numel() > 0
    ends = starts.tolist() if is_packed else range(0, len(x) * x.shape[1] + 1, x.shape[1])  # type: ignore[union-attr]
    return list(itertools.starmap(slice, itertools.pairwise(ends)))


def _sequences(a: Arguments, scale: float) -> Iterator[tuple[slice, slice, Scores, Tensor]]:
    """For each sequence, its queries' and its keys' tokens, its scores and its values."""
    q, k, heads = a["query"], a["key"], a["query"].shape[-2]
    starts = [a.get(f"cum_seq_{name}", a.get(f"cu_seqlens_{name}")) for name in "qk"]
    left, right = (a.get(f"window_size_{side}") for side in ("left", "right"))
    left, right = (math.inf if size is None or size < 0 else size for size in (left, right))
    kind = a.get("custom_mask_type", _FROM_BOTTOM_RIGHT * a.get("is_causal", 0))
    for rows, keys in zip(_ranges(q, starts[0]), _ranges(k, starts[1]), strict=True):
        diagonal = 0 if kind == _FROM_TOP_LEFT else keys.stop - keys.start - rows.stop + rows.start
        window = diagonal - left, diagonal + (0 if kind else right)
        scores = Scores(_by_head(q, rows, heads) * scale, _by_head(k, keys, heads), None, *window)
        yield rows, keys, scores, _by_head(a["value"], keys, heads)


def _forward(op: OpOverload, a: Arguments, scale: float) -> tuple[Any, ...]:
    q = a["query"]
    y = q.new_zeros((*q.shape[:-1], a["value"].shape[-1]))
    logsumexp = q.new_zeros((*q.shape[:-1], 1), dtype=torch.float32)
    for rows, _, scores, values in _sequences(a, scale):
        _store(y, rows, blockwise.forward(scores, values))
        sums = values.new_empty((*scores.queries.shape[:3], 1))
        for block in scores.blocks():
            sums[block[:3]] = scores.of(block).logsumexp(-1, keepdim=True)
        _store(logsumexp, rows, sums)
    logsumexp = logsumexp.squeeze(-1).mT.contiguous()
    if op is _private.flash_attention:
        state, unused = (q.new_zeros(shape, dtype=torch.uint64) for shape in ((2,), ()))
        return y, logsumexp, state, unused, q.new_empty(0)
    seed, offset = q.new_zeros(2, dtype=torch.int64)
    return y, logsumexp, seed, offset, a["max_seqlen_q"] or q.shape[1], a["max_seqlen_k"] or 0


def _backward(op: OpOverload, a: Arguments, scale: float) -> tuple[Any, ...]:
    dy = next(iter(a.values()))
    dq, dk, dv = (a[name].new_zeros(a[name].shape) for name in ("query", "key", "value"))
    for rows, keys, scores, values in _sequences(a, scale):
        found = blockwise.backward(scores, values, _by_head(dy, rows, dy.shape[-2]), None, False)
        _store(dq, rows, found[0] * scale)
        _store(dk, keys, found[1])
        _store(dv, keys, found[2])
    return (dq, dk, dv) if op is _private.flash_attention_backward else (dq, dk, dv, None)


def run(op: OpOverload, args: Sequence[Any], kwargs: Arguments) -> tuple[Any, ...]:
    a = bind(op, args, kwargs)
    scale = 1 / math.sqrt(a["query"].shape[-1]) if a["scale"] is None else a["scale"]
    return (_forward if op in _FORWARD else _backward)(op, a, scale)
