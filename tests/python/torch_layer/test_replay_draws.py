"""Factories and fills inside replay, against direct calls."""

import math

import numpy as np
import pytest
import torch
from torch import nn
from torch_layer_helpers import FLOATS, assert_same_bits, direct, in_memory, replay, sample

import samebits as sb

S = (37, 71)
F32, F16, F64, I64 = torch.float32, torch.float16, torch.float64, torch.int64


def empty(dtype=F32):
    return torch.empty(S, dtype=dtype)


def chances():
    return sb.uniform(S, seed=1, dtype=F32)


def normal(g):
    return g.normal(S, dtype=F32)


def uniform(g):
    return g.uniform(S, dtype=F32)


CALLS = {
    "randn": (lambda: torch.randn(S), normal),
    "randn generator=None": (lambda: torch.randn(S, generator=None), normal),
    "randn grad": (lambda: torch.randn(S, requires_grad=True), normal),
    "randn out": (lambda: torch.randn(S, out=torch.empty(0)), normal),
    "randn half": (lambda: torch.randn(S, dtype=F16), lambda g: g.normal(S, dtype=F16)),
    "randn scalar": (lambda: torch.randn(()), lambda g: g.normal((), dtype=F32)),
    "randn empty": (lambda: torch.randn(0, 3), lambda g: g.normal((0, 3), dtype=F32)),
    "randn_like": (lambda: torch.randn_like(empty()), normal),
    "randn_like meta": (lambda: torch.randn_like(empty().to("meta"), device="cpu"), normal),
    "randn_like dtype": (
        lambda: torch.randn_like(empty(), dtype=F64),
        lambda g: g.normal(S, dtype=F64),
    ),
    "normal_": (lambda: empty().normal_(2, 3), lambda g: g.normal(S, 2, 3, dtype=F32)),
    "normal size": (
        lambda: torch.normal(2, 3, S, device="cpu"),
        lambda g: g.normal(S, 2, 3, dtype=F32),
    ),
    "normal size out": (lambda: torch.normal(0, 1, S, out=empty()), normal),
    "normal functional": (lambda: torch.ops.aten.normal_functional(empty()), normal),
    "rand": (lambda: torch.rand(S), uniform),
    "rand out": (lambda: torch.rand(S, out=empty()), uniform),
    "rand_like": (lambda: torch.rand_like(empty()), uniform),
    "uniform_": (lambda: empty().uniform_(-2, 3), lambda g: g.uniform(S, -2, 3, dtype=F32)),
    "randint": (lambda: torch.randint(9, S), lambda g: g.randint(S, 0, 9, dtype=I64)),
    "randint wide": (
        lambda: torch.randint(-5, 2**40, S),
        lambda g: g.randint(S, -5, 2**40, dtype=I64),
    ),
    "randint out": (
        lambda: torch.randint(2, 9, S, out=empty()),
        lambda g: g.randint(S, 2, 9, dtype=F32),
    ),
    "randint_like": (
        lambda: torch.randint_like(empty(torch.uint8), 3, 200),
        lambda g: g.randint(S, 3, 200, dtype=torch.uint8),
    ),
    "random_": (lambda: empty(I64).random_(), lambda g: g.randint(S, None, None, dtype=I64)),
    "random_ to": (lambda: empty(I64).random_(9), lambda g: g.randint(S, 0, 9, dtype=I64)),
    "random_ from": (lambda: empty().random_(5, None), lambda g: g.randint(S, 5, None, dtype=F32)),
    "random_ both": (lambda: empty(I64).random_(5, 8), lambda g: g.randint(S, 5, 8, dtype=I64)),
    "bernoulli_": (
        lambda: empty(torch.bool).bernoulli_(),
        lambda g: g.bernoulli(S, 0.5, dtype=torch.bool),
    ),
    "bernoulli p": (
        lambda: torch.bernoulli(empty(), 0.3),
        lambda g: g.bernoulli(S, 0.3, dtype=F32),
    ),
    "bernoulli": (
        lambda: torch.bernoulli(chances()),
        lambda g: g.bernoulli(S, chances(), dtype=F32),
    ),
    "bernoulli out": (
        lambda: torch.bernoulli(chances(), out=torch.empty(0, dtype=I64)),
        lambda g: g.bernoulli(S, chances(), dtype=I64),
    ),
    "bernoulli_ broadcast": (
        lambda: empty().bernoulli_(chances()[0]),
        lambda g: g.bernoulli(S, chances()[0], dtype=F32),
    ),
    "bernoulli_ rank 0": (
        lambda: empty().bernoulli_(torch.tensor(0.25)),
        lambda g: g.bernoulli(S, torch.full(S, 0.25), dtype=F32),
    ),
    "randperm": (lambda: torch.randperm(999), lambda g: g.randperm(999, dtype=I64)),
    "randperm out": (
        lambda: torch.randperm(99, out=torch.empty(0, dtype=torch.int16)),
        lambda g: g.randperm(99, dtype=torch.int16),
    ),
    "complex randn": (
        lambda: torch.randn(S, dtype=torch.complex64),
        lambda g: torch.view_as_complex(g.normal((*S, 2), 0, 1 / math.sqrt(2), dtype=F32)),
    ),
    "complex rand": (
        lambda: torch.rand(S, dtype=torch.complex128),
        lambda g: torch.view_as_complex(g.uniform((*S, 2), dtype=F64)),
    ),
    "init normal_": (
        lambda: nn.init.normal_(nn.Parameter(empty()), std=0.02),
        lambda g: g.normal(S, 0, 0.02, dtype=F32),
    ),
    "init xavier_uniform_": (
        lambda: nn.init.xavier_uniform_(empty()),
        lambda g: g.uniform(S, -math.sqrt(6 / sum(S)), math.sqrt(6 / sum(S)), dtype=F32),
    ),
    "distributions": (lambda: torch.distributions.Normal(0.0, 1.0).sample(S), normal),
}


