"""Counts Arm instructions an element under qemu, for want of a machine to time them on.

It needs the command line that `scripts/check-portability aarch64` builds.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

QEMU = ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "-singlestep", "-d", "nochain,exec"]
STREAM = "--seed 0 --gpu 4x1024"
CASES = {
    "uniform": f"uniform --shape {{n}} {STREAM}",
    "normal": f"normal --shape {{n}} {STREAM}",
    "exponential": f"exponential --shape {{n}} {STREAM}",
    "dropout": f"dropout --x x.npy --p 0.1 {STREAM}",
    "bucketize, 255 boundaries": "bucketize --x x.npy --boundaries limits.npy",
    "the CPU stream's normal": "cpu-normal --shape {n} --seed 0",
}
SMALL, LARGE = 2**14, 2**16


def instructions(program: Path, line: str, count: int) -> int:
    with tempfile.TemporaryDirectory() as folder:
        np.save(f"{folder}/x.npy", np.random.default_rng(0).standard_normal(count, "f4"))
        np.save(f"{folder}/limits.npy", np.linspace(-3, 3, 255, dtype="f4"))
        words = [*line.format(n=count).split(), "--threads", "1", "-o", "y.safetensors"]
        with subprocess.Popen([*QEMU, program, *words], cwd=folder, stderr=subprocess.PIPE) as qemu:
            lines = subprocess.check_output(["wc", "-l"], stdin=qemu.stderr)
        if qemu.returncode != 0:
            raise SystemExit(f"{line} failed")
        return int(lines)


def main() -> None:
    program = Path(sys.argv[1] if sys.argv[1:] else "build/aarch64/cli/samebits").resolve()
    print("| NEON | Instructions an element |\n|---|--:|")
    for name, line in CASES.items():
        # The difference of two sizes leaves out the program's start.
        extra = instructions(program, line, LARGE) - instructions(program, line, SMALL)
        print(f"| {name} | {extra / (LARGE - SMALL):.1f} |", flush=True)


if __name__ == "__main__":
    main()
