"""poisson from 64, dirichlet, binomial, and gamma and geometric in float64."""

import math

import ml_dtypes
import numpy as np
import pytest
from scipy import stats
from support import assert_same_bits, generator_of, load, sha256

import samebits as sb

FLOATS = ["float16", "bfloat16", "float32", "float64"]
FORMULAS = {
    "100": lambda i: np.full(i.shape, 100),
    "64 + (i mod 3937)": lambda i: 64 + i % 3937,
    "4001 + 97 * i": lambda i: 4001 + 97 * i,
    "1 + (i mod 251) / 16": lambda i: 1 + i % 251 / 16,
    "i mod 509": lambda i: i % 509,
    "(i mod 101) / 100": lambda i: i % 101 / 100,
}
N = 100_000


@pytest.mark.parametrize("case", load("samplers_derived")["cases"], ids=lambda case: case["op"])
def test_digests(case, every_setting):
    g, given = generator_of(case), case.get("input")
    if given is None:
        y = g.geometric(case["shape"], **case["args"], dtype=case["dtype"])
    else:
        i = np.arange(math.prod(case["shape"])).reshape(case["shape"])
        formulas = [given] if isinstance(given, str) else given.values()
        y = getattr(g, case["op"])(*(FORMULAS[f](i).astype(case["dtype"]) for f in formulas))
    assert_same_bits(y.ravel()[:6], np.array(case["first"], case["dtype"]))
    assert (sha256(y), g.offset) == (case["sha256"], case["next_offset"])


