"""The dispatch mode, which carries the mark from an operator's inputs to its results."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch

from ..torch import _composites, _layouts, _private
from ..torch._engine import PLAIN_DISPATCH, composite_key, is_random, name_of
from ..torch._kernels import Arguments
from ..torch._overrides import Changes
from ..torch._private import Key, OpOverload, boxed, schema
from . import _arithmetic
from ._place import CPU, HOST, Base, card_in, card_of, first_card, here, holder, mark
from ._policy import Policy, setting

Handler = Callable[["Mode", OpOverload, Sequence[Any], Arguments, int | None], Any]

_aten = torch.ops.aten
_STRIDED = torch.strided
_CPU_KERNEL = _private.KeySet(Key.CPU)
_OTHER_LAYOUTS = (
    Key.NestedTensorCPU,
    Key.CompositeImplicitAutogradNestedTensor,
    Key.SparseCPU,
    Key.SparseCsrCPU,
)
_OWN_NAMESPACES = ("aten", "prim", "prims", "profiler")
#: Composite operators that can make their result without reading their input.
_FROM_NOTHING = [
    getattr(_aten.linalg_matrix_rank, overload)
    for overload in ("default", "atol_rtol_tensor", "atol_rtol_float", "tol_tensor")
]


def _plain(mode: "Mode", op: OpOverload, args: Any, kwargs: Any, card: int | None) -> Any:
    if card is None:
        return boxed(op)(*args, **kwargs)
    return mark(_arithmetic.run(op, args, kwargs), card)


def _laid_out(mode: "Mode", op: OpOverload, args: Any, kwargs: Any, card: int | None) -> Any:
    result = _plain(mode, op, args, kwargs, card)
    if card is None:
        return result
    return mark(_layouts.follow(op, args, kwargs, result, mode.machine.torch_version), card)


def _random(mode: "Mode", op: OpOverload, args: Any, kwargs: Any, card: int | None) -> Any:
    result = mode.run_random(op, args, kwargs, card)
    return result if card is None else mark(result, card)


def _written(mode: "Mode", op: OpOverload, args: Any, kwargs: Any, card: int | None) -> Any:
    """C++ writes into tensors that it made "as the input". A script's number may be on a card."""
    result = boxed(op)(*args, **kwargs)
    if card is None or result is None:
        return result
    inputs = (value for value in args if not isinstance(value, Base) or value.dim())
    if first_card(result if type(result) is tuple else (result,)) is None:
        mark(result, first_card(inputs))
    return result


def _stays(mode: "Mode", op: OpOverload, args: Any, kwargs: Any, card: int | None) -> Any:
    return boxed(op)(*args, **kwargs)


def _copy(mode: "Mode", op: OpOverload, args: Any, kwargs: Any, card: int | None) -> Any:
    result = boxed(op)(*args, **kwargs)
    if card is not None and getattr(holder(result), "samebits_unplaced", False):
        mark(result, card)
    return result


def _renewed(mode: "Mode", op: OpOverload, args: Any, kwargs: Any, card: int | None) -> Any:
    return mark(boxed(op)(*args, **kwargs), card)


def _each(mode: "Mode", op: OpOverload, args: Any, kwargs: Any, card: int | None) -> Any:
    """The tensors of a foreach operator may be on several devices."""
    results = boxed(op)(*args, **kwargs)
    if card is not None:
        inputs = next(value for value in args if isinstance(value, list | tuple))
        for result, tensor in zip(results, inputs, strict=True):
            mark(result, card_of(tensor))
    return results


def _packed(mode: "Mode", op: OpOverload, args: Any, kwargs: Any, card: int | None) -> Any:
    data, batch_sizes = boxed(op)(*args, **kwargs)
    return mark(data, card), batch_sizes


def _zeros(mode: "Mode", op: OpOverload, args: Any, kwargs: Any, card: int | None) -> Any:
    """Autograd's zeros without memory turn into new tensors at each use, which have no mark."""
    return mark(_aten.zeros.default(*args, **kwargs), card)


def _of_batch_norm(mode: "Mode", op: OpOverload, args: Any, kwargs: Any, card: int | None) -> Any:
    """The CPU's gradient is wrong for some channels_last batches of one, as instance norm makes."""
    if card is not None and len(args[1]) == 1:
        args = (args[0].contiguous(), args[1].contiguous(), *args[2:])
    return _plain(mode, op, args, kwargs, card)


def _nothing(mode: "Mode", op: OpOverload, args: Any, kwargs: Any, card: int | None) -> None:
    return None


def _all_strided(args: Sequence[Any]) -> bool:
    return not any(isinstance(t, Base) and (t.is_nested or t.layout is not _STRIDED) for t in args)


