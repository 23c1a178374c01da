"""What `torch.get_rng_state()` returns in a block. Users store it, so both forms stay readable.

Each is PyTorch's CPU state and a trailer: the stream's 16 bytes, a digest of its GPU and release,
whether it was saved under host(), and then 16 bytes for each CUDA generator.

- Appended, the trailer follows the CPU state, and PyTorch refuses the whole for its size.
- Hidden, it lies where PyTorch does not look, so the whole loads anywhere. PyTorch stores each of
  MT19937's 32-bit words in 64 bits. Their upper halves hold a tag, a length and the trailer.
"""

import struct
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt

_RECORD = struct.Struct("<16sI?")
_CARD_SIZE = 16
_HEADER = struct.Struct("<8sI")
_TAG = b"samebits"
_WORDS_START, _WORD_COUNT = 24, 624


def _upper_halves(cpu: bytearray) -> npt.NDArray[np.uint32]:
    return np.frombuffer(cpu, np.uint32, 2 * _WORD_COUNT, _WORDS_START)[1::2]


@dataclass(frozen=True)
class SavedState:
    cpu: bytes
    position: bytes
    digest: int
    on_host: bool
    cards: list[bytes]

    def _trailer(self) -> bytes:
        return b"".join([_RECORD.pack(self.position, self.digest, self.on_host), *self.cards])

    def appended(self) -> bytes:
        return self.cpu + self._trailer()

    def hidden(self) -> bytes:
        trailer, whole = self._trailer(), bytearray(self.cpu)
        spare = (_HEADER.pack(_TAG, len(trailer)) + trailer).ljust(4 * _WORD_COUNT, b"\0")
        _upper_halves(whole)[:] = np.frombuffer(spare, np.uint32)
        return bytes(whole)

    @staticmethod
    def read(state: bytes, cpu_size: int) -> "SavedState | None":
        """None for anything else, such as a state of PyTorch's own."""
        cpu, trailer = state[:cpu_size], state[cpu_size:]
        if len(state) == cpu_size:
            spare = _upper_halves(bytearray(cpu)).tobytes()
            tag, length = _HEADER.unpack_from(spare)
            if tag == _TAG:
                trailer = spare[_HEADER.size : _HEADER.size + length]
        starts = range(_RECORD.size, len(trailer), _CARD_SIZE)
        if len(trailer) != _RECORD.size + len(starts) * _CARD_SIZE:
            return None
        position, digest, on_host = _RECORD.unpack_from(trailer)
        cards = [trailer[start : start + _CARD_SIZE] for start in starts]
        return SavedState(cpu, position, digest, on_host, cards)
