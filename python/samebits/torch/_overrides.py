"""What any engine needs changed in PyTorch, for the calls that no dispatch mode sees whole."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import torch

from . import _composites, _functions, _private
from ._engine import Engine
from ._errors import Irreproducible
from ._private import Key, OpOverload


class Changes:
    """Changes to PyTorch. Each is noted before it is made, so that Ctrl-C cannot lose one."""

    def __init__(self) -> None:
        self._undo: list[Callable[[], object]] = []

    def replace(self, owner: object, name: str, value: object) -> None:
        self._undo.append(functools.partial(setattr, owner, name, getattr(owner, name)))
        setattr(owner, name, value)

    def library(self) -> Callable[[OpOverload, str, Callable[..., Any]], None]:
        """A function that gives an operator of ATen's a kernel for a key."""
        # torch.library.Library keeps books that an interrupt would leave half written.
        library = _private.open_library("IMPL", "aten", "")
        self._undo.append(library.reset)

        def override(op: Any, key: str, kernel: Callable[..., Any]) -> None:
            library.impl(op.name(), key, kernel, False)

        return override

    def undo(self) -> None:
        """It may be repeated."""
        while self._undo:
            self._undo[-1]()
            self._undo.pop()


def _in_charge() -> Engine | None:
    engines = Engine.stack()
    return engines[-1].in_charge() if engines else None


def _composite(op: OpOverload, /, *args: Any, **kwargs: Any) -> Any:
    engine = _in_charge()
    if engine is None:
        return _composites.run_own(op, *args, **kwargs)
    return engine.run_composite(op, args, kwargs)


def _by_release(
    name: str, stand_in: Callable[..., Any], original: Callable[..., Any]
) -> Callable[..., Any]:
    """One of `_functions`, which follows the release of the engine in charge."""

    @functools.wraps(original)
    def function(*args: Any, **kwargs: Any) -> Any:
        if (engine := _in_charge()) is not None:
            try:
                return stand_in(engine.torch_version, original, *args, **kwargs)
            except Irreproducible as reason:
                engine.refuse_function(name, reason)
        return original(*args, **kwargs)

    return function


def _cond(op: Any, holds: Any, if_true: Any, if_false: Any, operands: Sequence[Any]) -> Any:
    return (if_true if holds else if_false)(*operands)


def _switch(op: Any, index: Any, branches: Sequence[Any], operands: Sequence[Any]) -> Any:
    return branches[int(index)](*operands)


def _while_loop(op: Any, holds: Any, body: Any, carried: Any, others: Any, **hints: Any) -> Any:
    while holds(*carried, *others):
        carried = body(*carried, *others)
    return tuple(carried)


def _scan(op: Any, combine: Any, first: Any, items: Any, additional_inputs: Any, **_: Any) -> Any:
    return _private.GENERIC_SCAN.get()(combine, first, items, additional_inputs=additional_inputs)


def _kernel(key: Any, op: Any, /, *args: Any, **kwargs: Any) -> Any:
    return op.py_kernels[key](*args, **kwargs)


# Their own rules for autograd need the compiler, which is off, and their own loops refuse modes.
_HIGHER_ORDER: dict[str, Callable[..., Any]] = {
    "cond": _cond,
    "switch": _switch,
    "while_loop": _while_loop,
    "scan": _scan,
    **dict.fromkeys(
        ("flex_attention", "map_impl", "associative_scan"),
        functools.partial(_kernel, Key.CompositeExplicitAutograd),
    ),
    "run_dtensor_rng_op": functools.partial(_kernel, Key.CUDA),
}


def _eagerly(own: Callable[..., Any]) -> Callable[..., Any]:
    def dispatch(op: Any, key: Any, /, *args: Any, **kwargs: Any) -> Any:
        name, modes = op.name(), _private.dispatch_modes()
        # The compiler is off for the threads that have no engine too.
        is_ours = isinstance(modes[-1], Engine) if modes else name != "run_dtensor_rng_op"
        if is_ours and name in _HIGHER_ORDER:
            return _HIGHER_ORDER[name](op, *args, **kwargs)
        return own(op, key, *args, **kwargs)

    return dispatch


def install(changes: Changes) -> None:
    # Compiled code has another stream. Without the stance, a function that is first called under a
    # mode would never be compiled afterwards.
    changes.replace(*_private.STANCE.slot, _private.STANCE_TYPE.get()("force_eager"))
    for flag in _private.MODE_FLAGS:
        changes.replace(*flag.slot, True)
    changes.replace(*_private.HOP_DISPATCH.slot, _eagerly(_private.HOP_DISPATCH.get()))
    for function, (name, stand_in) in _functions.STAND_INS.items():
        changes.replace(*function.slot, _by_release(name, stand_in, function.get()))

    override = changes.library()
    norm = torch.ops.aten.rms_norm.default
    original_norm = functools.partial(_composites.run_own, norm)
    for key in ("AutogradCPU", "AutogradCUDA"):
        override(norm, key, _by_release("rms_norm", _functions.rms_norm, original_norm))
        for op in _composites.OPERATORS:
            override(op, key, functools.partial(_composite, op))
