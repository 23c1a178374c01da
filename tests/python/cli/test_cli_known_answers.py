"""Recorded results through the command line, which is how a cross build is checked too."""

import functools
import inspect
import re

import cpu_recordings
import numpy as np
import pytest
from safetensors.numpy import save_file
from support import assert_values, load, sha256
from test_cli_operators import CASES, MASK, X

import samebits as sb


class CliGenerator:
    """Each method of torch_cpu.Generator as a command."""

    def __init__(self, cli, seed, cpu, release):
        self.cli, self.state = cli, None
        self.start, self.machine = f"--seed {seed}", f"--cpu {cpu} --torch-version {release}"

    def get_state(self):
        return self.state.tobytes()

    def __getattr__(self, name):
        return functools.partial(self.draw, name)

    def draw(self, name, *args, **kwargs):
        given = inspect.signature(getattr(sb.torch_cpu.Generator, name)).bind(0, *args, **kwargs)
        line = f"cpu-{name.replace('_', '-')} {self.start} {self.machine} --with-state"
        if name == "randint" and args[1] is None:
            # By name it has bounds. These are those of Tensor.random_() in int64, less one.
            given.arguments.update(low=-1, high=2**63 - 1)
        for key, value in list(given.arguments.items())[1:]:
            if isinstance(value, np.ndarray):
                save_file({key: value}, f"{key}.safetensors")
                value = f"{key}.safetensors"
            if value is not False:
                line += f" --{key}" if value is True else f" --{key} {value}"
        outputs = self.cli.outputs(line)
        self.state, self.start = outputs["state"], "--state state.npy"
        np.save("state.npy", self.state)
        y = outputs["y"] + 1 if name == "randint" and args[1] is None else outputs["y"]
        return (y, outputs["mask"]) if name == "dropout" else y


@pytest.fixture(params=["auto", "scalar"])
def target(request, monkeypatch):
    monkeypatch.setenv("SAMEBITS_CPU_TARGET", request.param)


def test_the_cpu_stream(cli, target):
    for case in cpu_recordings.CASES:
        cpu_recordings.check(case, functools.partial(CliGenerator, cli))


def test_what_gpus_drew(cli, target):
    cases = [case for case in load("known_answers")["recorded"] if case["op"] != "dropout"]
    assert len(cases) >= 12
    for case in cases:
        line = f"{case['op']} --shape {np.prod(case['shape'])} --dtype {case['dtype']}"
        line += f" --seed {case['seed']} --offset {case['offset']}"
        line += f" --gpu {(case['resident_threads'] or 16384) // 256}x256"
        line += "".join(f" --{key} {value}" for key, value in case["args"].items())
        if "sha256" in case:
            assert sha256(cli.output(line)) == case["sha256"]
        else:
            assert_values(case, lambda i, line=line: cli.output(f"{line} --region {i}:{i + 1}")[0])


def test_every_operator_gives_this_builds_bits(cli, target, assert_same):
    np.save("x.npy", X)
    np.save("mask.npy", MASK)
    for name, (options, compute) in CASES.items():
        outputs = cli.outputs(f"{name} {options}")
        for key, value in compute().items():
            assert_same(outputs[key], value)
    # Enough values to meet the rare ones that an inexact fused multiply-add gets wrong.
    for name in ("normal", "exponential"):
        for dtype in ("float32", "float64"):
            y = cli.output(f"{name} --shape 300000 --seed 1 --gpu T4 --dtype {dtype}")
            assert_same(y, getattr(sb, name)(300_000, seed=1, gpu="T4", dtype=dtype))


def test_a_name_in_any_script_and_a_summary(cli):
    assert cli.text("normal --shape 3 --seed 0 -o шум雑音.npy") == ""
    assert np.array_equal(np.load("шум雑音.npy"), sb.normal(3, seed=0))
    assert re.match("equal", cli.text("compare шум雑音.npy шум雑音.npy"))
    assert cli.text("uniform --shape 3 --seed 0").splitlines()[1] == str(sb.uniform(3, seed=0))
