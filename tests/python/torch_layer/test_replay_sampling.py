"""The sampling operators and the distributions built on them, under replay and with a generator."""

import pytest
import torch
import torch.nn.functional as F
from support import generator_of, load, ramp, sha256
from torch import distributions
from torch_layer_helpers import GPU, SEED, assert_same_bits, direct, replay, sample

import samebits as sb
from samebits.verify._calls import to_numpy, to_torch

F32 = torch.float32
WEIGHTS = sample(40, 30).abs()
RATES = 1 + 9 * WEIGHTS
COUNTS, CHANCES = (9 * RATES).floor(), 1 / RATES

# What PyTorch is asked, given its keywords, and what the library is asked.
DRAWS = {
    "exponential": (
        lambda **k: torch.empty(900).exponential_(0.3, **k),
        lambda g: g.exponential(900, 0.3, dtype=F32),
    ),
    "exponential, transposed": (
        lambda **k: torch.empty(30, 40, dtype=torch.half).t().exponential_(**k),
        lambda g: g.exponential((30, 40), dtype=torch.half).t(),
    ),
    "log_normal": (
        lambda **k: torch.empty(900).log_normal_(**k),
        lambda g: g.log_normal(900, dtype=F32),
    ),
    "cauchy": (
        lambda **k: torch.empty(900).cauchy_(1, sigma=2, **k),
        lambda g: g.cauchy(900, 1, 2, dtype=F32),
    ),
    "geometric": (
        lambda **k: torch.empty(900, dtype=torch.int32).geometric_(0.2, **k),
        lambda g: g.geometric(900, 0.2, dtype=torch.int32),
    ),
    "poisson": (lambda **k: torch.poisson(RATES.t(), **k), lambda g: g.poisson(RATES.t())),
    "gamma": (lambda **k: torch._standard_gamma(RATES, **k), lambda g: g.standard_gamma(RATES)),
    "poisson, high rates": (
        lambda **k: torch.poisson(RATES * 700, **k),
        lambda g: g.poisson(RATES * 700),
    ),
    "gamma, float64": (
        lambda **k: torch._standard_gamma(RATES.double(), **k),
        lambda g: g.standard_gamma(RATES.double()),
    ),
    "geometric, float64": (
        lambda **k: torch.empty(1500, dtype=torch.float64).geometric_(0.2, **k),
        lambda g: g.geometric(1500, 0.2, dtype=torch.float64),
    ),
    "dirichlet, transposed": (
        lambda **k: torch._sample_dirichlet(RATES.t(), **k),
        lambda g: g.dirichlet(RATES.t().contiguous()),
    ),
    "binomial, transposed": (
        lambda **k: torch.binomial(COUNTS.t(), CHANCES.t(), **k),
        lambda g: g.binomial(COUNTS.t().contiguous(), CHANCES.t().contiguous()),
    ),
    "binomial, with count broadcast": (
        lambda **k: torch.binomial(COUNTS[:, 0], CHANCES.t(), **k),
        lambda g: g.binomial(COUNTS[:, :1], CHANCES).t(),
    ),
    "binomial, out of range": (
        lambda **k: torch.binomial(torch.tensor([-1.0, 5, 5]), torch.tensor([2.0, -1, 2]), **k),
        lambda g: g.binomial(torch.tensor([0.0, 0, 5]), torch.ones(3)),
    ),
    "multinomial": (
        lambda **k: torch.multinomial(WEIGHTS, 1, **k),
        lambda g: g.multinomial(WEIGHTS),
    ),
    "multinomial, a vector": (
        lambda **k: WEIGHTS[3].multinomial(7, **k),
        lambda g: g.multinomial(WEIGHTS[3], 7),
    ),
    "multinomial, out": (
        lambda **k: torch.multinomial(
            WEIGHTS, 50, True, **k, out=torch.empty(0, dtype=torch.int64)
        ),
        lambda g: g.multinomial(WEIGHTS, 50, True),
    ),
    "multinomial, transposed": (
        lambda **k: torch.multinomial(WEIGHTS.t(), 1, **k),
        lambda g: (WEIGHTS / g.exponential((40, 30), dtype=F32)).argmax(0)[:, None],
    ),
    "multinomial, expanded": (
        lambda **k: torch.multinomial(WEIGHTS[0].expand(9, 30), 1, **k),
        lambda g: g.multinomial(WEIGHTS[0].repeat(9, 1)),
    ),
    "rrelu": (
        lambda **k: torch.rrelu(-WEIGHTS.t(), 0.1, 0.3, True, **k),
        lambda g: -WEIGHTS.t() * g.rrelu_slope((30, 40), 0.1, 0.3, dtype=F32),
    ),
}


@pytest.mark.parametrize("version", ["2.10", "2.16"])
@pytest.mark.parametrize(("theirs", "ours"), DRAWS.values(), ids=DRAWS)
def test_under_replay_and_with_a_generator(theirs, ours, version):
    g = direct(torch_version=version)
    expected = ours(g)
    with replay(torch_version=version) as stream:
        assert_same_bits(theirs(), expected)
    generator = sb.torch.generator(SEED, GPU, torch_version=version)
    assert_same_bits(theirs(generator=generator), expected)
    assert stream.offset == generator.get_offset() == g.offset


