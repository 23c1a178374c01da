"""Sends PyTorch's random operators to a samebits stream. A subclass says which, if any."""

import contextlib
import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch

from . import _attention, _composites, _functions, _kernels, _private, _sampling, _shards
from ._attention_choice import Attention
from ._callers import in_function_transform, warn
from ._errors import Irreproducible
from ._kernels import Arguments
from ._private import Key, OpOverload, boxed_for_key, schema
from ._source import Source

KERNELS = _kernels.KERNELS | _sampling.KERNELS

_COMPOSITE_KEYS = (
    Key.CompositeImplicitAutograd,
    Key.CompositeExplicitAutograd,
    Key.CompositeExplicitAutogradNonFunctional,
)
PLAIN_DISPATCH = torch.Tensor.__torch_dispatch__


@functools.cache
def name_of(op: OpOverload) -> str:
    name: str = schema(op).name
    return name.removeprefix("aten::")


@functools.cache
def _defaults(op: OpOverload) -> Arguments:
    return {parameter.name: parameter.default_value for parameter in schema(op).arguments}


def bind(op: OpOverload, args: Sequence[Any], kwargs: Arguments) -> Arguments:
    defaults = _defaults(op)
    return {**defaults, **dict(zip(defaults, args, strict=False)), **kwargs}


def is_random(op: OpOverload) -> bool:
    return torch.Tag.nondeterministic_seeded in op.tags


def draws(op: OpOverload, named: Arguments) -> bool:
    """Whether an operator that is tagged as random draws with these arguments."""
    if op in _kernels.KERNELS or op in _composites.DROPOUTS:
        return True
    name = schema(op).name
    if name.endswith(("_backward", "::_fused_sdp_choice", "::_nested_tensor_softmax_with_shape")):
        return False
    switches = ("dropout", "dropout_p", "train", "training")
    return all(named[switch] for switch in switches if named.get(switch) is not None)


def tensors_of(named: Arguments) -> list[torch.Tensor]:
    return [value for value in named.values() if isinstance(value, torch.Tensor)]


def has_no_values(named: Arguments) -> bool:
    if _private.in_fake_mode():
        return True
    if named.get("device") is not None:
        return bool(named["device"].type == "meta")
    return any(t.is_meta or isinstance(t, _private.FakeTensor) for t in tensors_of(named))


def composite_key(op: OpOverload) -> Any:
    """The key of the kernel that builds `op` from other operators, if all devices share one."""
    if any(op.has_kernel_for_dispatch_key(key) for key in (Key.CPU, Key.CUDA)):
        return None
    return next((key for key in _COMPOSITE_KEYS if op.has_kernel_for_dispatch_key(key)), None)


