"""The policy of `replay`: every draw is the GPU's, unless it is known to be the host's."""

import contextlib
from collections import abc
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch

from .._generator import Generator
from . import _composites, _private, _shards
from ._callers import calls_from, in_function_transform
from ._doubts import Doubts
from ._engine import (
    KERNELS,
    PLAIN_DISPATCH,
    Engine,
    bind,
    draws,
    has_no_values,
    is_random,
    tensors_of,
)
from ._errors import Irreproducible
from ._kernels import Arguments
from ._owners import Owner
from ._private import OpOverload, address
from ._source import Source
from ._watch import watch


def _data_loading_calls() -> int:
    return calls_from("torch.utils.data.")


def _is_default(generator: Any) -> bool:
    # The CPU's default generator, once named, is one that the original program used on its CPU.
    cards: Any = torch.cuda.default_generators
    return generator is None or any(address(generator) == address(own) for own in cards)


def _open_blocks() -> list["Block"]:
    return [engine for engine in Engine.stack() if isinstance(engine, Block)]


def _choose(blocks: list["Block"]) -> "Block | None":
    index = Owner.choose([block.owner for block in blocks])
    return None if index is None else blocks[index]


class Block(Engine):
    """The state of one `replay` block, or of one call that was given a samebits generator."""

    def __init__(self, stream: Generator, *, lenient: bool = False, explicit: bool = False) -> None:
        super().__init__(stream.torch_version, lenient)
        self.stream = stream
        self.source = Source(stream)
        self.owner = Owner()
        self.doubts = Doubts(stream.torch_version)
        self._hosts: list[Owner] = []
        # It overrules them, for as long as no other task can run.
        self._on_host: bool | None = None
        self._other_modes: list[Any] | None = None
        self._explicit = explicit
        # A block may itself be opened by a data set.
        self._data_loading_calls = _data_loading_calls()

    @staticmethod
    def current() -> "Block | None":
        return _choose(_open_blocks())

    def close(self) -> None:
        """Takes it off the stack, wherever it is there and however often. It may be repeated."""
        self.owner.close()
        # The list also keeps each mode alive, without which popping one crashes.
        modes = _private.dispatch_modes()
        if self._other_modes is None:
            self._other_modes = [mode for mode in modes if mode is not self]
        while self in _private.dispatch_modes():
            _private.pop_mode(None)
        for mode in self._other_modes[len(_private.dispatch_modes()) :]:
            _private.push_mode(mode)

    def _in_host(self) -> bool:
        return any(host.covers_this_task() for host in self._hosts)

    @property
    def on_host(self) -> bool:
        return self._in_host() if self._on_host is None else self._on_host

    @on_host.setter
    def on_host(self, value: bool) -> None:
        self._on_host = None if value == self._in_host() else value

    def hosting(self) -> abc.Generator[None, None, None]:
        """The steps of `host()`, which leaves the block's other tasks as they are."""
        host, before = Owner(), self._on_host
        try:
            self._hosts.append(host)
            self._on_host = None
            yield
        finally:
            host.close()
            self._hosts, self._on_host = [other for other in self._hosts if other.is_open], before

    @contextlib.contextmanager
    def suspended(self) -> Iterator[None]:
        before = self._on_host
        try:
            self._on_host = True
            yield
        finally:
            self._on_host = before

    def in_charge(self) -> "Block | None":
        return Block.current()

    def source_of(self, named: Arguments) -> Source | None:
        takes = (
            not self.on_host
            and _is_default(named.get("generator"))
            and not has_no_values(named)
            and _data_loading_calls() <= self._data_loading_calls
        )
        return self.source if takes else None

    def stands_for_a_card(self, named: Arguments) -> bool:
        return not self.on_host

    def way_out(self) -> str:
        if self._explicit:
            return "Pass a torch.Generator to let PyTorch draw it"
        return (
            "If the original program drew it on its CPU, put it in samebits.torch.host(). "
            'With replay(..., unsupported="torch") PyTorch draws it'
        )

    def refuse_function(self, name: str, reason: Irreproducible) -> None:
        if not self.on_host:
            super().refuse_function(name, reason)

    def draw_instead(self, source: Source, reason: Irreproducible, own: Callable[[], Any]) -> Any:
        with self.suspended(), watch.announced():
            return own()

    def on_plain_dropout(self, x: torch.Tensor) -> None:
        if _shards.several_ranks() and not _shards.is_dtensor(x):
            self.warn_once(
                "ranks",
                "dropout on a plain tensor gives every rank the same mask, since its place in a "
                "whole is not known. Keep it a DTensor (use_local_output=False), or call "
                "samebits.dropout with global_shape and region",
            )

    def _warn_of_autocast(self) -> None:
        # Autocast is switched off by the time that an operator reaches a mode.
        with _private.as_at_the_call():
            enabled = torch.is_autocast_enabled("cpu")
        if enabled:
            self.warn_once(
                "autocast",
                "CPU autocast picks other dtypes than CUDA's does, and the dtype changes masks and "
                "draws; cast explicitly to get the GPU's",
            )

    def inspect(self, op: OpOverload, named: Arguments) -> None:
        is_attention = op is _composites.ATTENTION
        if not is_attention and calls_from(_private.DTENSOR_DISPATCH):
            raise Irreproducible(
                "a dispatch mode that was entered inside the block hides the DTensor; enter that "
                "mode first"
            )
        if self._explicit:
            return
        super().inspect(op, named)
        if op in KERNELS or (is_attention and not in_function_transform()):
            self._warn_of_autocast()
        for doubt in self.doubts.about(op, named):
            self.warn_once(doubt, f"{doubt}. python -m samebits.run knows each tensor's device")

    def _handle(self, op: OpOverload, args: Sequence[Any], kwargs: Arguments) -> Any:
        named = bind(op, args, kwargs)
        if not draws(op, named) and op is not _composites.ATTENTION:
            return op(*args, **kwargs)
        if self.source_of(named) is None:
            with watch.announced():
                return op(*args, **kwargs)
        if op in _composites.OPERATORS:
            # They arrive whole where autograd is skipped, as in inference mode.
            with self:
                return self.run_composite(op, args, kwargs)
        if any(
            type(tensor).__torch_dispatch__ is not PLAIN_DISPATCH and not _shards.is_dtensor(tensor)
            for tensor in tensors_of(named)
        ):
            # The subclass goes first, and what it does with plain tensors comes back here.
            return NotImplemented
        return self.draw(self.source, op, args, kwargs)

    def __torch_dispatch__(
        self,
        op: OpOverload,
        types: Sequence[type],
        args: Sequence[Any] = (),
        kwargs: Arguments | None = None,
    ) -> Any:
        kwargs = kwargs or {}
        if not is_random(op):
            result = op(*args, **kwargs)
            self.doubts.see_result(op, args, result)
            return result
        below = [block for block in _open_blocks() if block is not self]
        if _choose([*below, self]) is not self:
            with watch.announced():
                return op(*args, **kwargs)
        with contextlib.ExitStack() as stack:
            # What this block leaves to PyTorch must not be caught by those around it.
            for block in below:
                stack.enter_context(block.suspended())
            return self._handle(op, args, kwargs)
