"""What Python sees of a tensor's device, and the methods that move it."""

import functools
from collections.abc import Sequence
from typing import Any

import torch

from ..torch import _private
from ._place import (
    CARDS,
    CPU,
    HOST,
    NUMBERS,
    Base,
    Device,
    as_device,
    card_of,
    here,
    holder,
    signal,
)

_NAMES = (str, *NUMBERS)
_real_device = Base.device.__get__
_parse_to = _private.PARSE_TO.get()


def _shown_card(tensor: Any) -> int | None:
    return None if here.in_kernel else card_of(tensor)


def _device(tensor: Any) -> Any:
    card = _shown_card(tensor)
    return _real_device(tensor) if card is None else CARDS[card]


def _get_device(tensor: Any) -> int:
    card = _shown_card(tensor)
    return int(Base.get_device(tensor)) if card is None else card


def _naming_the_device(args: Sequence[Any], kwargs: dict[str, Any]) -> tuple[Any, ...]:
    """The arguments of `to` by position, beginning with the device if they have one."""
    if not args and kwargs.get("device") is not None:
        args = (kwargs.pop("device"),)
    elif not args and "tensor" in kwargs:
        args = (kwargs.pop("tensor"),)
    if args and isinstance(args[0], Base):
        return (args[0].device, args[0].dtype, *args[1:])
    return (as_device(args[0]), *args[1:]) if args and isinstance(args[0], _NAMES) else tuple(args)


def _to(tensor: Any, *args: Any, **kwargs: Any) -> Any:
    if not here.in_kernel:
        args = _naming_the_device(args, kwargs)
    if here.in_kernel or not args or type(args[0]) is not Device:
        return Base.to(tensor, *args, **kwargs)
    card = card_of(tensor)
    origin, target = HOST if card is None else CARDS[card], signal(args[0])
    if target == origin:
        return Base.to(tensor, CPU, *args[1:], **kwargs)
    result = Base.to(tensor, target, *args[1:], **kwargs)
    if result.grad_fn is not None and result is not tensor and not result.is_meta:
        # Autograd sees a copy from the CPU to the CPU, and would leave the gradient where it is.
        result.grad_fn.register_hook(functools.partial(_send_back, origin))
    return result


def _send_back(origin: torch.device, gradients: Sequence[Any], unused: object) -> tuple[Any, ...]:
    return tuple(None if gradient is None else _to(gradient, origin) for gradient in gradients)


def _cuda(tensor: Any, device: Any = None, non_blocking: bool = False, **kwargs: Any) -> Any:
    device = as_device("cuda" if device is None else device)
    if device.type != "cuda":
        raise RuntimeError(f"Invalid device, must be cuda device, got {device}")
    return _to(tensor, device, **kwargs)


def _cpu(tensor: Any, memory_format: torch.memory_format = torch.preserve_format) -> Any:
    return _to(tensor, CPU, memory_format=memory_format)


def parse_type(kind: Any) -> tuple[bool, torch.dtype]:
    """Whether one such as torch.cuda.FloatTensor, or its name, is CUDA's, and its dtype."""
    name = kind if isinstance(kind, str) else f"{kind.__module__}.{kind.__name__}"
    on_cpu = name.replace(".cuda.", ".")
    return on_cpu != name, Base.type(torch.empty(0, device=CPU), on_cpu).dtype


def _type(tensor: Any, dtype: Any = None, non_blocking: bool = False, **kwargs: Any) -> Any:
    if dtype is None:
        name = Base.type(tensor)
        return name if _shown_card(tensor) is None else name.replace("torch.", "torch.cuda.")
    if isinstance(dtype, torch.dtype):
        return Base.type(tensor, dtype, **kwargs)
    on_card, dtype = parse_type(dtype)
    device = CPU if not on_card else tensor.device if tensor.is_cuda else "cuda"
    return _to(tensor, device, dtype, **kwargs)


def _new(tensor: Any, *args: Any, device: Any = None, **kwargs: Any) -> Any:
    return _to(Base.new(tensor, *args, **kwargs), tensor.device if device is None else device)


def _numpy(tensor: Any, *, force: bool = False) -> Any:
    if _shown_card(tensor) is not None and not force:
        raise TypeError(
            f"can't convert {tensor.device} device type tensor to numpy. Use Tensor.cpu() to copy "
            "the tensor to host memory first."
        )
    return Base.numpy(_cpu(tensor) if force else tensor, force=force)


def _is_pinned(tensor: Any, device: object = None) -> bool:
    return getattr(holder(tensor), "samebits_pinned", False)


def _pin_memory(tensor: Any, device: object = None) -> Any:
    if tensor.is_cuda:
        raise RuntimeError(f"cannot pin '{tensor.type()}' only dense CPU tensors can be pinned")
    if not _is_pinned(tensor):
        tensor = tensor.clone()
        holder(tensor).samebits_pinned = True
    return tensor


def _parse_module_to(*args: Any, **kwargs: Any) -> Any:
    args = _naming_the_device(args, kwargs)
    return _parse_to(*args, **kwargs)


def install() -> None:
    members: dict[str, Any] = {
        "device": property(_device),
        "is_cuda": property(lambda tensor: _device(tensor).type == "cuda"),
        "is_cpu": property(lambda tensor: _device(tensor).type == "cpu"),
        "get_device": _get_device,
        "to": _to,
        "cuda": _cuda,
        "cpu": _cpu,
        "type": _type,
        "type_as": lambda tensor, other: _to(tensor, other),
        "new": _new,
        "numpy": _numpy,
        "is_pinned": _is_pinned,
        "pin_memory": _pin_memory,
        "record_stream": lambda tensor, stream: None,
    }
    for name, member in members.items():
        if not isinstance(member, property):
            member.__name__, member.__qualname__ = name, f"Tensor.{name}"
        setattr(torch.Tensor, name, member)
    setattr(torch, "get_device", _get_device)  # noqa: B010
    setattr(*_private.PARSE_TO.slot, _parse_module_to)
    # A lazy module's parameters allow these, and know them by identity.
    _private.LAZY_METHODS.get().extend([_to, _cuda, _cpu])
