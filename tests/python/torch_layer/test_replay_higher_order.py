"""Operators that take functions, and recurrent layers."""

import functools
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
import torch.nn.functional as F
from torch import nn
from torch._higher_order_ops import while_loop
from torch._higher_order_ops.associative_scan import associative_scan
from torch._higher_order_ops.map import map as map_rows
from torch._higher_order_ops.scan import scan
from torch.nn.attention.flex_attention import create_block_mask, flex_attention
from torch_layer_helpers import SEED, assert_same_bits, direct, replay, sample

import samebits as sb

pytestmark = pytest.mark.filterwarnings("error:samebits", "ignore:dropout option", "ignore:flex_")
F32 = torch.float32


@pytest.mark.parametrize("holds", [False, True])
def test_cond_draws_in_the_branch_that_it_takes(holds):
    x = sample(64).requires_grad_()
    with replay() as stream:
        y = torch.cond(torch.tensor(holds), F.dropout, torch.sin, (x,))
        y.sum().backward()
    assert_same_bits(y, direct().dropout(x.detach(), 0.5)[0] if holds else x.sin())
    assert_same_bits(x.grad, direct().dropout(torch.ones(64), 0.5)[0] if holds else x.cos())
    assert stream.offset == 4 * holds


def sine_or_cosine(x):
    return torch.cond(x.sum() > 0, torch.sin, torch.cos, (x,))


def test_cond_under_torch_func():
    x = torch.tensor([-1.0, 2.0])
    with replay():
        assert_same_bits(torch.func.grad(sine_or_cosine)(x[1]), x[1].cos())
        with pytest.raises(RuntimeError, match="data-dependent control flow"):
            torch.vmap(sine_or_cosine)(x)


def test_cond_on_a_thread_beside_a_block():
    x = torch.ones(3, requires_grad=True)
    with replay(), ThreadPoolExecutor(1) as pool:
        pool.submit(lambda: sine_or_cosine(x).sum().backward()).result(60)
    assert_same_bits(x.grad, x.cos())


def test_switch():
    switch = pytest.importorskip("torch._higher_order_ops.switch").switch
    with replay():
        y = switch(torch.tensor(7), (torch.sin, torch.randn_like), (torch.ones(5),))
    assert_same_bits(y, direct().normal(5, dtype=F32))


def test_while_loop():
    with replay():
        start = torch.tensor(0), torch.zeros(5)
        _, y = while_loop(lambda i, x: i < 2, lambda i, x: (i + 1, x + torch.randn(5)), start)
    g = direct()
    assert_same_bits(y, g.normal(5, dtype=F32) + g.normal(5, dtype=F32))


def test_scans_and_map():
    x = torch.arange(12.0).view(4, 3)
    with replay() as stream:
        total, sums = scan(lambda a, b: (a + b, a + b), torch.zeros(3), x)
        associated = associative_scan(torch.add, x, 0, combine_mode="generic")
        mapped = map_rows(lambda row, shift: row + shift, x, total)
    assert torch.equal(sums, x.cumsum(0)) and torch.equal(associated, x.cumsum(0))
    assert torch.equal(mapped, x + x.sum(0))
    assert stream.offset == 0


def test_flex_attention():
    q, k, v = (sample(1, 2, 16, 16, seed=seed) for seed in range(3))
    bias = sample(16, 16)
    with replay() as stream:
        causal = create_block_mask(lambda b, h, i, j: i >= j, None, None, 16, 16, "cpu")
        y = flex_attention(q, k, v, lambda score, b, h, i, j: score + bias[i, j], causal)
    mask = bias + torch.full((16, 16), -torch.inf).triu(1)
    torch.testing.assert_close(y, F.scaled_dot_product_attention(q, k, v, mask))
    assert stream.offset == 0


@pytest.mark.parametrize("inference", [False, True])
@pytest.mark.parametrize("kind", [nn.LSTM, nn.GRU, nn.RNN])
def test_one_layer_runs_and_seeds_cudnn_once_for_each_restart(kind, inference):
    """The tracer shows a `random_` of one element, whatever the number of layers."""
    layer, x = kind(8, 4, dropout=0.1), sample(5, 3, 8)
    packed = nn.utils.rnn.pack_padded_sequence(x, [5, 3, 2])
    with torch.inference_mode(inference):
        expected = layer(x)[0], layer(packed)[0].data
        with replay() as stream:
            actual = layer(x)[0], layer(packed)[0].data
            assert stream.offset == 4
            torch.cuda.set_rng_state(torch.cuda.get_rng_state())
            layer(x)
            assert stream.offset == 8
            torch.manual_seed(SEED)
            layer.eval()(x)
            assert stream.offset == 0
            layer.train()(x)
            assert stream.offset == 4
    torch.testing.assert_close(actual, expected)


def test_without_cudnn_layers_have_ordinary_dropout_between_them():
    both, x = nn.GRU(8, 8, 2, dropout=0.5), sample(5, 3, 8)
    first, second = nn.GRU(8, 8), nn.GRU(8, 8)
    for layer, weights in zip((first, second), both.all_weights, strict=True):
        nn.utils.vector_to_parameters(nn.utils.parameters_to_vector(weights), layer.parameters())
    with torch.backends.cudnn.flags(enabled=False), replay():
        y = both(x)[0]
    between = direct().dropout(first(x)[0].detach(), 0.5)[0]
    torch.testing.assert_close(y, second(between)[0])


def test_cudnn_takes_bfloat16_from_2_11_on_ampere():
    layer = nn.GRU(8, 8, 2, dropout=0.5).bfloat16()
    run = functools.partial(layer, sample(5, 3, 8, dtype=torch.bfloat16))
    for gpu, version in ("A100", "2.10"), ("T4", "2.16"):
        with sb.torch.replay(gpu, 0, torch_version=version) as stream:
            run()
        g = sb.Generator(0, gpu=gpu, torch_version=version)
        g.dropout(torch.ones(5, 3, 8, dtype=torch.bfloat16), 0.5)
        assert stream.offset == g.offset
    with (
        sb.torch.replay("A100", 0, torch_version="2.11"),
        pytest.raises(NotImplementedError, match="cuDNN"),
    ):
        run()