@pytest.mark.parametrize("inplace", [False, True])
@pytest.mark.parametrize(
    "case",
    [case for case in load("sampling_derived")["cases"] if case["op"] == "rrelu"],
    ids=lambda case: case["dtype"],
)
def test_rrelu_and_its_gradient(case, inplace):
    x, g = to_torch(ramp(case["shape"], case["dtype"]), "cpu").requires_grad_(), generator_of(case)
    with sb.torch.replay(g.gpu, g.seed, offset=g.offset, torch_version="2.10") as stream:
        y = F.rrelu(x.clone(), **case["args"], training=True, inplace=inplace)
        F.rrelu(x)
        y.sum().backward()
    assert (sha256(to_numpy(y)), sha256(to_numpy(x.grad))) == (case["sha256"], case["noise_sha256"])
    assert stream.offset == case["next_offset"]


def beta(g):
    gammas = g.standard_gamma(torch.stack([RATES, RATES + 1], -1))
    return gammas[..., 0] / gammas.sum(-1)


@pytest.mark.parametrize(
    ("draw", "expected"),
    [
        (
            lambda: distributions.Categorical(WEIGHTS).sample(),
            lambda g: g.multinomial(WEIGHTS / WEIGHTS.sum(-1, True))[:, 0],
        ),
        (
            lambda: distributions.Categorical(WEIGHTS).sample((5,)),
            lambda g: g.multinomial(WEIGHTS / WEIGHTS.sum(-1, True), 5, True).t(),
        ),
        (
            lambda: distributions.Exponential(RATES).rsample(),
            lambda g: g.exponential((40, 30), dtype=F32) / RATES,
        ),
        (
            lambda: distributions.Cauchy(1.0, RATES).rsample(),
            lambda g: 1 + g.cauchy((40, 30), dtype=F32) * RATES,
        ),
        (lambda: distributions.Poisson(RATES).sample(), lambda g: g.poisson(RATES)),
        (lambda: distributions.Gamma(RATES, 4.0).rsample(), lambda g: g.standard_gamma(RATES) / 4),
        (lambda: distributions.Dirichlet(RATES).rsample(), lambda g: g.dirichlet(RATES)),
        (
            lambda: distributions.Binomial(COUNTS, CHANCES).sample(),
            lambda g: g.binomial(COUNTS, CHANCES),
        ),
        (lambda: distributions.Beta(RATES, RATES + 1).rsample(), beta),
        (
            lambda: F.gumbel_softmax(WEIGHTS, hard=True).argmax(-1),
            lambda g: (WEIGHTS - g.exponential((40, 30), dtype=F32).log()).argmax(-1),
        ),
    ],
)
def test_distributions(draw, expected):
    with replay() as stream:
        y = draw()
    g = direct()
    assert_same_bits(y, expected(g))
    assert stream.offset == g.offset


def test_a_binomial_with_count_broadcast_follows_the_order_of_prob():
    """The strides are those of a trace."""
    with replay():
        assert torch.binomial(COUNTS[:, 0], CHANCES.t()).stride() == (1, 30)
        assert torch.binomial(COUNTS.t(), CHANCES.t()).stride() == (40, 1)
    with pytest.raises(ValueError, match="prob is a PyTorch tensor with strides"):
        direct().binomial(COUNTS[:, 0], CHANCES.t())


def test_gamma_has_a_gradient():
    concentration = RATES.clone().requires_grad_()
    with replay():
        distributions.Gamma(concentration, 1.0).rsample().sum().backward()
    expected = torch._standard_gamma_grad(RATES, direct().standard_gamma(RATES))
    torch.testing.assert_close(concentration.grad, expected)


@pytest.mark.parametrize(
    ("draw", "way_out", "increment"),
    [
        (lambda: torch.poisson(torch.full([99_999], 4e9)), "another seed", 20),
        (lambda: torch._standard_gamma(WEIGHTS), "on the CPU", 12),
        (lambda: distributions.Dirichlet(RATES / 2).sample(), "on the CPU", 12),
        (lambda: torch.binomial(COUNTS.double(), CHANCES.double()), "draw float32", 44),
        (lambda: torch.empty(1500, dtype=torch.float64).cauchy_(), "draw float32", 8),
        (lambda: torch.empty(1500, dtype=torch.int8).geometric_(0.1), "wider dtype", 4),
        (lambda: torch.multinomial(WEIGHTS.flatten(), 999, True), "two rows or more", 4),
    ],
)
def test_what_is_open_is_refused_or_skipped(draw, way_out, increment):
    with replay() as stream, pytest.raises(NotImplementedError, match=way_out):
        draw()
    assert stream.offset == 0
    with replay(unsupported="torch"), pytest.warns(UserWarning, match="still the GPU's"):
        draw()
        later = torch.randn(5)
    assert_same_bits(later, direct(offset=increment).normal(5, dtype=F32))


def test_a_bad_weight_is_an_error_even_where_pytorch_may_draw():
    with (
        replay(unsupported="torch") as stream,
        pytest.raises(ValueError, match="row 1 is all zero"),
    ):
        torch.multinomial(torch.tensor([[1.0, 0], [0, 0]]), 1)
    assert stream.offset == 0
