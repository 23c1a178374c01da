"""Fourier transforms in float16, which only CUDA has. They run in float32."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import torch

from .._changes import Changes
from .tensors import watching_cards

if TYPE_CHECKING:
    from .._scope import Scope

_WIDER = {torch.float16: torch.float32, torch.complex32: torch.complex64}
_NARROWER = {wide: narrow for narrow, wide in _WIDER.items()}


def _transform(
    scope: "Scope", original: Callable[..., Any], /, input: Any, *args: Any, **kwargs: Any
) -> Any:
    if getattr(input, "dtype", None) not in _WIDER or scope.card_of(input) is None:
        return original(input, *args, **kwargs)
    out = kwargs.pop("out", None)
    y = original(input.to(_WIDER[input.dtype]), *args, **kwargs)
    y = y.to(_NARROWER[y.dtype])
    return y if out is None else out.resize_(y.shape).copy_(y)


def install(changes: Changes) -> None:
    for kind in ("", "i", "r", "ir", "h", "ih"):
        for axes in ("", "2", "n"):
            changes.wrap(torch.fft, f"{kind}fft{axes}", _transform, watching_cards)
