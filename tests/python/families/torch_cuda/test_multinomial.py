"""multinomial. sampling_test.cpp has its digests."""

import contextlib
import itertools

import model
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from support import FLOATS, generator_of, load

import samebits as sb

STREAM = {"seed": 11, "offset": 8, "gpu": "3x256"}
RECORDED = {case["id"]: case for case in load("sampling_recorded")["cases"]}


@pytest.fixture(params=sb.cpu_targets())
def every_target(request):
    sb.set_cpu_target(request.param)
    yield
    sb.set_cpu_target("auto")


@pytest.mark.parametrize("name", [name for name in RECORDED if "paddle-multinomial" in name])
def test_recorded_on_a_v100(name, every_target):
    case = RECORDED[name]
    weights = sb.randint(case["shape"], 0, 100, seed=case["seed"], gpu="V100", dtype="float32")
    y = generator_of(case).multinomial(weights, **case["args"])
    assert y.ravel()[case["indices"]].tolist() == case["expected"]
    if "sum" in case:
        assert y.sum() == case["sum"]


def test_recorded_tokens_of_a_top_k_and_top_p_sampler(every_target):
    case = RECORDED["torch-multinomial-s1"]
    g, tokens = generator_of(case), []
    for step in range(3, 13):
        x = np.float32(0.013) * np.arange(1, 4097, dtype="f4") + np.float32(0.071 * step)
        logits = 3 * np.sin(x) + 1.5 * np.cos(0.37 * x)
        seen = (37 * np.arange(80) + 11 * step) % 4096
        logits[seen] = np.where(logits[seen] < 0, logits[seen] * 1.15, logits[seen] / 1.15)
        best = np.argsort(logits)[-64:]
        chances = np.exp(logits[best] / 0.82)
        chances[np.cumsum(chances / chances.sum()) <= 1 - 0.86] = 0
        weights = np.zeros(4096, "f4")
        weights[best] = chances / chances.sum()
        tokens += g.multinomial(weights).tolist()
    assert tokens == case["expected"]


def by_definition(weights, count, version, order):
    """From every draw of exponential, which has known answers of its own."""
    wide = version == "2.16" and weights.itemsize == 2
    dtype = np.dtype("f4") if wide else weights.dtype
    noise = sb.exponential(
        weights.transpose(order).shape, **STREAM, torch_version=version, dtype=dtype
    )
    with np.errstate(over="ignore"):
        arithmetic = "f8" if dtype == "f8" else "f4"
        scores = (weights.astype(arithmetic) / noise.transpose(order).astype(arithmetic)).astype(
            dtype
        )
    return [model.top(row.astype("f8"), count) for row in scores]


@given(
    st.sampled_from([(1, 1), (3, 5), (40, 70), (9, 1100), (2, 9001)]),
    st.sampled_from(FLOATS),
    st.sampled_from([0.0, 0.5, 0.995]),
    st.sampled_from(["even", "random", "subnormal", "huge", "rising"]),
    st.sampled_from([1, 1, 1, 2, 32, 33, 70]),
    st.sampled_from(["2.10", "2.16"]),
    st.sampled_from([(0, 1), (0, 1), (1, 0)]),
)
@pytest.mark.parametrize("seed", range(4))
def test_every_way_finds_the_winners(seed, shape, dtype, zeros, kind, count, version, order):
    random = np.random.default_rng(seed)
    limits = {"float16": (6e-8, 6e4), "bfloat16": (1e-40, 3e38), "float32": (1.5e-45, 3e38)}
    least, most = limits.get(dtype, (5e-324, 1e308))
    values = {
        "even": 1,
        "random": random.random(shape) + 0.01,
        "subnormal": least,
        "huge": most,
        "rising": np.geomspace(1e-4, 1e4, shape[1]),
    }[kind]
    kept = random.random(shape) >= zeros
    kept[np.arange(shape[0]), random.integers(shape[1], size=shape[0])] = True
    weights = np.where(kept, values, -0.0 if seed == 0 else 0.0).astype(dtype)
    count = min(count, shape[1])
    stored = np.asfortranarray(weights) if seed == 1 else weights
    y = sb.multinomial(stored, count, **STREAM, torch_version=version, dim_order=order)
    assert y.tolist() == by_definition(weights, count, version, order)


@pytest.mark.parametrize("version", ["2.10", "2.16"])
@pytest.mark.parametrize(("count", "replacement"), [(1, False), (2, False), (2, True)])
def test_the_distribution(count, replacement, version):
    p = np.float32([0.1, 0, 0.2, 0.3, 0.4])
    weights = np.broadcast_to(7 * p, (100_000, 5))
    y = sb.multinomial(weights, count, replacement, **STREAM, torch_version=version)
    outcomes = list(itertools.product([0, 2, 3, 4], repeat=count))
    if count == 2 and not replacement:
        chances = {(a, b): p[a] * p[b] / (1 - p[a]) for a, b in outcomes if a != b}
    else:
        chances = {outcome: np.prod(p[list(outcome)]) for outcome in outcomes}
    counts = [(y == outcome).all(1).sum() for outcome in chances]
    assert sum(counts) == len(y)
    expected = np.float64(list(chances.values()))
    assert stats.chisquare(counts, expected / expected.sum() * len(y)).pvalue > 1e-3