def _marked(op: OpOverload, /, *args: Any, **kwargs: Any) -> Any:
    return mark(_composites.run_own(op, *args, **kwargs), card_of(args[0]))


def _whole(mode: "Mode", op: OpOverload, args: Any, kwargs: Any, card: int | None) -> Any:
    """Composite operators arrive whole where autograd is skipped, as in inference mode."""
    with _private.as_at_the_call():
        casts = torch.is_autocast_enabled("cuda")
    # Autocast is off in a mode. The dispatcher switches it back when the mode returns.
    torch.set_autocast_enabled("cuda", casts and not here.was_cast)
    with mode:
        if op in _composites.OPERATORS:
            return mode.run_composite(op, args, kwargs)
        return (_marked if op in _FROM_NOTHING else _composites.run_own)(op, *args, **kwargs)


def _whole_if_strided(
    mode: "Mode", op: OpOverload, args: Any, kwargs: Any, card: int | None
) -> Any:
    return (_whole if _all_strided(args) else _plain)(mode, op, args, kwargs, card)


def _custom(mode: "Mode", op: OpOverload, args: Any, kwargs: Any, card: int | None) -> Any:
    """Its kernel may draw, so the mode stays on."""
    if card is None or not _all_strided(args):
        return _plain(mode, op, args, kwargs, card)
    with mode:
        result = op.redispatch(_CPU_KERNEL, *args, **kwargs)
    return result if schema(op).is_mutable else mark(result, card)


def _of_samebits(mode: "Mode", op: OpOverload, args: Any, kwargs: Any, card: int | None) -> Any:
    with setting("in_kernel", True):
        return _plain(mode, op, args, kwargs, card)


_BY_NAME: dict[str, Handler] = {
    "copy_": _copy,
    "resize_as_": _stays,
    "set_": _stays,
    "record_stream": _nothing,
}
_BY_OVERLOAD: dict[OpOverload, Handler] = {
    _aten.set_.default: _renewed,
    _aten.native_batch_norm_backward.default: _of_batch_norm,
    _private.pack_sequence: _packed,
    _private.lazy_zeros: _zeros,
}


def _handler(op: OpOverload) -> Handler:
    name = name_of(op)
    if op in _composites.OPERATORS or composite_key(op) is Key.CompositeImplicitAutograd:
        has_others = any(map(op.has_kernel_for_dispatch_key, _OTHER_LAYOUTS))
        return _whole_if_strided if has_others else _whole
    if op.namespace == "samebits":
        return _of_samebits
    if op.namespace not in _OWN_NAMESPACES and "c10d" not in op.namespace:
        return _custom
    if op in _BY_OVERLOAD or name in _BY_NAME:
        return _BY_OVERLOAD.get(op) or _BY_NAME[name]
    if is_random(op):
        return _random
    if op.namespace == "c10d":
        return _stays
    if schema(op).is_mutable and all(r.alias_info is not None for r in schema(op).returns):
        return _written
    if name.startswith("_foreach_"):
        return _each
    return _laid_out if op in _layouts.RULES else _plain


class _Plan:
    """What the mode has worked out about an operator."""

    __slots__ = ("call", "handler", "is_ordinary", "is_view", "op")

    def __init__(self, op: OpOverload) -> None:
        self.op = op  # Kept alive, since its plan is found by its id.
        self.call = boxed(op)
        self.handler = _handler(op)
        self.is_view = self.handler is _plain and op.is_view
        self.is_ordinary = self.handler is _plain and id(op) not in _arithmetic.PRODUCTS


_plans: dict[int, _Plan] = {}


class Mode(Policy):
    def _with_keywords(self, plan: _Plan, args: Sequence[Any], kwargs: Arguments) -> Any:
        device, pinned = kwargs.get("device"), kwargs.get("pin_memory")
        card = first_card(args)
        if plan.handler is _whole:
            return _whole(self, plan.op, args, kwargs, card)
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
        elif card is None and pinned is None and device == CPU and _is_filled(plan.op):
            holder(result).samebits_unplaced = True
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
        if plan.is_view and args[0].layout is _STRIDED:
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


def _is_filled(op: OpOverload) -> bool:
    """Whether it is a factory that C++ may mean for a card, as pad_sequence does its padding.

    Python's own calls say whether to pin, except for `torch.Tensor(3)`, which is an `empty`.
    """
    return name_of(op) in ("full", "zeros", "ones")


def install(changes: Changes) -> None:
    override = changes.library()
    for op in _FROM_NOTHING:
        override(op, "AutogradCPU", functools.partial(_marked, op))
