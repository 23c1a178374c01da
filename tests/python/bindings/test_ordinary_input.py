"""Arguments in the forms that users have them."""

import _thread
import itertools
import threading

import numpy as np
import pytest
from support import assert_same_bits, load, ramp

import samebits as sb

SECONDS = [1700000000, 1700000030, 1700000060]


def test_bucketize_keeps_integers_and_doubles():
    x = [1700000001, 1700000059]
    for values, limits in [(x, SECONDS), (np.int32(x), SECONDS), (x, np.float64(SECONDS))]:
        assert sb.bucketize(values, limits).tolist() == [1, 2]
        assert sb.ops.run("bucketize", {"x": values, "boundaries": limits})["y"].tolist() == [1, 2]
    assert sb.bucketize([2**62 + 1], [2**62, 2**62 + 1]).tolist() == [1]
    # A list is rounded to float32 only beside float32.
    for dtype in ("f4", "f8"):
        assert sb.bucketize(np.array([0.1], dtype), [0.1], right=True).tolist() == [1]
        assert sb.bucketize([0.1], np.array([0.1], dtype)).tolist() == [0]


def test_bucketize_takes_pandas_columns():
    frame = pytest.importorskip("pandas").DataFrame({"age": [3, 40, 18], "share": [0.1, 0.5, 1]})
    assert sb.bucketize(frame.age, [18, 65]).tolist() == [0, 1, 0]
    assert sb.bucketize(frame.share, np.linspace(0, 1, 11)).tolist() == [1, 5, 10]


def test_bucketize_promotes_as_pytorch_does():
    torch = pytest.importorskip("torch")
    dtypes = [torch.uint8, torch.int16, torch.int32, torch.int64, torch.float16, torch.bfloat16]
    dtypes += [torch.float32, torch.float64]
    numbers = torch.from_numpy(sb.uniform(3000, -5, 17, seed=0, dtype="float64")).exp2() - 3
    for first, second, right in itertools.product(dtypes, dtypes, (False, True)):
        x = numbers.to(first) if first.is_floating_point else numbers.long().to(first)
        limits = numbers[:100].to(second) if second.is_floating_point else numbers[:100].long()
        limits = limits.to(second).sort().values
        if first.is_floating_point:
            x[-3:] = torch.tensor([torch.nan, torch.inf, -0.0])
        for values in (x, x[7]):
            expected = torch.bucketize(values, limits, right=right)
            assert torch.equal(sb.bucketize(values, limits, right=right), expected), (first, second)


def test_a_square_matrix_of_features_is_ambiguous():
    x, limits = ramp((3, 3)), [[-7.5, 0]] * 3
    with pytest.raises(ValueError, match=r"square matrix.* list\(X\.T\) .* list\(X\)"):
        sb.boosted_trees_bucketize(x, limits)
    assert len(sb.boosted_trees_bucketize(ramp((3, 4)), limits)) == 3


def test_many_columns_and_shared_boundaries():
    # Trying each pair of them would take the better part of an hour.
    x, limits = ramp((3, 200_000)), np.linspace(-8, 8, 100_000)
    out = np.empty(x.shape, np.int32)
    sb.boosted_trees_bucketize(list(x.T), [limits] * x.shape[1], out=list(out.T))
    assert np.array_equal(out, np.searchsorted(limits.astype("f4")[:-1], x))


def test_overlaps_among_columns_are_still_found():
    memory, rng = np.zeros(400, np.uint8), np.random.default_rng(0)
    refused = 0
    for _ in range(500):
        step = rng.choice([4, 8, 24, 26])
        starts = rng.integers(0, 200, 4) // (unit := rng.choice([1, 4])) * unit
        views = [np.ndarray(5, "i4", memory, start, (step,)) for start in starts]
        values = [view.view("f4") for view in views[2:]]
        pairs = [
            (0, 1),
            (0, 3),
            (1, 2),
            *((i, i + 2) for i in (0, 1) if starts[i] != starts[i + 2]),
        ]
        if any(np.shares_memory(views[a], views[b]) for a, b in pairs):
            refused += 1
            with pytest.raises(ValueError, match="overlaps"):
                sb.boosted_trees_bucketize(values, [[0], [0]], out=views[:2])
        else:
            sb.boosted_trees_bucketize(values, [[0], [0]], out=views[:2])
    assert 50 < refused < 450


#: Where samebits knowingly differs from Paddle. docs/operators.md has the reasons.
REFUSED = {"out-complex64", "maxlen-2^32+3", "int64-2^32+2-inferred", "nan-last-inferred"}
ACCEPTED = {
    **{f"x-{dtype}": [[1, 1, 1], [1, 0, 0], [0, 0, 0]] for dtype in ("int8", "int16", "uint8")},
    "rank9": np.reshape([1, 0, 1, 1], (1,) * 8 + (2, 2)).tolist(),
    "negative-all-minus1": [[], []],
    "negative-all-minus2": [[], []],
}


@pytest.mark.parametrize("case", load("paddle_sequence_mask")["cases"], ids=lambda c: c["id"])
def test_paddles_own_results(case):
    x = [float(value) if isinstance(value, str) else value for value in case["x"]]
    lengths, maxlen = np.array(x, case["x_dtype"]).reshape(case["x_shape"]), case["maxlen"]
    if "maxlen_tensor" in case:
        maxlen = np.full(case["maxlen_tensor"]["shape"], maxlen, case["maxlen_tensor"]["dtype"])
    if case["id"] in ACCEPTED:
        assert sb.sequence_mask(lengths, maxlen).tolist() == ACCEPTED[case["id"]]
    elif "error" in case or case["id"] in REFUSED:
        with pytest.raises((TypeError, ValueError), match="sequence_mask: "):
            sb.sequence_mask(lengths, maxlen, case["dtype"])
    else:
        expected = np.array(case["y"], case["y_dtype"]).reshape(case["y_shape"])
        assert_same_bits(sb.sequence_mask(lengths, maxlen, case["dtype"]), expected)


