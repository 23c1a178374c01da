"""Wrote stored/, when 0.1.0 ran it in that folder."""

import pickle
import subprocess
from pathlib import Path

import numpy as np
import torch

import samebits as sb
import samebits.torch
from samebits.verify import _calls, _pytorch, _runs

g = sb.Generator(2**63 + 5, gpu="T4", torch_version="2.6")
x = g.normal((3, 67))
Path("generator.state").write_bytes(g.get_state())
Path("generator.pickle").write_bytes(pickle.dumps(g))
Path("gpu.pickle").write_bytes(pickle.dumps(sb.find_gpu("A100")))
np.save("mask.npy", g.dropout(x, 0.4)[1])

generator = samebits.torch.generator(9, "V100", offset=12, torch_version="2.4")
torch.save(samebits.torch.Dropout(0.3, generator=generator), "layer.pt")
Path("torch_generator.pickle").write_bytes(pickle.dumps(generator))

with samebits.torch.replay("A100", seed=0):
    torch.manual_seed(11)
    torch.randn(300_000)
    torch.save({"cpu": torch.get_rng_state(), "cuda": torch.cuda.get_rng_state()}, "rng.pt")

for line in [
    "normal --shape 3,67 --seed 1 -o noise.npy",
    "normal --shape 3,67 --seed 1 --dtype bfloat16 -o noise.safetensors",
    "dropout --x noise.npy --p 0.4 --seed 2 -o dropout.safetensors",
]:
    subprocess.run(["samebits", *line.split()], check=True)


class StandIn:
    """Every seventh call, which keeps the file small."""

    def __init__(self):
        card = {"card": "stand-in", "sms": 2, "threads_per_sm": 256, "capability": "8.0"}
        self.about, self.calls = {**card, "torch": "2.10.0", "cuda": None}, 0

    def run(self, call):
        self.calls += 1
        if call.windows or self.calls % 7:
            return None
        with samebits.torch.replay("2x256", call.seed, offset=call.offset) as stream:
            drawn = _pytorch.draw(call, "cpu")
            return _calls.Outcome({k: _calls.to_numpy(y) for k, y in drawn.items()}, stream.offset)


Path("recording.json").write_text(_runs.dumps(_runs.live(StandIn(), ["cpu"])[1]))
