"""Files that earlier releases stored. The digests are of what those releases went on to draw."""

import json
import pickle

import numpy as np
import pytest
import torch
from support import ROOT, assert_same_bits, run_shell, sha256

import samebits as sb
from samebits.verify.__main__ import main as verify

RELEASED = ROOT / "tests" / "released"


def since(first):
    """Runs a test on the folder of each release that stored its kind of file."""
    folders = sorted(path for path in RELEASED.glob("*.*.*") if path.name >= first)
    return pytest.mark.parametrize("stored", folders, ids=lambda path: path.name)


def digest(values):
    return sha256(np.asarray(values))[:16]


def unpickle(path):
    return pickle.loads(path.read_bytes())


@since("0.1.0")
def test_a_generator(stored):
    g = sb.Generator(0, gpu="T4")
    g.set_state((stored / "generator.state").read_bytes())
    assert (digest(g.normal(100_000)), g.seed, g.offset) == ("8b75c002e1009326", 2**63 + 5, 8)
    g = unpickle(stored / "generator.pickle")
    assert digest(g.randint(100_000, 0, 2**30)) == "0575a4d7de8d17c4"
    assert (g.seed, g.offset, g.gpu, g.torch_version) == (2**63 + 5, 8, "T4", "2.6")


@since("0.2.0")
def test_a_generator_of_the_cpu_stream(stored):
    from_state = sb.torch_cpu.Generator(0, "arm", "2.6")
    from_state.set_state((stored / "cpu_generator.state").read_bytes())
    for g in (from_state, unpickle(stored / "cpu_generator.pickle")):
        assert (g.seed, g.cpu, g.torch_version) == (2**40 + 3, "arm", "2.6")
        # The first value is the spare one of a pair, which the state holds.
        assert digest(np.concatenate([g.normal(1), g.normal(1000)])) == "1f9bbccb8b24c737"


@since("0.2.0")
def test_a_cpu_state_from_the_command_line(stored, tmp_path):
    state = f"{stored}/cpu_state.safetensors:state"
    run_shell(f"samebits cpu-uniform --shape 99 --state '{state}' -o next.npy", tmp_path)
    expected = torch.rand(799, generator=torch.Generator().manual_seed(42))[700:]
    assert_same_bits(np.load(tmp_path / "next.npy"), expected.numpy())


@since("0.1.0")
def test_a_gpu(stored):
    gpu = unpickle(stored / "gpu.pickle")
    assert (gpu.name, gpu.sms, gpu.threads_per_sm, gpu.capability) == ("A100", 108, 2048, (8, 0))
    assert gpu == sb.find_gpu("A100") and sb.Generator(0, gpu=gpu).gpu == "A100"


@since("0.2.0")
def test_gpus_without_a_name(stored):
    expected = [sb.Gpu("", 108, 2048), sb.Gpu("", 108, 2048, (9, 0))]
    assert unpickle(stored / "geometries.pickle") == expected


@since("0.1.0")
def test_a_packed_mask(stored):
    mask = np.load(stored / "mask.npy")
    assert digest(sb.unpack_mask(mask, (3, 67))) == "0fac73f1602743c4"
    assert digest(sb.dropout_backward(np.ones((3, 67), "f4"), mask, 0.4)) == "d54e05b3f0b0abfa"


@since("0.1.0")
def test_a_generator_for_pytorch_and_a_layer_that_holds_one(stored):
    generator = unpickle(stored / "torch_generator.pickle")
    assert digest(torch.randn(400_000, generator=generator)) == "131516d913d3e4f9"
    layer = torch.load(stored / "layer.pt", weights_only=False)
    assert digest(layer(torch.ones(400_000, dtype=torch.float16))) == "67214f17ad35c9fa"
    assert generator.get_offset() == layer.generator.get_offset() == 16


@since("0.1.0")
def test_the_rng_states_of_replay(stored):
    states = torch.load(stored / "rng.pt")
    # The stream's position follows the CPU's state in the first form, and lies in it in the second.
    assert len(states["cpu"]) == (5077 if stored.name == "0.1.0" else 5056)
    with sb.torch.replay("A100", seed=1, torch_version="2.10") as stream:
        torch.set_rng_state(states["cpu"])
        assert digest(torch.randn(300_000)) == "1ed86a8aec9d72d6"
        assert (stream.seed, stream.offset) == (11, 8)
        with sb.torch.host():
            assert digest(torch.rand(9)) == "3a8be35f00bb8459"
    with sb.torch.replay("A100", seed=1, torch_version="2.10") as stream:
        torch.cuda.set_rng_state(states["cuda"])
        assert digest(torch.randn(300_000)) == "1ed86a8aec9d72d6"
        assert (stream.seed, stream.offset) == (11, 8)


@since("0.1.0")
@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("noise.npy", "normal --shape 3,67 --seed 1"),
        ("noise.safetensors", "normal --shape 3,67 --seed 1 --dtype bfloat16"),
        ("dropout.safetensors", "dropout --x stored/noise.npy --p 0.4 --seed 2"),
    ],
)
def test_a_tensor_file_equals_a_new_one(stored, name, command, tmp_path):
    (tmp_path / "stored").symlink_to(stored)
    script = f"samebits {command} -o {name}; samebits compare stored/{name} {name}"
    assert "equal" in run_shell(script, tmp_path)


@since("0.2.0")
def test_the_command_in_a_files_metadata_draws_it_again(stored, tmp_path):
    (tmp_path / "old.safetensors").symlink_to(stored / "noise.safetensors")
    script = """samebits normal --shape 3,67 --seed 2 -o other.npy
                samebits compare old.safetensors other.npy || true"""
    command = run_shell(script, tmp_path).split("old.safetensors was drawn by: ")[1].splitlines()[0]
    script = f"{command} -o new.safetensors; samebits compare old.safetensors new.safetensors"
    assert "equal" in run_shell(script, tmp_path)


@since("0.2.0")
def test_each_line_of_a_draw_log_repeats_its_draw(stored):
    on_cpu, *on_card = map(json.loads, (stored / "draws.jsonl").read_text().splitlines())
    with np.load(stored / "drawn.npz") as file:
        first, *others = file.values()
    assert_same_bits(sb.torch_cpu.Generator(on_cpu["seed"]).uniform(on_cpu["shape"]), first)
    for line, expected in zip(on_card, others, strict=True):
        # A line has only the shape and the dtype of an array, and this script's held ones.
        arguments = {
            name: np.ones(**value) if isinstance(value, dict) else value
            for name, value in line["arguments"].items()
        }
        g = sb.Generator(line["seed"], line["offset"], "T4")
        result = getattr(g, line["function"])(**arguments)
        assert_same_bits(result[0] if isinstance(result, tuple) else result, expected)
        assert g.offset == line["offset"] + line["increment"]


@since("0.1.0")
def test_a_recording_replays(stored, capsys):
    assert verify(["--replay", str(stored / "recording.json")]) == 0
    calls = (stored / "recording.json").read_text().count('"next_offset"')
    assert f"{calls} equal, 0 differ, 0 skipped" in capsys.readouterr().out
