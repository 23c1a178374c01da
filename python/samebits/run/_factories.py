"""The functions that make a tensor on a device, where the mode alone could not tell which."""

from typing import Any

import torch

from ..torch import _private
from ._place import CPU, Base, as_device, card_in, here, mark, signal
from ._tensors import parse_type
from ._wrapping import Builtin, Wrapper, wrapped

_FROM_DATA = (
    "tensor",
    "as_tensor",
    "asarray",
    *(f"sparse_{kind}_tensor" for kind in ("coo", "csr", "csc", "bsr", "bsc", "compressed")),
)
_LIKE = ("empty", "zeros", "ones", "full", "rand", "randn", "randint")
_NEW = ("empty", "empty_strided", "zeros", "ones", "full")
_LEGACY_TYPES = "Float Double Half BFloat16 Long Int Short Char Byte Bool"


def _with_signal(own: Any, /, *args: Any, **kwargs: Any) -> Any:
    if kwargs.get("device") is not None and not here.in_kernel:
        kwargs["device"] = signal(kwargs["device"])
    return own(*args, **kwargs)


def _default_device() -> Any:
    context = _private.DeviceContext.get()
    modes = (mode for mode in reversed(_private.function_modes()) if isinstance(mode, context))
    return next((mode.device for mode in modes), None)


def _from_data(own: Any, /, *args: Any, device: Any = None, **kwargs: Any) -> Any:
    """These fill their result where no mode sees it."""
    if own is Base.new_tensor and device is None:
        device = args[0].device
    device = _default_device() if device is None else device
    pinned = kwargs.pop("pin_memory", False)
    if device is None or here.in_kernel or as_device(device).type not in ("cpu", "cuda"):
        result = own(*args, device=device, **kwargs)
    else:
        result = own(*args, device=CPU, **kwargs)
        if signal(result.device) != signal(device):
            is_new_leaf = result.requires_grad and kwargs.get("requires_grad")
            result = (
                result.detach().to(device).requires_grad_() if is_new_leaf else result.to(device)
            )
    return result.pin_memory() if pinned else result


def _from_dlpack(own: Any, source: Any, *args: Any, **kwargs: Any) -> Any:
    if isinstance(source, Base) and source.is_cuda and not (args or kwargs):
        return source.detach()
    return own(source, *args, **kwargs)


def _wrapper_subclass(own: Any, /, *args: Any, **kwargs: Any) -> Any:
    card = None if kwargs.get("device") is None else card_in(as_device(kwargs["device"]))
    if card is None:
        return own(*args, **kwargs)
    result = own(*args, **kwargs | {"device": CPU})
    with _private.without_subclasses():
        Base.untyped_storage(result).samebits_card = card
    return result


def _legacy_type(name: str) -> type:
    """One such as torch.cuda.FloatTensor."""
    on_cpu = getattr(torch, name)

    class Meta(type):
        def __instancecheck__(cls, value: Any) -> bool:
            return isinstance(value, on_cpu) and value.is_cuda

        def __call__(cls, *args: Any, device: Any = None, **kwargs: Any) -> Any:
            return on_cpu(*args, **kwargs).cuda(device)

    members = {"dtype": on_cpu.dtype, "layout": torch.strided, "is_cuda": True, "is_sparse": False}
    return Meta(name, (), {"__module__": "torch.cuda", **members})


class _Constructor:
    """`torch.Tensor(3)`, which `torch.set_default_tensor_type` can place on a card."""

    def __init__(self) -> None:
        self._on_card = False

    def set_default_type(self, t: Any) -> None:
        on_card, dtype = parse_type(t)
        torch.set_default_dtype(dtype)
        if on_card != self._on_card:
            torch.set_default_device("cuda" if on_card else None)
        self._on_card = on_card

    def __call__(self, kind: type, /, *args: Any, **kwargs: Any) -> Any:
        # A mode would give the new tensor its Python object, of the wrong class.
        with _private.without_dispatch():
            result = Base.__new__(kind, *args, **kwargs)
        is_fresh = self._on_card and not (args and isinstance(args[0], Base))
        return mark(result, here.card) if is_fresh else result


def install() -> None:
    constructors = [own.__name__ for own in _private.DEVICE_CONSTRUCTORS.get()()]
    wrappers: dict[str, Wrapper] = {
        **{name: _with_signal for name in constructors if hasattr(torch, name)},
        **{f"{name}_like": _with_signal for name in _LIKE},
        "normal": _with_signal,
        "from_dlpack": _from_dlpack,
        **dict.fromkeys(_FROM_DATA, _from_data),
    }
    for name, wrapper in wrappers.items():
        setattr(torch, name, Builtin(getattr(torch, name), wrapper))
    torch.utils.dlpack.from_dlpack = vars(torch)["from_dlpack"]
    for name in _NEW:
        setattr(torch.Tensor, f"new_{name}", wrapped(getattr(Base, f"new_{name}"), _with_signal))
    setattr(torch.Tensor, "new_tensor", wrapped(Base.new_tensor, _from_data))  # noqa: B010
    make = _private.MAKE_WRAPPER
    setattr(*make.slot, staticmethod(wrapped(make.get(), _wrapper_subclass)))
    for name in _LEGACY_TYPES.split():
        setattr(torch.cuda, f"{name}Tensor", _legacy_type(f"{name}Tensor"))
    torch.nested.nested_tensor = wrapped(torch.nested.nested_tensor, _from_data)
    constructor = _Constructor()
    setattr(torch.Tensor, "__new__", staticmethod(constructor))  # noqa: B010
    torch.set_default_tensor_type = constructor.set_default_type
