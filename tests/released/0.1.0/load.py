"""Opens what store.py wrote, and goes on from there."""

import hashlib
import pickle
from pathlib import Path

import numpy as np
import torch

import samebits as sb
import samebits.torch

STORED = Path(__file__).parent / "stored"


def show(name, result, *more):
    print(name, hashlib.sha256(np.asarray(result).tobytes()).hexdigest()[:16], *more)


def unpickle(name):
    return pickle.loads((STORED / f"{name}.pickle").read_bytes())


g = sb.Generator(0, gpu="T4")
g.set_state((STORED / "generator.state").read_bytes())
show("state", g.normal(100_000), g.seed, g.offset)
g = unpickle("generator")
show("pickle", g.randint(100_000, 0, 2**30), g.seed, g.offset, g.gpu, g.torch_version)
print(*unpickle("gpu"))

mask = np.load(STORED / "mask.npy")
show("mask", sb.unpack_mask(mask, (3, 67)))
show("gradient", sb.dropout_backward(np.ones((3, 67), np.float32), mask, 0.4))

generator = unpickle("torch_generator")
show("generator", torch.randn(400_000, generator=generator), generator.get_offset())
layer = torch.load(STORED / "layer.pt", weights_only=False)
show("layer", layer(torch.ones(400_000, dtype=torch.float16)), layer.generator.get_offset())

states = torch.load(STORED / "rng.pt")
with samebits.torch.replay("A100", seed=1) as stream:
    torch.set_rng_state(states["cpu"])
    show("replay", torch.randn(300_000), stream.seed, stream.offset)
    with samebits.torch.host():
        show("host", torch.rand(9))
with samebits.torch.replay("A100", seed=1) as stream:
    torch.cuda.set_rng_state(states["cuda"])
    show("cuda state", torch.randn(300_000), stream.seed, stream.offset)
