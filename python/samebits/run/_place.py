"""Which card a tensor is on. That is a mark on its storage, so views and `.data =` follow."""

import threading
from collections.abc import Iterable
from typing import Any

import numpy as np
import torch

from ..torch import _private
from ..torch._source import Source
from ._options import MOST_CARDS

Base = _private.TensorBase
Device = torch.device
NUMBERS = (int, np.integer)
#: As an argument of an operator this means "where the input is", since C++ passes it for that.
CPU = torch.device("cpu")
#: The CPU, when the script itself asks for it.
HOST = torch.device("cpu", 0)
CARDS = [torch.device("cuda", index) for index in range(MOST_CARDS)]

_INDEX = {device: index for index, device in enumerate(CARDS)}
_storage = Base.untyped_storage
_PLAIN = (torch.Tensor, torch.nn.Parameter)
_SEQUENCES = (list, tuple)
_BY_ROW = Base.values, Base.crow_indices, Base.col_indices
_BY_COLUMN = Base.values, Base.ccol_indices, Base.row_indices
_SPARSE_PARTS = {
    torch.sparse_coo: (_private.sparse_values, _private.sparse_indices),
    **dict.fromkeys((torch.sparse_csr, torch.sparse_bsr), _BY_ROW),
    **dict.fromkeys((torch.sparse_csc, torch.sparse_bsc), _BY_COLUMN),
}
_in_use: set[int] = set()


class _ThisThread(threading.local):
    card = 0
    #: In samebits' own kernels, tensors tell their real device.
    in_kernel = False
    #: The source of a draw that is being taken apart.
    source: Source | None = None
    #: The card of a dropout that torch.func is taking apart, whose noise is made from nothing.
    card_of_noise: int | None = None
    #: Whether PyTorch is making a draw that cannot be reproduced.
    standing_in = False
    #: Whether PyTorch is taking apart an operator on the CPU whose only draws are dropout's.
    in_dropout = False
    #: Whether autocast has dealt with the operator that is running.
    was_cast = False


here = _ThisThread()
# A default makes the mark a plain attribute to read.
setattr(torch.UntypedStorage, "samebits_card", None)  # noqa: B010


class _Nowhere:
    """Stands for the storage of a tensor that is never on a card."""

    samebits_card: int | None = None


def _unusual_holders(tensor: Any) -> list[Any]:
    with _private.without_subclasses():
        if isinstance(tensor, _private.FakeTensor) or tensor.is_mkldnn:
            return [_Nowhere()]
        if _private.is_transformed(tensor):
            return _unusual_holders(_private.untransformed(tensor))
        if hasattr(tensor, "__tensor_flatten__"):
            inner = (getattr(tensor, name) for name in tensor.__tensor_flatten__()[0])
            return _unusual_holders(next(t for t in inner if isinstance(t, Base)))
        if tensor.layout is torch.strided:
            return [_storage(tensor)]
        with _private.without_dispatch(), torch.no_grad():
            return [_storage(part(tensor)) for part in _SPARSE_PARTS[tensor.layout]]


def holder(tensor: Any) -> Any:
    """The storage that carries the mark."""
    if type(tensor) in _PLAIN:
        try:
            return _storage(tensor)
        except NotImplementedError:
            pass
    return _unusual_holders(tensor)[0]


def card_of(tensor: Any) -> int | None:
    """None is the host."""
    card: int | None = holder(tensor).samebits_card
    return card


def first_card(values: Iterable[Any]) -> int | None:
    card: int | None
    for value in values:
        kind = type(value)
        if kind in _SEQUENCES:
            card = first_card(value) if value and type(value[0]) is not int else None
        elif isinstance(value, Base):
            card = holder(value).samebits_card
        else:
            continue
        if card is not None:
            return card
    return None


def mark(value: Any, card: int | None) -> Any:
    """Puts a tensor, or those of a sequence, on a card without copying."""
    if type(value) in _PLAIN:
        try:
            _storage(value).samebits_card = card
            return value
        except NotImplementedError:
            pass
    if isinstance(value, Base):
        for storage in _unusual_holders(value):
            storage.samebits_card = card
    elif isinstance(value, _SEQUENCES):
        for item in value:
            mark(item, card)
    return value


def as_device(device: Any) -> torch.device:
    if type(device) is Device:
        return device
    # A build without CUDA cannot make a device from a number.
    return Device("cuda", int(device)) if isinstance(device, NUMBERS) else Device(device)


def card_in(device: torch.device) -> int | None:
    card = _INDEX.get(device)
    if card in _in_use:
        return card
    if device.type != "cuda":
        return None
    card = here.card if device.index is None else device.index
    if card not in _in_use and card >= (count := torch.cuda.device_count()):
        raise RuntimeError(
            f"samebits.run: invalid device ordinal: the script asks for cuda:{card}, and sees "
            f"{count} of them; pass --gpu-count {card + 1}, and check CUDA_VISIBLE_DEVICES"
        )
    _in_use.add(card)
    return card


def signal(device: Any) -> torch.device:
    """The form in which a device that the script named is passed to an operator."""
    device = as_device(device)
    card = card_in(device)
    if card is not None:
        return CARDS[card]
    return HOST if device.type == "cpu" else device
