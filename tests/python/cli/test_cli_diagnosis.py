"""identify, compare's diagnoses, and the files that explain themselves."""

import json
import shlex
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

import samebits as sb


@pytest.mark.parametrize(
    "values",
    [
        "'0.1940, 2.1614, -0.1721, 0.8491'",
        "0.1940 2.1614 -0.1721 0.8491",
        "0.1940, 2.1614, -0.1721, 0.8491",
        "'[0.1940, 2.1614, -0.1721, 0.8491]' --seeds 7,40:50",
        "\"tensor([ 0.1940,  2.1614, -0.1721,  0.8491], device='cuda:0')\"",
        "x.npy",
        "x.txt",
        "x.bin:float32:4",
    ],
)
def test_identify(cli, values):
    x = sb.normal(4, seed=42)
    np.save("x.npy", x)
    np.savetxt("x.txt", x, "%.4f")
    x.tofile("x.bin")
    description, call = cli.text(f"identify {values}").splitlines()
    assert description.startswith("torch.randn on CUDA, with seed 42 at offset 0. Every ")
    assert np.array_equal(eval(call, {"samebits": sb}), x)


def test_identify_without_a_match(cli):
    assert "seed 0 at" in cli.text("identify -0.9247,-0.4253,-2.6438,0.1452")
    done = cli.run("identify -0.9247,-0.4253,-2.6438,0.1452 --seeds 1:99 --offsets 0:9")
    assert done.returncode == 1
    assert done.stdout.startswith("No match. ") and "seeds 1 to 98 at offsets 0 to 8" in done.stdout
    assert "too few digits" in cli.error("identify 0.19,2.16")
    assert "--offsets: expected integers" in cli.error("identify 0.19,2.16 --offsets -4")
    assert "cannot read absent.npy" in cli.error("identify absent.npy")


def test_a_file_says_how_it_was_drawn(cli):
    Path("it's <x>.txt").write_text("1 2 3")
    for line in [
        "normal --shape 4,4 --seed 987654321987 --gpu 'RTX 4090' --std 2 --region 1:",
        'multinomial --weights "it\'s <x>.txt" --num-samples 9 --replacement --seed -1',
        "boosted-trees-bucketize --float-values 1,2 '[4, 5]' --bucket-boundaries 1,2 4",
        "dropout --shape 3,9 --dtype float16 --p 0.1 --seed 1",
    ]:
        cli.text(f"{line} -o a.safetensors")
        with safe_open("a.safetensors", "np") as file:
            metadata = file.metadata()
        assert (metadata["operator"], metadata["samebits"]) == (line.split()[0], sb.__version__)
        cli.text(metadata["command"].removeprefix("samebits ") + " -o b.safetensors")
        assert Path("a.safetensors").read_bytes() == Path("b.safetensors").read_bytes()
    assert (metadata["seed"], metadata["torch_version"]) == ("1", "2.10")


def test_compare_takes_the_seed_from_a_golden_file(cli):
    cli.text("normal --shape 99 --seed 987654321987 -o golden.safetensors")
    np.save("port.npy", sb.normal(99, seed=987654321987, offset=4))
    done = cli.run("compare golden.safetensors port.npy")
    assert done.returncode == 1 and "the second is at offset 4\n" in done.stdout
    assert "golden.safetensors was drawn by: samebits normal --shape 99 --seed 98" in done.stdout


def test_a_tolerance_json_and_a_plot(cli):
    x = sb.normal(999, seed=0)
    name = '<b>"\x1b'
    save_file({name: x, "same": x, "extra": x}, "a.safetensors")
    save_file({name: np.nextafter(x, 9), "same": x}, "b.safetensors")
    done = cli.run("compare a.safetensors b.safetensors --atol 1e-6 --json --plot a.svg")
    first, extra, same = (report := json.loads(done.stdout))["tensors"]
    assert (done.returncode, report["passed"], extra["only_in"]) == (1, False, "a.safetensors")
    assert (first["name"], first["diagnosis"], first["ulps"]) == (name, "last_bits", 1)
    assert (first["passed"], first["equal"], same["equal"]) == (True, False, True)
    assert first["absolute"] == abs(np.nextafter(x, 9) - x).max()
    assert ElementTree.parse("a.svg").find("{*}text").text.startswith('<b>"?: a.safetensors')
    pair = " ".join(shlex.quote(f"{file}.safetensors:{name}") for file in "ab")
    assert "all are within the tolerance" in cli.text(f"compare {pair} --rtol 1e-6")
    assert "--plot must end in .svg" in cli.error(f"compare {pair} --plot a.png")


