"""CUDA's autocast for marked tensors. PyTorch's own kernels skip whatever is really on the CPU."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch

from .._releases import rules
from ..torch import _composites, _private
from ..torch._engine import name_of
from ..torch._kernels import Arguments
from ..torch._overrides import Changes
from ..torch._private import Key, OpOverload, boxed, schema
from . import _autocast_table
from ._machine import Machine
from ._place import Base, card_of, first_card, here

#: It returns the arguments to call the operator with.
Policy = Callable[[OpOverload, Sequence[Any], Arguments], tuple[Sequence[Any], Arguments]]

_AUTOCAST = _private.KeySet(Key.AutocastCUDA)


def _is_cast(x: Any) -> bool:
    return (
        isinstance(x, Base)
        and x.is_floating_point()
        and x.dtype is not torch.float64
        and card_of(x) is not None
    )


def _cast(value: Any, dtype: torch.dtype) -> Any:
    if type(value) in (list, tuple):
        return [_cast(item, dtype) for item in value]
    return Base.to(value, dtype) if _is_cast(value) else value


def _lower(op: OpOverload, args: Any, kwargs: Any) -> Any:
    return _cast(args, torch.get_autocast_dtype("cuda")), kwargs


def _float32(op: OpOverload, args: Any, kwargs: Any) -> Any:
    return _cast(args, torch.float32), kwargs


def _float32_result(op: OpOverload, args: Any, kwargs: Any) -> Any:
    place = [argument.name for argument in schema(op).arguments].index("dtype")
    if _is_cast(args[0]) and len(args) <= place and kwargs.get("dtype") is None:
        kwargs["dtype"] = torch.float32
    return args, kwargs


def _widest(op: OpOverload, args: Any, kwargs: Any) -> Any:
    has_float32 = any(_is_cast(x) and x.dtype is torch.float32 for x in args)
    return (_float32 if has_float32 else _lower)(op, args, kwargs)


def _recurrent(op: OpOverload, args: Any, kwargs: Any) -> Any:
    version = Machine.current.torch_version
    follows = rules(version)["rnn_follows_autocast_dtype"]
    return _cast(args, torch.get_autocast_dtype("cuda") if follows else torch.float16), kwargs


def _rms_norm(op: OpOverload, args: Any, kwargs: Any) -> Any:
    widens = rules(Machine.current.torch_version)["autocast_widens_rms_norm"]
    return _float32(op, args, kwargs) if widens else (args, kwargs)


def _unsafe(op: OpOverload, args: Any, kwargs: Any) -> Any:
    raise RuntimeError(
        "binary_cross_entropy is unsafe to autocast, and PyTorch refuses it on CUDA; use "
        "binary_cross_entropy_with_logits"
    )


def _unknown(op: OpOverload, args: Any, kwargs: Any) -> Any:
    raise NotImplementedError(
        f"samebits.run does not know what PyTorch {torch.__version__}'s autocast does with "
        f"{name_of(op)}; call it outside autocast"
    )


POLICIES: dict[str, Policy] = {
    **dict.fromkeys(_autocast_table.LOWER.split(), _lower),
    **dict.fromkeys(_autocast_table.FLOAT32.split(), _float32),
    **dict.fromkeys(_autocast_table.FLOAT32_RESULT.split(), _float32_result),
    **dict.fromkeys(_autocast_table.WIDEST.split(), _widest),
    "binary_cross_entropy": _unsafe,
    "rms_norm": _rms_norm,
}


def _kernel(op: OpOverload, policy: Policy, /, *args: Any, **kwargs: Any) -> Any:
    before = here.was_cast
    with _private.excluding(_AUTOCAST):
        try:
            here.was_cast = True
            on_host = first_card(args) is None
            cast, kwargs = (args, kwargs) if on_host else policy(op, args, kwargs)
            return boxed(op)(*cast, **kwargs)
        finally:
            here.was_cast = before


def _recurrent_kernel(op: OpOverload, /, *args: Any) -> Any:
    """PyTorch casts cuDNN's RNN as a whole, and its own layers product by product."""
    machine, x = Machine.current, args[0]
    if _is_cast(x) and _composites.uses_cudnn(x, machine.torch_version, machine.gpu):
        return _kernel(op, _recurrent, *args)
    return op.redispatch(_private.KeySet(Key.AutogradCPU), *args)


def operators() -> list[OpOverload]:
    """Those of ATen's that the installed PyTorch casts."""
    names = [name.partition("::") for name in _private.operators_with_key("AutocastCUDA")]
    overloads = [name.partition(".") for space, _, name in names if space == "aten"]
    return [getattr(getattr(torch.ops.aten, op), form or "default") for op, _, form in overloads]


def install(changes: Changes) -> None:
    override = changes.library()
    for op in {*operators(), torch.ops.aten.rms_norm.default}:
        policy = POLICIES.get(name_of(op), _unknown)
        override(op, "AutocastCUDA", functools.partial(_kernel, op, policy))
    for op in _composites.RECURRENT:
        override(op, "AutocastCUDA", functools.partial(_recurrent_kernel, op))