@pytest.mark.parametrize("dtype", FLOATS)
def test_a_single_row_gives_what_every_order_of_summation_does(dtype):
    """Two rows are summed in one known order, and the first draws as a single row does."""
    given = refused = 0
    for seed in range(60):
        row = np.random.default_rng(seed).random(6 if "16" in dtype else 300).astype(dtype)
        g, count = sb.Generator(seed), {"float16": 20, "bfloat16": 3}.get(dtype, 50)
        try:
            y = g.multinomial(row, count, True)
        except NotImplementedError as error:
            refused += 1
            assert ("two rows or more" in str(error), g.offset) == (True, 0)
            continue
        given += 1
        assert (y == sb.multinomial(np.stack([row, row]), count, True, seed=seed)[0]).all()
        assert g.offset == 4
    assert given > 0
    assert (refused == 0) == (dtype == "float64")


def test_a_single_row_of_a_thousand_weights_is_seldom_refused():
    """The band of 92 additions has 0.5% of the samples. That of 999 would have 6%."""
    rows = np.tile(np.random.default_rng(0).random(1000, "f4"), (2, 1))
    given = 0
    for seed in range(100):
        with contextlib.suppress(NotImplementedError):
            y = sb.multinomial(rows[0], 10, True, seed=seed)
            assert (y == sb.multinomial(rows, 10, True, seed=seed)[0]).all()
            given += 1
    assert given >= 85


def test_a_single_row_whose_sums_are_exact_is_never_refused():
    row = np.array([1, 0, 2, 1, 4], "bfloat16")
    y = sb.multinomial(row, 5000, True, seed=0)
    assert (y == sb.multinomial(np.stack([row, row]), 5000, True, seed=0)[0]).all()


def test_the_scan_of_many_short_rows_changed():
    weights = sb.uniform((2**16 + 1, 100), seed=0, gpu="T4", dtype="bfloat16")
    old, new = (sb.multinomial(weights, 2, True, seed=0, torch_version=v) for v in ("2.15", "2.16"))
    assert (old != new).any()
    old, new = (
        sb.multinomial(weights[:-1], 2, True, seed=0, torch_version=v) for v in ("2.15", "2.16")
    )
    assert (old == new).all()


def test_no_rows_draw_nothing():
    g = sb.Generator(0)
    assert (g.multinomial(np.ones((0, 4), "f4"), 2).shape, g.offset) == ((0, 2), 0)


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize("others", [0, 1], ids=["sparse", "dense"])
@pytest.mark.parametrize("form", [(1, False), (3, False), (3, True)], ids=str)
@pytest.mark.parametrize("bad", [-1, np.nan, np.inf, "row"])
def test_a_bad_weight_is_named_and_nothing_is_written(bad, form, others, dtype):
    weights = np.full((4, 3000), others, dtype)
    weights[:, 5] = 1
    if bad == "row":
        weights[2], message = 0, "row 2 is all zero"
    else:
        weights[2, 2999], message = bad, f"got {bad} in row 2, column 2999"
    g, out = sb.Generator(0), np.full((4, form[0]), -7)
    with pytest.raises(ValueError, match=f"^multinomial: weights must .*{message}"):
        g.multinomial(weights, *form, out=out)
    assert (g.offset, (out == -7).all()) == (0, True)


@pytest.mark.parametrize(
    ("weights", "arguments", "error", "message"),
    [
        ([1, 2], (3,), ValueError, "num_samples must be at most the 2 weights .* got 3"),
        ([1, 2], (0,), ValueError, "num_samples must be at least 1, got 0"),
        ([[[1]]], (), ValueError, r"rank 1 or 2, got shape \[1, 1, 1\]"),
        ([[], []], (), ValueError, r"1 to 16777216 in a row, got shape \[2, 0\]"),
        (np.broadcast_to(np.float32(1), 2**24 + 1), (), ValueError, "1 to 16777216"),
        (np.arange(3), (), TypeError, "weights must be float16"),
        (np.full((2, 3), 6e4, "f2"), (2, True), ValueError, "finite in float16.*row 0"),
        ([-1, 2], (2, True), ValueError, "got -1 in row 0, column 0"),
    ],
)
def test_bad_arguments(weights, arguments, error, message):
    with pytest.raises(error, match=message):
        sb.multinomial(weights, *arguments, seed=0)