def test_compare_says_when_the_names_differ(cli):
    for name in ("weight", "bias"):
        save_file({name: np.ones(3)}, f"{name}.safetensors")
    line = "compare weight.safetensors bias.safetensors"
    assert "the names differ: 'weight' against 'bias'" in cli.text(line)
    assert json.loads(cli.text(f"{line} --json"))["tensors"][0]["names"] == ["weight", "bias"]


def test_compare_claims_nothing_of_files_that_do_not_show_it(cli):
    save_file({}, "none.safetensors")
    assert "holds a tensor" in cli.error("compare none.safetensors none.safetensors")
    save_file({"x": np.ones(3)}, "a.safetensors", metadata={"command": "python train.py"})
    np.save("b.npy", np.zeros(3))
    assert "drawn by" not in cli.run("compare a.safetensors b.npy").stdout


@pytest.mark.parametrize("name", ["dropout", "inplace_dropout", "feature_dropout"])
def test_a_mask_from_a_shape_alone(cli, name):
    command = f"{name.replace('_', '-')} --p 0.3 --seed 1"
    cli.text(f"{command} --shape 16,40 --dtype float16 -o mask.npy")
    assert np.array_equal(
        np.load("mask.npy"), getattr(sb, name)(np.ones((16, 40), "f2"), 0.3, seed=1)[1]
    )
    assert "--x is required, or --shape" in cli.error(command)
    assert "not both" in cli.error(f"{command} --shape 3 --x 1,2,3")


def test_raw_bytes_and_pipes(cli):
    x = np.float16([[1.5, -2, 300], [0.25, 5, 6]])
    np.save("x.npy", x)
    x.tofile("x.bin")
    cli.text("compare x.npy x.bin:float16:2x3")
    assert "takes 24 bytes, and the file has 12" in cli.error("compare x.npy x.bin:float32:2x3")
    assert "write FILE:DTYPE:SHAPE" in cli.error("compare x.npy x.bin:float16")
    program = shlex.join(cli.argv("compare x.npy"))
    for line in ["cat x.npy | {} -", "{} <(cat x.npy)", "cat x.bin | {} /dev/stdin:float16:2,3"]:
        subprocess.run(["bash", "-c", line.format(program)], check=True)


def test_numbers_that_would_be_misread(cli):
    assert "'000' after a comma is ambiguous" in cli.error("normal --shape 1,000,000 --seed 0")
    for command in ("normal --shape 4", "dropout --x 1,2 --p 0.5"):
        assert "offset must be from 0 to 2^64 - 1, got -4" in cli.error(
            f"{command} --seed 0 --offset -4"
        )
    line = "bucketize --x 1700000001,1700000059 --boundaries 1700000000,1700000030,1700000060"
    assert cli.output(line).tolist() == [1, 2]
    np.save("tenth.npy", [0.1])
    assert cli.output("bucketize --x 0.1, --boundaries tenth.npy").tolist() == [0]


@pytest.mark.parametrize(
    ("second", "message"),
    [('"b"', "tensors 'a' and 'b' overlap"), ('"a"', "has a duplicate key")],
)
def test_a_safetensors_file_that_contradicts_itself(cli, second, message):
    entry = '{"dtype": "U8", "shape": [4], "data_offsets": [%d, %d]}'
    header = f'{{"a": {entry % (0, 4)}, {second}: {entry % (2, 6)}}}'.encode()
    Path("x.safetensors").write_bytes(len(header).to_bytes(8, "little") + header + bytes(6))
    with pytest.raises(Exception, match="header"):
        load_file("x.safetensors")
    assert message in cli.error("compare x.safetensors:a x.safetensors:a")
