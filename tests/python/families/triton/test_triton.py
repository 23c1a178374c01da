"""samebits.triton: its known answers, its arguments and its statistics."""

import math

import numpy as np
import pytest
from support import assert_same_bits, load, run_python, sha256, unaligned

import samebits as sb
from samebits import triton as tl

INTEGERS = ["int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64"]


def indices(case):
    return range(case["start"], case["start"] + case["count"])


@pytest.mark.parametrize("case", load("triton_recorded")["cases"], ids=lambda case: case["seed"])
def test_what_gpus_printed(case):
    y = getattr(tl, case["function"])(case["seed"], indices(case))
    if "flags" in case:
        assert "".join(str(int(value > case["above"])) for value in y) == case["flags"]
    else:
        assert [round(float(value), case["decimals"]) for value in y] == case["expected"]


def derived(case, offsets):
    name, seed = case["function"].replace("words", "randint4x"), case["seed"]
    if name == "randint64":
        low, high = case["args"]["low"], case["args"]["high"]
        w0, w1, _, _ = (w.astype("uint64") for w in tl.randint4x(seed, offsets))
        return ((w0 | w1 << np.uint64(32)) % np.uint64(high - low)).astype("int64") + low
    y = getattr(tl, name)(seed, offsets)
    return np.stack(y, axis=1) if name.endswith("4x") else y


def test_what_a_separate_model_computed(every_setting):
    for case in load("triton_derived")["cases"]:
        span = indices(case)
        for offsets in (span, np.arange(span.start, span.stop).astype("int32")):
            y = derived(case, offsets)
            assert_same_bits(y.ravel()[:4], np.array(case["first"], case["dtype"]))
            assert sha256(y) == case["sha256"], case


@pytest.mark.parametrize("name", ["rand", "randn", "randint"])
def test_a_plain_function_is_the_first_of_four(name):
    four = getattr(tl, f"{name}4x")(3, range(1001))
    assert isinstance(four, tuple) and len(four) == 4
    assert_same_bits(getattr(tl, name)(3, range(1001)), four[0])


@pytest.mark.parametrize(
    "span",
    [
        range(0),
        range(5, 6, 2**70),
        range(2**32 - 700, 2**32 + 700),
        range(999, -999, -7),
        range(-(2**63), 2**63 - 1, 2**55 + 12345),
        range(-(2**63), 2**64, 2**63 + 5),
        range(2**64 - 40, 2**64),
    ],
    ids=str,
)
def test_a_range_is_its_64_bit_integers(span, every_setting):
    offsets = np.array([i % 2**64 for i in span], "uint64")
    assert_same_bits(tl.randint(1, span), tl.randint(1, offsets))


def test_a_range_takes_no_memory():
    code = """
import resource, numpy as np, samebits as sb
out = np.ones(2**24, "float32")
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
sb.triton.rand(0, range(out.size), out=out)
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before, out.max() < 1)
"""
    kilobytes, is_filled = run_python(code).split()
    assert int(kilobytes) < 16_000 and is_filled == "True"


@pytest.mark.parametrize("dtype", INTEGERS)
def test_offsets_as_users_have_them(dtype):
    offsets = np.arange(120, dtype=dtype).reshape(4, 5, 6)
    expected = tl.randn(9, range(120)).reshape(4, 5, 6)
    for view in [
        lambda a: a,
        lambda a: a.T,
        lambda a: a[::-1, 1:, ::2],
        lambda a: a[1, 2, 3, ...],
        lambda a: a[:0],
        lambda a: np.broadcast_to(a[0, 0], (700, 6)),
        lambda a: a.astype(a.dtype.newbyteorder()).astype(a.dtype.newbyteorder()),
        unaligned,
    ]:
        wanted = np.asarray(view(expected), "float32")
        assert_same_bits(tl.randn(9, view(offsets)), wanted)


def test_lists_and_numbers_are_64_bit_offsets():
    expected = tl.rand(1, np.int64([-1, 5]))
    assert_same_bits(tl.rand(1, [-1, 5]), expected)
    assert_same_bits(tl.rand(1, [2**64 - 1, 5]), expected)
    assert tl.rand(1, 5) == expected[1] and tl.rand(1, []).shape == (0,)


def test_results_go_to_out():
    offsets = np.arange(1500, dtype="uint32")
    expected = np.stack(tl.randint4x(2, offsets))
    columns = list(np.zeros((1500, 4), "uint32").T)
    assert all(a is b for a, b in zip(tl.randint4x(2, offsets, out=columns), columns, strict=True))
    assert_same_bits(np.stack(columns), expected)
    third = np.zeros(1500, "uint32")
    outputs = sb.ops.run("triton-randint4x", {"seed": 2}, {"shape": 1500}, out={"y2": third})
    assert outputs["y2"] is third
    assert_same_bits(np.stack(list(outputs.values())), expected)
    assert tl.randint(2, offsets, out=offsets) is offsets
    assert_same_bits(offsets, expected[0])


