"""samebits.torch.generator, passed to PyTorch as generator=."""

import copy
import pickle

import pytest
import torch
from torch import nn
from torch_layer_helpers import GPU, SEED, assert_same_bits, direct, replay

import samebits as sb

F32, I64 = torch.float32, torch.int64


def test_a_sequence_of_draws():
    g, expected = sb.torch.generator(SEED, GPU), direct()
    before, x = torch.get_rng_state(), torch.empty(3000)
    assert_same_bits(torch.randn(3000, generator=g), expected.normal(3000, dtype=F32))
    assert_same_bits(torch.rand_like(x, generator=g), expected.uniform(3000, dtype=F32))
    assert_same_bits(torch.randint(5, (9,), generator=g), expected.randint(9, 0, 5, dtype=I64))
    assert_same_bits(torch.randperm(50, generator=g), expected.randperm(50, dtype=I64))
    assert_same_bits(x.bernoulli_(0.2, generator=g), expected.bernoulli(3000, 0.2, dtype=F32))
    assert_same_bits(torch.normal(x, 2.0, generator=g), expected.normal(3000, x, 2.0, dtype=F32))
    weight = nn.init.uniform_(nn.Parameter(x), -1, 1, generator=g)
    assert_same_bits(weight, expected.uniform(3000, -1, 1, dtype=F32))
    assert g.get_offset() == expected.offset
    assert torch.equal(torch.get_rng_state(), before)


def test_it_is_not_a_torch_generator():
    g = sb.torch.generator(0)
    assert isinstance(g, sb.torch.Generator)
    assert not isinstance(g, torch.Generator)
    assert g.device == torch.device("cpu")


def test_it_is_independent_of_a_block():
    g = sb.torch.generator(1)
    with replay() as stream:
        first = torch.randn(9, generator=g)
        with sb.torch.host():
            second = torch.randn(9, generator=g)
    assert_same_bits(first, sb.normal(9, seed=1, dtype=F32))
    assert_same_bits(second, sb.normal(9, seed=1, offset=4, dtype=F32))
    assert stream.offset == 0


def test_state():
    g = sb.torch.generator(-1, GPU, offset=2**63, torch_version="2.6")
    assert (g.initial_seed(), g.get_offset()) == (2**64 - 1, 2**63)
    state, copies = g.get_state(), [copy.deepcopy(g), pickle.loads(pickle.dumps(g))]
    expected = sb.normal(3000, seed=-1, offset=2**63, gpu=GPU, dtype=F32)
    assert_same_bits(torch.randn(3000, generator=g), expected)
    for other in [*copies, g.set_state(state)]:
        assert repr(other) == repr(sb.torch.generator(-1, GPU, offset=2**63, torch_version="2.6"))
        assert_same_bits(torch.randn(3000, generator=other), expected)
    assert g.manual_seed(5).set_offset(8).get_state().view(I64).tolist() == [5, 8]


def test_it_outlives_the_context_that_made_it():
    with torch.inference_mode(), torch.device("meta"):
        g = sb.torch.generator(1)
    assert_same_bits(torch.randn(9, generator=g), sb.normal(9, seed=1, dtype=F32))


def test_under_compile():
    g, expected = sb.torch.generator(SEED, GPU), direct()
    compiled = torch.compile(lambda x: x + torch.randn(9, generator=g), backend="aot_eager")
    for _ in range(2):
        assert_same_bits(compiled(torch.zeros(9)), expected.normal(9, dtype=F32))


def test_errors_leave_it_where_it_was():
    g = sb.torch.generator(0)
    with pytest.raises(NotImplementedError, match=r"binomial.*torch\.Generator"):
        torch.binomial(*torch.ones(2, 4, dtype=torch.float64), generator=g)
    with pytest.raises(NotImplementedError, match="gamma"):
        torch._standard_gamma(torch.full([4], 0.5), g)
    with pytest.raises(ValueError, match="gpu"):
        torch.randn(20000, generator=g)
    with pytest.raises(ValueError, match="multiple of 4"):
        g.set_offset(2)
    assert g.get_offset() == 0
