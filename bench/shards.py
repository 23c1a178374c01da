"""What sharding and the packed mask save in samebits.torch."""

import statistics
import time
from collections.abc import Callable

import torch
import torch.distributed as dist
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.tensor import DTensor, Shard
from torch.testing._internal.distributed.fake_pg import FakeStore

import samebits as sb
import samebits.torch

SHAPE = (4096, 4096)


def _rank_seconds(ranks: int) -> float:
    """The last rank alone. Ranks never communicate, so the others need not exist."""
    dist.init_process_group("fake", rank=ranks - 1, world_size=ranks, store=FakeStore())
    try:
        local = torch.zeros(SHAPE[0] // ranks, SHAPE[1])
        weight = DTensor.from_local(local, init_device_mesh("cpu", (ranks,)), [Shard(0)])
        times = []
        with samebits.torch.replay("A100", 0):
            for _ in range(12):
                start = time.perf_counter()
                weight.normal_()
                times.append(time.perf_counter() - start)
        return statistics.median(times[1:])
    finally:
        dist.destroy_process_group()


def rank_table() -> str:
    sb.set_num_threads(1)
    seconds = {ranks: _rank_seconds(ranks) for ranks in (1, 2, 4, 8)}
    rows = [f"| {ranks} | {1e3 * s:.1f} | {s / seconds[1]:.2f} |" for ranks, s in seconds.items()]
    head = "| Ranks that share `normal_` on a DTensor | One rank on one thread, ms | Of the whole |"
    return "\n".join([head, "|--:|--:|--:|", *rows])


def _saved_bytes(dropout: Callable[[torch.Tensor], object]) -> int:
    saved: list[int] = []

    def count(tensor: torch.Tensor) -> torch.Tensor:
        saved.append(tensor.nbytes)
        return tensor

    with torch.autograd.graph.saved_tensors_hooks(count, lambda tensor: tensor):
        dropout(torch.ones(SHAPE, requires_grad=True))
    return sum(saved)


def saved_bytes_table() -> str:
    generator = samebits.torch.generator(0, "A100")
    theirs = _saved_bytes(lambda x: torch.native_dropout(x, 0.1, True))
    ours = _saved_bytes(lambda x: samebits.torch.dropout(x, 0.1, generator=generator))
    return (
        "| Saved for backward | Bytes | Of PyTorch's |\n|---|--:|--:|\n"
        f"| `torch.native_dropout` | {theirs:,} | 1 |\n"
        f"| `samebits.torch.dropout` | {ours:,} | {ours / theirs:g} |"
    )
