"""The script's CPU draws as the machine of --cpu makes them, under the release of --torch-version.

The state stays in PyTorch's own generators, so seeding, saving and restoring need no change.
"""

import math
import platform
import sys
import threading
from collections.abc import Callable, Sequence
from typing import Any

import torch

from .._releases import numbers, rules
from ..torch import _private
from ..torch._engine import bind, composite_key, draws, is_random, name_of
from ..torch._errors import Irreproducible
from ..torch._kernels import Arguments, normal_result, resize
from ..torch._parts import Part, memory_order
from ..torch._private import OpOverload
from ..torch._state import as_tensor
from ..torch_cpu import Generator
from ._place import here


def _fill(draw: Callable[..., Any], part: Part, *parameters: object) -> None:
    draw(part.shape, *parameters, dtype=part.data.dtype, out=part.data)


def _in_memory_order(tensor: torch.Tensor) -> Part:
    return Part.of(tensor).in_memory_order()


def _fill_normal(stream: Generator, tensor: torch.Tensor, mean: float, std: float) -> torch.Tensor:
    draw = stream.normal if tensor.is_contiguous() else stream.strided_normal
    std = std / math.sqrt(2) if tensor.is_complex() else std
    _fill(draw, Part.of(tensor).as_real().in_memory_order(), mean, std)
    return tensor


def _normal(stream: Generator, a: Arguments) -> torch.Tensor:
    mean, std = a["mean"], a["std"]
    result = normal_result(mean, std, a.get("out"))
    if not isinstance(std, torch.Tensor):
        return _fill_normal(stream, result, 0.0, std).add_(mean)
    if std.numel() and not std.min() >= 0:
        raise ValueError(f"normal: std must be at least 0, got {std.min().item()}")
    if not isinstance(mean, torch.Tensor):
        # With a std of 0, the library gives the mean as this machine and release round it.
        spare = Generator(0, stream.cpu, stream.torch_version)
        mean = spare.normal(1, mean, [0.0], dtype=result.real.dtype)[0]
    return _fill_normal(stream, result, 0.0, 1.0).mul_(std).add_(mean)


def _uniform_(stream: Generator, a: Arguments) -> Any:
    _fill(stream.uniform, Part.of(a["self"]).as_real().in_memory_order(), a["from"], a["to"])
    return a["self"]


def _random_(stream: Generator, a: Arguments) -> Any:
    low = a.get("from", 0 if "to" in a else None)
    _fill(stream.randint, _in_memory_order(a["self"]), low, a.get("to"))
    return a["self"]


def _exponential_(stream: Generator, a: Arguments) -> Any:
    _fill(stream.exponential, _in_memory_order(a["self"]), a["lambd"])
    return a["self"]


def _fill_bernoulli(stream: Generator, tensor: torch.Tensor, p: Any) -> torch.Tensor:
    if isinstance(p, torch.Tensor):
        out, chances = Part.of(tensor), Part.of(p.expand(tensor.shape))
        order = memory_order(out.strides)
        _fill(stream.bernoulli, out.permute(order), chances.permute(order).data)
        return tensor
    has = rules(stream.torch_version)
    by_mkl = stream.cpu != "arm" and not has["cpu_without_mkl"]
    row_major = by_mkl or (here.in_dropout and not has["noise_follows_layout"])
    if row_major:
        return tensor.copy_(stream.bernoulli(tensor.shape, p, dtype=tensor.dtype))
    _fill(stream.bernoulli, _in_memory_order(tensor), p)
    return tensor


def _randperm(stream: Generator, a: Arguments) -> torch.Tensor:
    out = a["out"]
    dtype = torch.int64 if out.dtype == torch.bfloat16 else out.dtype
    permutation = stream.randperm(a["n"], dtype=dtype)
    return resize(out, permutation.shape).copy_(permutation)