class Engine(_private.BareMode):
    #: The start of each message.
    speaker = "samebits.torch"

    def __init__(self, torch_version: str, lenient: bool) -> None:
        super().__init__()
        self.torch_version = torch_version
        self._lenient = lenient
        self._warned: set[str] = set()

    # The base class also saves and restores flags of the whole process, which goes wrong when two
    # threads leave in the order that they came. _overrides sets those once.
    def __enter__(self) -> None:
        _private.push_mode(self)

    def __exit__(self, *exception: object) -> None:
        _private.pop_mode(None)

    @staticmethod
    def stack() -> list["Engine"]:
        """Outermost first. The stack of modes follows a backward pass to autograd's threads."""
        return [mode for mode in _private.dispatch_modes() if isinstance(mode, Engine)]

    # What a policy decides.

    def in_charge(self) -> "Engine | None":
        """The engine that takes this thread's calls, when this one is the innermost."""
        return self

    def source_of(self, named: Arguments) -> Source | None:
        """Where a call draws from, or None if it is PyTorch's."""
        raise NotImplementedError

    def way_out(self) -> str:
        """What to do about any draw that is refused."""
        raise NotImplementedError

    def draw_instead(self, source: Source, reason: Irreproducible, own: Callable[[], Any]) -> Any:
        """Lets PyTorch make a draw that cannot be reproduced."""
        raise NotImplementedError

    def within(self, source: Source) -> contextlib.AbstractContextManager[None]:
        """Surrounds the parts of a draw, which come back to this mode."""
        return self

    def inspect(self, op: OpOverload, named: Arguments) -> None:
        """Sees each draw that is about to be reproduced, to warn of it or to refuse it."""
        _functions.check_pipeline(self.torch_version)
        may_be_dropout = name_of(op).startswith("bernoulli") and named.get("generator") is None
        if may_be_dropout and in_function_transform():
            raise Irreproducible(
                "under torch.func it cannot be told from dropout, which CUDA draws in another way; "
                "use torch.autograd"
            )

    def on_plain_dropout(self, x: torch.Tensor) -> None:
        """Sees the input of each dropout."""

    def stands_for_a_card(self, named: Arguments) -> bool:
        return self.source_of(named) is not None

    # What all policies share.

    def warn_once(self, topic: str, message: str) -> None:
        if topic not in self._warned:
            self._warned.add(topic)
            warn(message, self.speaker)

    def refuse_function(self, name: str, reason: Irreproducible) -> None:
        """It returns if the installed release's function is to run instead."""
        problem = f"cannot reproduce {name}: {reason}"
        if not self._lenient:
            raise NotImplementedError(f"{self.speaker} {problem}. {self.way_out()}") from None
        self.warn_once(name, f"{problem}. The installed one runs, so later draws may not match")

    def _refuse(
        self, source: Source, op: OpOverload, reason: Irreproducible, own: Callable[[], Any]
    ) -> Any:
        problem = f"cannot reproduce {name_of(op)}: {reason}"
        if not self._lenient:
            raise NotImplementedError(f"{self.speaker} {problem}. {self.way_out()}") from None
        known = reason.increment is not None
        later = "and later draws are still" if known else "so later offsets no longer match"
        self.warn_once(
            f"unsupported {known}", f"{problem}. PyTorch draws it instead, {later} the GPU's"
        )
        result = self.draw_instead(source, reason, own)
        source.skip(reason.increment or 0)
        if reason.seeds_cudnn:
            source.note_cudnn_seeded()
        return result

    def run_composite(self, op: OpOverload, args: Sequence[Any], kwargs: Arguments) -> Any:
        """Runs an operator that PyTorch takes apart differently on the CPU and on CUDA."""
        named = bind(op, args, kwargs)
        stands_in = op is _composites.ATTENTION and self.stands_for_a_card(named)

        def own() -> Any:
            if stands_in:
                call = Attention(**named)
                if _attention.lacks_cpu_kernel(call):
                    return _attention.run_math(call)
            return _composites.run_own(op, *args, **kwargs)

        source = self.source_of(named) if draws(op, named) else None
        if source is None:
            return own()
        try:
            if op is _composites.ATTENTION:
                self.inspect(op, named)
            return _composites.run(op, named, source, own, self.on_plain_dropout)
        except Irreproducible as reason:
            return self._refuse(source, op, reason, own)

    def _reproduce(
        self, source: Source, op: OpOverload, args: Sequence[Any], kwargs: Arguments
    ) -> Any:
        named = bind(op, args, kwargs)
        for tensor in filter(_shards.is_dtensor, tensors_of(named)):
            _shards.check_placements(tensor)
        self.inspect(op, named)
        if op in KERNELS:
            if op is torch.ops.aten.native_dropout.default:
                self.on_plain_dropout(named["input"])
            return KERNELS[op](source.stream, named)
        key = composite_key(op)
        if key is None:
            raise Irreproducible(_composites.why_not(op))
        with self.within(source):
            return boxed_for_key(op)(key, *args, **kwargs)

    def draw(self, source: Source, op: OpOverload, args: Sequence[Any], kwargs: Arguments) -> Any:
        """Runs a random operator that has reached the mode."""
        try:
            return self._reproduce(source, op, args, kwargs)
        except Irreproducible as reason:
            return self._refuse(source, op, reason, lambda: op(*args, **kwargs))
