"""A model that is sharded over any number of ranks starts with the weights of one A100.

python examples/sharded_init.py --ranks 3
"""

import argparse
import datetime
import hashlib
import os
import sys
import tempfile
from pathlib import Path

import torch
import torch.distributed as dist
from torch import nn
from torch.distributed.device_mesh import init_device_mesh
from torch.distributed.fsdp import fully_shard

import samebits.torch


def build() -> nn.Sequential:
    return nn.Sequential(nn.Embedding(1001, 256), nn.Linear(256, 1001))


def digest(weights: list[torch.Tensor]) -> str:
    return hashlib.sha256(b"".join(w.detach().numpy().tobytes() for w in weights)).hexdigest()


def run_rank(rank: int, ranks: int, store: str) -> None:
    timeout = datetime.timedelta(seconds=120)
    dist.init_process_group("gloo", store, timeout, world_size=ranks, rank=rank)
    with torch.device("meta"):
        model = build()
    fully_shard(model, mesh=init_device_mesh("cpu", (ranks,)))
    model.to_empty(device="cpu")

    # Each rank computes its own rows, and nothing is communicated.
    with samebits.torch.replay("A100", seed=0):
        for layer in model:
            layer.reset_parameters()

    gathered = [parameter.full_tensor() for parameter in model.parameters()]
    if rank == 0:
        print(f"{ranks} ranks: {digest(gathered)}", flush=True)
    dist.barrier()
    dist.destroy_process_group()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--ranks", type=int, default=2)
    ranks = parser.parse_args().ranks

    with samebits.torch.replay("A100", seed=0):
        print(f"one process: {digest(list(build().parameters()))}", flush=True)

    os.environ["GLOO_SOCKET_IFNAME"] = "lo0" if sys.platform == "darwin" else "lo"
    with tempfile.TemporaryDirectory() as folder:
        store = (Path(folder) / "store").as_uri()
        torch.multiprocessing.spawn(run_rank, args=(ranks, store), nprocs=ranks)


if __name__ == "__main__":
    main()
