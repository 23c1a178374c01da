"""A gradient is where its tensor is, at each point where a program can get hold of one.

Inside autograd it need not be: a few formulas make their result from nothing, and a number on the
CPU gets its gradient from a card.
"""

import functools
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import torch
from torch.autograd.function import BackwardCFunction
from torch.nn.parallel import DistributedDataParallel

from ..._changes import Changes
from ..._threads import watching
from .marks import UNDECIDED, Base, mark_of, set_mark, signal_of

if TYPE_CHECKING:
    from ..._scope import Scope


def on(mark: int | None, gradient: Any) -> Any:
    """The gradient on the device of a tensor with this mark."""
    scope = watching()
    if scope is None or mark is None or not isinstance(gradient, Base):
        return gradient
    wanted, found = scope.effective(mark), scope.effective(mark_of(gradient))
    if wanted == UNDECIDED or scope.card_shown(wanted) == scope.card_shown(found):
        return gradient
    return Base.to(gradient, signal_of(wanted))


def _mark_if_tensor(value: Any) -> int | None:
    return mark_of(value) if isinstance(value, Base) else None


def _stored(tensor: Any) -> Any:
    """The gradient is marked where it lies, since it may be a view of one of DDP's buckets."""
    gradient = Base.grad.__get__(tensor)
    if gradient is not None and mark_of(gradient) != (mark := mark_of(tensor)):
        set_mark(gradient, mark)
    return gradient


def _register_hook(scope: "Scope", original: Any, tensor: Any, hook: Callable[[Any], Any]) -> Any:
    # A module may move after its hook is registered, and a tensor may be gone before it runs.
    owner, mark = weakref.ref(tensor), mark_of(tensor)

    @functools.wraps(hook)
    def on_its_device(gradient: Any) -> Any:
        alive = owner()
        gradient = on(mark if alive is None else mark_of(alive), gradient)
        result = hook(gradient)
        return gradient if result is None else result

    return original(tensor, on_its_device)


def _grad(
    scope: "Scope", original: Any, outputs: Any, inputs: Any, *args: Any, **kwargs: Any
) -> Any:
    if isinstance(inputs, Base | torch.autograd.graph.GradientEdge):
        inputs = (inputs,)
    elif not isinstance(inputs, dict):
        inputs = tuple(inputs)
    gradients = original(outputs, inputs, *args, **kwargs)
    if isinstance(inputs, dict):
        return {name: on(_mark_if_tensor(inputs[name]), gradients[name]) for name in inputs}
    return tuple(map(on, map(_mark_if_tensor, inputs), gradients))


@functools.cache
def _noting_results(original: Any) -> Any:
    """Notes where a custom function's results are. `original` is a class method."""

    def apply(function: type, /, *args: Any, **kwargs: Any) -> Any:
        result = original.__get__(None, function)(*args, **kwargs)
        results = result if isinstance(result, tuple) else (result,)
        nodes = (t.grad_fn for t in results if isinstance(t, Base))
        node = next((node for node in nodes if node is not None), None)
        if isinstance(node, BackwardCFunction) and watching():
            vars(node).setdefault("samebits_marks", list(map(_mark_if_tensor, results)))
        return result

    return classmethod(apply)


def _backward(scope: "Scope", original: Any, node: Any, *gradients: Any) -> Any:
    marks = getattr(node, "samebits_marks", None)
    return original(node, *(gradients if marks is None else map(on, marks, gradients)))


def _boxed_backward(scope: "Scope", original: Any, node: Any, gradients: list[Any]) -> Any:
    """The list stays the only owner of the gradients, so that the function can free them early."""
    if (marks := getattr(node, "samebits_marks", None)) is not None:
        gradients[:] = map(on, marks, gradients)
    return original(node, gradients)


def _register_comm_hook(
    scope: "Scope", original: Any, model: Any, state: object, hook: Callable[..., Any]
) -> Any:
    @functools.wraps(hook)
    def on_its_device(state: object, bucket: Any) -> Any:
        set_mark(bucket.buffer(), mark_of(bucket.parameters()[0]))
        return hook(state, bucket)

    return original(model, state, on_its_device)


def install(changes: Changes) -> None:
    changes.set(torch.Tensor, "grad", property(_stored, Base.grad.__set__, Base.grad.__delete__))
    function = torch.autograd.Function
    changes.set(function, "apply", _noting_results(vars(function)["apply"]))
    changes.wrap(torch.Tensor, "register_hook", _register_hook, watching)
    changes.wrap(torch.autograd, "grad", _grad, watching)
    changes.wrap(BackwardCFunction, "apply", _backward, watching)
    changes.wrap(DistributedDataParallel, "register_comm_hook", _register_comm_hook, watching)
    if hasattr(BackwardCFunction, "apply_boxed"):  # Older releases have none.
        changes.wrap(BackwardCFunction, "apply_boxed", _boxed_backward, watching)
