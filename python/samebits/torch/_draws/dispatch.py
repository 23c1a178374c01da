"""Takes one of PyTorch's random operators apart, down to the kernels that draw from a source."""

from collections.abc import Sequence
from typing import Any

from .. import _private
from .._callers import calls_from
from .._modes import call_under
from .._private import OpOverload, boxed_for_key
from . import composites, kernels, samplers, shards
from .errors import Irreproducible
from .schemas import PLAIN_DISPATCH, Arguments, bind, composite_key, draws, is_random, tensors_of
from .sources import Source

KERNELS = kernels.KERNELS | samplers.KERNELS


def check_dtensor_is_whole() -> None:
    if calls_from(_private.DTENSOR_DISPATCH):
        raise Irreproducible(
            "a dispatch mode that was entered inside the block hides the DTensor; enter that mode "
            "first"
        )


def goes_to_a_subclass(named: Arguments) -> bool:
    """Such a tensor draws through its plain ones. A DTensor would lose its place in the whole."""
    return any(
        type(tensor).__torch_dispatch__ is not PLAIN_DISPATCH and not shards.is_dtensor(tensor)
        for tensor in tensors_of(named)
    )


def draw(source: Source, op: OpOverload, args: Sequence[Any], kwargs: Arguments) -> Any:
    """Runs a random operator below autograd, or raises Irreproducible."""
    named = bind(op, args, kwargs)
    for tensor in filter(shards.is_dtensor, tensors_of(named)):
        shards.check_placements(tensor)
    if op in KERNELS:
        source.check_has(op)
        return KERNELS[op](source, named)
    key = composite_key(op)
    if key is None:
        raise Irreproducible(composites.why_not(op))
    return call_under(Drawing(source), boxed_for_key(op), key, *args, **kwargs)


class Drawing(_private.BareMode):
    """While it is on the stack of modes, every draw is from one source."""

    def __init__(self, source: Source) -> None:
        super().__init__()
        self.source = source

    def draw(self, op: OpOverload, args: Sequence[Any], kwargs: Arguments) -> Any:
        return draw(self.source, op, args, kwargs)

    def __torch_dispatch__(
        self,
        op: OpOverload,
        types: Sequence[type],
        args: Sequence[Any] = (),
        kwargs: Arguments | None = None,
    ) -> Any:
        kwargs = kwargs or {}
        if is_random(op) and draws(op, bind(op, args, kwargs)):
            return self.draw(op, args, kwargs)
        return op(*args, **kwargs)
