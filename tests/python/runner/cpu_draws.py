"""Prints a digest of each of many CPU draws, and of the generator's state after it."""

import hashlib

import torch
from torch.nn import functional  # noqa: F401 (the calls use it)

x = (torch.arange(1, 241) / 256).view(2, 4, 5, 6)
last = x.contiguous(memory_format=torch.channels_last)
own = torch.Generator().manual_seed(3)
torch.manual_seed(1)
for call in [
    "torch.randn(3)",
    "torch.randn(1000)",
    "torch.randn(100, generator=own)",
    "torch.randn(40, dtype=torch.complex64)",
    "torch.randn_like(last)",
    "torch.rand_like(last, dtype=torch.bfloat16)",
    "torch.empty(100).uniform_(-0.3, 1.41)",
    "torch.normal(x, 0.3)",
    "torch.normal(0.3, x.half())",
    "torch.normal(x, x[0])",
    "torch.normal(0.3, 1.7, (20,))",
    "torch.randint(5, 2**40, (9,))",
    "torch.empty((), dtype=torch.int64).random_()",
    "torch.randperm(50)",
    "torch.bernoulli(last)",
    "torch.empty_like(last).bernoulli_(x.double())",
    "torch.empty_like(last).exponential_(2)",
    "torch.multinomial(x.view(6, 40).t(), 2)",
    "torch.multinomial(x.flatten(), 9, True)",
    "functional.dropout(last, 0.3)",
    "functional.dropout2d(x, 0.3)",
    "torch.nn.Linear(30, 4).weight",
    "torch.cat(list(torch.utils.data.DataLoader(range(20), 4, shuffle=True)))",
]:
    y = eval(call)
    assert y.device.type == "cpu"
    parts = y.detach().contiguous().flatten(), torch.get_rng_state(), own.get_state()
    data = b"".join(part.view(torch.uint8).numpy().tobytes() for part in parts)
    print(call, y.stride(), hashlib.sha256(data).hexdigest())
