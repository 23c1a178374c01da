"""A small transformer, built and trained under replay."""

import math

import pytest
import torch
import torch.nn.functional as F
import traced
from torch import nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils.checkpoint import checkpoint
from torch_layer_helpers import assert_same_bits, direct, replay

import samebits as sb

WORDS, WIDTH, HEADS, HIDDEN, LAYERS = 50, 32, 4, 64, 2
LENGTH, BATCH, STEPS, P = 12, 6, 3, 0.1
F32 = torch.float32


class Model(nn.Module):
    def __init__(self, reentrant):
        super().__init__()
        self.reentrant = reentrant
        self.embed = nn.Embedding(WORDS, WIDTH)
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(WIDTH, HEADS, HIDDEN, P) for _ in range(LAYERS)
        )
        self.head = nn.Linear(WIDTH, WORDS)

    def forward(self, tokens):
        x = self.embed(tokens)
        for layer in self.layers:
            plain = self.reentrant is None
            x = layer(x) if plain else checkpoint(layer, x, use_reentrant=self.reentrant)
        return self.head(x)


class Masks(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.seen = []

    def __torch_dispatch__(self, op, types, args=(), kwargs=None):
        result = op(*args, **(kwargs or {}))
        if op is torch.ops.aten.native_dropout.default:
            self.seen.append(result[1])
        return result


def train(reentrant=None):
    """The starting weights, every mask, every gradient and the final offset."""
    gradients = []
    with replay() as stream, sdpa_kernel(SDPBackend.MATH), Masks() as masks:
        model = Model(reentrant)
        weights = {name: value.clone() for name, value in model.state_dict().items()}
        optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
        for _ in range(STEPS):
            tokens = torch.randint(WORDS, (LENGTH, BATCH))
            optimizer.zero_grad()
            F.cross_entropy(model(tokens).flatten(0, 1), tokens.flatten()).backward()
            gradients += [parameter.grad.clone() for parameter in model.parameters()]
            optimizer.step()
    return weights, masks.seen, gradients, stream.offset


def expected_weights(g):
    def linear(name, outputs, inputs):
        bound = 1 / math.sqrt(inputs)
        weights[f"{name}.weight"] = g.uniform((outputs, inputs), -bound, bound, dtype=F32)
        weights[f"{name}.bias"] = g.uniform(outputs, -bound, bound, dtype=F32)

    weights = {"embed.weight": g.normal((WORDS, WIDTH), dtype=F32)}
    for layer in (f"layers.{i}" for i in range(LAYERS)):
        linear(f"{layer}.self_attn.out_proj", WIDTH, WIDTH)
        weights[f"{layer}.self_attn.out_proj.bias"].zero_()
        bound = math.sqrt(6 / (4 * WIDTH))
        projection = g.uniform((3 * WIDTH, WIDTH), -bound, bound, dtype=F32)
        weights[f"{layer}.self_attn.in_proj_weight"] = projection
        linear(f"{layer}.linear1", HIDDEN, WIDTH)
        linear(f"{layer}.linear2", WIDTH, HIDDEN)
    linear("head", WORDS, WIDTH)
    return weights


def expected_masks(g):
    attention, rows = (BATCH, HEADS, LENGTH, LENGTH), (LENGTH, BATCH)
    for _ in range(STEPS):
        g.randint(rows, 0, WORDS)
        for shape in [attention, (*rows, WIDTH), (*rows, HIDDEN), (*rows, WIDTH)] * LAYERS:
            yield sb.unpack_mask(g.dropout(torch.ones(shape), P)[1], shape)


def test_weights_masks_and_offset_equal_direct_calls():
    weights, masks, _, offset = train()
    g = direct()
    for name, expected in expected_weights(g).items():
        assert_same_bits(weights[name], expected)
    for mask, expected in zip(masks, expected_masks(g), strict=True):
        assert_same_bits(mask, expected)
    assert offset == g.offset


@pytest.mark.parametrize("reentrant", [False, True])
def test_checkpointing_changes_no_gradient(reentrant):
    _, masks, gradients, offset = train(reentrant)
    _, plain_masks, plain_gradients, plain_offset = train()
    assert len(masks) > len(plain_masks)
    for actual, expected in zip(gradients, plain_gradients, strict=True):
        assert_same_bits(actual, expected)
    assert offset == plain_offset


def test_default_attention_is_drawn_inside_a_layer():
    with replay(), traced.chosen_backends() as chosen:
        Model(None)(torch.zeros(LENGTH, BATCH, dtype=torch.int64))
    assert set(chosen) == {"efficient"}
