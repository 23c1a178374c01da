"""The operators that PyTorch takes apart before a dispatch mode sees them.

On the CPU they all end in a plain `bernoulli_`, which is not what CUDA runs.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import torch

from ... import _core, _releases
from ..._gpus import find_gpu
from .._private import Key, OpOverload, boxed_for_key, schema
from . import attention, shards
from .attention_choice import Attention
from .errors import Irreproducible
from .kernels import FLOATS
from .local_view import check_device
from .schemas import Arguments
from .sources import CardSource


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
ATTENTION = attention.OPERATOR
RECURRENT = {
    getattr(getattr(_aten, name), overload)
    for name in ("lstm", "gru", "rnn_tanh", "rnn_relu")
    for overload in ("input", "data")
}
OPERATORS = frozenset({*DROPOUTS, ATTENTION, *RECURRENT})


def run_original(op: OpOverload, /, *args: Any, **kwargs: Any) -> Any:
    """Runs PyTorch's own kernel for one of `OPERATORS`."""
    return boxed_for_key(op)(Key.CompositeImplicitAutograd, *args, **kwargs)


def why_not(op: OpOverload) -> str:
    name = schema(op).name
    if "attention" in name:
        return "it is one of attention's own kernels; call scaled_dot_product_attention"
    if op in RECURRENT or "rnn" in name or "cudnn" in name:
        return (
            "cuDNN draws the dropout of an RNN from a stream of its own; put nn.Dropout between "
            "single layers, or set torch.backends.cudnn.enabled = False, here and in the original "
            "program"
        )
    return "samebits does not have this distribution"


def _empty_noise(x: torch.Tensor, by_channel: bool, torch_version: str) -> torch.Tensor:
    if not by_channel:
        follows = _releases.rules(torch_version)["noise_follows_layout"]
        layout = torch.preserve_format if follows else torch.contiguous_format
        return torch.empty_like(x, memory_format=layout)
    shape = (*x.shape[:2], *(1,) * (x.dim() - 2))
    return shards.empty_channels(x, shape) if shards.is_dtensor(x) else x.new_empty(shape)


def _unfused(x: torch.Tensor, p: float, kind: _Kind, torch_version: str) -> torch.Tensor:
    """The library's steps for this dropout, as operators that autograd can follow."""
    if x.dtype not in FLOATS:
        raise TypeError(f"dropout: x must be a real float tensor, got {x.dtype}")
    dtype = str(x.dtype).removeprefix("torch.")
    kept = _empty_noise(x, kind.by_channel, torch_version).bernoulli_(1 - p)
    factor, kept_shift, dropped_shift = _core.unfused_steps(torch_version, dtype, p, kind.alpha)
    multiply = x.mul_ if kind.in_place else x.mul
    if not kind.alpha:
        return multiply(kept.mul_(factor))
    shift = (kept * kept_shift).add_((1 - kept).mul_(dropped_shift))
    return multiply(kept.mul_(factor)).add_(shift)


def uses_cudnn(x: torch.Tensor, torch_version: str, gpu: str | None = None) -> bool:
    """Whether the GPU gives an RNN on x to cuDNN. An unknown card is taken for a recent one."""
    capability = find_gpu(gpu).capability if gpu else None
    takes = x.dtype != torch.bfloat16 or (
        _releases.rules(torch_version)["cudnn_rnn_takes_bfloat16"]
        and (capability is None or capability >= (8, 0))
    )
    return bool(takes and x.numel() and torch.backends.cudnn.enabled)


def _recurrent(
    op: OpOverload, named: Arguments, source: CardSource, original: Callable[[], Any]
) -> Any:
    x, version = next(iter(named.values())), source.stream.torch_version
    if not uses_cudnn(x, version, source.stream.gpu):
        return original()  # PyTorch's own layers, with ordinary dropout between them.
    if named["num_layers"] > 1:
        raise Irreproducible(why_not(op), source.cudnn_increment, seeds_cudnn=True)
    # One layer has no dropout, yet cuDNN is given a seed for it.
    result = run_original(op, *(named | {"dropout": 0.0}).values())
    source.skip(source.cudnn_increment)
    source.note_cudnn_seeded()
    return result


def run(op: OpOverload, named: Arguments, source: CardSource, original: Callable[[], Any]) -> Any:
    """Takes `op` apart as CUDA does. `original` runs PyTorch's kernel, where that does the same."""
    if op is ATTENTION:
        call = Attention(**named)
        for tensor in call.inputs:
            check_device(tensor)
        return attention.run(source, call) if attention.draws(call) else original()
    if op in RECURRENT:
        return _recurrent(op, named, source, original)
    kind = DROPOUTS[op]
    x, p = named["self" if kind.in_place else "input"], named["p"]
    if not (0 < p < 1 and x.numel()) or (kind.by_channel and x.dim() < 2):
        return original()  # Nothing is drawn, or it is an error.
    if not any(kind):
        return torch.native_dropout(x, p, True)[0]
    check_device(x)
    if shards.is_dtensor(x):
        shards.check_placements(x)
    return _unfused(x, p, kind, source.stream.torch_version)