@pytest.mark.parametrize("dtype", ["int16", "uint16", "uint32", "uint64"])
def test_lengths_of_any_integer_dtype(dtype):
    lengths = np.array([1, np.iinfo(dtype).max], dtype)
    assert sb.sequence_mask(lengths, np.array([3])).tolist() == [[1, 0, 0], [1, 1, 1]]
    assert sb.sequence_mask(np.array([2, 0], dtype)).tolist() == [[1, 1], [0, 0]]


@pytest.mark.parametrize("region", [np.s_[1], np.s_[-1, 1:3], np.s_[..., 2], np.s_[1, 0, -2]])
def test_an_integer_in_a_region_drops_its_axis(region):
    shape = (3, 4, 5)
    whole = sb.normal(shape, seed=0)
    expected = np.asarray(whole[region])
    assert_same_bits(sb.normal(shape, seed=0, region=region), expected)
    assert_same_bits(sb.normal(shape, seed=0, region=region, out=np.empty_like(expected)), expected)
    inputs = {"shape": shape, "seed": 0, "offset": 0, "mean": 0, "std": 1}
    assert_same_bits(sb.ops.run("normal", inputs, region=region)["y"], expected)
    y, _ = sb.dropout(expected, 0.5, seed=1, global_shape=shape, region=region)
    assert_same_bits(y, np.asarray(sb.dropout(whole, 0.5, seed=1)[0][region]))


def test_an_index_out_of_range_draws_nothing():
    g = sb.Generator(0)
    with pytest.raises(ValueError, match=r"normal: region must be within shape \[3, 4\], got 3"):
        g.normal((3, 4), region=3)
    assert g.offset == 0


def test_numpys_spellings():
    for name in ("half", "f4", "double", "<f2", "single"):
        assert_same_bits(
            sb.normal(5, seed=0, dtype=name), sb.normal(5, seed=0, dtype=np.dtype(name))
        )
    with pytest.raises(TypeError, match="float64 to NumPy and float32 to PyTorch"):
        sb.normal(5, seed=0, dtype="float")
    assert_same_bits(sb.normal(5, np.array(1), np.array(2), seed=0), sb.normal(5, 1, 2, seed=0))
    assert_same_bits(sb.normal(5, np.arange(5), seed=0), sb.normal(5, np.arange(5.0), seed=0))
    assert sb.bernoulli(2, np.array([True, False]), seed=0).tolist() == [True, False]


@pytest.mark.parametrize("name", ["T4", "3x256", "3x256,8.6"])
def test_a_gpu_as_find_gpu_gives_it(name):
    gpu = sb.find_gpu(name)
    assert_same_bits(sb.normal(50_000, seed=0, gpu=gpu), sb.normal(50_000, seed=0, gpu=name))
    assert sb.Generator(0, gpu=gpu).gpu == name and sb.find_gpu(gpu).capability == gpu.capability


def test_missing_values_are_not_lost():
    masked = np.ma.masked_less([1.0, 2.0], 2)
    for x in ([masked, masked], [[1.0, np.ma.masked]], (([masked],),)):
        with pytest.raises(TypeError, match="dropout: x must not hold a masked array"):
            sb.dropout(x, 0.5, seed=0)
    arrow = pytest.importorskip("pyarrow")
    for x in (arrow.array([1.0, None]), arrow.chunked_array([[1.0], [None]])):
        with pytest.raises(ValueError, match="bucketize: x has 1 null values; fill them"):
            sb.bucketize(x, [0.5])
    assert sb.bucketize(arrow.array([0.1, 1.0]), [0.1]).tolist() == [0, 1]


class OnlyDlpack:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


@pytest.mark.parametrize("reads_flags", {False, sb._interop._NUMPY_READS_DLPACK_FLAGS})
def test_a_dlpack_out(monkeypatch, reads_flags):
    monkeypatch.setattr(sb._interop, "_NUMPY_READS_DLPACK_FLAGS", reads_flags)
    out = np.zeros(5, "f4")
    sb.normal(5, seed=0, out=OnlyDlpack(out))
    assert_same_bits(out, sb.normal(5, seed=0))
    out.flags.writeable = False
    with pytest.raises(ValueError, match="out is read-only"):
        sb.normal(5, seed=0, out=OnlyDlpack(out))


@pytest.mark.parametrize(
    "call",
    [
        lambda g, out: g.randperm(out.size, dtype="int32"),
        lambda g, out: g.randperm(out.size, dtype="int32", out=out),
        lambda g, out: g.normal(10 * out.size, dtype="float16"),
    ],
)
@pytest.mark.parametrize(
    "g", [sb.Generator(0, gpu="T4"), sb.torch_cpu.Generator(0)], ids=["cuda", "cpu"]
)
def test_ctrl_c_stops_a_long_draw_and_leaves_all_as_it_was(g, call):
    before, out = g.get_state(), np.zeros(2 * 10**8, np.int32)
    with pytest.raises(KeyboardInterrupt):
        threading.Timer(0.05, _thread.interrupt_main).start()
        call(g, out)
    assert g.get_state() == before and not out[:: 10**4].any()
