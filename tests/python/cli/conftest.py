"""Runs the command line, each test in an empty folder."""

import os
import shlex
import subprocess
import sys
from pathlib import Path

import ml_dtypes  # noqa: F401  (it lets NumPy and safetensors name bfloat16)
import pytest
from safetensors.numpy import load_file

PROGRAM = Path(os.environ.get("SAMEBITS_CLI") or Path(sys.executable).parent / "samebits").resolve()
# For a cross build: an emulator, and its options.
LAUNCHER = shlex.split(os.environ.get("SAMEBITS_CLI_LAUNCHER", ""))

# A child's peak starts from its parent's size, so a small process stands in between.
MEASURE = """
import resource, subprocess, sys
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(status, peak // (2**20 if sys.platform == "darwin" else 2**10))
"""


class Cli:
    """Each method takes the arguments as they would be typed in a shell."""

    def argv(self, line):
        return [*LAUNCHER, str(PROGRAM), *shlex.split(line)]

    def run(self, line, launcher=()):
        return subprocess.run(
            [*launcher, *self.argv(line)], capture_output=True, text=True, timeout=120
        )

    def text(self, line):
        result = self.run(line)
        assert (result.returncode, result.stderr) == (0, "")
        return result.stdout

    def outputs(self, line):
        assert self.text(f"{line} -o outputs.safetensors") == ""
        return load_file("outputs.safetensors")

    def output(self, line):
        (only,) = self.outputs(line).values()
        return only

    def error(self, line, launcher=()):
        """The message of a call that must fail in one line and leave the folder as it was."""
        before = self.folder()
        result = self.run(line, launcher)
        assert (result.returncode, result.stdout) == (2, "")
        assert result.stderr.startswith("samebits: ")
        assert result.stderr.count("\n") == 1
        assert self.folder() == before
        return result.stderr

    def status_and_peak_mib(self, line):
        status, peak = self.run(line, [sys.executable, "-S", "-c", MEASURE]).stdout.split()
        return int(status), int(peak)

    @staticmethod
    def folder():
        stats = {path.name: path.lstat() for path in Path().iterdir()}
        return {name: (s.st_ino, s.st_size, s.st_mtime_ns) for name, s in stats.items()}


@pytest.fixture
def cli(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Cli()


@pytest.fixture
def assert_same():
    def check(actual, expected):
        assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
        assert actual.tobytes() == expected.tobytes()

    return check