@pytest.mark.parametrize("inference", [False, True])
@pytest.mark.parametrize("name", CALLS)
def test_draws_as_the_direct_call(name, inference):
    call, expected = CALLS[name]
    g = direct(offset=8)
    before = torch.get_rng_state()
    with replay(offset=8) as stream, torch.inference_mode(inference):
        actual = call()
    assert_same_bits(actual, expected(g))
    assert stream.offset == g.offset
    assert torch.equal(torch.get_rng_state(), before)


def test_values_published_from_real_gpus():
    with sb.torch.replay("A100", 0):
        first, second = torch.rand(4), torch.rand(4)
        torch.manual_seed(0)
        noise = torch.randn(4)
    assert first.tolist() == pytest.approx([0.3990, 0.5167, 0.0249, 0.9401], abs=5e-5)
    assert second.tolist() == pytest.approx([0.9722, 0.7910, 0.4690, 0.3300], abs=5e-5)
    assert noise.tolist() == pytest.approx([-0.9247, -0.4253, -2.6438, 0.1452], abs=5e-5)


def test_integer_check_values():
    with sb.torch.replay("A100", 0):
        assert torch.randint(100, (8,)).tolist() == [41, 97, 91, 72, 53, 4, 3, 33]
    with sb.torch.replay("A100", 0):
        flags = torch.bernoulli(torch.full((16,), 0.5))
    assert "".join(map(str, flags.int().tolist())) == "1000001010110100"


def test_dense_tensors_are_filled_in_memory_order():
    x = torch.empty(4, 6, 9, 11, memory_format=torch.channels_last)
    with replay():
        drawn = [x.normal_(), torch.randn_like(x), torch.randn(S, out=torch.empty(S[::-1]).T)]
    assert drawn[1].stride() == x.stride()
    g = direct()
    for tensor in drawn:
        assert_same_bits(in_memory(tensor), g.normal(tensor.numel(), dtype=F32))


def test_gaps_use_no_draws_and_are_not_written():
    base = torch.zeros(40, 90)
    with replay():
        base[1:, ::2].T.uniform_()
    expected = torch.zeros(40, 90)
    expected[1:, ::2] = direct().uniform((39, 45), dtype=F32)
    assert_same_bits(base, expected)


def test_a_gapped_view_past_32_bit_offsets_is_filled_in_pieces():
    base = torch.empty(2**31 + 1, dtype=torch.uint8)  # Three of its pages are ever touched.
    with replay(offset=8) as stream:
        split = base[:: 2**31 - 1].random_().clone()
        with pytest.raises(NotImplementedError, match=r"normal_.*2 GiB"):
            torch.empty(2**30)[::2].normal_()
    # The first 4 are reserved for the whole, and never used.
    pieces = [direct(offset=k).randint(1, None, None, dtype=torch.uint8) for k in (12, 16)]
    assert_same_bits(split, torch.cat(pieces))
    assert stream.offset == 20
    with replay():
        fits = base[:: 2**31 - 2].random_()
    assert_same_bits(fits, direct().randint(2, None, None, dtype=torch.uint8))


