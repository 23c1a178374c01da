"""A generator to pass to PyTorch as `generator=`."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import torch

from .._generator import Generator as Stream
from .._releases import nearest_known
from ._draws import dispatch, functions
from ._draws.errors import Irreproducible
from ._draws.schemas import Arguments, bind, has_no_values, name_of
from ._draws.sources import CardSource
from ._modes import call_under
from ._private import OpOverload
from ._release import installed, named_or_installed
from ._state import as_tensor, read_state, state_of


def replace_generator(
    kind: type, substitute: object, args: Sequence[Any], kwargs: dict[str, Any] | None
) -> tuple[Any, list[Any], dict[str, Any]]:
    """The argument of this kind, and the arguments with `substitute` in its place."""
    kwargs = kwargs or {}
    found = next((value for value in (*args, *kwargs.values()) if isinstance(value, kind)), None)
    if found is None:
        raise TypeError("a generator must be passed by itself, got one inside a container")
    return (
        found,
        [substitute if value is found else value for value in args],
        {name: substitute if value is found else value for name, value in kwargs.items()},
    )


class _Drawing(dispatch.Drawing):
    """Surrounds one call that was given a `Generator`."""

    def draw(self, op: OpOverload, args: Sequence[Any], kwargs: Arguments) -> Any:
        named = bind(op, args, kwargs)
        if has_no_values(named):
            return op(*args, **kwargs)
        if dispatch.goes_to_a_subclass(named):
            return NotImplemented
        try:
            dispatch.check_dtensor_is_whole()
            return super().draw(op, args, kwargs)
        except Irreproducible as reason:
            raise NotImplementedError(
                f"samebits.torch cannot reproduce {name_of(op)}: {reason}. Pass a torch.Generator "
                "to let PyTorch draw it"
            ) from None


class Generator:
    """What `generator()` returns. Its methods are those of a CUDA `torch.Generator`.

    It is not a `torch.Generator`, because PyTorch would draw from a subclass with its own kernels.
    It pickles and copies. Threads must not share one.
    """

    #: Where libraries that ask should draw. It also serves CUDA tensors, with the same bits.
    device = torch.device("cpu")

    def __init__(
        self,
        seed: int,
        gpu: str | None = None,
        *,
        offset: int = 0,
        torch_version: str | None = None,
    ) -> None:
        # A pickle names its release only later, so an unknown installed one fails at the first use.
        known = nearest_known(installed()) if torch_version is None else torch_version
        stream = Stream(seed, offset, gpu, known)
        self.gpu = stream.gpu
        self.torch_version = installed() if torch_version is None else stream.torch_version
        # A tensor, so that torch.compile sees each draw change it.
        with torch.inference_mode(False):
            self._state = state_of(stream)

    def _stream(self) -> Stream:
        return read_state(self._state, self.gpu, self.torch_version)

    @contextlib.contextmanager
    def _advancing(self) -> Iterator[Stream]:
        stream = self._stream()
        try:
            yield stream
        finally:
            self._state.copy_(state_of(stream))

    def manual_seed(self, seed: int) -> "Generator":
        """Sets the seed, and the offset to 0."""
        with self._advancing() as stream:
            stream.manual_seed(seed)
        return self

    def initial_seed(self) -> int:
        """The seed, from 0 to 2**64 - 1."""
        return self._stream().seed

    def get_offset(self) -> int:
        """The 32-bit words that each GPU thread has used."""
        return self._stream().offset

    def set_offset(self, offset: int) -> "Generator":
        """Sets the offset, a multiple of 4."""
        with self._advancing() as stream:
            stream.offset = offset
        return self

    def get_state(self) -> torch.Tensor:
        """The 16 bytes of `torch.cuda.get_rng_state()`."""
        return as_tensor(self._stream().get_state())

    def set_state(self, state: torch.Tensor | bytes) -> "Generator":
        """Takes what `get_state()` or `torch.cuda.get_rng_state()` returned."""
        with self._advancing() as stream:
            stream.set_state(state)
        return self

    @classmethod
    @torch.compiler.disable  # type: ignore[untyped-decorator]
    def __torch_function__(
        cls, function: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        self, args, kwargs = replace_generator(cls, None, args, kwargs)
        functions.check_caller(self.torch_version)
        with self._advancing() as stream:
            return call_under(_Drawing(CardSource(stream)), function, *args, **kwargs)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (0,), (self.gpu, self.torch_version, self._stream().get_state())

    def __setstate__(self, state: tuple[str | None, str, bytes]) -> None:
        self.gpu, self.torch_version, position = state
        self.set_state(position)

    def __repr__(self) -> str:
        return (
            f"samebits.torch.generator({self.initial_seed()}, {self.gpu!r}, "
            f"offset={self.get_offset()}, torch_version={self.torch_version!r})"
        )


Generator.__module__ = "samebits.torch"


def generator(
    seed: int, gpu: str | None = None, *, offset: int = 0, torch_version: str | None = None
) -> Generator:
    """Stands for `torch.Generator("cuda").manual_seed(seed)` on `gpu`, and needs no `replay`.

    Pass it as `generator=` to PyTorch's random functions, or to `dropout`. It fails
    `isinstance(g, torch.Generator)`. The arguments are as for `replay`.
    """
    return Generator(seed, gpu, offset=offset, torch_version=named_or_installed(torch_version))
