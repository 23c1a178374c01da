"""exponential and its relatives, poisson and gamma. The C++ tests have their digests."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support import assert_same_bits, assert_values, generator_of, load

import samebits as sb

STREAM = {"seed": 11, "offset": 8, "gpu": "3x256"}
RECORDED = load("sampling_recorded")["cases"]
FILLS = {
    "exponential": [0.3],
    "log_normal": [0.5, 1.5],
    "cauchy": [1.0, 2.0],
    "geometric": [0.2],
    "rrelu_slope": [0.1, 0.4],
}


def recorded(op):
    chosen = [case for case in RECORDED if case["op"] == op]
    return pytest.mark.parametrize("case", chosen, ids=lambda case: case["id"])


@recorded("exponential")
def test_recorded_exponentials(case, every_setting):
    def value_at(index):
        count, region = math.prod(case["shape"]), slice(index, index + 1)
        g = generator_of(case)
        return g.exponential(count, **case["args"], dtype=case["dtype"], region=region)[0]

    assert_values(case, value_at)


@recorded("poisson")
@pytest.mark.parametrize("target", sb.cpu_targets())
def test_recorded_poissons(case, target):
    rates = np.broadcast_to(np.float32(case["args"]["rate"]), max(case["indices"]) + 1)
    if rates.size > 1000:
        # An element has its own thread, and a rate of 0 is quick.
        rates = np.zeros(rates.size, "f2")
        rates[case["indices"]] = case["args"]["rate"]
    sb.set_cpu_target(target)
    try:
        assert generator_of(case).poisson(rates)[case["indices"]].tolist() == case["expected"]
    finally:
        sb.set_cpu_target("auto")


@pytest.mark.parametrize("name", FILLS)
@given(st.integers(0, 40), st.integers(0, 40), st.sampled_from(["float16", "bfloat16", "float32"]))
def test_a_region_is_the_wholes(name, start, stop, dtype):
    draw, region = getattr(sb, name), np.s_[start:stop, stop:]
    whole = draw((40, 90), *FILLS[name], **STREAM, dtype=dtype)
    assert_same_bits(
        draw((40, 90), *FILLS[name], **STREAM, dtype=dtype, region=region), whole[region]
    )


def test_rrelu_is_not_split_above_2_gib():
    tail = {"seed": 0, "gpu": "A100", "region": np.s_[-4:]}
    g = sb.Generator(0, gpu="A100")
    y = g.rrelu_slope(2**29 + 4, 0, 1, region=np.s_[:4])
    assert_same_bits(y, sb.uniform(4, seed=0))
    assert g.offset == 2428
    assert (sb.rrelu_slope(2**29 + 4, 0, 1, **tail) != sb.uniform(2**29 + 4, **tail)).all()


N = 200_000


@pytest.mark.parametrize(
    ("draw", "law"),
    [
        (lambda g: g.exponential(N, 0.3), stats.expon(scale=1 / 0.3)),
        (lambda g: g.exponential(N, 2, dtype="float64"), stats.expon(scale=0.5)),
        (lambda g: g.log_normal(N, 0.5, 1.5), stats.lognorm(1.5, scale=math.exp(0.5))),
        (lambda g: g.cauchy(N, 1, 2), stats.cauchy(1, 2)),
        (lambda g: g.rrelu_slope(N, 0.1, 0.4), stats.uniform(0.1, 0.3)),
        (lambda g: g.standard_gamma(np.full(N, 1, "f4")), stats.gamma(1)),
        (lambda g: g.standard_gamma(np.full(N, 7.5, "f4")), stats.gamma(7.5)),
    ],
)
@pytest.mark.parametrize("version", ["2.10", "2.16"])
def test_a_continuous_distribution(draw, law, version):
    assert stats.kstest(draw(sb.Generator(**STREAM, torch_version=version)), law.cdf).pvalue > 1e-3


@pytest.mark.parametrize(
    ("draw", "law"),
    [
        (lambda g: g.geometric(N, 0.2, dtype="int64"), stats.geom(0.2)),
        (lambda g: g.poisson(np.full(N, 0.7, "f4")), stats.poisson(0.7)),
        (lambda g: g.poisson(np.full(N, 63.5, "f8")), stats.poisson(63.5)),
    ],
)
def test_a_discrete_distribution(draw, law):
    edges = [-1, *np.unique(law.ppf(np.linspace(0.001, 0.999, 30))), np.inf]
    counts, _ = np.histogram(draw(sb.Generator(**STREAM)), np.add(edges, 0.5))
    assert stats.chisquare(counts, N * np.diff(law.cdf(edges))).pvalue > 1e-3


@pytest.mark.parametrize(("name", "increment"), [("poisson", 20), ("standard_gamma", 12)])
def test_an_array_in_any_layout_in_place_or_empty(name, increment):
    x = sb.uniform((30, 50), 1, 9, **STREAM)
    expected = getattr(sb, name)(x, seed=3)
    stored = np.asfortranarray(x)
    g = sb.Generator(3)
    assert getattr(g, name)(stored, out=stored) is stored
    assert_same_bits(stored, expected)
    assert getattr(g, name)(x[:0]).shape == (0, 50)
    assert g.offset == 2 * increment
    assert getattr(sb, name)(x[0, 0], seed=3) == expected[0, 0]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda g: g.exponential(3, 0), ValueError, "exponential: rate must be above 0, got 0"),
        (lambda g: g.exponential(3, np.nan), ValueError, "rate must be above 0, got nan"),
        (lambda g: g.exponential(3, dtype="int32"), TypeError, "dtype must be float16"),
        (lambda g: g.log_normal(3, 0, -1), ValueError, "log_normal: std must be above 0, got -1"),
        (lambda g: g.cauchy(3, 0, 0), ValueError, "cauchy: sigma must be above 0, got 0"),
        (lambda g: g.geometric(3, 1), ValueError, r"geometric: p must be in \(0, 1\), got 1"),
        (lambda g: g.geometric(3, 0.01, dtype="uint8"), NotImplementedError, "uint8.*wider dtype"),
        (lambda g: g.rrelu_slope(3, 2, 1), ValueError, "lower must be at most upper.*2 and 1"),
        (lambda g: g.log_normal(3, dtype="float64"), NotImplementedError, "float64.*draw float32"),
        (lambda g: g.cauchy(3, dtype="float64"), NotImplementedError, "float64.*draw float32"),
        (lambda g: g.poisson([1, -2]), ValueError, "poisson: rate must be .*-2 at position 1"),
        (lambda g: g.poisson([99, np.inf]), ValueError, "finite.*inf at position 1"),
        (lambda g: g.poisson([np.nan]), ValueError, "nan at position 0"),
        (lambda g: g.standard_gamma([2, 0.5]), NotImplementedError, "1, got 0.5 at position 1"),
        (lambda g: g.standard_gamma([-1]), ValueError, "concentration must be .*-1 at position 0"),
    ],
)
def test_what_is_refused_draws_nothing(call, error, message):
    g = sb.Generator(0)
    with pytest.raises(error, match=message):
        call(g)
    assert g.offset == 0
