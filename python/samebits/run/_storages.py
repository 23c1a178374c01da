"""A storage keeps its card in a copy, in another process and in a file, which then says cuda:0."""

from collections.abc import Callable, Sequence
from multiprocessing.reduction import ForkingPickler
from typing import Any

import torch
from torch.multiprocessing.reductions import reduce_storage

from ._place import as_device, card_in

_BEFORE_PYTORCHS_OWN = 1
_clone: Any = torch.UntypedStorage.clone
_to: Any = torch.UntypedStorage.to


def _placed(storage: Any, card: int | None) -> Any:
    storage.samebits_card = card
    return storage


def _location(storage: Any) -> str | None:
    card = storage.untyped().samebits_card
    return None if card is None else f"cuda:{card}"


def _restore(storage: Any, location: str) -> Any:
    return _placed(storage, card_in(as_device(location))) if location.startswith("cuda") else None


def _move(storage: Any, *, device: Any, non_blocking: bool = False) -> Any:
    device = as_device(device)
    if device.type not in ("cpu", "cuda") or storage.device.type != "cpu":
        return _to(storage, device=device, non_blocking=non_blocking)
    card = card_in(device)
    return storage if card == storage.samebits_card else _placed(_clone(storage), card)


def _cuda(storage: Any, device: Any = None, non_blocking: bool = False) -> Any:
    return _move(storage, device="cuda" if device is None else device)


def _rebuild(build: Callable[..., Any], arguments: Sequence[Any], card: int | None) -> Any:
    return _placed(build(*arguments), card)


def _reduce(storage: Any) -> Any:
    return _rebuild, (*reduce_storage(storage), storage.samebits_card)  # type: ignore[no-untyped-call]


def install() -> None:
    members: dict[str, Callable[..., Any]] = {
        "clone": lambda storage: _placed(_clone(storage), storage.samebits_card),
        "to": _move,
        "cuda": _cuda,
        "cpu": lambda storage: _move(storage, device="cpu"),
        "pin_memory": lambda storage, device=None: _clone(storage),
    }
    for name, member in members.items():
        setattr(torch.UntypedStorage, name, member)
    torch.serialization.register_package(_BEFORE_PYTORCHS_OWN, _location, _restore)
    ForkingPickler.register(torch.UntypedStorage, _reduce)
