"""A stream's position as a tensor."""

import numpy as np
import torch

from .._generator import Generator as Stream
from ._private import without_dispatch


def as_tensor(state: bytes) -> torch.Tensor:
    return torch.from_numpy(np.frombuffer(state, np.uint8).copy())


def state_bytes(generator: torch.Generator) -> bytes:
    with without_dispatch():
        return generator.get_state().numpy().tobytes()


def read_state(state: torch.Tensor, gpu: str | None, torch_version: str) -> Stream:
    """The stream at an int64 [seed, offset], whose bits are read as unsigned."""
    if state.dtype != torch.int64 or state.shape != (2,):
        raise ValueError(
            f"state must be an int64 [seed, offset], got {state.dtype} of {tuple(state.shape)}"
        )
    seed, offset = (value % 2**64 for value in state.tolist())
    return Stream(seed, offset, gpu, torch_version)


def state_of(stream: Stream) -> torch.Tensor:
    return torch.from_numpy(np.array([stream.seed, stream.offset], np.uint64).view(np.int64))
