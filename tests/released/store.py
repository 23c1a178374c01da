"""Writes one file of each kind that users store, in the current folder.

It prints the digests of the draws that follow, without opening the files.
"""

import hashlib
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import torch

import samebits as sb
import samebits.torch
from samebits.verify import _calls, _pytorch, _runs
from samebits.verify._report import Report


def show(name, values):
    print(name, hashlib.sha256(np.asarray(values).tobytes()).hexdigest()[:16])


g = sb.Generator(2**63 + 5, gpu="T4", torch_version="2.6")
x = g.normal((3, 67))
Path("generator.state").write_bytes(g.get_state())
Path("generator.pickle").write_bytes(pickle.dumps(g))
np.save("mask.npy", g.dropout(x, 0.4)[1])
Path("gpu.pickle").write_bytes(pickle.dumps(sb.find_gpu("A100")))
Path("gpus_protocol_0.pickle").write_bytes(
    pickle.dumps([sb.find_gpu("A100"), sb.find_gpu("108x2048,9.0")], 0)
)
geometries = [sb.find_gpu("108x2048"), sb.find_gpu("108x2048,9.0")]
Path("geometries.pickle").write_bytes(pickle.dumps(geometries))

# After an odd number of single normals, the state holds the other one of a pair.
cpu = sb.torch_cpu.Generator(2**40 + 3, "arm", "2.6")
cpu.uniform(700)
cpu.normal(3)
Path("cpu_generator.state").write_bytes(cpu.get_state())
Path("cpu_generator.pickle").write_bytes(pickle.dumps(cpu))
show("cpu_generator", np.concatenate([cpu.normal(1), cpu.normal(1000)]))

generator = samebits.torch.generator(9, "V100", offset=12, torch_version="2.4")
torch.save(samebits.torch.Dropout(0.3, generator=generator), "layer.pt")
Path("torch_generator.pickle").write_bytes(pickle.dumps(generator))
show("torch_generator", torch.randn(400_000, generator=generator))

with samebits.torch.replay("A100", seed=0):
    torch.manual_seed(11)
    torch.randn(300_000)
    torch.save({"cpu": torch.get_rng_state(), "cuda": torch.cuda.get_rng_state()}, "rng.pt")
    show("rng", torch.randn(300_000))

for line in [
    "normal --shape 3,67 --seed 1 -o noise.npy",
    "normal --shape 3,67 --seed 1 --dtype bfloat16 -o noise.safetensors",
    "dropout --x noise.npy --p 0.4 --seed 2 -o dropout.safetensors",
    "cpu-uniform --shape 700 --seed 42 --with-state -o cpu_state.safetensors",
]:
    subprocess.run(["samebits", *line.split()], check=True)

SCRIPT = """\
import numpy as np
import torch

torch.manual_seed(42)
drawn = [
    torch.rand(5),
    torch.randn(3, 67, device="cuda"),
    torch.rand(50, dtype=torch.float16, device="cuda"),
    torch.randint(0, 1000, (50,), device="cuda"),
    torch.randperm(50, device="cuda"),
    torch.nn.functional.dropout(torch.ones(8, 16, device="cuda"), 0.3),
    torch.multinomial(torch.ones(20, 9, device="cuda"), 2),
]
np.savez("drawn.npz", *(values.cpu().numpy() for values in drawn))
"""
with tempfile.TemporaryDirectory() as folder:
    script = Path(folder, "train.py")
    script.write_text(SCRIPT)
    options = ["--gpu", "T4", "--log", "draws.jsonl"]
    subprocess.run([sys.executable, "-m", "samebits.run", *options, script], check=True)


class StandIn:
    """Every 23rd call, which keeps the file small."""

    def __init__(self):
        card = {"card": "stand-in", "sms": 2, "threads_per_sm": 256, "capability": "8.0"}
        self.about, self.calls = {**card, "torch": "2.10.0", "cuda": None}, 0

    def run(self, call):
        self.calls += 1
        if call.windows or self.calls % 23:
            return None
        with samebits.torch.replay("2x256,8.0", call.seed, offset=call.offset) as stream:
            drawn = _pytorch.draw(call, "cpu")
            return _calls.Outcome({k: _calls.to_numpy(y) for k, y in drawn.items()}, stream.offset)


Path("recording.json").write_text(_runs.dumps(_runs.record(StandIn(), Report())))
