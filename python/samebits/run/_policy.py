"""The policy of a run: a draw is a card's if its tensor is on that card."""

import contextlib
import dataclasses
import os
import zlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch

from .._releases import rules
from ..torch import _attention, _composites, _layouts, _private, _shards
from ..torch._attention_choice import Attention, choose
from ..torch._callers import calls_from
from ..torch._engine import Engine, bind, draws, has_no_values, name_of
from ..torch._errors import Irreproducible
from ..torch._functions import check_pipeline
from ..torch._kernels import Arguments
from ..torch._parts import dense_strides
from ..torch._private import OpOverload
from ..torch._release import installed_rules
from ..torch._source import Source
from ._host import Host, this_machine
from ._machine import Machine, source_behind
from ._place import first_card, here


@contextlib.contextmanager
def setting(name: str, value: object) -> Iterator[None]:
    """Of this thread's."""
    before = getattr(here, name)
    try:
        setattr(here, name, value)
        yield
    finally:
        setattr(here, name, before)


def _check_generator(generator: torch.Generator | None, on_card: bool) -> None:
    if generator is not None and on_card == (source_behind(generator) is None):
        wanted, found = ("cuda", "cpu") if on_card else ("cpu", "cuda")
        raise RuntimeError(f"Expected a '{wanted}' device type for generator but found '{found}'")


class Policy(Engine):
    speaker = "samebits.run"

    def __init__(self, machine: Machine, lenient: bool, cpu: str | None) -> None:
        super().__init__(machine.torch_version, lenient)
        self.machine = machine
        is_installed = rules(self.torch_version) == installed_rules()
        kind = cpu or (None if is_installed else this_machine())
        self._host = None
        if kind is not None:
            stream = machine.draws.cpu_stream(kind, self.torch_version)
            self._host = Host(stream, cpu is not None, self._refuse_on_host)
        if self._host and hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._host.renew_lock)

    def _refuse_on_host(self, problem: str) -> None:
        if not self._lenient:
            raise NotImplementedError(f"{self.speaker} {problem}. {self.way_out()}") from None
        self.machine.draws.left_to_torch += 1
        self.warn_once("unsupported on the CPU", f"{problem}. This machine draws it instead")

    def refuse_function(self, name: str, reason: Irreproducible) -> None:
        super().refuse_function(name, reason)
        self.machine.draws.left_to_torch += 1

    def _run_on_host(self, op: OpOverload, args: Sequence[Any], kwargs: Arguments) -> Any:
        if self._host is None:
            return op(*args, **kwargs)
        with setting("in_kernel", True):
            return self._host.draw(op, args, kwargs)

    def _source(self, named: Arguments, card: int | None) -> Source | None:
        if here.standing_in or has_no_values(named):
            return None
        generator = named.get("generator")
        if here.source is not None:
            return here.source
        _check_generator(generator, card is not None)
        if card is None:
            return None
        return (
            self.machine.generator(card).source if generator is None else source_behind(generator)
        )

    def source_of(self, named: Arguments) -> Source | None:
        return self._source(named, first_card(named.values()))

    def stands_for_a_card(self, named: Arguments) -> bool:
        return first_card(named.values()) is not None

    def way_out(self) -> str:
        return "With --unsupported torch, PyTorch draws it"

    @contextlib.contextmanager
    def within(self, source: Source) -> Iterator[None]:
        with setting("source", source), self:
            yield

    def inspect(self, op: OpOverload, named: Arguments) -> None:
        check_pipeline(self.torch_version)
        shares_generator = rules(self.torch_version)["dtensor_shares_generator"]
        if not shares_generator and calls_from(_private.DTENSOR_DISPATCH, _private.DTENSOR_API):
            raise Irreproducible(
                f"PyTorch {self.torch_version} draws a DTensor from a generator of its own; draw a "
                "plain tensor and distribute it, here and in the original program"
            )
        if op is not _composites.ATTENTION:
            with _private.as_at_the_call():
                casts = torch.is_autocast_enabled("cpu")
            if casts:
                self.warn_once(
                    "autocast",
                    "the CPU's autocast also casts the tensors that stand for CUDA's, and a dtype "
                    'changes masks and draws; use torch.autocast("cuda") alone',
                )

    def draw_instead(self, source: Source, reason: Irreproducible, own: Callable[[], Any]) -> Any:
        """From a seed that follows from the stream, so that the CPU's generator does not move."""
        draws = self.machine.draws
        # cuDNN's masks differ from call to call while the offset stands still.
        turn = draws.left_to_torch if reason.increment == 0 else 0
        seed = zlib.crc32(source.stream.get_state(), turn)
        saved = torch.default_generator.get_state()
        try:
            torch.default_generator.manual_seed(seed)
            with setting("standing_in", True):
                result = own()
        finally:
            torch.default_generator.set_state(saved)
        draws.left_to_torch += 1
        if reason.increment is None:
            source.skip(4)
        return result

    def run_random(
        self, op: OpOverload, args: Sequence[Any], kwargs: Arguments, card: int | None
    ) -> Any:
        """Runs an operator that is tagged as random, below autograd."""
        named = bind(op, args, kwargs)
        if not draws(op, named):
            return op(*args, **kwargs)
        source, generator = self._source(named, card), named.get("generator")
        if source is None:
            if here.standing_in or has_no_values(named):
                return op(*args, **kwargs)
            stream = self._host.stream if self._host else None
            return self.machine.draws.on_host(
                name_of(op), named, stream, lambda: self._run_on_host(op, args, kwargs)
            )
        if generator is not None:
            # Its stream has been found. Were PyTorch to stand in, it would draw from this.
            args = [None if value is generator else value for value in args]
            kwargs = {name: None if v is generator else v for name, v in kwargs.items()}
        with (
            setting("in_kernel", True),
            self.machine.draws.on_card(name_of(op), card or 0, source) as draw,
        ):
            draw.result = self.draw(source, op, args, kwargs)
        return draw.result

    def _attend_on_each_rank(self, op: OpOverload, call: Attention) -> Any:
        """DTensor hands a fused kernel the local tensors, and shifts no offset for it."""
        share = _attention.local_share(call)[0]
        fields = (getattr(share, field.name) for field in dataclasses.fields(share))
        *args, scale, enable_gqa = fields
        y = self.run_composite(op, args, {"scale": scale, "enable_gqa": enable_gqa})
        shape = (*call.query.shape[:-1], call.value.shape[-1])
        return _shards.wrap_like(y, call.query, dense_strides(shape, y.stride()), shape)

    def run_composite(self, op: OpOverload, args: Sequence[Any], kwargs: Arguments) -> Any:
        card = first_card(args)
        if card is None or here.standing_in:
            with setting("in_dropout", True):
                return super().run_composite(op, args, kwargs)
        machine, named = self.machine, bind(op, args, kwargs)
        if op is _composites.ATTENTION:
            call = Attention(**named)
            if not _attention.draws(call):
                result = super().run_composite(op, args, kwargs)
                return _layouts.follow_attention(call, result, machine.gpu, machine.torch_version)
            if _shards.is_dtensor(call.query):
                if choose(call, machine.gpu, machine.torch_version) == "math":
                    return _attention.run_math(call)
                return self._attend_on_each_rank(op, call)
        elif "feature" in name_of(op) and _shards.is_dtensor(args[0]):
            # The noise is a DTensor of PyTorch's making, and the same on every device.
            return _composites.run_own(op, *args, **kwargs)
        with machine.draws.on_card(name_of(op), card, machine.generator(card).source) as draw:
            draw.result = super().run_composite(op, args, kwargs)
        return draw.result
