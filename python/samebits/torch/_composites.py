"""The operators that PyTorch takes apart before a dispatch mode sees them.

On the CPU they all end in a plain `bernoulli_`, which is not what CUDA runs.
"""

import math
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import torch
from torch._ops import OpOverload

from . import _shards
from ._errors import Irreproducible
from ._kernels import Arguments
from ._parts import check_device


class _Kind(NamedTuple):
    in_place: bool
    by_channel: bool
    alpha: bool


_aten = torch.ops.aten

DROPOUTS = {
    getattr(_aten, name + suffix).default: _Kind(bool(suffix), "feature" in name, "alpha" in name)
    for name in ("dropout", "feature_dropout", "alpha_dropout", "feature_alpha_dropout")
    for suffix in ("", "_")
}
_ATTENTION = _aten.scaled_dot_product_attention.default
_RECURRENT = {
    getattr(getattr(_aten, name), overload)
    for name in ("lstm", "gru", "rnn_tanh", "rnn_relu")
    for overload in ("input", "data")
}
OPERATORS = frozenset({*DROPOUTS, _ATTENTION, *_RECURRENT})

# Minus the value at which SELU saturates.
_SATURATION = 1.7580993408473766


def run_own(op: OpOverload, /, *args: Any, **kwargs: Any) -> Any:
    """Runs PyTorch's own kernel for one of `OPERATORS`."""
    return op._op_dk(torch._C.DispatchKey.CompositeImplicitAutograd, *args, **kwargs)


def why_not(op: OpOverload) -> str:
    name = op._schema.name
    if "attention" in name:
        return (
            "CUDA fuses dropout into attention, with another stream; select "
            "torch.nn.attention.sdpa_kernel(SDPBackend.MATH) here and in the original program"
        )
    if op in _RECURRENT or "rnn" in name or "cudnn" in name:
        return (
            "cuDNN draws the dropout of an RNN from a stream of its own; set dropout=0 and put "
            "nn.Dropout between single layers"
        )
    return "samebits does not have this distribution"


def _only_math_attention() -> bool:
    cuda: Any = torch.backends.cuda
    return not (
        cuda.flash_sdp_enabled() or cuda.mem_efficient_sdp_enabled() or cuda.cudnn_sdp_enabled()
    )


def _reciprocal(keep: float, dtype: torch.dtype, torch_version: str) -> float:
    """What the GPU multiplies by when it is asked to divide by `keep`."""
    major, minor = map(int, re.findall(r"\d+", torch_version)[:2])
    if (major, minor) >= (2, 10) or dtype == torch.float64:
        return 1 / keep
    return float(np.float32(1) / np.float32(keep))


def _empty_noise(x: torch.Tensor, by_channel: bool) -> torch.Tensor:
    if not by_channel:
        return torch.empty_like(x)
    shape = (*x.shape[:2], *(1,) * (x.dim() - 2))
    return _shards.empty_channels(x, shape) if _shards.is_dtensor(x) else x.new_empty(shape)


def _unfused(x: torch.Tensor, p: float, kind: _Kind, torch_version: str) -> torch.Tensor:
    kept = _empty_noise(x, kind.by_channel).bernoulli_(1 - p)
    multiply = x.mul_ if kind.in_place else x.mul
    if not kind.alpha:
        return multiply(kept.mul_(_reciprocal(1 - p, x.dtype, torch_version)))
    gain = 1 / math.sqrt((_SATURATION * _SATURATION * p + 1) * (1 - p))
    # The GPU adds a number to a 16-bit float in float32, where the CPU would round it first.
    wide = torch.promote_types(x.dtype, torch.float32)
    shift = (kept - 1).mul_(_SATURATION * gain).to(wide).add_(_SATURATION * gain * p).to(x.dtype)
    return multiply(kept.mul_(gain)).add_(shift)


def run(
    op: OpOverload,
    named: Arguments,
    torch_version: str,
    own: Callable[[], Any],
    on_unfused: Callable[[torch.Tensor], None],
) -> Any:
    """Takes `op` apart as CUDA does. `own` runs PyTorch's kernel, where that does the same."""
    if op not in DROPOUTS:
        if op is _ATTENTION and _only_math_attention():
            return own()
        raise Irreproducible(why_not(op))
    kind = DROPOUTS[op]
    x, p = named["self" if kind.in_place else "input"], named["p"]
    if not (named["train"] and 0 < p < 1 and x.numel()) or (kind.by_channel and x.dim() < 2):
        return own()  # Nothing is drawn, or it is an error.
    if not any(kind):
        return torch.native_dropout(x, p, True)[0]
    check_device(x)
    if _shards.is_dtensor(x):
        _shards.check_placements(x)
    on_unfused(x)
    return _unfused(x, p, kind, torch_version)
