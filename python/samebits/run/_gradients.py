"""A gradient is where its tensor is, at each place where a script can get hold of one.

Inside autograd it need not be: a few formulas make their result from nothing, and a number on the
host gets its gradient from a card.
"""

import functools
import weakref
from collections.abc import Callable
from typing import Any

import torch
from torch.autograd.function import BackwardCFunction
from torch.nn.parallel import DistributedDataParallel

from ._place import CARDS, CPU, Base, card_of, first_card, mark
from ._wrapping import wrapped


def _on(card: int | None, gradient: Any) -> Any:
    if not isinstance(gradient, Base) or card_of(gradient) == card:
        return gradient
    return gradient.to(CPU if card is None else CARDS[card])


def _beside(tensor: Any, gradient: Any) -> Any:
    return _on(card_of(tensor), gradient) if isinstance(tensor, Base) else gradient


def _stored(tensor: Any) -> Any:
    """Marked where it lies, since it may be a view of one of DDP's buckets."""
    gradient = Base.grad.__get__(tensor)
    if gradient is not None and card_of(gradient) != (card := card_of(tensor)):
        mark(gradient, card)
    return gradient


def _register_hook(own: Any, tensor: Any, hook: Callable[[Any], Any]) -> Any:
    # A module may move after its hook is registered, and a tensor may be gone before it runs.
    owner, card = weakref.ref(tensor), card_of(tensor)

    @functools.wraps(hook)
    def placed(gradient: Any) -> Any:
        alive = owner()
        gradient = _on(card if alive is None else card_of(alive), gradient)
        result = hook(gradient)
        return gradient if result is None else result

    return own(tensor, placed)


def _grad(own: Any, outputs: Any, inputs: Any, *args: Any, **kwargs: Any) -> Any:
    if isinstance(inputs, Base | torch.autograd.graph.GradientEdge):
        inputs = (inputs,)
    elif not isinstance(inputs, dict):
        inputs = tuple(inputs)
    gradients = own(outputs, inputs, *args, **kwargs)
    if isinstance(inputs, dict):
        return {name: _beside(inputs[name], gradients[name]) for name in inputs}
    return tuple(map(_beside, inputs, gradients))


def _forward(own: Any, function: type, /, *args: Any, **kwargs: Any) -> Any:
    """Notes where a custom function's results are. `own` is a class method, of Python or of C."""
    result = own.__get__(None, function)(*args, **kwargs)
    results = result if isinstance(result, tuple) else (result,)
    nodes = (t.grad_fn for t in results if isinstance(t, Base))
    node = next((node for node in nodes if node is not None), None)
    if isinstance(node, BackwardCFunction):
        vars(node).setdefault("samebits_cards", [first_card([each]) for each in results])
    return result


def _backward(own: Any, node: Any, *gradients: Any) -> Any:
    cards = getattr(node, "samebits_cards", None)
    return own(node, *(gradients if cards is None else map(_on, cards, gradients)))


def _boxed_backward(own: Any, node: Any, gradients: list[Any]) -> Any:
    """The list stays the only owner of the gradients, so that the function can free them early."""
    if (cards := getattr(node, "samebits_cards", None)) is not None:
        gradients[:] = map(_on, cards, gradients)
    return own(node, gradients)


def _register_comm_hook(own: Any, model: Any, state: object, hook: Callable[..., Any]) -> Any:
    @functools.wraps(hook)
    def placed(state: object, bucket: Any) -> Any:
        mark(bucket.buffer(), first_card(bucket.parameters()))
        return hook(state, bucket)

    return own(model, state, placed)


def install() -> None:
    grad = property(_stored, Base.grad.__set__, Base.grad.__delete__)
    setattr(torch.Tensor, "grad", grad)  # noqa: B010
    function: Any = torch.autograd.Function
    function.apply = classmethod(wrapped(vars(function)["apply"], _forward))
    for owner, name, wrapper in (
        (torch.Tensor, "register_hook", _register_hook),
        (torch.autograd, "grad", _grad),
        (BackwardCFunction, "apply", _backward),
        (DistributedDataParallel, "register_comm_hook", _register_comm_hook),
    ):
        setattr(owner, name, wrapped(getattr(owner, name), wrapper))
    if boxed := getattr(BackwardCFunction, "apply_boxed", None):  # Older releases have none.
        setattr(BackwardCFunction, "apply_boxed", wrapped(boxed, _boxed_backward))  # noqa: B010
