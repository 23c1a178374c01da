"""Stand-ins for PyTorch's functions that seed, save and restore, which no dispatch mode sees.

They are installed for the whole process, and change nothing on a thread that is not in a block.
"""

import functools
import secrets
import zlib
from collections.abc import Callable, Iterable
from typing import Any

import torch

from .._generator import Generator
from . import _private
from ._block import Block
from ._callers import callers, calls_from, in_backward
from ._generator import replace_generator
from ._saved_state import SavedState
from ._state import as_tensor
from ._watch import own_generators, state_bytes, watch


def _digest(stream: Generator) -> int:
    return zlib.crc32(f"{stream.gpu} {stream.torch_version}".encode())


def _is_for_a_checkpoint() -> bool:
    """Other libraries' checkpoints are autograd functions, in which forward gradients are off."""
    in_function = not (_private.forward_grad_enabled() or torch.is_inference_mode_enabled())
    return in_function or bool(calls_from("torch.utils.checkpoint"))


def _restore(block: Block, state: bytes) -> None:
    cpu, *cards = own_generators()
    saved = SavedState.read(state, len(state_bytes(cpu)))
    if not (in_backward() or any(frame.f_code.co_name == "fork_rng" for frame in callers())):
        block.doubts.see_cpu_restore(saved.position if saved else None, block.stream.get_state())
    if saved is None:
        cpu.set_state(as_tensor(state))
        if in_backward():
            block.on_host = True  # A checkpoint whose forward pass ran before the block.
        return
    if in_backward() and saved.digest != _digest(block.stream):
        raise RuntimeError(
            "samebits.torch cannot recompute a checkpoint that was made under another gpu or "
            "torch_version; call backward() in the block that ran the forward pass"
        )
    block.stream.set_state(saved.position)
    block.source.note_restart()
    cpu.set_state(as_tensor(saved.cpu))
    for card, position in zip(cards, saved.cards, strict=False):
        card.set_state(as_tensor(position))
    if in_backward():
        # Checkpointing must recompute from the same source. It restores the present one afterwards.
        block.on_host = saved.on_host


class DefaultGenerator:
    """Takes the place of `torch.random.default_generator`."""

    def __getattr__(self, name: str) -> Any:
        return getattr(torch.default_generator, name)

    def manual_seed(self, seed: int) -> torch.Generator:
        # torch.manual_seed reaches the stream by way of torch.cuda.manual_seed_all.
        with watch.announced():
            return torch.default_generator.manual_seed(seed)

    def seed(self) -> int:
        with watch.announced():
            return torch.default_generator.seed()

    def get_state(self) -> torch.Tensor:
        block = Block.current()
        if block is None:
            return torch.default_generator.get_state()
        cpu, *cards = map(state_bytes, own_generators())
        stream = block.stream
        saved = SavedState(cpu, stream.get_state(), _digest(stream), block.on_host, cards)
        if _is_for_a_checkpoint():
            # Outside a block it would be recomputed with other masks, so it must not load there.
            return as_tensor(saved.appended())
        block.doubts.see_save(saved.position)
        return as_tensor(saved.hidden())

    def set_state(self, state: torch.Tensor) -> torch.Generator:
        block = Block.current()
        with watch.announced():
            if block is None or not (torch.is_tensor(state) and state.dtype == torch.uint8):
                return torch.default_generator.set_state(state)
            _restore(block, state.numpy().tobytes())
        return torch.default_generator

    @classmethod
    def __torch_function__(
        cls, function: Any, types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        _, args, kwargs = replace_generator(cls, torch.default_generator, args, kwargs)
        return function(*args, **kwargs)


def _manual_seed(stream: Generator, seed: int) -> None:
    stream.manual_seed(int(seed))


def _seed(stream: Generator) -> None:
    stream.manual_seed(secrets.randbits(53))


def _initial_seed(stream: Generator) -> int:
    return stream.seed


def _get_rng_state(stream: Generator, device: object = "cuda") -> torch.Tensor:
    return as_tensor(stream.get_state())


def _get_rng_state_all(stream: Generator) -> list[torch.Tensor]:
    return [_get_rng_state(stream) for _ in range(max(torch.cuda.device_count(), 1))]


def _set_rng_state(stream: Generator, new_state: torch.Tensor, device: object = "cuda") -> None:
    stream.set_state(new_state)


def _set_rng_state_all(stream: Generator, new_states: Iterable[torch.Tensor]) -> None:
    states = list(new_states)
    index = torch.cuda.current_device() if torch.cuda.is_initialized() else 0  # type: ignore[no-untyped-call]
    if states:
        stream.set_state(states[min(index, len(states) - 1)])


CUDA_FUNCTIONS: dict[str, Callable[..., object]] = {
    "manual_seed": _manual_seed,
    "manual_seed_all": _manual_seed,
    "seed": _seed,
    "seed_all": _seed,
    "initial_seed": _initial_seed,
    "get_rng_state": _get_rng_state,
    "get_rng_state_all": _get_rng_state_all,
    "set_rng_state": _set_rng_state,
    "set_rng_state_all": _set_rng_state_all,
}


def cuda_function(name: str, own: Callable[..., object]) -> Callable[..., object]:
    """The stand-in for `torch.cuda`'s function of this name."""

    @functools.wraps(own)
    def stand_in(*args: Any, **kwargs: Any) -> object:
        block = Block.current()
        if block is None:
            return own(*args, **kwargs)
        result = CUDA_FUNCTIONS[name](block.stream, *args, **kwargs)
        if not name.startswith(("get_", "initial_")):
            block.source.note_restart()
            block.doubts.see_gpu_restart(restored=name.startswith("set_"))
        if name.startswith("manual_seed"):
            # What is left to PyTorch on a card is seeded too.
            with block.suspended(), watch.announced():
                own(*args, **kwargs)
        return result

    return stand_in


def cuda_guard(own: Callable[..., object]) -> Callable[..., object]:
    """Wraps a helper of `torch.cuda.random`, to catch the calls that go around the stand-ins."""

    def guard(*args: Any, **kwargs: Any) -> object:
        block = Block.current()
        if block is not None and not block.on_host:
            raise NotImplementedError(
                "samebits.torch cannot follow a seeding or state function that was imported from "
                "torch.cuda by name before the block; call it as torch.cuda.manual_seed(...), "
                "torch.cuda.get_rng_state() and so on"
            )
        return own(*args, **kwargs)

    return guard
