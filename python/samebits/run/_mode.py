"""The dispatch mode, which sees every operator, and is quick for ordinary ones."""

from collections.abc import Sequence
from typing import Any

import torch

from ..torch import _private
from ..torch._engine import PLAIN_DISPATCH
from ..torch._kernels import Arguments
from ..torch._private import OpOverload, boxed
from . import _arithmetic
from ._handlers import handler_of, plain, whole
from ._place import CPU, HOST, Base, card_in, first_card, holder, mark
from ._policy import Policy

_Tensor, _storage = torch.Tensor, Base.untyped_storage
_STRIDED, _FLOAT32 = torch.strided, torch.float32


class _Plan:
    """What the mode has worked out about an operator."""

    __slots__ = ("call", "handler", "is_ordinary", "is_product", "is_view", "op")

    def __init__(self, op: OpOverload) -> None:
        self.op = op  # Kept alive, since its plan is found by its id.
        self.call = boxed(op)
        self.handler = handler_of(op)
        self.is_view = self.handler is plain and op.is_view
        self.is_ordinary = self.handler is plain
        self.is_product = id(op) in _arithmetic.PRODUCTS


_plans: dict[int, _Plan] = {}


class Mode(Policy):
    def _with_device(self, plan: _Plan, args: Sequence[Any], kwargs: Arguments) -> Any:
        device, pinned = kwargs.get("device"), kwargs.get("pin_memory")
        if plan.handler is whole or device is None or device == CPU:
            card = first_card((*args, *kwargs.values()))
        else:
            card = card_in(device)
            if card is not None or device == HOST:
                kwargs["device"] = CPU
        if pinned:
            kwargs["pin_memory"] = False
        result = plan.handler(self, plan.op, args, kwargs, card)
        if pinned:
            holder(result).samebits_pinned = True
        return result

    def __torch_dispatch__(
        self,
        op: OpOverload,
        types: Sequence[type],
        args: Sequence[Any] = (),
        kwargs: Arguments | None = None,
    ) -> Any:
        if types and _private.FakeTensor not in types and any(map(_dispatches, types)):
            return NotImplemented  # The subclass goes first, and its plain tensors come back here.
        plan = _plans.get(id(op)) or _plans.setdefault(id(op), _Plan(op))
        if not kwargs:
            if plan.is_view and args[0].layout is _STRIDED:
                return plan.call(*args)
            kwargs = {}
        elif "device" in kwargs or kwargs.get("pin_memory"):
            return self._with_device(plan, args, kwargs)
        # What follows is first_card and mark, written out for a plain tensor.
        try:
            card = _storage(args[0]).samebits_card if type(args[0]) is _Tensor else None
        except (IndexError, NotImplementedError):
            card = None
        if card is None:
            card = first_card((*args, *kwargs.values()) if kwargs else args)
        if not plan.is_ordinary or (plan.is_product and args[0].dtype is not _FLOAT32):
            return plan.handler(self, op, args, kwargs, card)
        if card is None:
            return plan.call(*args, **kwargs)
        try:
            result = plan.call(*args, **kwargs)
        except RuntimeError as error:
            result = _arithmetic.retry(error, op, args, kwargs)
        if type(result) is _Tensor and result.layout is _STRIDED:
            _storage(result).samebits_card = card
            return result
        return mark(result, card)


def _dispatches(kind: Any) -> bool:
    return kind.__torch_dispatch__ is not PLAIN_DISPATCH
