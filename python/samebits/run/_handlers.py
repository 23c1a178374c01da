"""How each kind of operator carries the mark from its inputs to its results."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch

from ..torch import _composites, _layouts, _private
from ..torch._engine import composite_key, is_random, name_of
from ..torch._kernels import Arguments
from ..torch._overrides import Changes
from ..torch._private import Key, OpOverload, boxed, schema
from . import _arithmetic
from ._place import Base, card_of, first_card, here, mark
from ._policy import Policy, setting

Handler = Callable[[Policy, OpOverload, Sequence[Any], Arguments, int | None], Any]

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
#: Composite operators that make their first result "as the input", and at most copy into it.
_FROM_NOTHING = [
    _aten.pad_sequence.default,
    _private.pad_packed_sequence,
    *(
        getattr(_aten.linalg_matrix_rank, overload)
        for overload in ("default", "atol_rtol_tensor", "atol_rtol_float", "tol_tensor")
    ),
]


def plain(mode: Policy, op: OpOverload, args: Any, kwargs: Any, card: int | None) -> Any:
    if card is None:
        return boxed(op)(*args, **kwargs)
    return mark(_arithmetic.run(op, args, kwargs), card)


def _laid_out(mode: Policy, op: OpOverload, args: Any, kwargs: Any, card: int | None) -> Any:
    result = plain(mode, op, args, kwargs, card)
    if card is None:
        return result
    return mark(_layouts.follow(op, args, kwargs, result, mode.machine.torch_version), card)


def _random(mode: Policy, op: OpOverload, args: Any, kwargs: Any, card: int | None) -> Any:
    if name_of(op).endswith("_"):
        card = card_of(args[0])
    card = here.card_of_noise if card is None else card
    result = mode.run_random(op, args, kwargs, card)
    return result if card is None else mark(result, card)


def _written(mode: Policy, op: OpOverload, args: Any, kwargs: Any, card: int | None) -> Any:
    """C++ writes into tensors that it made "as the input". A script's number may be on a card."""
    result = boxed(op)(*args, **kwargs)
    if card is None or result is None:
        return result
    inputs = (value for value in args if not isinstance(value, Base) or value.dim())
    if first_card(result if type(result) is tuple else (result,)) is None:
        mark(result, first_card(inputs))
    return result


def _stays(mode: Policy, op: OpOverload, args: Any, kwargs: Any, card: int | None) -> Any:
    return boxed(op)(*args, **kwargs)


def _put(mode: Policy, op: OpOverload, args: Any, kwargs: Any, card: int | None) -> Any:
    """A tensor on the host may be indexed by one on a card."""
    return _written(mode, op, args, kwargs, card if card_of(args[2]) is not None else None)


def _renewed(mode: Policy, op: OpOverload, args: Any, kwargs: Any, card: int | None) -> Any:
    return mark(boxed(op)(*args, **kwargs), card)


def _each(mode: Policy, op: OpOverload, args: Any, kwargs: Any, card: int | None) -> Any:
    """The tensors of a foreach operator may be on several devices."""
    results = boxed(op)(*args, **kwargs)
    if card is not None:
        inputs = next(value for value in args if isinstance(value, list | tuple))
        for result, tensor in zip(results, inputs, strict=True):
            mark(result, card_of(tensor))
    return results


def _packed(mode: Policy, op: OpOverload, args: Any, kwargs: Any, card: int | None) -> Any:
    data, batch_sizes = boxed(op)(*args, **kwargs)
    return mark(data, card), batch_sizes


def _zeros(mode: Policy, op: OpOverload, args: Any, kwargs: Any, card: int | None) -> Any:
    """Autograd's zeros without memory turn into new tensors at each use, which have no mark."""
    return mark(_aten.zeros.default(*args, **kwargs), card)


def _of_batch_norm(mode: Policy, op: OpOverload, args: Any, kwargs: Any, card: int | None) -> Any:
    """The CPU's gradient is wrong for some channels_last batches of one, as instance norm makes."""
    if card is not None and len(args[1]) == 1:
        args = (args[0].contiguous(), args[1].contiguous(), *args[2:])
    return plain(mode, op, args, kwargs, card)


def _histogram(mode: Policy, op: OpOverload, args: Any, kwargs: Any, card: int | None) -> Any:
    """Only CUDA counts integers, as mixtures of experts do."""
    x, *others = args
    if card is None or x.is_floating_point():
        return plain(mode, op, args, kwargs, card)
    return mark(boxed(op)(x.double(), *others, **kwargs).to(x.dtype), card)


def _nothing(mode: Policy, op: OpOverload, args: Any, kwargs: Any, card: int | None) -> None:
    return None


def _all_strided(args: Sequence[Any]) -> bool:
    return not any(isinstance(t, Base) and (t.is_nested or t.layout is not _STRIDED) for t in args)


def _marked(op: OpOverload, /, *args: Any, **kwargs: Any) -> Any:
    result = _composites.run_own(op, *args, **kwargs)
    if (card := first_card(args[:1])) is not None:
        mark(result[0] if isinstance(result, tuple) else result, card)
    return result


def whole(mode: Policy, op: OpOverload, args: Any, kwargs: Any, card: int | None) -> Any:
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
    mode: Policy, op: OpOverload, args: Any, kwargs: Any, card: int | None
) -> Any:
    return (whole if _all_strided(args) else plain)(mode, op, args, kwargs, card)


def _custom(mode: Policy, op: OpOverload, args: Any, kwargs: Any, card: int | None) -> Any:
    """Its kernel may draw, so the mode stays on."""
    if card is None or not _all_strided(args):
        return plain(mode, op, args, kwargs, card)
    with mode:
        result = op.redispatch(_CPU_KERNEL, *args, **kwargs)
    return result if schema(op).is_mutable else mark(result, card)


def _of_samebits(mode: Policy, op: OpOverload, args: Any, kwargs: Any, card: int | None) -> Any:
    with setting("in_kernel", True):
        return plain(mode, op, args, kwargs, card)


_BY_NAME: dict[str, Handler] = {
    "copy_": _stays,
    "index_put_": _put,
    "resize_as_": _stays,
    "set_": _stays,
    "record_stream": _nothing,
}
_BY_OVERLOAD: dict[OpOverload, Handler] = {
    _aten.histc.default: _histogram,
    _aten.set_.default: _renewed,
    _aten.native_batch_norm_backward.default: _of_batch_norm,
    _private.pack_sequence: _packed,
    _private.index_put: _put,
    _private.lazy_zeros: _zeros,
}


def handler_of(op: OpOverload) -> Handler:
    name = name_of(op)
    if op in _composites.OPERATORS or composite_key(op) is Key.CompositeImplicitAutograd:
        has_others = any(map(op.has_kernel_for_dispatch_key, _OTHER_LAYOUTS))
        return _whole_if_strided if has_others else whole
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
    return _laid_out if op in _layouts.RULES else plain


def install(changes: Changes) -> None:
    override = changes.library()
    for op in _FROM_NOTHING:
        override(op, "AutogradCPU", functools.partial(_marked, op))
