import math

import model
import numpy as np
import pytest
from support import assert_values, generator_of, load, ramp, sha256

import samebits as sb

ANSWERS = load("known_answers")
CASES = ANSWERS["recorded"] + ANSWERS["derived"]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_the_library(case, every_setting):
    g = generator_of(case)
    if case["op"] == "dropout":
        y, mask = g.dropout(ramp(case["shape"], case["dtype"]), **case["args"])
        if "first_dropped" in case:
            dropped = np.flatnonzero(~sb.unpack_mask(mask, case["shape"])).tolist()
            assert (dropped[:3], dropped[-3:]) == (case["first_dropped"], case["last_dropped"])
        else:
            assert (sha256(y), sha256(mask)) == (case["sha256"], case["mask_sha256"])
    elif "sha256" in case:
        assert (
            sha256(g.normal(case["shape"], **case["args"], dtype=case["dtype"])) == case["sha256"]
        )
    else:

        def value_at(index):
            region = [slice(i, i + 1) for i in np.unravel_index(index, case["shape"])]
            draw = getattr(generator_of(case), case["op"])
            return draw(case["shape"], **case["args"], dtype=case["dtype"], region=region).flat[0]

        assert_values(case, value_at)
    if "next_offset" in case:
        assert g.offset == case["next_offset"]


@pytest.mark.parametrize(
    "case", [c for c in ANSWERS["recorded"] if "indices" in c], ids=lambda case: case["id"]
)
def test_the_model_that_other_tests_use(case):
    resident = case["resident_threads"] or 16384
    fill = model.Fill(
        math.prod(case["shape"]), case["dtype"], case["seed"], case["offset"], resident
    )
    assert_values(case, lambda index: getattr(fill, case["op"])(index, **case["args"]))


@pytest.mark.parametrize(
    ("dtype", "storage_offset", "packed"),
    [
        ("float32", 1, "45dd"),
        ("float64", 0, "9110"),
        ("float32", 0, "412d"),
        ("float16", 0, "a1c4"),
    ],
)
def test_each_dropout_width_as_derived_from_the_source(dtype, storage_offset, packed):
    _, mask = sb.dropout(np.ones(16, dtype), 0.5, seed=0, storage_offset=storage_offset)
    assert mask.tobytes().hex() == packed + "00" * 14


def test_tensor_bernoulli_as_derived_from_the_source():
    y = sb.bernoulli(16, np.full(16, 0.5), seed=0, dtype="uint8")
    assert "".join(map(str, y)) == "1000001010110100"
