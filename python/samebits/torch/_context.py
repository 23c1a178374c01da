"""A context manager that Ctrl-C cannot leave open.

`contextlib.contextmanager` can be interrupted just after it enters and just before it leaves. Its
generator then waits to be collected, and a notebook keeps it alive through the traceback.
"""

import functools
import weakref
from collections.abc import Callable, Generator
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar

_P = ParamSpec("_P")
_T = TypeVar("_T")


class _Exit:
    """Gives a `with` statement an exit that closes the context when the statement drops it."""

    def __get__(
        self, context: "Context[Any] | None", kind: type["Context[Any]"]
    ) -> Callable[..., None]:
        if context is None:
            return kind.leave
        leave = functools.partial(context.leave)
        if context.steps is None:
            context.guard = weakref.ref(leave, lambda _: context.leave(GeneratorExit))
        return leave


class Context(AbstractContextManager[_T]):
    def __init__(self, start: Callable[[], Generator[_T, None, None]]) -> None:
        self._start = start
        self.steps: Generator[_T, None, None] | None = None
        self.guard: object = None

    def __enter__(self) -> _T:
        if self.steps is not None:
            raise RuntimeError("this scope is already open; make another to nest it")
        self.steps = self._start()
        try:
            return next(self.steps)
        except BaseException:
            self.leave(GeneratorExit)
            raise

    def leave(self, kind: type[BaseException] | None, *exception: object) -> None:
        if self.steps is not None:
            if kind is None:
                next(self.steps, None)
            self.steps.close()
        self.steps = self.guard = None

    if TYPE_CHECKING:

        def __exit__(self, *exception: object) -> None: ...

    else:
        __exit__ = _Exit()

    def __call__(self, function: Any) -> Any:
        @functools.wraps(function)
        def inside(*args: Any, **kwargs: Any) -> Any:
            with Context(self._start):
                return function(*args, **kwargs)

        return inside


def context(steps: Callable[_P, Generator[_T, None, None]]) -> Callable[_P, Context[_T]]:
    """As `contextlib.contextmanager`, but an exception reaches `steps` as GeneratorExit."""

    @functools.wraps(steps)
    def make(*args: _P.args, **kwargs: _P.kwargs) -> Context[_T]:
        return Context(functools.partial(steps, *args, **kwargs))

    return make
