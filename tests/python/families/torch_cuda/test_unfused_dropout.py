"""In-place, feature and alpha dropout in the library. test_launches.py has their traced steps."""

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from hypothesis import given
from hypothesis import strategies as st
from support import FLOATS, assert_same_bits, ramp

import samebits as sb
from samebits.verify._calls import to_numpy, to_torch

STREAM = {"seed": 5, "offset": 8, "gpu": "2x256"}
IN_PYTORCH = {
    "inplace_dropout": lambda x, p: F.dropout(x.clone(), p, inplace=True),
    "feature_dropout": lambda x, p: torch.feature_dropout(x, p, True),
    "alpha_dropout": lambda x, p: F.alpha_dropout(x, p, True),
    "feature_alpha_dropout": lambda x, p: F.feature_alpha_dropout(x, p, True),
}
every_kind = pytest.mark.parametrize("name", IN_PYTORCH)


def awkward(shape, dtype):
    x = ramp(shape, dtype)
    x.flat[:5] = [0.0, -0.0, np.inf, np.nan, 60000][: x.size]
    return x


@every_kind
@given(
    st.lists(st.integers(0, 13), min_size=3, max_size=3),
    st.permutations(range(3)),
    st.sampled_from(FLOATS),
    st.sampled_from([0.0, 0.15, 0.9, 1.0]),
    st.sampled_from(["2.4", "2.9", "2.10"]),
)
def test_it_equals_pytorchs_steps_under_replay(name, shape, order, dtype, p, version):
    x = awkward(shape, dtype)
    stored = to_torch(x, "cpu").permute(order).contiguous().permute(np.argsort(order).tolist())
    with sb.torch.replay("2x256", 5, offset=8, torch_version=version) as stream:
        expected = IN_PYTORCH[name](stored, p)
    g = sb.Generator(**STREAM, torch_version=version)
    y, _ = getattr(g, name)(x, p, **({} if "feature" in name else {"dim_order": order}))
    assert_same_bits(y, to_numpy(expected))
    assert g.offset == stream.offset


@every_kind
@pytest.mark.parametrize("dtype", FLOATS)
def test_the_mask_is_a_bernoulli_fill_and_a_part_is_the_wholes(name, dtype, every_setting):
    x, region = ramp((30, 70, 3), dtype), np.s_[3:9, 5:, 1:2]
    draws = (30, 70, 1) if "feature" in name else x.shape
    y, mask = getattr(sb, name)(x, 0.25, **STREAM)
    kept = sb.unpack_mask(mask, draws)
    assert (kept == sb.bernoulli(draws, 0.75, **STREAM, dtype=dtype)).all()

    part = x[region].copy()
    _, mask = getattr(sb, name)(part, 0.25, **STREAM, global_shape=x.shape, region=region, out=part)
    assert_same_bits(part, y[region])
    assert (sb.unpack_mask(mask, part.shape) == np.broadcast_to(kept, x.shape)[region]).all()


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (
            lambda g, x: g.feature_dropout(x[0], 0.5),
            ValueError,
            r"at least 2 axes, got shape \[3\]",
        ),
        (lambda g, x: g.alpha_dropout(x, 1.5), ValueError, r"alpha_dropout: p must be in .*1\.5"),
        (lambda g, x: g.inplace_dropout(x, 0.5, dim_order=[0, 0]), ValueError, "dim_order must"),
        (lambda g, x: g.inplace_dropout(x, 0.5, region=np.s_[:1]), ValueError, "global_shape"),
        (lambda g, x: g.inplace_dropout(x.astype("i4"), 0.5), TypeError, "x must be float16"),
        (lambda g, x: g.inplace_dropout(x, 1 - 1e-6, out=x), NotImplementedError, "finite in"),
    ],
)
def test_bad_input_changes_nothing(call, error, message):
    g, x = sb.Generator(0), np.ones((2, 3), "float16")
    with pytest.raises(error, match=message):
        call(g, x)
    assert (g.offset, x.sum()) == (0, 6)
