"""attention_dropout_mask. sampling_test.cpp has its digests."""

import model
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import samebits as sb

MODELS = {"flash": model.flash_keeps, "efficient": model.efficient_keeps}
both = pytest.mark.parametrize("backend", MODELS)


def kept(shape, p, backend, region=..., **stream):
    mask = sb.attention_dropout_mask(shape, p, backend=backend, region=region, **stream)
    return sb.unpack_mask(mask, np.broadcast_to(False, shape)[region].shape)


@both
@given(
    st.tuples(st.integers(0, 3), st.integers(1, 3), st.integers(1, 40), st.integers(1, 100)),
    st.lists(st.slices(40).map(lambda s: slice(s.start, s.stop)), max_size=4).map(tuple),
    st.sampled_from([1e-9, 0.1, 0.5, 0.999]),
    st.sampled_from([0, 2**32 - 40, 2**34 - 40, 2**64 - 40]),
)
def test_any_region_equals_the_model(backend, shape, region, p, offset):
    expected = MODELS[backend](shape, p, 2**63 + 5, offset)[region]
    mask = sb.attention_dropout_mask(
        shape, p, backend=backend, seed=2**63 + 5, offset=offset, region=region
    )
    bits = np.unpackbits(mask, bitorder="little")
    assert (bits[: expected.size] == expected.ravel()).all()
    assert (mask.size % 16, bits[expected.size :].any()) == (0, False)


@both
@pytest.mark.parametrize("shape", [(2, 5, 300, 256), (1, 7, 333, 271), (1, 1, 2, 300_001)], ids=str)
def test_threads_share_the_work(backend, shape, every_setting):
    assert (
        kept(shape, 0.2, backend, seed=1)[0, -1] == MODELS[backend](shape, 0.2, 1, 0)[0, -1]
    ).all()


def test_a_region_of_a_huge_mask_costs_its_own_size():
    shape, region = (2**10, 2**10, 2**20, 2**20), np.s_[:1, :1, :20, :50]
    assert (
        kept(shape, 0.5, "flash", region, seed=1) == kept((1, 1, 20, 50), 0.5, "flash", seed=1)
    ).all()


@pytest.mark.parametrize(("backend", "chance"), [("flash", 230 / 256), ("efficient", 0.9)])
def test_the_distribution(backend, chance):
    mask = kept((4, 4, 256, 256), 0.1, backend, seed=3)
    assert stats.binomtest(int(mask.sum()), mask.size, chance).pvalue > 1e-3
    for axis in range(4):
        pairs = np.take(mask, 0, axis) & np.take(mask, 1, axis)
        assert stats.binomtest(int(pairs.sum()), pairs.size, chance**2).pvalue > 1e-3


@pytest.mark.parametrize(
    ("backend", "p", "ones", "increment"),
    [("flash", 0, 126, 0), ("efficient", 0, 126, 0), ("efficient", 1, 0, 128)],
)
def test_the_ends_of_p(backend, p, ones, increment):
    g = sb.Generator(0)
    mask = g.attention_dropout_mask((2, 3, 3, 7), p, backend=backend)
    assert (np.unpackbits(mask).sum(), g.offset) == (ones, increment)


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"shape": (2, 3, 4)}, ValueError, r"shape must be \(batch, heads.*got \[2, 3, 4\]"),
        ({"p": 1}, ValueError, "p must be below 1 for flash attention, got 1"),
        ({"p": -0.1}, ValueError, r"p must be in \[0, 1\], got -0.1"),
        ({"backend": "math"}, ValueError, "backend must be 'flash' or 'efficient', got 'math'"),
        ({"backend": "cudnn"}, NotImplementedError, "not public.*enable_cudnn_sdp"),
        ({"offset": 2}, ValueError, "offset must be a multiple of 4, got 2"),
        ({"torch_version": "2.1"}, NotImplementedError, "FlashAttention-1"),
    ],
)
def test_bad_arguments(changes, error, message):
    with pytest.raises(error, match=f"^attention_dropout_mask: .*{message}"):
        sb.attention_dropout_mask(
            **{"shape": (1, 1, 4, 4), "p": 0.1, "backend": "flash", "seed": 0, **changes}
        )


def test_the_efficient_index_wrapped_before_2_14():
    def corner(keys, version):
        shape, region = (1, 1, 2**16, keys), np.s_[..., -1:, -9:]
        return kept(shape, 0.5, "efficient", region, seed=0, torch_version=version).ravel().tolist()

    def expected(count):
        return [model.u32(model.word(0, 0, n)) > 0.5 for n in range(count - 9, count)]

    assert corner(2**16, "2.13") == expected(2**32)
    assert corner(2**16 + 1, "2.14") == expected(2**32 + 2**16)
    with pytest.raises(NotImplementedError, match="split the batch"):
        corner(2**16 + 1, "2.13")
