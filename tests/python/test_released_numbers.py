"""Known answers: what samebits 0.1.0 gave for these calls. No later release may change a bit."""

import numpy as np
import pytest
import torch
from support import load, sha256

import samebits as sb

RESULTS = load("released_numbers")["results"]
SHAPE, PART = (6, 50_000), np.s_[1:3, 40_000:]


def described(*results):
    arrays = [y.detach().numpy() if torch.is_tensor(y) else y for y in results]
    return [f"{y.dtype} {y.shape} {sha256(y)[:16]}" for y in arrays]


def checksum(values):
    total = 0
    for byte in values if isinstance(values, bytes) else values.tobytes():
        total = (total * 31 + byte) % 2**32
    return total


@pytest.mark.parametrize("release", ["2.4", "2.6.0+cu124", "2.10"])
def test_each_dtype_under_a_release(release):
    stream = {"seed": -7, "offset": 8, "gpu": "T4", "torch_version": release}
    drawn = {"normal": [], "uniform": [], "dropout": []}
    for dtype in ["float16", "bfloat16", "float32", "float64"]:
        x = sb.normal(SHAPE, 0.5, 2.0, **stream, dtype=dtype)
        y, mask = sb.dropout(x, 0.3, **stream)
        drawn["normal"].append(x)
        drawn["uniform"].append(sb.uniform(SHAPE, -1, 3, **stream, dtype=dtype, region=PART))
        drawn["dropout"] += [y, mask, sb.dropout_backward(x, mask, 0.3)]
    drawn["randint"] = [sb.randint(SHAPE, -5, high, **stream) for high in (9, 2**30, 2**40)]
    drawn["randperm"] = [sb.randperm(70_000, **stream, dtype="int32")]
    for name, results in drawn.items():
        assert described(*results) == RESULTS[f"{release} {name}"], name


def test_the_other_arguments_and_operators():
    stream = {"seed": 3, "gpu": "108x2048"}
    x = sb.normal(SHAPE, **stream)
    y, mask = sb.dropout(x, 0.5, **stream, noise_shape=(6, 1))
    g = sb.Generator(5, 4, "H100 SXM", "2.7")
    fills = [g.normal(9), g.uniform(9), g.randint(9, 0, 5), g.bernoulli(9, 0.5), g.randperm(9)]
    normal = {"shape": [200_000], "seed": 1, "offset": 0, "mean": 0.0, "std": 1.0}
    drawn = {
        "tensor mean": [sb.normal(SHAPE, x, abs(x[0]), **stream)],
        "bernoulli": [sb.bernoulli(SHAPE, 0.2, **stream), sb.bernoulli(SHAPE, abs(x) / 8, seed=3)],
        "noise_shape": [y, sb.dropout_backward(x, mask, 0.5, noise_shape=(6, 1))],
        "unpack_mask": [sb.unpack_mask(mask, (6, 1))],
        "layout": sb.dropout(x, 0.5, **stream, dim_order=(1, 0), storage_offset=1),
        "region": sb.dropout(x[PART], 0.5, **stream, global_shape=SHAPE, region=PART),
        "tfjs": [sb.tfjs_dropout(x, 0.25, seed=4), sb.tfjs_dropout(x, 0.25, (None, 1), "word")],
        "trees": sb.boosted_trees_bucketize([x[0], x[1]], [[-1, 0, 1], [0.5]]),
        "bucketize": [sb.bucketize(x, [-1.0, 0.0, 1.0], right=True, dtype="int32")],
        "sequence_mask": [sb.sequence_mask([3, 1, 2]), sb.sequence_mask([2.5], 4, "bool")],
        "generator": [*fills, *g.dropout(x, 0.1)],
        "by name": [
            sb.ops.run("SequenceMask", {"X": [3, 1, 2]}, {"out_dtype": "bool"})["Y"],
            sb.ops.run("StatelessNormal", normal)["y"],
        ],
    }
    for name, results in drawn.items():
        assert described(*results) == RESULTS[name], name
    assert g.get_state().hex() == "05000000000000002800000000000000"


def test_replay():
    with sb.torch.replay("A100", seed=0, offset=4, torch_version="2.10") as stream:
        torch.manual_seed(2)
        with sb.torch.host():
            assert described(torch.rand(5)) == RESULTS["host"]
        weight = torch.nn.Linear(300, 1000).weight
        y = torch.nn.functional.dropout(torch.randn(500, 500), 0.1)
    assert described(weight, y) == RESULTS["replay"]
    assert (stream.seed, stream.offset) == (2, 16)


