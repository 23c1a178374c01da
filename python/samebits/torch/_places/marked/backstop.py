"""Refuses a card's draw that reaches one of PyTorch's CPU kernels, where no mode has seen it."""

import functools
import weakref
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import torch

from ... import _private
from ..._changes import Changes, SharedChanges
from ..._draws.schemas import Arguments, bind, draws, is_random, name_of, operators_with_key
from ..._private import OpOverload, address
from ..._threads import current
from .marks import mark_of, tensors_in

if TYPE_CHECKING:
    from ..._facade.generators import CardGenerator
    from ..._scope import Scope

open_scopes: set["Scope"] = set()
#: By address, since a generator comes back from the dispatcher as another object.
card_generators: weakref.WeakValueDictionary[int, "CardGenerator"] = weakref.WeakValueDictionary()

_CPU_KERNEL = _private.KeySet(_private.Key.CPU)


def check(op: OpOverload, args: Sequence[Any], kwargs: Arguments) -> None:
    generator = bind(op, args, kwargs).get("generator")
    if generator is not None and address(generator) in card_generators:
        raise RuntimeError(
            f"samebits.torch cannot draw {name_of(op)} from a card's generator outside a scope; "
            "use it inside emulate() or replay()"
        )
    if generator is not None or not open_scopes or current() is not None:
        return
    # Such a thread loses the marks, and under emulate() any of its tensors may be a card's.
    is_emulating = any(scope.knows_devices for scope in list(open_scopes))
    if is_emulating or any(mark_of(t) >= 0 for t in tensors_in(args)):
        raise NotImplementedError(
            f"samebits.torch cannot reproduce {name_of(op)} in a thread or a task that is outside "
            "the scope; start that inside the scope, and a thread with threading.Thread"
        )


def _kernel(op: OpOverload, original: Any, /, *args: Any, **kwargs: Any) -> Any:
    if draws(op, bind(op, args, kwargs)):
        check(op, args, kwargs)
    return original.call_boxed(_CPU_KERNEL, *args, **kwargs)


@functools.cache
def _kernels() -> dict[OpOverload, Any]:
    drawing = (op for op in operators_with_key("CPU") if is_random(op))
    return {
        op: functools.partial(_kernel, op, torch.library.get_kernel(op, "CPU"))
        for op in drawing
        if not any(word in name_of(op) for word in ("attention", "sdp"))
    }


def _install(changes: Changes) -> None:
    for op, kernel in _kernels().items():
        changes.override(op, "CPU", kernel)


#: Each open scope holds these changes, and so does each generator of a card while it lives.
CHANGES = SharedChanges(_install)