def test_tensor_bernoulli_follows_a_layout_only_if_both_tensors_have_it():
    p = chances()
    with replay():
        shared = torch.empty(S).T.bernoulli_(p.T)
        mixed = torch.empty(S).T.bernoulli_(p.T.contiguous())
        fresh = torch.bernoulli(p.T)
    g = direct()
    assert_same_bits(shared.T, g.bernoulli(S, p, dtype=F32))
    assert_same_bits(mixed, g.bernoulli(S[::-1], p.T, dtype=F32))
    assert_same_bits(fresh, g.bernoulli(S[::-1], p.T, dtype=F32))


@pytest.mark.parametrize("dtype", FLOATS)
def test_normal_with_tensors(dtype):
    mean, std = sample(S[1], S[0], dtype=dtype).T, sample(S[1], dtype=dtype).abs()
    with replay() as stream:
        drawn = [
            torch.normal(mean, 0.3),
            torch.normal(0.1, std),
            torch.normal(mean[:, :1], std),
            torch.normal(mean, std, out=torch.empty(0, dtype=dtype)),
            torch.normal(mean, 0.3, out=torch.empty(S, dtype=dtype)),
            torch.normal(0.1, std, out=torch.empty(0, dtype=dtype)),
        ]
    g = direct()
    forms = [(S, mean, 0.3), (S[1], 0.1, std), (S, mean[:, :1], std), (S, mean, std)]
    for actual, form in zip(drawn, forms + forms[:2], strict=True):
        assert actual.is_contiguous()
        assert_same_bits(actual, g.normal(*form, dtype=dtype))
    assert stream.offset == g.offset


def test_normal_takes_the_dtype_of_the_mean_and_rounds_each_step():
    mean, std = sample(*S, dtype=F16), sample(*S, seed=1).abs()
    with replay():
        mixed, rank_0 = torch.normal(mean, std), torch.normal(mean, std[0, 0])
    g = direct()
    scaled = (g.normal(S, dtype="float16") * std.numpy()).astype(np.float16)
    assert_same_bits(mixed, torch.from_numpy(scaled + mean.numpy()))
    scaled = g.normal(S, dtype="float16") * np.float16(std[0, 0].item())
    assert_same_bits(rank_0, torch.from_numpy(scaled + mean.numpy()))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: empty().normal_(0, -1), "std must be at least 0, got -1"),
        (lambda: torch.normal(0.0, torch.tensor([1.0, -2.0])), "std must be at least 0, got -2"),
        (lambda: torch.normal(0.0, torch.tensor([math.nan])), "std must be at least 0, got nan"),
        (lambda: empty(I64).normal_(), "normal.*int64"),
        (lambda: empty().uniform_(2, 1), "low must be at most high"),
        (lambda: empty().bernoulli_(1.5), "p must be in"),
        (lambda: empty().bernoulli_(torch.ones(S, dtype=I64)), "p must be a float tensor"),
        (lambda: empty(torch.complex64).random_(), "must be real"),
        (lambda: torch.empty(1).expand(5).normal_(), "out"),
    ],
)
def test_bad_arguments_leave_the_stream_alone(call, message):
    with replay() as stream, pytest.raises((ValueError, TypeError), match=message):
        call()
    assert stream.offset == 0


def test_autograd_notices_a_fill():
    x, weight = torch.ones(3), torch.ones(3, requires_grad=True)
    loss = (x * weight).sum()
    with replay():
        x.normal_()
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_trunc_normal_and_orthogonal_get_the_same_draws():
    with replay() as stream:
        truncated = nn.init.trunc_normal_(empty(), a=-9, b=9)
        orthogonal = nn.init.orthogonal_(torch.empty(8, 8))
    g = direct()
    torch.testing.assert_close(truncated, g.uniform(S, -1, 1, dtype=F32).erfinv() * 2**0.5)
    q, r = np.linalg.qr(g.normal((8, 8)))
    np.testing.assert_allclose(orthogonal, q * np.sign(np.diag(r)), atol=1e-5)
    assert stream.offset == g.offset
