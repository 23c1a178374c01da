"""The cards that the script sees, and their generators."""

import copyreg
import os
import secrets
import weakref
from collections.abc import Sequence
from typing import Any

import torch

from ..torch import _private
from ..torch._source import Source
from ..torch._state import as_tensor
from ._log import Draws
from ._options import MOST_CARDS, Options
from ._place import CARDS, as_device

_Own: Any = _private.GENERATOR.get()
_UNSEEDED = 67280421310721  # That of a new torch.Generator.

# A generator comes back from the dispatcher as another object, with the same address.
_sources: dict[int, Source] = {}


def source_behind(generator: torch.Generator) -> Source | None:
    return _sources.get(_private.address(generator))


class Machine:
    """There is one, which `install` makes."""

    current: "Machine"

    def __init__(self, options: Options, torch_version: str, draws: Draws) -> None:
        self.gpu = options.gpu
        self.torch_version = torch_version
        self.draws = draws
        self._count = options.gpu_count
        self.generators: dict[int, CardGenerator] = {}

    def count(self) -> int:
        """Scripts set the variables after they have started."""
        visible = os.environ.get("CUDA_VISIBLE_DEVICES")
        if visible is None:
            return self._count or min(int(os.environ.get("LOCAL_WORLD_SIZE", "1")), MOST_CARDS)
        listed = [name for name in visible.partition("-1")[0].split(",") if name.strip()]
        return min(len(listed), self._count or MOST_CARDS)

    def generator(self, card: int) -> "CardGenerator":
        if card not in self.generators:
            generator = CardGenerator(CARDS[card])
            generator.seed()
            self.generators.setdefault(card, generator)
        return self.generators[card]


class DefaultGenerators(Sequence[Any]):
    """`torch.cuda.default_generators`."""

    def __len__(self) -> int:
        return Machine.current.count()

    def __getitem__(self, index: Any) -> Any:
        return tuple(map(Machine.current.generator, range(len(self))))[index]


class _OfAnyDevice(type(_Own)):  # type: ignore[misc]
    def __instancecheck__(cls, value: object) -> bool:
        return type.__instancecheck__(_Own if cls is Generator else cls, value)

    def __subclasscheck__(cls, other: type) -> bool:
        return type.__subclasscheck__(_Own if cls is Generator else cls, other)

    def __eq__(cls, other: object) -> bool:
        return cls is other or {id(cls), id(other)} <= _KINDS

    def __hash__(cls) -> int:
        return hash(_Own)


class Generator(_Own, metaclass=_OfAnyDevice):  # type: ignore[misc]
    """Takes the place of `torch.Generator`, in pickles too."""

    __module__ = _Own.__module__

    def __new__(cls, device: Any = "cpu") -> Any:
        device = as_device(device)
        if device.type != "cuda":
            return _Own.__new__(_Own if cls is Generator else cls, device)
        if cls not in (Generator, CardGenerator):
            raise NotImplementedError(
                f"samebits.run cannot put {cls.__name__}, a subclass of torch.Generator, on "
                f"{device}; let it hold a torch.Generator instead"
            )
        return _Own.__new__(CardGenerator)


class CardGenerator(Generator):
    """A CPU generator whose address stands for a stream."""

    def __init__(self, device: Any) -> None:
        machine = Machine.current
        self._device = as_device(device)
        stream = machine.draws.stream(_UNSEEDED, machine.gpu, machine.torch_version)
        self.source = Source(stream)
        _sources[_private.address(self)] = self.source
        weakref.finalize(self, _sources.pop, _private.address(self)).atexit = False

    @property
    def device(self) -> torch.device:
        return self._device

    def manual_seed(self, seed: int) -> "CardGenerator":
        self.source.stream.manual_seed(seed)
        self.source.note_restart()
        return self

    def seed(self) -> int:
        return self.manual_seed(secrets.randbits(53)).initial_seed()

    def initial_seed(self) -> int:
        return self.source.stream.seed

    def get_state(self) -> torch.Tensor:
        return as_tensor(self.source.stream.get_state())

    def set_state(self, new_state: torch.Tensor) -> "CardGenerator":
        if isinstance(new_state, torch.Tensor) and new_state.is_cuda:
            raise TypeError(f"RNG state must be a torch.ByteTensor, got one on {new_state.device}")
        self.source.stream.set_state(new_state)
        self.source.note_restart()
        return self

    def get_offset(self) -> int:
        return self.source.stream.offset

    def set_offset(self, offset: int) -> "CardGenerator":
        self.source.stream.offset = offset
        self.source.note_restart()
        return self

    def clone_state(self) -> "CardGenerator":
        return CardGenerator(self._device).set_state(self.get_state())

    def graphsafe_get_state(self) -> "CardGenerator":
        return CardGenerator(self._device).graphsafe_set_state(self)

    def graphsafe_set_state(self, state: "CardGenerator") -> "CardGenerator":
        self.source = _sources[_private.address(self)] = state.source
        return self

    def philox_state(self, *arguments: object) -> None:
        raise NotImplementedError("samebits.run cannot run a kernel that takes a Philox state")

    def __reduce__(self) -> tuple[Any, ...]:
        state = self.initial_seed(), self.get_offset(), self.get_state()
        return Generator, (self._device,), state

    def __setstate__(self, state: tuple[int, int, torch.Tensor]) -> None:
        self.set_state(state[2])


_KINDS = {id(_Own), id(Generator), id(CardGenerator)}


def _reduce(generator: Any) -> Any:
    return Generator, *generator.__reduce__()[1:]


def install(machine: Machine) -> None:
    Machine.current = machine
    setattr(torch, "Generator", Generator)  # noqa: B010
    setattr(*_private.GENERATOR.slot, Generator)
    copyreg.pickle(_Own, _reduce)
