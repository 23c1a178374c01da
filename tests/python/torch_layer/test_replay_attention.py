"""What attention computes with the mask of a fused back end."""

import math

import model
import numpy as np
import pytest
import torch
import torch.nn.functional as F
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils.checkpoint import checkpoint
from torch_layer_helpers import SEED, assert_same_bits, sample

import samebits as sb

B, H, L, S, D = 2, 4, 19, 37, 8


def replay(version="2.16", **options):
    return sb.torch.replay("A100", SEED, offset=8, torch_version=version, **options)


def keeps(backend, shape, p):
    mask = {"flash": model.flash_keeps, "efficient": model.efficient_keeps}[backend]
    return torch.from_numpy(mask(shape, p, SEED, 8))


@pytest.mark.parametrize(
    ("dtype", "backend", "increment"),
    [
        (torch.float16, "flash", 32 * B * H),
        (torch.bfloat16, "flash", 32 * B * H),
        (torch.bfloat16, "efficient", B * H * L * 32),
        (torch.float32, "efficient", B * H * L * 32),
    ],
)
def test_the_mask_and_the_scale(dtype, backend, increment):
    """With equal scores and the identity for values, the result is the scaled mask."""
    q, k = torch.zeros(B, H, L, 32, dtype=dtype), torch.zeros(B, H, 32, 32, dtype=dtype)
    v = 32 * torch.eye(32, dtype=dtype).expand(B, H, 32, 32).contiguous()
    chosen = {"flash": SDPBackend.FLASH_ATTENTION, "efficient": SDPBackend.EFFICIENT_ATTENTION}
    with replay() as g, sdpa_kernel(chosen[backend]):
        y = F.scaled_dot_product_attention(q, k, v, dropout_p=0.1)
    scale = np.float32(1) / np.float32(0.9) if backend == "flash" else 1 / (1 - model.f32(0.1))
    assert_same_bits(y, (keeps(backend, (B, H, L, 32), 0.1) * float(scale)).to(dtype))
    assert g.offset == 8 + increment


