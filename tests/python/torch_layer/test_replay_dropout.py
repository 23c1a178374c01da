"""The dropout family inside replay, and what is refused."""

import math
import warnings

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch_layer_helpers import FLOATS, assert_same_bits, direct, in_memory, replay, sample

import samebits as sb

S = (6, 10, 8, 7)


def flags(tensor):
    return "".join(map(str, (tensor != 0).int().tolist()))


@pytest.mark.parametrize("dtype", FLOATS)
def test_forward_and_backward(dtype):
    x, dy = sample(*S, dtype=dtype).requires_grad_(), sample(*S, dtype=dtype, seed=1)
    # At this p, the scales of the two passes are an ulp apart.
    with replay() as stream:
        y = nn.Dropout(0.15)(x)
    y.backward(dy)
    g = direct()
    expected, mask = g.dropout(x.detach(), 0.15)
    assert_same_bits(y, expected)
    assert_same_bits(x.grad, sb.dropout_backward(dy, mask, 0.15))
    assert stream.offset == g.offset


def test_mask_published_from_a_real_gpu():
    with sb.torch.replay("RTX 4080 Super", 1):
        dropped = (F.dropout(torch.ones(2097152), 0.1) == 0).nonzero().flatten().tolist()
    assert dropped[:3] + dropped[-3:] == [8, 14, 20, 2097121, 2097140, 2097151]


@pytest.mark.parametrize(
    ("x", "kept"),
    [
        (torch.ones(17)[1:], "1010001010111011"),
        (torch.ones(32)[::2], "1010001010111011"),
        (torch.ones(1).expand(16), "1010001010111011"),
        (torch.ones(18)[2:], "1000100100001000"),
        (torch.ones(20)[4:], "1000001010110100"),
        (torch.ones(16).half(), "1000010100100011"),
    ],
)
def test_the_width_follows_storage_offset_gaps_and_dtype(x, kept):
    with sb.torch.replay("A100", 0):
        assert flags(F.dropout(x)) == kept


def test_channels_last_is_walked_in_memory_order_unless_the_width_is_1():
    even = sample(*S).contiguous(memory_format=torch.channels_last)
    odd = sample(3, 5, 7, 9).contiguous(memory_format=torch.channels_last)
    with replay():
        y, mask = torch.native_dropout(even, 0.3, None)
        z = F.dropout(odd, 0.3)
    g = direct()
    assert y.stride() == mask.stride() == even.stride()
    assert_same_bits(in_memory(y), g.dropout(in_memory(even), 0.3)[0])
    assert_same_bits(mask, y != 0)
    assert_same_bits(z, g.dropout(odd.contiguous(), 0.3)[0])


@pytest.mark.parametrize("context", [torch.no_grad, torch.inference_mode])
def test_without_autograd(context):
    x = sample(*S)
    with replay(), context():
        drawn = [F.dropout(x, 0.3), F.dropout(x.clone(), 0.3), F.dropout2d(x, 0.5)]
    g = direct()
    assert_same_bits(drawn[0], g.dropout(x, 0.3)[0])
    assert_same_bits(drawn[1], g.dropout(x, 0.3)[0])
    assert_same_bits(drawn[2], x * g.bernoulli((6, 10, 1, 1), 0.5, dtype=x.dtype) * 2)


@pytest.mark.parametrize("function", [F.dropout, F.dropout1d, F.alpha_dropout])
def test_calls_that_draw_nothing(function):
    x = torch.tensor([[[-1.0, 2.0, math.inf]]])
    with replay() as stream:
        assert function(x, 0.0, True) is x
        assert function(x, 0.5, False) is x
        assert function(x[:0], 0.5, True).shape == (0, 1, 3)
        zeroed = function(x, 1.0, True).flatten()
        with pytest.raises(RuntimeError, match="between 0 and 1"):
            torch.dropout(x, 1.5, True)
    assert_same_bits(zeroed[:2], torch.tensor([-0.0, 0.0]))
    assert zeroed[2].isnan()
    assert stream.offset == 0


