"""Every public function of 0.1.0, with each of its arguments."""

import hashlib

import numpy as np
import torch

import samebits as sb
import samebits.torch


def show(name, *results):
    for result in results:
        if isinstance(result, torch.Tensor):
            result = result.detach().numpy()
        digest = hashlib.sha256(result.tobytes()).hexdigest()[:16]
        print(name, result.dtype, result.shape, digest)


shape, part = (6, 50_000), np.s_[1:3, 40_000:]
for release in ["2.4", "2.6.0+cu124", "2.10"]:
    stream = {"seed": -7, "offset": 8, "gpu": "T4", "torch_version": release}
    for dtype in ["float16", "bfloat16", "float32", "float64"]:
        x = sb.normal(shape, 0.5, 2.0, **stream, dtype=dtype)
        show(f"{release} normal", x)
        show(f"{release} uniform", sb.uniform(shape, -1, 3, **stream, dtype=dtype, region=part))
        y, mask = sb.dropout(x, 0.3, **stream)
        show(f"{release} dropout", y, mask, sb.dropout_backward(x, mask, 0.3))
    show(f"{release} randint", *(sb.randint(shape, -5, n, **stream) for n in (9, 2**30, 2**40)))
    show(f"{release} randperm", sb.randperm(70_000, **stream, dtype="int32"))

stream = {"seed": 3, "gpu": "108x2048"}
x = sb.normal(shape=shape, mean=0.0, std=1.0, **stream, out=np.empty(shape, np.float32))
show("tensor mean", sb.normal(shape, x, abs(x[0]), **stream))
show("bernoulli", sb.bernoulli(shape, 0.2, **stream), sb.bernoulli(shape, abs(x) / 8, seed=3))
y, mask = sb.dropout(x, p=0.5, **stream, noise_shape=(6, 1))
show("noise_shape", y, sb.dropout_backward(dy=x, mask=mask, p=0.5, noise_shape=(6, 1)))
show("unpack_mask", sb.unpack_mask(mask=mask, shape=(6, 1)))
show("layout", *sb.dropout(x, 0.5, **stream, dim_order=(1, 0), storage_offset=1))
show("region", *sb.dropout(x[part], 0.5, **stream, global_shape=shape, region=part))
show("tfjs", sb.tfjs_dropout(x, 0.25, seed=4), sb.tfjs_dropout(x, 0.25, (None, 1), "word"))
show("trees", *sb.boosted_trees_bucketize(values=[x[0], x[1]], boundaries=[[-1, 0, 1], [0.5]]))
show("bucketize", sb.bucketize(x, [-1.0, 0.0, 1.0], right=True, dtype="int32"))
show("sequence_mask", sb.sequence_mask([3, 1, 2]), sb.sequence_mask([2.5], maxlen=4, dtype="bool"))

g = sb.Generator(seed=5, offset=4, gpu="H100 SXM", torch_version="2.7")
show("generator", g.normal(9), g.uniform(9), g.randint(9, 0, 5), g.bernoulli(9, 0.5), g.randperm(9))
show("generator", *g.dropout(x, 0.1))
print(g.seed, g.offset, g.gpu, g.torch_version, g.get_state().hex(), g.manual_seed(6).offset)

show("by name", sb.ops.run("SequenceMask", {"X": [3, 1, 2]}, {"out_dtype": "bool"})["Y"])
inputs = {"shape": [200_000], "seed": 1, "offset": 0, "mean": 0.0, "std": 1.0}
show("by name", sb.ops.run("StatelessNormal", inputs, {})["y"])
batch = sb.ops.TensorInfo((-1,), "int32")
print(tuple(sb.ops.infer("SequenceMask", {"X": batch}, {"maxlen": 8})["Y"]))
print("DropOutV3" in sb.ops.names(), sb.ops.schema("SequenceMask").inputs[1].arity)

name, sms, threads = sb.find_gpu("NVIDIA GeForce RTX 4090")
print(name, sms, threads, sb.find_gpu("A100") in sb.gpus())
sb.set_num_threads(1)
sb.set_cpu_target("scalar")
print(sb.num_threads(), sb.cpu_target(), "scalar" in sb.cpu_targets(), "cuda" in sb.build_info())

with samebits.torch.replay("A100", seed=0, offset=4, unsupported="raise") as stream:
    torch.manual_seed(2)
    with samebits.torch.host():
        show("host", torch.rand(5))
    layer = torch.nn.Linear(300, 1000)
    show("replay", layer.weight, torch.nn.functional.dropout(torch.randn(500, 500), 0.1))
print(stream.seed, stream.offset)

generator = samebits.torch.generator(42, "RTX 4090", offset=4, torch_version="2.10")
x = torch.randn(1, 16, 128, 128, generator=generator).requires_grad_()
y = samebits.torch.Dropout(0.1, generator=generator)(x)
y.sum().backward()
show("torch", x, y, x.grad, samebits.torch.dropout(x, 0.5, True, generator=generator))
print(generator.initial_seed(), generator.get_offset())
