"""Stand-ins that call a wrapper with PyTorch's own function, and then with the arguments."""

import functools
from collections.abc import Callable
from typing import Any

Wrapper = Callable[..., Any]


def wrapped(own: Any, wrapper: Wrapper) -> Any:
    return functools.wraps(own)(lambda *args, **kwargs: wrapper(own, *args, **kwargs))


class Builtin:
    """Stands for one of PyTorch's builtins. It equals that, since libraries keep tables of them."""

    def __init__(self, own: Any, wrapper: Wrapper) -> None:
        functools.update_wrapper(self, own)
        self._own, self._wrapper = own, wrapper

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        return self._wrapper(self._own, *args, **kwargs)

    def __eq__(self, other: object) -> bool:
        return other is self or other is self._own

    def __hash__(self) -> int:
        return hash(self._own)

    def __repr__(self) -> str:
        return repr(self._own)

    def __reduce__(self) -> Any:
        return self._own.__reduce__()
