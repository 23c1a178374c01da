"""Programs and stored files from earlier releases. tests/released/README.md describes them."""

import subprocess
import sys

import pytest
from support import ROOT, run_shell

from samebits.verify.__main__ import main as verify

RELEASE = ROOT / "tests" / "released" / "0.1.0"
STORED = RELEASE / "stored"


@pytest.mark.parametrize("name", ["program.py", "load.py"])
def test_a_python_program_prints_what_it_did(name):
    pytest.importorskip("torch")
    printed = subprocess.check_output([sys.executable, RELEASE / name], text=True)
    assert printed == (RELEASE / f"{name}.out").read_text()


def test_a_shell_script_prints_what_it_did(tmp_path):
    printed = run_shell((RELEASE / "program.sh").read_text(), tmp_path)
    assert printed == (RELEASE / "program.sh.out").read_text()


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("noise.npy", "normal --shape 3,67 --seed 1"),
        ("noise.safetensors", "normal --shape 3,67 --seed 1 --dtype bfloat16"),
        ("dropout.safetensors", "dropout --x stored/noise.npy --p 0.4 --seed 2"),
    ],
)
def test_a_tensor_file_equals_a_new_one(name, command, tmp_path):
    (tmp_path / "stored").symlink_to(STORED)
    script = f"samebits {command} -o {name}; samebits compare stored/{name} {name}"
    assert "equal" in run_shell(script, tmp_path)


def test_a_recording_replays(capsys):
    pytest.importorskip("torch")
    assert verify(["--replay", str(STORED / "recording.json")]) == 0
    calls = (STORED / "recording.json").read_text().count('"next_offset"')
    assert f"{calls} equal, 0 differ, 0 skipped" in capsys.readouterr().out
