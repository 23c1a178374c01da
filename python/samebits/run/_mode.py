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
from ._place import CPU, HOST, card_in, first_card, holder, mark
from ._policy import Policy


class _Plan:
    """What the mode has worked out about an operator."""

    __slots__ = ("call", "handler", "is_ordinary", "is_view", "op")

    def __init__(self, op: OpOverload) -> None:
        self.op = op  # Kept alive, since its plan is found by its id.
        self.call = boxed(op)
        self.handler = handler_of(op)
        self.is_view = self.handler is plain and op.is_view
        self.is_ordinary = self.handler is plain and id(op) not in _arithmetic.PRODUCTS


_plans: dict[int, _Plan] = {}


class Mode(Policy):
    def _with_keywords(self, plan: _Plan, args: Sequence[Any], kwargs: Arguments) -> Any:
        device, pinned = kwargs.get("device"), kwargs.get("pin_memory")
        card = first_card(args)
        if plan.handler is whole:
            return whole(self, plan.op, args, kwargs, card)
        if device is None or device == CPU:
            card = first_card(kwargs.values()) if card is None else card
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
        if kwargs:
            return self._with_keywords(plan, args, kwargs)
        if not plan.is_ordinary:
            return plan.handler(self, op, args, {}, first_card(args))
        if plan.is_view and args[0].layout is torch.strided:
            return plan.call(*args)
        card = first_card(args)
        if card is None:
            return plan.call(*args)
        try:
            return mark(plan.call(*args), card)
        except RuntimeError as error:
            return mark(_arithmetic.retry(error, op, args, {}), card)


def _dispatches(kind: Any) -> bool:
    return kind.__torch_dispatch__ is not PLAIN_DISPATCH