def _multinomial(stream: Generator, a: Arguments) -> torch.Tensor:
    weights, out = Part.of(a["self"]).data.reshape(a["self"].shape), a.get("out")
    if out is not None and out.dtype != torch.int64:
        raise TypeError(f"multinomial: out must be int64, got {out.dtype}")
    order = memory_order(torch.empty_like(weights, device="meta").stride())
    indices: torch.Tensor = stream.multinomial(
        weights, a["num_samples"], a["replacement"], dim_order=order
    )
    return indices if out is None else resize(out, indices.shape).copy_(indices)


_aten = torch.ops.aten

_KERNELS: dict[object, Callable[[Generator, Arguments], object]] = {
    **{
        getattr(_aten.normal, form + suffix): _normal
        for form in ("Tensor_float", "float_Tensor", "Tensor_Tensor")
        for suffix in ("", "_out")
    },
    _aten.normal_.default: lambda stream, a: _fill_normal(stream, a["self"], a["mean"], a["std"]),
    _aten.uniform_.default: _uniform_,
    **{getattr(_aten.random_, form): _random_ for form in ("default", "to", "from")},
    _aten.exponential_.default: _exponential_,
    _aten.bernoulli_.float: lambda stream, a: _fill_bernoulli(stream, a["self"], a["p"]),
    _aten.bernoulli_.Tensor: lambda stream, a: _fill_bernoulli(stream, a["self"], a["p"]),
    _aten.bernoulli.out: lambda stream, a: _fill_bernoulli(
        stream, resize(a["out"], a["self"].shape), a["self"]
    ),
    _aten.randperm.generator_out: _randperm,
    _aten.multinomial.default: _multinomial,
    _aten.multinomial.out: _multinomial,
}


def this_machine() -> str | None:
    """Its kind, if samebits has that machine's numbers."""
    if sys.platform != "linux":
        return None
    has_avx = torch.backends.cpu.get_cpu_capability().startswith("AVX")
    return {"aarch64": "arm", "x86_64": "x86" if has_avx else "x86-baseline"}.get(
        platform.machine()
    )


class Host(_private.BareMode):
    """A mode that is on the stack only while a CPU draw is taken apart."""

    def __init__(self, stream: Generator, is_named: bool, refuse: Callable[[str], None]) -> None:
        """`is_named` is false if the user named only a release, and the machine is this one."""
        super().__init__()
        self.stream = stream
        self._lock = threading.Lock()
        self._refuse = refuse
        self._is_named = is_named
        is_installed = numbers(torch.__version__) == numbers(stream.torch_version)
        self._is_native = is_installed and this_machine() == stream.cpu

    def renew_lock(self) -> None:
        """A forked child has no thread that could release it."""
        self._lock = threading.Lock()

    def _reproduce(self, op: OpOverload, named: Arguments) -> Any:
        if op not in _KERNELS:
            raise Irreproducible("samebits does not have this distribution on the CPU")
        generator = named.get("generator") or torch.default_generator
        with self._lock:
            self.stream.set_state(generator.get_state())
            result = _KERNELS[op](self.stream, named)
            generator.set_state(as_tensor(self.stream.get_state()))
        return result

    def _is_as_installed(self, op: OpOverload, reason: Exception) -> bool:
        """Of the operators that samebits lacks on the CPU, only native_dropout has changed."""
        has_changed = (
            op is _aten.native_dropout.default
            and not rules(self.stream.torch_version)["cpu_without_mkl"]
        )
        return not (self._is_named or has_changed) and isinstance(reason, Irreproducible)

    def draw(self, op: OpOverload, args: Sequence[Any], kwargs: Arguments) -> Any:
        key = None if op in _KERNELS else composite_key(op)
        if key is not None:
            _private.push_mode(self)
            try:
                return _private.boxed_for_key(op)(key, *args, **kwargs)
            finally:
                _private.pop_mode(None)
        try:
            return self._reproduce(op, bind(op, args, kwargs))
        except (Irreproducible, NotImplementedError) as reason:
            if not (self._is_native or self._is_as_installed(op, reason)):
                self._refuse(
                    f"cannot reproduce {name_of(op)} for --cpu {self.stream.cpu} under PyTorch "
                    f"{self.stream.torch_version}: {reason}"
                )
        return op(*args, **kwargs)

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
