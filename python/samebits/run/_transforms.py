"""Dropout under torch.func, which takes it apart with kernels of its own before any mode."""

import functools
from typing import Any

import torch

from ..torch import _composites, _private
from ..torch._overrides import Changes
from ..torch._private import OpOverload
from ._place import card_of
from ._policy import setting

_KEY = "FuncTorchDynamicLayerFrontMode"
_NO_KEYS = _private.KeySet(_private.Key.Undefined)


def _dropout(op: OpOverload, own: Any, x: torch.Tensor, p: float, train: bool) -> Any:
    card = card_of(x)
    is_fused = op is torch.ops.aten.dropout.default and train and 0 < p < 1 and x.numel() > 0
    with setting("card_of_noise", card):
        if is_fused and card is not None:
            return torch.native_dropout(x, p, train)[0]
        return own.call_boxed(_NO_KEYS, x, p, train)


def install(changes: Changes) -> None:
    override = changes.library()
    for op in _composites.DROPOUTS:
        override(op, _KEY, functools.partial(_dropout, op, torch.library.get_kernel(op, _KEY)))
