"""PyTorch's stack of dispatch modes, changed in ways that Ctrl-C cannot leave half done."""

from collections.abc import Callable, Sequence
from typing import Any

from ._private import dispatch_modes, mode_count, pop_mode, push_mode


def set_stack(modes: Sequence[Any]) -> None:
    """It may be repeated. The caller must keep the present modes alive, or popping one crashes."""
    while (present := dispatch_modes()) != list(modes[: len(present)]):
        pop_mode(None)
    for mode in modes[len(present) :]:
        push_mode(mode)


def _unwind(count: int) -> None:
    while mode_count() > count:
        pop_mode(None)


def call_under(mode: Any, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    count = mode_count()
    try:
        try:
            push_mode(mode)
            return function(*args, **kwargs)
        finally:
            _unwind(count)
    except BaseException:
        _unwind(count)  # Again, in case Ctrl-C came during the first.
        raise


def call_without(mode: Any, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    modes = dispatch_modes()
    try:
        try:
            set_stack([other for other in modes if other is not mode])
            return function(*args, **kwargs)
        finally:
            set_stack(modes)
    except BaseException:
        set_stack(modes)  # Again, in case Ctrl-C came during the first.
        raise
