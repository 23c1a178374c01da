from typing import Any, TypeVar

from ._interop import state_bytes
from ._types import ArrayLike

_Self = TypeVar("_Self", bound="GeneratorBase")


class GeneratorBase:
    """What every generator has."""

    _core: Any

    @property
    def seed(self) -> int:
        """The seed, from 0 to 2**64 - 1."""
        return int(self._core.seed())

    def manual_seed(self: _Self, seed: int) -> _Self:
        """Goes to the start of this seed's stream."""
        self._core.manual_seed(seed)
        return self

    def get_state(self) -> bytes:
        """The state, in the bytes in which the framework stores it."""
        return bytes(self._core.get_state())

    def set_state(self, state: ArrayLike) -> None:
        """Takes what `get_state()`, or the framework's own function for it, returned."""
        self._core.set_state(state_bytes(state))