def test_native_dropout_at_its_ends():
    x = torch.tensor([-1.0, 2.0, math.inf])
    with replay() as stream:
        zeros, none_kept = torch.native_dropout(x, 1.0, True)
        copy, all_kept = torch.native_dropout(x, 0.5, False)
        assert stream.offset == 0
        same, _ = torch.native_dropout(x, 0.0, True)
    assert stream.offset == 4
    assert_same_bits(zeros, torch.zeros(3))
    assert (flags(none_kept), flags(all_kept)) == ("000", "111")
    assert copy.data_ptr() != x.data_ptr()
    assert_same_bits(copy, x)
    assert_same_bits(same, x)


@pytest.mark.parametrize("dtype", FLOATS)
def test_in_place_is_bernoulli_in_memory_order(dtype):
    x = sample(*S, dtype=dtype).contiguous(memory_format=torch.channels_last).requires_grad_()
    dy = sample(*S, dtype=dtype, seed=1)
    with replay() as stream:
        y = x.clone()
        assert F.dropout(y, 0.15, inplace=True) is y
        y.backward(dy)
    g = direct()
    kept = g.bernoulli((6, 8, 7, 10), 0.85, dtype=dtype).permute(0, 3, 1, 2)
    noise = kept * torch.tensor([1 / 0.85], dtype=dtype)
    assert_same_bits(y, x * noise)
    assert_same_bits(x.grad, dy * noise)
    assert stream.offset == g.offset


@pytest.mark.parametrize(
    ("version", "bits"), [("2.10", 0x3F969697), ("2.10.0+cu128", 0x3F969697), ("2.9", 0x3F969696)]
)
def test_the_reciprocal_follows_the_version(version, bits):
    with replay(torch_version=version):
        y = F.dropout(torch.ones(64), 0.15, inplace=True)
    assert set(y.view(torch.int32).tolist()) == {0, bits}


@pytest.mark.parametrize("inplace", [False, True])
@pytest.mark.parametrize(
    ("function", "shape", "channels"),
    [
        (F.dropout1d, (30, 40, 3), (30, 40, 1)),
        (F.dropout1d, (40, 3), (40, 1)),
        (F.dropout2d, (30, 40, 3, 2), (30, 40, 1, 1)),
        (F.dropout3d, (30, 40, 3, 2, 2), (30, 40, 1, 1, 1)),
        (F.dropout3d, (40, 3, 2, 2), (40, 1, 1, 1)),
    ],
)
def test_channel_dropout(function, shape, channels, inplace):
    x = sample(*shape)
    with replay() as stream:
        y = function(x.clone(), 0.3, inplace=inplace)
    g = direct()
    noise = g.bernoulli(channels, 0.7, dtype="float32") * np.float32(1 / 0.7)
    assert_same_bits(y, torch.from_numpy(x.numpy() * noise))
    assert stream.offset == g.offset


