"""Recordings from GPUs that give more than values: sums, digests, products and programs."""

import numpy as np
import pytest
import torch
from support import assert_values, generator_of, load, sha256

import samebits as sb

CASES = load("recorded_results")["cases"]


def cases(wanted):
    chosen = [case for case in CASES if wanted(case)]
    UNTESTED.difference_update(case["id"] for case in chosen)
    return pytest.mark.parametrize("case", chosen, ids=lambda case: case["id"])


UNTESTED = {case["id"] for case in CASES}


def draw(g, case, **options):
    name = "randint" if case["op"] == "random_" else case["op"]
    return getattr(g, name)(case["shape"], *case["args"].values(), dtype=case["dtype"], **options)


@cases(lambda case: case["op"] == "randperm")
def test_permutations(case, every_setting):
    g = generator_of(case)
    assert_values(case, g.randperm(case["shape"][0], dtype=case["dtype"]).__getitem__)
    assert g.offset == case["next_offset"]


@cases(lambda case: case["op"] in ("random_", "randint"))
def test_64_bit_integers(case, every_setting):
    assert_values(case, draw(generator_of(case), case).__getitem__)


@cases(lambda case: "sha256_prefix" in case)
def test_digests(case, every_setting):
    assert sha256(draw(generator_of(case), case)).startswith(case["sha256_prefix"])


@cases(lambda case: "nonzero_index_sums" in case)
def test_sums_of_the_nonzero_positions(case):
    g, shape = generator_of(case), case["shape"]
    if case["op"] == "bernoulli":
        p = np.random.RandomState(case["args"]["p"]["numpy_legacy_rand_seed"]).rand(*shape)
        y = g.bernoulli(shape, p.astype(case["dtype"]), dtype=case["dtype"])
    else:
        y, _ = g.dropout(np.ones(shape, case["dtype"]), case["args"]["p"])
    assert_values(case, y.ravel().__getitem__)
    nonzero = y != 0
    counts = [nonzero.sum(tuple({0, 1, 2} - {axis})) for axis in range(3)]
    assert [count @ np.arange(count.size) for count in counts] == case["nonzero_index_sums"]


@cases(lambda case: "cuda_sum" in case)
def test_the_sum_of_a_tensor_that_is_split(case):
    step = 2**24
    parts = (slice(start, start + step) for start in range(0, case["shape"][0], step))
    total = sum(draw(generator_of(case), case, region=part).sum(dtype="f8") for part in parts)
    # The GPU summed in float32. Another geometry is off by thousands.
    assert abs(total - float(case["cuda_sum"])) < 0.003


@cases(lambda case: "product" in case)
def test_products_of_two_float16_draws(case):
    g, product = generator_of(case), case["product"]
    a = draw(g, case) - np.float16(case.get("subtract", 0))
    assert g.offset == product["second_offset"]
    b = draw(g, case) - np.float16(case.get("subtract", 0))
    places = product["rows_and_columns"]
    exact = (a[places].astype("f8") @ b[:, places].astype("f8")).astype("f2").ravel()
    # The GPU summed in float32, so it may have rounded to a neighbour.
    for value, text in zip(exact, product["expected"], strict=True):
        near = [np.nextafter(value, np.float16(end)) for end in (-np.inf, value, np.inf)]
        assert text in [f"{float(x):.4f}" for x in near]


@cases(lambda case: "program" in case)
def test_a_linear_layer(case):
    with sb.torch.replay(None, case["seed"]):
        layer = torch.nn.Linear(1, 1)
    parameter = layer.weight if "the weight" in case["program"] else layer.bias
    assert_values(case, parameter.detach().numpy().ravel().__getitem__)


@cases(lambda case: "strides" in case)
def test_a_transposed_tensor(case):
    with sb.torch.replay(None, case["seed"]):
        y = torch.randn_like(torch.empty_strided(case["shape"], case["strides"]))
    assert_values(case, y.numpy().ravel().__getitem__)


def test_no_case_is_left_out():
    assert not UNTESTED