def reference(q, k, v, bias, kept, p):
    k, v = (t.repeat_interleave(H // t.shape[1], 1) for t in (k, v))
    weights = (q @ k.mT * 0.3 + bias).softmax(-1).nan_to_num()
    return weights * kept / (1 - p) @ v


@pytest.mark.parametrize("key_heads", [H, 2])
@pytest.mark.parametrize("mask", [None, "causal", "bool", "learned"])
def test_results_and_gradients(mask, key_heads):
    q = sample(B, H, L, D, seed=1).requires_grad_()
    k, v = (sample(B, key_heads, S, D, seed=seed).requires_grad_() for seed in (2, 3))
    learned = sample(H, L, S, seed=4).requires_grad_()
    visible = {"causal": torch.ones(L, S).tril() > 0, "bool": learned > 0}.get(mask)
    bias = torch.zeros(L, S) if visible is None else torch.where(visible, 0, -math.inf)
    inputs = [q, k, v, learned][: 4 if mask == "learned" else 3]
    given = {"bool": visible, "learned": learned}.get(mask)
    with replay():
        y = F.scaled_dot_product_attention(
            q, k, v, given, 0.25, mask == "causal", scale=0.3, enable_gqa=True
        )
    kept = keeps("efficient", (B, H, L, S), 0.25)
    expected = reference(q, k, v, learned if mask == "learned" else bias, kept, 0.25)
    dy = sample(B, H, L, D)
    torch.testing.assert_close(y, expected)
    torch.testing.assert_close(*(torch.autograd.grad(t, inputs, dy) for t in (y, expected)))


def test_a_row_that_sees_nothing_gives_zeros():
    q = sample(1, 1, 4, D).requires_grad_()
    visible = torch.arange(4)[:, None].expand(4, 4).contiguous() > 0
    with replay():
        y = F.scaled_dot_product_attention(q, q, q, visible, 0.5)
    assert not y[0, 0, 0].any()
    assert torch.autograd.grad(y.sum(), q)[0].isfinite().all()


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("reentrant", [False, True])
def test_checkpointing_recomputes_the_same_mask(reentrant, dtype):
    def attend(x):
        return F.scaled_dot_product_attention(x, x, x, dropout_p=0.3, is_causal=True).square()

    results = []
    for function in (attend, lambda x: checkpoint(attend, x, use_reentrant=reentrant)):
        x = sample(B, H, L, D, dtype=dtype).requires_grad_()
        with replay() as g:
            function(function(x)).sum().backward()
        results.append((x.grad, g.offset))
    assert_same_bits(results[0][0], results[1][0])
    assert results[0][1] == results[1][1]


@pytest.mark.parametrize("dtype", [torch.float32, torch.bfloat16])
@pytest.mark.parametrize("mask", [None, "causal", "bool"])
def test_autograd_saves_no_more_than_for_math_attention(dtype, mask):
    def saved_bytes():
        storages = {}

        def note(tensor):
            storages[tensor.untyped_storage().data_ptr()] = tensor.untyped_storage().nbytes()
            return tensor

        q, k, v = (sample(B, H, 64, D, dtype=dtype).requires_grad_() for _ in range(3))
        given = torch.ones(64, 64, dtype=torch.bool) if mask == "bool" else None
        with replay(), torch.autograd.graph.saved_tensors_hooks(note, lambda tensor: tensor):
            y = F.scaled_dot_product_attention(q, k, v, given, 0.1, mask == "causal")
        assert y.requires_grad
        return sum(storages.values())

    fused = saved_bytes()
    with sdpa_kernel(SDPBackend.MATH):
        assert fused < saved_bytes()


def test_inference_mode_and_multihead_attention():
    layer, x = torch.nn.MultiheadAttention(32, H, 0.5, batch_first=True), sample(B, L, 32)
    with replay() as g:
        expected, _ = layer(x, x, x, need_weights=False)
    assert g.offset == 8 + B * H * L * L
    with replay(), torch.inference_mode():
        # PyTorch takes other matrix products here.
        torch.testing.assert_close(layer(x, x, x, need_weights=False)[0], expected)


def test_a_call_that_fails_draws_nothing():
    q = sample(B, H, L, D)
    with replay() as g:
        with pytest.raises(RuntimeError):
            F.scaled_dot_product_attention(q, q, q, torch.zeros(3, 3), 0.5)
        with pytest.raises(RuntimeError, match="same dtype"):
            F.scaled_dot_product_attention(q, q.half(), q, dropout_p=0.5)
        F.scaled_dot_product_attention(q[:0], q[:0], q[:0], dropout_p=0.5)
    assert g.offset == 8


def test_under_function_transforms_it_is_refused():
    def total(x):
        return F.scaled_dot_product_attention(x, x, x, dropout_p=0.5).sum()

    x = sample(B, H, L, D)
    for transformed, given in [
        (torch.func.grad(total), x),
        (torch.vmap(total, randomness="different"), x[None]),
    ]:
        with replay() as g, pytest.raises(NotImplementedError, match=r"torch\.func"):
            transformed(given)
        assert g.offset == 8


@pytest.mark.parametrize("mode", [torch.enable_grad, torch.inference_mode])
def test_a_back_end_that_only_a_gpu_has_also_works_without_dropout(mode):
    q = sample(B, H, L, D)
    with replay() as g, mode(), sdpa_kernel(SDPBackend.EFFICIENT_ATTENTION):
        y = F.scaled_dot_product_attention(q, q, q)
    torch.testing.assert_close(y, F.scaled_dot_product_attention(q, q, q))
    assert g.offset == 8


def test_pytorch_draws_for_cudnn_though_math_is_off():
    q = torch.ones(2, 4, 8, 8, dtype=torch.float16)
    with (
        sb.torch.replay("H100 SXM", 0, torch_version="2.16", unsupported="torch") as g,
        sdpa_kernel([SDPBackend.CUDNN_ATTENTION, SDPBackend.FLASH_ATTENTION]),
        pytest.warns(UserWarning, match="cuDNN"),
    ):
        y = F.scaled_dot_product_attention(q, q, q, dropout_p=0.5)
    assert (y.shape, g.offset) == (q.shape, 2 * 4 * 8 * 8)


@pytest.mark.parametrize("p", [-0.1, 1.5, float("nan")])
def test_a_bad_p_is_named(p):
    q = sample(B, H, L, D)
    with replay() as g, pytest.raises(ValueError, match=f"dropout_p must be in .* got {p}"):
        F.scaled_dot_product_attention(q, q, q, dropout_p=p)
    assert g.offset == 8


@pytest.mark.parametrize("mode", [torch.enable_grad, torch.inference_mode])
def test_cpu_autocast_is_refused(mode):
    q = sample(B, H, L, D)
    refused = pytest.raises(NotImplementedError, match=r'autocast\("cuda"\)')
    with replay(), mode(), torch.autocast("cpu"), refused:
        F.scaled_dot_product_attention(q, q, q, dropout_p=0.5)