def test_shapes_are_inferred():
    unknown = {"seed": 0, "offsets": sb.ops.TensorInfo((-1, 3), "int32")}
    assert set(sb.ops.infer("TritonRandint4x", unknown).values()) == {((-1, 3), "uint32")}
    assert sb.ops.infer("TritonRand", {"seed": 0}, {"shape": (2, 3)})["y"] == ((2, 3), "float32")


def chi_squared_is_usual(uniforms):
    """For 256 equal bins, within five standard deviations either way."""
    counts = np.bincount((uniforms * 256).astype(int), minlength=256)
    expected = len(uniforms) / 256
    return abs(((counts - expected) ** 2).sum() / expected - 255) < 5 * math.sqrt(2 * 255)


@pytest.mark.parametrize(
    ("function", "cdf"),
    [
        (tl.rand4x, lambda x: x),
        (tl.randint4x, lambda x: x / 2**32),
        (tl.randn4x, np.vectorize(lambda x: (1 + math.erf(x / math.sqrt(2))) / 2)),
    ],
    ids=["rand", "randint", "randn"],
)
def test_the_results_have_their_distribution_and_are_unrelated(function, cdf):
    count = 100_000
    rows = cdf(np.float64([*function(11, range(count)), function(12, range(count))[0]]))
    assert all(chi_squared_is_usual(row) for row in rows)
    rows = np.vstack([rows, np.roll(rows[0], 1)])
    assert abs(np.corrcoef(rows) - np.eye(6)).max() < 5 / math.sqrt(count)


@pytest.mark.parametrize(
    ("seed", "offsets", "error", "message"),
    [
        (1.5, range(3), TypeError, "seed must be an integer, got 1.5"),
        (2**64, range(3), ValueError, r"seed must be from -2\*\*63 to 2\*\*64 - 1, got 1844"),
        (0, np.zeros(3), TypeError, "offsets must be int8, .* or uint64, got float64"),
        (0, [0.5], TypeError, "offsets must be int8, .* got float64"),
        (0, np.ones(3, bool), TypeError, "offsets must be int8, .* got bool"),
        (0, None, TypeError, "offsets must"),
        (0, range(2**63), ValueError, r"offsets must be fewer than 2\*\*63 integers, got range"),
        (0, range(2**64 - 1, 2**64 + 1), ValueError, "offsets must be from .* got 1844"),
        (0, range(2**55), MemoryError, ""),
    ],
)
def test_bad_arguments(seed, offsets, error, message):
    for name in tl.__all__:
        with pytest.raises(error, match=f"triton.{name}: {message}"):
            getattr(tl, name)(seed, offsets)


def test_a_bad_out_is_named_and_nothing_is_written():
    a, b, c, d = memory = np.zeros((4, 6), "float32")
    for out, error, message in [
        ([a, b, c], ValueError, "out must be a sequence of 4 arrays"),
        ([a, b, c, None], TypeError, "out must be a sequence of 4 arrays"),
        ([a, b, c, d[1:]], ValueError, r"out\[3\] must have the result's shape, \[6\], got \[5\]"),
        ([a, b, c.view("int32"), d], TypeError, r"out\[2\] must have .* float32, got int32"),
        ([a, b, c, b[::-1]], ValueError, r"out\[3\] must not share memory with out\[1\]"),
    ]:
        with pytest.raises(error, match=f"triton.rand4x: {message}"):
            tl.rand4x(0, range(6), out=out)
    with pytest.raises(ValueError, match="rand: out overlaps offsets"):
        tl.rand(0, a.view("int32")[1:], out=a[:-1])
    assert not memory.any()


@pytest.mark.parametrize(
    ("inputs", "attrs", "message"),
    [
        ({}, {}, "give offsets, or the shape of a range of them; got neither"),
        ({"offsets": [1]}, {"shape": 1}, "give offsets, .* got both"),
        ({"offsets": [1]}, {"start": 4}, "start and step go with shape, .* got 4 and 1"),
        ({}, {"shape": [-2]}, ".*negative"),
    ],
)
def test_bad_calls_by_name(inputs, attrs, message):
    with pytest.raises(ValueError, match=f"TritonRand: {message}"):
        sb.ops.run("TritonRand", {"seed": 0, **inputs}, attrs)
