"""Where a CPU generator stands in its stream, which PyTorch's state does not say."""

import base64
import collections
from typing import Any

from ...torch_cpu import Generator

# PyTorch's state begins with the seed, the index of the next word, and the engine's 624 words.
_SEED, _INDEX, _ENGINE = slice(0, 8), slice(16, 24), slice(0, 24 + 8 * 624)
_BLOCK = 624
#: Checkpointing and fork_rng return to earlier positions, so this many are kept.
_REMEMBERED = 4096


def _number(state: bytes, field: slice) -> int:
    return int.from_bytes(state[field], "little")


def _words_between(before: bytes, after: bytes, most: int) -> int | None:
    stream = Generator(0)
    stream.set_state(before)
    first = (_number(after, _INDEX) - _number(before, _INDEX)) % _BLOCK
    stream.skip(first)
    for words in range(first, first + most + 1, _BLOCK):
        if stream.get_state()[_ENGINE] == after[_ENGINE]:
            return words
        stream.skip(_BLOCK)
    return None


class CpuPositions:
    """Counts the words that the draws have taken since each seeding."""

    def __init__(self) -> None:
        self._words: collections.OrderedDict[int, int] = collections.OrderedDict()

    def describe(self, before: bytes, after: bytes, most_words: int) -> dict[str, Any]:
        """The log's fields for the start of a draw that went from one state to the other."""
        seed = _number(before, _SEED)
        seeded = Generator(seed).get_state()
        is_new = before[_ENGINE] == seeded[_ENGINE]
        skip = 0 if is_new else self._words.get(hash(before[_ENGINE]))
        if skip is not None and (taken := _words_between(before, after, most_words)) is not None:
            self._words[hash(after[_ENGINE])] = skip + taken
            if len(self._words) > _REMEMBERED:
                self._words.popitem(last=False)
        fields = {"seed": seed, "offset": None, "skip": skip}
        # The rest of the state is the spare value that a small normal draw can leave.
        if skip is None or before[_ENGINE.stop :] != seeded[_ENGINE.stop :]:
            return {**fields, "state": base64.b64encode(before).decode()}
        return fields
