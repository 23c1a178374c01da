"""Opens a scope: the first to open changes PyTorch, and the last to close undoes that."""

from collections import abc

from . import _block, _saved_state, _threads
from ._changes import Changes, SharedChanges
from ._draws import overrides
from ._facade import (
    autocast,
    compilers,
    cuda,
    factories,
    fft,
    generators,
    legacy,
    parallel,
    storages,
    tensors,
)
from ._places.marked import backstop, from_nothing, gradients, mixed, mode
from ._scope import Scope

_FOR_ANY_SCOPE = SharedChanges(
    # These two go first, since they import what must see PyTorch's own functions.
    overrides.install,
    compilers.install,
    *(part.install for part in (_threads, mode, from_nothing, gradients, _block, _saved_state)),
    *(part.install for part in (autocast, generators, cuda, tensors, factories, fft)),
    *(part.install for part in (legacy, storages, parallel)),
    Changes.follow_imports,
)
_FOR_KNOWN_DEVICES = SharedChanges(
    *(part.install_for_known_devices for part in (autocast, compilers, cuda)),
    *(part.install_for_known_devices for part in (factories, legacy, mixed)),
)


def opened(scope: Scope) -> abc.Generator[None, None, None]:
    """The steps of a `with` statement."""
    needed = [backstop.CHANGES, _FOR_ANY_SCOPE, *[_FOR_KNOWN_DEVICES] * scope.knows_devices]
    entry = _threads.Entry(scope, covers_all_tasks=scope.knows_devices)

    def close() -> None:
        _threads.leave(entry)
        backstop.open_scopes.discard(scope)
        scope.generators.clear()
        for changes in reversed(needed):
            changes.release(entry)

    try:
        try:
            for changes in needed:
                changes.acquire(entry)
            backstop.open_scopes.add(scope)
            _threads.enter(entry, mode.Mode)
            yield
        finally:
            close()
    finally:
        close()  # Again, in case Ctrl-C came during the first.
    cuda.start_the_real_card()