@pytest.mark.parametrize("dtype", FLOATS)
@pytest.mark.parametrize(
    ("function", "shape"), [(F.alpha_dropout, S), (F.feature_alpha_dropout, (6, 10, 1, 1))]
)
def test_alpha_dropout_draws_the_mask_and_keeps_the_formula(function, shape, dtype):
    x = sample(*S, dtype=dtype)
    with replay():
        y = function(x, 0.3, True)
    kept = direct().bernoulli(shape, 0.7, dtype=dtype).bool()
    # Dropped units take the value at which SELU saturates, and mean and variance are restored.
    floor = F.selu(torch.tensor(-math.inf, dtype=torch.float64))
    expected = (torch.where(kept, x.double(), floor) - 0.3 * floor) / (0.7 + 0.21 * floor**2).sqrt()
    tolerance = 8 * torch.finfo(dtype).eps
    torch.testing.assert_close(y, expected.to(dtype), rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize("inference", [False, True])
def test_math_attention(inference):
    q, v = torch.zeros(2, 3, 16, 16), torch.eye(16).expand(2, 3, 16, 16)
    with replay(), sdpa_kernel(SDPBackend.MATH), torch.inference_mode(inference):
        weights = F.scaled_dot_product_attention(q, q, v, dropout_p=0.25)
    assert_same_bits(weights, direct().dropout(torch.full(q.shape, 1 / 16), 0.25)[0])


def test_operators_tagged_random_that_draw_nothing():
    q, lstm = sample(2, 3, 8, 8).requires_grad_(), nn.LSTM(8, 4, 2, dropout=0.5).eval()

    def run():
        attention = F.scaled_dot_product_attention(q, q, q)
        return attention, *torch.autograd.grad(attention.sum(), q), F.rrelu(q), lstm(q[0])[0]

    with replay() as stream:
        inside = run()
    torch.testing.assert_close(inside, run())
    assert stream.offset == 0


def recurrent(kind):
    module = kind(8, 4, 2, dropout=0.5)
    return lambda x: module(x[0])[0]


REFUSED = {
    "cauchy_": lambda x: x.double().cauchy_(),
    "binomial": lambda x: torch.binomial(x.double() * 10, x.double()),
    "_standard_gamma": lambda x: torch.distributions.Gamma(x, x).sample(),
    "lstm.*cuDNN": recurrent(nn.LSTM),
    "gru.*cuDNN": recurrent(nn.GRU),
    "rnn_tanh.*cuDNN": recurrent(nn.RNN),
}


@pytest.mark.parametrize("inference", [False, True])
@pytest.mark.parametrize("name", REFUSED)
def test_refused(name, inference):
    with (
        replay() as stream,
        torch.inference_mode(inference),
        pytest.raises(NotImplementedError, match=f'{name}.*host.*unsupported="torch"'),
    ):
        REFUSED[name](torch.full((2, 3, 8, 8), 0.5))
    assert stream.offset == 0


@pytest.mark.parametrize("name", REFUSED)
def test_left_to_torch_after_one_warning(name):
    x = torch.full((2, 3, 8, 8), 0.5)
    before = torch.get_rng_state()
    with pytest.warns(UserWarning) as caught, replay(unsupported="torch") as stream:
        actual = [REFUSED[name](x), REFUSED[name](x)]
    assert ["later draws are still the GPU's" in str(w.message) for w in caught] == [True]
    assert caught[0].filename == __file__
    assert not torch.equal(*actual) and torch.equal(torch.get_rng_state(), before)
    assert stream.offset == 4 if "cuDNN" in name else stream.offset > 4


def test_dropout_under_function_transforms():
    with replay():
        gradient = torch.func.grad(lambda x: F.dropout(x).sum())(torch.ones(64))
    assert_same_bits(gradient, direct().dropout(torch.ones(64), 0.5)[0])


def test_nested_tensors_are_refused():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        x = torch.nested.nested_tensor([torch.ones(2), torch.ones(3)])
    with replay(), pytest.raises(NotImplementedError, match="nested"):
        F.dropout(x)


def test_a_tensor_subclass_draws_through_its_plain_tensors():
    values = sample(5, 8)
    x = torch.nested.nested_tensor_from_jagged(values, torch.tensor([0, 2, 5]))
    with replay():
        y = F.dropout(x, 0.3)
    assert_same_bits(y.values(), direct().dropout(values, 0.3)[0])


@pytest.mark.parametrize("inference", [False, True])
def test_cpu_autocast_is_refused(inference):
    with (
        replay(),
        torch.inference_mode(inference),
        torch.autocast("cpu"),
        pytest.raises(NotImplementedError, match="the CPU's autocast"),
    ):
        F.dropout(torch.ones(8))
