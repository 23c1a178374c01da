"""The cases of data/torch_cpu.json, for anything with the methods of torch_cpu.Generator."""

import hashlib
import re

import numpy as np
from support import load, sha256

CASES = load("torch_cpu")["cases"]
N = r"(\d+), dtype=torch\.\w+"
# From each recorded line of PyTorch to our call. `d` is the dtype.
FORMS = {
    rf"torch.rand\({N}\)": lambda g, d, n: g.uniform(n, dtype=d),
    rf"torch.randn\({N}\)": lambda g, d, n: g.normal(n, dtype=d),
    rf"torch.empty\({N}\).uniform_\((.*), (.*)\)": lambda g, d, *a: g.uniform(*a, dtype=d),
    rf"torch.empty\({N}\).normal_\((.*), (.*)\)": lambda g, d, *a: g.normal(*a, dtype=d),
    rf"torch.empty\({N}\).bernoulli_\((.*)\)": lambda g, d, *a: g.bernoulli(*a, dtype=d),
    rf"torch.empty\({N}\).exponential_\((.*)\)": lambda g, d, *a: g.exponential(*a, dtype=d),
    rf"torch.empty\({N}\).random_\(\)": lambda g, d, n: g.randint(n, None, None, dtype=d),
    r"torch.empty\((\d+)\)\[::2\].normal_\(\)": lambda g, d, n: g.strided_normal(n // 2),
    r"torch.cat\(.*\((\d+)\).*\((\d+)\).*\((\d+)\)\]\)": lambda g, d, *sizes: np.concatenate(
        [g.normal(n) for n in sizes]
    ),
    r"torch.normal\((.*), torch.full\(\((\d+),\), (.*)\)\)": lambda g, d, mean, n, std: g.normal(
        n, mean, np.full(n, std, d)
    ),
    r"torch.randint\((\d+), (\d+), \((\d+),\)\)": lambda g, d, a, b, n: g.randint(n, a, b),
    r"torch.randperm\((\d+)\)": lambda g, d, n: g.randperm(n),
    r"torch.bernoulli\(torch.full\(\((\d+),\), (.*)\)\)": lambda g, d, n, p: g.bernoulli(
        n, np.full(n, p, d), dtype=d
    ),
    rf"F.dropout\(torch.ones\({N}\), (.*)\)": lambda g, d, n, p: g.dropout(np.ones(n, d), p)[0],
    r"torch.multinomial\(.*\((\d+)\) % 97 .*, 10\).to\(torch.(\w+)\), (\d+), (\w+)\)": (
        lambda g, _, n, dtype, *a: g.multinomial(
            (np.arange(n) % 97 + 1).reshape(-1, 10).astype(dtype), *a
        )
    ),
}


def literal(text):
    return text if "float" in text else eval(text)


def check(case, generator_type):
    g = generator_type(case["seed"], case["cpu"], case["release"])
    matches = ((call, re.fullmatch(form, case["call"])) for form, call in FORMS.items())
    ((call, found),) = (pair for pair in matches if pair[1])
    y = call(g, case["dtype"], *map(literal, found.groups()))
    assert (y.dtype.name, sha256(y)) == (case["dtype"], case["sha256"]), case
    assert hashlib.sha256(g.get_state()).hexdigest() == case["state_sha256"], case
