"""A generator of the GPU's."""

from dataclasses import dataclass

from .._generator import Generator


@dataclass(eq=False)
class Source:
    stream: Generator
    _cudnn_seed: int | None = None

    def skip(self, increment: int) -> None:
        self.stream.offset = (self.stream.offset + -(-increment // 4) * 4) % 2**64

    @property
    def cudnn_increment(self) -> int:
        """cuDNN's RNNs draw one seed, at their first dropout after each seeding or restoring."""
        return 0 if self._cudnn_seed == self.stream.seed else 4

    def note_cudnn_seeded(self) -> None:
        self._cudnn_seed = self.stream.seed

    def note_restart(self) -> None:
        self._cudnn_seed = None
