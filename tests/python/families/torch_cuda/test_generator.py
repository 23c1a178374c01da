import copy
import pickle

import numpy as np
import pytest
import torch
from support import assert_same_bits

import samebits as sb


def test_each_call_starts_where_the_last_ended():
    g = sb.Generator(seed=3, gpu="T4")
    x = np.ones(200_000, np.float32)
    calls = [
        ("normal", (163_840,), 4),
        ("normal", (163_841,), 8),
        ("uniform", ((0, 5),), 0),
        ("randint", (81_921, 0, 2**28), 8),
        ("bernoulli", (5, 1.0), 4),
        ("bernoulli", (5, [0.5]), 12),
        ("randperm", (5,), 12),
        ("randperm", (0,), 0),
        ("dropout", (x, 0.5), 8),
    ]
    for name, args, increment in calls:
        before = g.offset
        expected = getattr(sb, name)(*args, seed=3, offset=before, gpu="T4")
        np.testing.assert_equal(getattr(g, name)(*args), expected)
        assert g.offset == before + increment


def test_the_second_small_rand_is_the_one_that_a_gpu_printed():
    g = sb.Generator(0)
    g.uniform(8)
    assert [f"{u:.4f}" for u in g.uniform(4)] == ["0.9722", "0.7910", "0.4690", "0.3300"]


def test_a_region_advances_as_the_whole():
    g = sb.Generator(0, gpu="A100")
    g.normal(2**29 + 1, region=np.s_[:0])
    assert g.offset == 4860


def test_the_state_is_pytorchs():
    g = sb.Generator(seed=-1, offset=0x0104)
    assert g.get_state() == b"\xff" * 8 + b"\x04\x01" + bytes(6)
    g.set_state(torch.tensor([42, *bytes(7), 8, *bytes(7)], dtype=torch.uint8))
    assert (g.seed, g.offset) == (42, 8)
    g.set_state(np.uint8([7, *bytes(7)]))
    assert (g.seed, g.offset) == (7, 0)
    g.offset = 12
    assert (g.manual_seed(2**64 - 1).seed, g.offset) == (2**64 - 1, 0)


def test_a_failure_leaves_the_state():
    g = sb.Generator(1, 8)
    for call, error in [
        (lambda: g.set_state(bytes(816)), "16 bytes .* got 816"),
        (lambda: g.set_state(bytes(8) + b"\x02" + bytes(7)), "multiple of 4, got 2"),
        (lambda: setattr(g, "offset", 6), "multiple of 4, got 6"),
        (lambda: g.normal(5, out=np.empty(4, np.float32)), "shape"),
        (lambda: g.normal(20_000), "gpu is needed"),
    ]:
        with pytest.raises(ValueError, match=error):
            call()
    assert (g.seed, g.offset) == (1, 8)


def test_copies_go_their_own_way():
    g = sb.Generator(2**63 + 1, 8, "rtx 4090", "2.6")
    copies = [pickle.loads(pickle.dumps(g)), copy.copy(g), copy.deepcopy(g)]
    assert {repr(other) for other in copies} == {repr(g)}
    expected = g.normal(9)
    for other in copies:
        assert_same_bits(other.normal(9), expected)


def test_a_stored_pickle_opens():
    g = pickle.loads(b"csamebits\nGenerator\np0\n(I5\nI8\nVA100\np1\nV2.10\np2\ntp3\nRp4\n.")
    assert (g.seed, g.offset, g.gpu, g.torch_version) == (5, 8, "A100", "2.10")
