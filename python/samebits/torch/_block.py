"""The dispatch mode that sends PyTorch's random operators to a samebits stream."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch._ops import OpOverload
from torch.utils._python_dispatch import TorchDispatchMode, _get_current_dispatch_mode_stack

from .._generator import Generator
from . import _attention, _composites, _kernels, _sampling, _shards
from ._attention_choice import Attention
from ._callers import calls_from, in_function_transform, warn
from ._errors import Irreproducible
from ._kernels import Arguments
from ._release import ReleaseCheck
from ._watch import watch

KERNELS = _kernels.KERNELS | _sampling.KERNELS

_Key = torch._C.DispatchKey
_COMPOSITE_KEYS = (
    _Key.CompositeImplicitAutograd,
    _Key.CompositeExplicitAutograd,
    _Key.CompositeExplicitAutogradNonFunctional,
)
_PLAIN_DISPATCH = torch.Tensor.__torch_dispatch__


def _data_loading_calls() -> int:
    return calls_from("torch.utils.data.")


def _name(op: OpOverload) -> str:
    return op._schema.name.removeprefix("aten::")


def _bind(op: OpOverload, args: Sequence[Any], kwargs: Arguments) -> Arguments:
    parameters = op._schema.arguments
    named = {parameter.name: parameter.default_value for parameter in parameters}
    named.update(zip((parameter.name for parameter in parameters), args, strict=False))
    return named | kwargs


def _draws(op: OpOverload, named: Arguments) -> bool:
    """Whether an operator that is tagged as random draws with these arguments."""
    if op in _kernels.KERNELS or op in _composites.DROPOUTS:
        return True
    name = op._schema.name
    if name.endswith(("_backward", "::_fused_sdp_choice", "::_nested_tensor_softmax_with_shape")):
        return False
    switches = ("dropout", "dropout_p", "train", "training")
    return all(named[switch] for switch in switches if named.get(switch) is not None)


def _is_default(generator: Any) -> bool:
    # The CPU's default generator, once named, is one that the original program used on its CPU.
    cards: Any = torch.cuda.default_generators
    return generator is None or any(generator._cdata == own._cdata for own in cards)


def _tensors(named: Arguments) -> list[torch.Tensor]:
    return [value for value in named.values() if isinstance(value, torch.Tensor)]


def _has_no_values(named: Arguments) -> bool:
    if torch._C._get_dispatch_mode(torch._C._TorchDispatchModeKey.FAKE) is not None:
        return True
    if named.get("device") is not None:
        return bool(named["device"].type == "meta")
    return any(t.is_meta or isinstance(t, torch._subclasses.FakeTensor) for t in _tensors(named))


def _composite_key(op: OpOverload) -> torch._C.DispatchKey | None:
    """The key of the kernel that builds `op` from other operators, if all devices share one."""
    if any(op.has_kernel_for_dispatch_key(key) for key in (_Key.CPU, _Key.CUDA)):
        return None
    return next((key for key in _COMPOSITE_KEYS if op.has_kernel_for_dispatch_key(key)), None)


class Block(TorchDispatchMode):
    """The state of one `replay` block, or of one call that was given a samebits generator."""

    def __init__(
        self,
        stream: Generator,
        release: ReleaseCheck,
        *,
        lenient: bool = False,
        explicit: bool = False,
    ) -> None:
        super().__init__()
        self.stream = stream
        self.release = release
        self.on_host = False
        self._lenient = lenient
        self._explicit = explicit
        self._warned: set[str] = set()
        # A block may itself be opened by a data set.
        self._data_loading_calls = _data_loading_calls()

    # The base class also saves and restores flags of the whole process, which goes wrong when two
    # threads leave in the order that they came. _patches sets those once.
    def __enter__(self) -> "Block":
        torch._C._push_on_torch_dispatch_stack(self)
        return self

    def __exit__(self, *exception: object) -> None:
        torch._C._pop_torch_dispatch_stack(None)

    @staticmethod
    def current() -> "Block | None":
        """The innermost one. The stack of modes follows a backward pass to autograd's threads."""
        modes = reversed(_get_current_dispatch_mode_stack())
        return next((mode for mode in modes if isinstance(mode, Block)), None)

    @contextlib.contextmanager
    def suspended(self) -> Iterator[None]:
        before, self.on_host = self.on_host, True
        try:
            yield
        finally:
            self.on_host = before

    @contextlib.contextmanager
    def entered(self) -> Iterator[None]:
        outer = Block.current()
        # What this block leaves to PyTorch must not be caught by the one around it.
        with outer.suspended() if outer else contextlib.nullcontext(), self:
            yield

    def warn_once(self, topic: str, message: str) -> None:
        if topic not in self._warned:
            self._warned.add(topic)
            warn(message)

    def _takes(self, named: Arguments) -> bool:
        return (
            not self.on_host
            and _is_default(named.get("generator"))
            and not _has_no_values(named)
            and _data_loading_calls() <= self._data_loading_calls
        )

    def _refuse(self, op: OpOverload, reason: Irreproducible, own: Callable[[], Any]) -> Any:
        problem = f"cannot reproduce {_name(op)}: {reason}"
        if self._lenient:
            known = reason.increment is not None
            self.warn_once(
                f"unsupported {known}",
                f"{problem}. PyTorch draws it instead, "
                + (
                    "and later draws are still the GPU's"
                    if known
                    else "so later offsets no longer match the GPU's"
                ),
            )
            with self.suspended(), watch.announced():
                result = own()
            self.stream.offset = (self.stream.offset + -(-(reason.increment or 0) // 4) * 4) % 2**64
            return result
        way_out = (
            "Pass a torch.Generator to let PyTorch draw it"
            if self._explicit
            else "If the original program drew it on its CPU, put it in samebits.torch.host(). "
            'With replay(..., unsupported="torch") PyTorch draws it'
        )
        raise NotImplementedError(f"samebits.torch {problem}. {way_out}") from None

    def run_composite(self, op: OpOverload, args: Sequence[Any], kwargs: Arguments) -> Any:
        """Runs an operator that PyTorch takes apart differently on the CPU and on CUDA."""

        named = _bind(op, args, kwargs)
        stands_in = op is _composites.ATTENTION and not self.on_host

        def own() -> Any:
            if stands_in:
                call = Attention(**named)
                if _attention.lacks_cpu_kernel(call):
                    return _attention.run_math(call)
            return _composites.run_own(op, *args, **kwargs)

        if not (_draws(op, named) and self._takes(named)):
            return own()
        if op is _composites.ATTENTION and not in_function_transform():
            self._warn_of_autocast()
        try:
            with self.release.around(_name(op)):
                return _composites.run(
                    op, named, self.stream, self.release, own, self._warn_of_ranks
                )
        except Irreproducible as reason:
            return self._refuse(op, reason, own)

    def _warn_of_ranks(self, x: torch.Tensor) -> None:
        if _shards.several_ranks() and not _shards.is_dtensor(x):
            self.warn_once(
                "ranks",
                "dropout on a plain tensor gives every rank the same mask, since its place in a "
                "whole is not known. Keep it a DTensor (use_local_output=False), or call "
                "samebits.dropout with global_shape and region",
            )

    def _warn_of_autocast(self) -> None:
        # Autocast is switched off by the time that an operator reaches a mode.
        with torch._C._RestorePythonTLSSnapshot():  # type: ignore[attr-defined]
            enabled = torch.is_autocast_enabled("cpu")
        if enabled:
            self.warn_once(
                "autocast",
                "CPU autocast picks other dtypes than CUDA's does, and the dtype changes masks and "
                "draws; cast explicitly to get the GPU's",
            )

    def _check_context(self, op: OpOverload, tensors: list[torch.Tensor]) -> None:
        for tensor in filter(_shards.is_dtensor, tensors):
            _shards.check_placements(tensor)
        if calls_from("torch.distributed.tensor._dispatch"):
            raise Irreproducible(
                "a dispatch mode that was entered inside the block hides the DTensor; enter that "
                "mode first"
            )
        may_be_dropout = op._schema.name.startswith("aten::bernoulli") and not self._explicit
        if may_be_dropout and in_function_transform():
            raise Irreproducible(
                "under torch.func it cannot be told from dropout, which CUDA draws in another way; "
                "use torch.autograd"
            )

    def _reproduce(self, op: OpOverload, args: Sequence[Any], kwargs: Arguments) -> Any:
        named = _bind(op, args, kwargs)
        tensors = _tensors(named)
        self._check_context(op, tensors)
        if op in KERNELS:
            if not self._explicit:
                self._warn_of_autocast()
            if op is torch.ops.aten.native_dropout.default:
                self._warn_of_ranks(named["input"])
            with self.release.around(_name(op)):
                return KERNELS[op](self.stream, named)
        key = _composite_key(op)
        if key is None:
            raise Irreproducible(_composites.why_not(op))
        with self:
            return op._op_dk(key, *args, **kwargs)

    def __torch_dispatch__(
        self,
        op: OpOverload,
        types: Sequence[type],
        args: Sequence[Any] = (),
        kwargs: Arguments | None = None,
    ) -> Any:
        kwargs = kwargs or {}
        if torch.Tag.nondeterministic_seeded not in op.tags:
            return op(*args, **kwargs)
        named = _bind(op, args, kwargs)
        if not _draws(op, named) and op is not _composites.ATTENTION:
            return op(*args, **kwargs)
        if not self._takes(named):
            with watch.announced():
                return op(*args, **kwargs)
        if op in _composites.OPERATORS:
            # They arrive whole where autograd is skipped, as in inference mode.
            with self:
                return self.run_composite(op, args, kwargs)
        if any(
            type(tensor).__torch_dispatch__ is not _PLAIN_DISPATCH
            and not _shards.is_dtensor(tensor)
            for tensor in _tensors(named)
        ):
            # The subclass goes first, and what it does with plain tensors comes back here.
            return NotImplemented
        try:
            return self._reproduce(op, args, kwargs)
        except Irreproducible as reason:
            return self._refuse(op, reason, lambda: op(*args, **kwargs))
