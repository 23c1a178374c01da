"""`replay` and `host`."""

from collections import abc
from typing import Literal

from .._generator import Generator
from . import _patches
from ._block import Block
from ._engine import Engine
from ._release import named_or_installed
from ._scope import scope
from ._watch import watch


def _close(block: Block) -> None:
    block.close()
    _patches.release(block)


@scope
def replay(
    gpu: str | None,
    seed: int,
    *,
    offset: int = 0,
    torch_version: str | None = None,
    unsupported: Literal["raise", "torch"] = "raise",
) -> abc.Generator[Generator, None, None]:
    """Draws what the same code would under `torch.device("cuda")` on `gpu`, in eager mode.

    It covers this thread's use of the default generator, for tensors on the CPU or on any CUDA
    card, and yields a `samebits.Generator` for the GPU's. Data loading, meta tensors, explicit
    generators and what is inside `host()` are left to PyTorch. In nested blocks, the innermost
    draws. Tasks and generators that take turns can each have their own.

    Args:
        gpu: As for `samebits.normal`. With None, a draw that depends on the GPU is an error.
        seed: The seed of the GPU's generator. PyTorch's CPU generator is not seeded.
        offset: Its offset at the start, a multiple of 4.
        torch_version: The PyTorch release whose rules apply. The default is the installed one.
        unsupported: For an operation that cannot be reproduced, "raise" raises
            NotImplementedError. "torch" warns once and lets PyTorch draw.
    """
    if unsupported not in ("raise", "torch"):
        raise ValueError(f"replay: unsupported must be 'raise' or 'torch', got {unsupported!r}")
    if not all(isinstance(engine, Block) for engine in Engine.stack()):
        raise NotImplementedError(
            "replay: the script already runs under samebits.run; remove the block, or run the "
            "script with plain python"
        )
    stream = Generator(seed, offset, gpu, named_or_installed(torch_version))
    block = Block(stream, lenient=unsupported == "torch")
    surprises = watch.surprises()
    try:
        try:
            _patches.acquire(block)
            block.__enter__()
            yield block.stream
        finally:
            _close(block)
    finally:
        _close(block)  # Again, in case Ctrl-C came during the first.
    if watch.surprises() != surprises:
        block.warn_once(
            "unseen",
            "PyTorch's own generator was used where replay cannot see, as on another thread or "
            "inside a custom operator. Those draws are not the GPU's; make them on this thread",
        )


@scope
def host() -> abc.Generator[None, None, None]:
    """Marks what the original program drew on its CPU, such as the `Model()` of `Model().cuda()`.

    PyTorch's own generator draws it, and the stream does not move. Outside `replay` it does
    nothing.
    """
    block = Block.current()
    if block is None:
        yield
    else:
        yield from block.hosting()