def test_a_generator_for_pytorch():
    generator = sb.torch.generator(42, "RTX 4090", offset=4, torch_version="2.10")
    x = torch.randn(1, 16, 128, 128, generator=generator).requires_grad_()
    y = sb.torch.Dropout(0.1, generator=generator)(x)
    y.sum().backward()
    again = sb.torch.dropout(x, 0.5, True, generator=generator)
    assert described(x, y, x.grad, again) == RESULTS["torch"]
    assert generator.get_offset() == 16


def test_what_the_c_functions_gave():
    part = {"seed": 7, "offset": 8, "gpu": "T4", "torch_version": "2.6"}
    part["region"] = np.s_[250_000:250_256]
    x = sb.normal(300_000, 0.5, 2, **part)
    g = sb.Generator(1, 4, "A100")
    order, (_, mask) = g.randperm(256), g.dropout(x, 0.1, storage_offset=1)
    for result, expected in [
        (x, 0x30DBF854),
        (sb.uniform(300_000, -1, 1, **part), 0xF065BA84),
        (sb.randint(300_000, -5, 2**30, **part), 0x6EEA885E),
        (sb.bernoulli(300_000, 0.3, **part, dtype="float32"), 0x885ACF79),
        (order, 0x473D8380),
        (mask, 0x4C9AEE27),
        (sb.dropout_backward(x, mask, 0.1), 0x682A7A61),
        (g.get_state(), 0xF5063394),
        (sb.tfjs_dropout(x, 0.5, seed="42"), 0x848D9E6B),
    ]:
        assert checksum(result) == expected


def test_what_the_cpp_functions_gave():
    stream = {"seed": 7, "offset": 8, "gpu": "T4", "torch_version": "2.6"}
    x = sb.normal((8, 40960), std=0.02, **stream, region=np.s_[2:4])
    g = sb.Generator(1, gpu="RTX 4090")
    y, mask = g.dropout(x, 0.1)
    for result, expected in [
        (x, 0x90EF5607),
        (sb.uniform(100_000, **stream, dtype="bfloat16"), 0xC777415C),
        (sb.randint(100_000, -5, 2**30, **stream), 0xC9BECB96),
        (sb.bernoulli(100_000, 0.3, **stream), 0x19C8C39C),
        (sb.randperm(1000, **stream), 0x5180040C),
        (y, 0x57AA46E4),
        (sb.dropout_backward(x, mask, 0.1), 0x57AA46E4),
        (g.normal(9), 0xEF020AD0),
        (sb.bucketize(x, [-0.01, 0, 0.01]), 0x878EA7FB),
    ]:
        assert checksum(result) == expected


def test_what_the_command_line_gave():
    x = sb.normal(SHAPE, 0.5, 2, seed=0xDEADBEEF, offset=8, gpu="T4", torch_version="2.6")
    assert sha256(x) == "37240a32c749a44b1c7d75771919f18927c41c76ad0fe138c34f3deef87acf40"
    _, mask = sb.dropout(x, 0.1, seed=1, gpu="RTX 4090")
    (dx,) = sb.ops.run("dropout-backward", {"grad_y": x, "mask": mask, "scale": 1.1111111}).values()
    assert sha256(dx) == "9b9ad3424071f4395d06e50c041e311426c857e8b639284b6bf231ede99da909"
    corner = sb.uniform((2**20, 2**20), -1, 1, seed=1, gpu="H100 SXM", region=np.s_[-2:, -3:])
    for result, expected in [
        (sb.normal(3, seed=-1, dtype="float16"), [0.6323, 0.0335, 0.839]),
        (corner, [[-0.20020735, 0.3247223, 0.31241643], [0.8985504, 0.74697804, 0.84647727]]),
        (sb.randint(5, 0, 100, seed=2), [29, 74, 70, 30, 7]),
        (sb.bernoulli(8, 0.5, seed=3), [0, 1, 1, 1, 1, 1, 0, 1]),
        (sb.randperm(8, seed=4), [5, 3, 4, 1, 0, 6, 7, 2]),
        (sb.tfjs_dropout([1, 2, 3, 4], 0.5, seed="hello"), [2, 0, 6, 8]),
    ]:
        assert result.tolist() == np.array(expected, result.dtype).tolist()
