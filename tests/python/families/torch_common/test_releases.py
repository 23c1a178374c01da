"""Each rule of the table of releases, on both sides of its boundary.

test_launches.py has the same against the traces. Here are the rules that a trace does not show.
"""

import model
import numpy as np
import pytest
import torch
import torch.nn.functional as F
import traced
from support import assert_same_bits

import samebits as sb
from samebits import _releases

GPU = "2x256"


def test_the_versions():
    assert sb.torch_versions() == [f"2.{minor}" for minor in range(1, 17)]
    assert sb.Generator(0).torch_version == "2.10"


@pytest.mark.parametrize("version", ["2.11.0+cu130", "2.14.0a0+git1234", "2.16", "2.16.1"])
def test_a_version_as_pytorch_prints_it(version):
    assert_same_bits(sb.normal(9, seed=0, torch_version=version), sb.normal(9, seed=0))


def test_a_newer_release_is_refused():
    with pytest.raises(ValueError, match=r"'2.17' is newer than 2.16"):
        sb.normal(1, seed=0, torch_version="2.17")


def test_2_11_to_2_15_follow_2_10_outside_attention_and_torch_nn():
    for version in sb.torch_versions()[10:15]:
        changed = _releases.rules(version).items() ^ _releases.rules("2.10").items()
        others = {name for name, _ in changed if "attention" not in name}
        others = {name for name in others if not name.startswith("cpu_")}
    layers = {"cudnn_rnn_takes_bfloat16", "group_norm_keeps_format", "autocast_widens_rms_norm"}
    assert others <= {*layers, "trunc_normal_rejects", "convolution_resets_row_major"}


@pytest.mark.parametrize(("version", "all_lanes"), [("2.15", False), ("2.16", True)])
@pytest.mark.parametrize(("dtype", "count"), [("float64", 5000), ("float32", 5002)])
def test_the_map_at_width_2(version, all_lanes, dtype, count, every_setting):
    y, _ = sb.dropout(np.ones(count, dtype), 0.5, seed=3, offset=8, gpu=GPU, torch_version=version)
    places = [*range(0, count, 97), 1023, 1024, 1025, count - 1]
    expected = [model.dropout_keeps(i, count, 2, 0.5, 3, 8, 512, all_lanes) for i in places]
    assert (y[places] != 0).tolist() == expected


@pytest.mark.parametrize(
    ("version", "expected"),
    [("2.4", [[2, 0, 2, 0], [0, 0, 2, 0]]), ("2.5", [[2, 2, 0, 2], [0, 0, 0, 0]])],
)
def test_the_noise_of_in_place_dropout_was_row_major(version, expected):
    with sb.torch.replay("A100", 0, torch_version=version):
        assert F.dropout(torch.ones(4, 2).t(), 0.5, inplace=True).tolist() == expected
    x = np.ones((2, 4), "float32")
    y, _ = sb.inplace_dropout(x, 0.5, seed=0, torch_version=version, dim_order=(1, 0))
    assert y.tolist() == expected


def test_unsigned_randint():
    with sb.torch.replay(None, 0):
        assert torch.randint(0, 2**63 - 3, (1,), dtype=torch.uint64).item() == 7361108121267848589
    for dtype, high in [("uint16", 2**16), ("uint32", 2**27), ("uint32", 2**32)]:
        fill = model.Fill(700, dtype, 5, 0, 512, lanes=2 if high >= 2**28 else 4)
        y = sb.randint(700, 3, high, seed=5, gpu=GPU, dtype=dtype, torch_version="2.16")
        assert y[::23].tolist() == [fill.randint(i, 3, high) for i in range(0, 700, 23)]
    assert sb.randint(1, 65535, None, seed=0, dtype="uint16", torch_version="2.3") == 65535
    with pytest.raises(TypeError, match=r"randint: dtype uint16 needs torch_version 2.3"):
        sb.randint(1, 0, 9, seed=0, dtype="uint16", torch_version="2.2")


@pytest.mark.parametrize(
    ("low", "high", "dtype", "message"),
    [
        (-1, 5, "uint64", "low must fit in uint64, got -1"),
        (0, 2**16 + 1, "uint16", "high - 1 must fit in uint16"),
        (None, None, "uint32", "uint32 needs low and high"),
        (0, None, "uint64", "uint64 needs low and high"),
    ],
)
def test_unsigned_bounds_that_pytorch_refuses(low, high, dtype, message):
    with pytest.raises(ValueError, match=message):
        sb.randint(1, low, high, seed=0, dtype=dtype)


LSTM = """
x = torch.empty(5, 3, 8, dtype=torch.{dtype})
weights = [x.new_empty(32, 8) for _ in range(2)]
class LastDtype(torch.utils._python_dispatch.TorchDispatchMode):
    def __torch_dispatch__(self, op, types, args=(), kwargs=None):
        result = op(*args, **kwargs or {{}})
        self.dtype = getattr(result, "dtype", None)
        return result
try:
    with torch.autocast("cuda", torch.bfloat16), LastDtype() as last:
        torch.lstm(x, [x.new_empty(1, 3, 8)] * 2, weights, False, 1, 0.0, True, False, False)
finally:
    print(int(last.dtype == torch.bfloat16))
"""


def test_the_rules_for_rnns_against_the_installed_wheel():
    calls = [LSTM.format(dtype=dtype) for dtype in ("bfloat16", "float32")]
    # Under autocast, the last tensor that is made before cuDNN fails is the buffer of weights.
    _, in_bfloat16, has_autocast_dtype, _ = traced.trace(*calls)
    rules = _releases.rules(_releases.nearest_known(torch.__version__))
    assert (in_bfloat16.get("error") == "in cuDNN") == rules["cudnn_rnn_takes_bfloat16"]
    assert has_autocast_dtype == rules["rnn_follows_autocast_dtype"]


def ones(count, dtype):
    return torch.ones(count, dtype=getattr(torch, dtype))


@pytest.mark.parametrize("version", ["2.15", "2.16"])
@pytest.mark.parametrize("dtype", ["float16", "float32"])
@pytest.mark.parametrize("view", [np.s_[:], np.s_[4:-4], np.s_[::2], np.s_[:-2]], ids=str)
def test_dropout_with_a_generator_advances_as_in_replay(version, dtype, view):
    x = ones(64, dtype)[view]
    g = sb.torch.generator(0, GPU, torch_version=version)
    stream = sb.Generator(0, 0, GPU, version)
    with sb.torch.replay(GPU, 0, torch_version=version) as expected:
        y = F.dropout(x)
    for source in (g, stream):
        assert torch.equal(sb.torch.dropout(x, generator=source), y)
    assert g.get_offset() == stream.offset == expected.offset