def gpu_row_sums(g):
    """PyTorch's reduction, with an array for the accumulators of all its threads."""
    (rows, k), pack = g.shape, 8 if g.itemsize == 2 else 4
    values = g.astype("f8" if g.itemsize == 8 else "f4")

    def power(n):
        return 1 << min(n, 512).bit_length() - 1

    wanted = power(k if k < 128 else k // pack)
    y = min(power(rows), 512 // min(wanted, 32))
    x = min(wanted, 512 // y)
    m = x * y if -(-k // x) >= min(16 * y, 256) else x
    sums = []
    for r, row in enumerate(values):
        held = np.zeros((m, 4 if k < 128 else pack), values.dtype)
        loose = -r * k % pack
        for j, value in enumerate(row):
            if k < 128:
                held[j % m, j // m % 4] += value
            elif j < loose:
                held[pack - loose + j, 0] += value
            elif j < k - (k - loose) % pack:
                held[(j - loose) // pack % m, (j - loose) % pack] += value
            else:
                held[(j - loose) % pack, 0] += value
        s = held.cumsum(1, dtype=values.dtype)[:, -1].reshape(-1, x)
        for _ in range(2):
            while s.shape[1] > 1:
                s = np.add(*np.hsplit(s, 2))
            s = s.T
        sums.append(s[0])
    return np.array(sums).astype(g.dtype).astype(values.dtype)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize(
    "shape", [(9, 1), (600, 2), (70, 7), (3, 127), (33, 127), (9, 131), (1, 2050), (17, 8195)]
)
def test_dirichlet_divides_by_the_gpus_sum(shape, dtype):
    concentration = sb.uniform(shape, 1, 5, seed=1, gpu="T4", dtype=dtype)
    gammas, limits = sb.standard_gamma(concentration, seed=2), ml_dtypes.finfo(dtype)
    sums = gpu_row_sums(gammas)
    shares = np.clip(gammas.astype(sums.dtype) / sums, float(limits.tiny), 1 - float(limits.eps))
    assert_same_bits(sb.dirichlet(concentration, seed=2), shares.astype(dtype))


def test_before_2_7_a_thread_draws_four_binomials():
    count = np.full(2048, 100, "f4")
    old, new = (sb.binomial(count, 0.3, seed=0, torch_version=v) for v in ("2.6", "2.7"))
    assert_same_bits(old[:1024], np.concatenate([new[:512], new[1024:1536]]))


def test_binomial_broadcasts_and_has_exact_edges():
    count, prob = np.float32([[0], [7], [300]]), np.float32([0, 0.2, 0.9, 1])
    y = sb.binomial(count, prob, seed=0)
    assert_same_bits(y, sb.binomial(*map(np.copy, np.broadcast_arrays(count, prob)), seed=0))
    assert (y[0].tolist(), y[:, 0].tolist(), y[:, 3].tolist()) == ([0] * 4, [0] * 3, [0, 7, 300])


def test_a_poisson_count_saturates_at_32_bits():
    assert sb.poisson(np.array([5e9, 1e300]), seed=0).tolist() == [2**32 - 1] * 2


def test_a_float64_rate_picks_its_method_before_it_is_rounded(every_setting):
    def draw(rate):
        return sb.poisson(np.full(99, rate), seed=0).tolist()

    assert draw(64 - 1e-9) == draw(64 - 4e-6) != draw(64.0)
    assert draw(4000 + 1e-9) == draw(4000.0003) != draw(4000.0)


def full(value, dtype="f4"):
    return np.full(N, value, dtype)


@pytest.mark.parametrize(
    ("draw", "law"),
    [
        (lambda g: g.standard_gamma(full(1, "f8")), stats.gamma(1)),
        (lambda g: g.standard_gamma(full(1e6, "f8")), stats.gamma(1e6)),
        (lambda g: g.dirichlet(np.tile(np.float32([1, 2, 4.5]), (N, 1)))[:, 1], stats.beta(2, 5.5)),
        (lambda g: g.dirichlet(np.ones((5000, 200)))[:, -1], stats.beta(1, 199)),
    ],
)
def test_a_continuous_distribution(draw, law):
    assert stats.kstest(draw(sb.Generator(11)), law.cdf).pvalue > 1e-3


@pytest.mark.parametrize(
    ("draw", "law"),
    [
        (lambda g: g.geometric(N, 1e-4, dtype="float64"), stats.geom(1e-4)),
        (lambda g: g.poisson(full(64)), stats.poisson(64)),
        (lambda g: g.poisson(full(1500.5, "f8")), stats.poisson(1500.5)),
        (lambda g: g.poisson(full(1e5)), stats.poisson(1e5)),
        (lambda g: g.binomial(full(20), 0.25), stats.binom(20, 0.25)),
        (lambda g: g.binomial(full(30), 0.9), stats.binom(30, 0.9)),
        (lambda g: g.binomial(full(21), 0.5), stats.binom(21, 0.5)),
        (lambda g: g.binomial(full(5000), 0.7), stats.binom(5000, 0.7)),
    ],
)
def test_a_discrete_distribution(draw, law):
    edges = [-1, *np.unique(law.ppf(np.linspace(0.001, 0.999, 30))), np.inf]
    counts, _ = np.histogram(draw(sb.Generator(11, gpu="T4")), np.add(edges, 0.5))
    expected = N * np.diff(law.cdf(edges))
    assert stats.chisquare(counts[expected > 0], expected[expected > 0]).pvalue > 1e-3


@pytest.mark.parametrize(
    ("name", "rest", "increment"), [("dirichlet", [], 12), ("binomial", [0.3], 44)]
)
def test_an_array_in_any_layout_in_place_or_empty(name, rest, increment):
    x = sb.uniform((30, 50), 1, 90, seed=0)
    expected = getattr(sb, name)(x, *rest, seed=3)
    stored, g = np.asfortranarray(x), sb.Generator(3)
    assert getattr(g, name)(stored, *rest, out=stored) is stored
    assert_same_bits(stored, expected)
    assert [getattr(g, name)(e, *rest).shape for e in (x[:0], x[:, :0])] == [(0, 50), (30, 0)]
    assert g.offset == 3 * increment
    assert getattr(sb, name)(x[0, 0], *rest, seed=3).shape == ()


@pytest.mark.parametrize(
    ("dtype", "draw"),
    [
        ("f8", lambda g, out: g.poisson(full(4e9, "f8"), out=out)),
        ("f8", lambda g, out: g.standard_gamma(full(1e30, "f8"), out=out)),
        ("f8", lambda g, out: g.dirichlet(full(1e30, "f8"), out=out)),
        ("f8", lambda g, out: g.geometric(N, 1e-12, dtype="f8", out=out)),
        ("f4", lambda g, out: g.binomial(full(1e9), 9e-9, out=out)),
    ],
)
def test_a_draw_in_doubt_is_refused_with_nothing_written(dtype, draw, every_setting):
    g, out = sb.Generator(0, gpu="T4"), full(-5, dtype)
    for given in (out, None):
        with pytest.raises(NotImplementedError, match=r"position \d+ .* another seed"):
            draw(g, given)
    assert (g.offset, set(out)) == (0, {-5})


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda g: g.dirichlet([2, -1]), ValueError, "dirichlet: concentration .*-1 at position 1"),
        (lambda g: g.dirichlet([2, 0.5]), NotImplementedError, "at least 1, got 0.5"),
        (lambda g: g.dirichlet(np.ones(3, int)), TypeError, "concentration must be .*int64"),
        (lambda g: g.dirichlet(np.ones(130_561)), NotImplementedError, "130560, got 130561"),
        (lambda g: g.binomial([3, -1], 0.5), ValueError, "binomial: count .*-1 at position 1"),
        (lambda g: g.binomial(np.inf, 0.5), ValueError, "count must be finite.*inf"),
        (lambda g: g.binomial(3, [0.5, 1.5]), ValueError, r"prob .*\[0, 1\], got 1.5 at"),
        (lambda g: g.binomial(3, np.nan), ValueError, "prob .*nan"),
        (lambda g: g.binomial([1, 2], [0.1] * 3), ValueError, "count and prob must broadcast"),
        (lambda g: g.binomial(3, np.ones(2)), TypeError, "prob must be float32, got float64"),
        (lambda g: g.binomial(np.ones(2), np.ones(2)), NotImplementedError, "draw float32"),
        (
            lambda g: g.binomial(np.broadcast_to(np.float32(1), 2**29 + 1), 0.5),
            NotImplementedError,
            "2 GiB",
        ),
    ],
)
def test_what_is_refused_draws_nothing(call, error, message):
    g = sb.Generator(0)
    with pytest.raises(error, match=message):
        call(g)
    assert g.offset == 0


def test_before_2_10_only_rows_of_two_are_summed():
    old = {"seed": 0, "torch_version": "2.9"}
    assert_same_bits(sb.dirichlet([1, 2], **old), sb.dirichlet([1, 2], seed=0))
    with pytest.raises(NotImplementedError, match=r"before torch_version 2\.10, got 3"):
        sb.dirichlet([1, 2, 3], **old)
