"""Calls that have PyTorch's tensors or dtypes, and name no release."""

import copy
import pickle

import numpy as np
import pytest
import torch

import samebits as sb

FLOATS = [torch.float16, torch.bfloat16, torch.float32, torch.float64]
# This card is so small that a few thousand elements reach every rule.
GPU = "1x256"


def ones(dtype, *shape):
    return torch.ones(shape, dtype=dtype)


# For a dtype, the function and its arguments.
ON_BOTH_STREAMS = [
    lambda d: ("normal", {"shape": 5000, "dtype": d}),
    lambda d: ("normal", {"shape": 5000, "mean": 0.3, "std": 1.7, "dtype": d}),
    lambda d: ("normal", {"shape": 9, "mean": 0.3, "std": 1.7, "dtype": d}),
    lambda d: ("uniform", {"shape": 5000, "dtype": d}),
    lambda d: ("uniform", {"shape": 5000, "low": -0.036, "high": 0.036, "dtype": d}),
    lambda d: ("randint", {"shape": 5000, "low": 0, "high": 100, "dtype": d}),
    lambda d: ("bernoulli", {"shape": 5000, "p": 0.3, "dtype": d}),
    lambda d: ("bernoulli", {"shape": 5000, "p": ones(d, 5000) / 3}),
    lambda d: ("exponential", {"shape": 5000, "dtype": d}),
    lambda d: ("dropout", {"x": ones(d, 200), "p": 0.3}),
    lambda d: ("dropout", {"x": ones(d, 5000), "p": 0.3}),
    lambda d: ("dropout", {"x": ones(d, 5002), "p": 0.3}),
    lambda d: ("multinomial", {"weights": ones(d, 20000, 5) * torch.arange(3, 8)}),
    lambda d: ("multinomial", {"weights": ones(d, 50, 5), "num_samples": 3, "replacement": True}),
]


def draw(source, function, arguments, **release):
    """The result's bytes, and the generator's state afterwards."""
    if source == "function":
        state, y = None, getattr(sb, function)(**arguments, seed=0, gpu=GPU, **release)
    else:
        g = (
            sb.Generator(0, 0, GPU, **release)
            if source == "cuda"
            else sb.torch_cpu.Generator(0, source, **release)
        )
        before = g.get_state()
        try:
            y, state = getattr(g, function)(**arguments), g.get_state()
        except ValueError:
            assert g.get_state() == before
            raise
    return (y[0] if isinstance(y, tuple) else y).view(torch.uint8).numpy().tobytes(), state


@pytest.mark.parametrize("source", ["function", "cuda", "x86", "arm", "x86-baseline"])
@pytest.mark.parametrize("installed", ["2.10", "2.12", "2.16"])
def test_a_call_is_refused_just_where_the_releases_differ(monkeypatch, source, installed):
    monkeypatch.setattr(torch, "__version__", f"{installed}.0+cu128")
    for function, arguments in (call(dtype) for call in ON_BOTH_STREAMS for dtype in FLOATS):
        default = draw(source, function, arguments, torch_version="2.10")
        if draw(source, function, arguments, torch_version=installed) == default:
            assert draw(source, function, arguments) == default
            continue
        choices = rf'^{function}: .*torch_version="{installed}".*torch_version="2\.10"'
        with pytest.raises(ValueError, match=choices):
            draw(source, function, arguments)


def test_the_real_pytorch_is_matched_or_the_call_is_refused():
    weights = torch.rand(200, 9, generator=torch.Generator().manual_seed(1))
    with sb.torch.replay("A100", 0, torch_version=sb._releases.nearest_known(torch.__version__)):
        expected = torch.multinomial(weights, 1)
    if torch.equal(sb.multinomial(weights, seed=0, torch_version="2.10"), expected):
        assert torch.equal(sb.multinomial(weights, seed=0), expected)
    else:
        with pytest.raises(ValueError, match="torch_version is needed"):
            sb.multinomial(weights, seed=0)


@pytest.fixture
def newest(monkeypatch):
    monkeypatch.setattr(torch, "__version__", "2.16.0")


def test_other_calls_keep_the_default(newest):
    expected = sb.exponential(99, seed=0, torch_version="2.10")
    g = sb.Generator(0)
    with pytest.raises(ValueError, match="torch_version is needed"):
        g.exponential(99, dtype=torch.float32)
    for y in (g.exponential(99), sb.exponential(99, seed=0, out=np.empty(99, "f4"))):
        assert (y == expected).all()
    assert g.torch_version == "2.10"


@pytest.mark.parametrize("installed", ["2.17.0a0+git1234", "3.0.0"])
def test_an_unknown_release_counts_as_the_newest_known(monkeypatch, installed):
    monkeypatch.setattr(torch, "__version__", installed)
    with pytest.raises(ValueError, match=f'torch_version="{sb.torch_versions()[-1]}"'):
        sb.exponential(9, seed=0, dtype=torch.float32)


def test_a_refusal_writes_nothing(newest):
    out, g = torch.zeros(9, dtype=torch.float16), sb.torch_cpu.Generator(0)
    # This mean rounds otherwise by way of float32, which only the draw's last step shows.
    with pytest.raises(ValueError, match="torch_version is needed"):
        g.normal(9, 1 + 2**-11 + 2**-30, torch.ones_like(out), dtype=out.dtype, out=out)
    assert not out.any()


def test_a_uniform_that_can_round_to_its_upper_bound(newest):
    with pytest.raises(ValueError, match="torch_version is needed"):
        sb.torch_cpu.Generator(0).uniform(99, 2**22, 2**22 + 1, dtype=torch.float32)


@pytest.mark.parametrize(
    ("name", "kind", "parameters", "start"),
    [
        ("exponential", sb.Generator, {"rate": 1.0}, {"seed": 0, "offset": 0}),
        ("cpu-uniform", sb.torch_cpu.Generator, {"low": 0.0, "high": 1.0}, {"seed": 0}),
    ],
)
def test_by_name(newest, name, kind, parameters, start):
    inputs, attrs = {"shape": [99], **parameters}, {"dtype": torch.float16}
    with pytest.raises(ValueError, match="torch_version is needed"):
        sb.ops.run(name, inputs | start, attrs)
    with pytest.raises(ValueError, match="torch_version is needed"):
        sb.ops.run(name, inputs, attrs, generator=kind(0))
    expected = sb.ops.run(name, inputs | start, {"dtype": "float16"})["y"]
    for named in (
        sb.ops.run(name, inputs | start, attrs | {"torch_version": "2.10"}),
        sb.ops.run(name, inputs, attrs, generator=kind(0, torch_version="2.10")),
    ):
        assert (named["y"].numpy() == expected).all()


@pytest.mark.parametrize("kind", [sb.Generator, sb.torch_cpu.Generator])
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda g: pickle.loads(pickle.dumps(g))])
def test_a_copy_names_a_release_only_if_its_original_does(newest, kind, clone):
    weights = ones(torch.float16, 4, 4)
    assert clone(kind(0, torch_version="2.10")).multinomial(weights).shape == (4, 1)
    with pytest.raises(ValueError, match="torch_version is needed"):
        clone(kind(0)).multinomial(weights)
