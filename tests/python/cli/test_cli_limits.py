"""Input that is large or has no end, under a cap on memory and on the processor's time."""

import shlex
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the caps")
CAPS = "ulimit -v 1500000 -t 30; export OMP_NUM_THREADS=2"
VALUES = "0.1234 -1.2345 0.3456 1.4567 -0.5678 0.6789"


def capped(before=""):
    return ["bash", "-c", f'{CAPS}; {before} "$@"', "-"]


@pytest.mark.parametrize("line", ["identify -", "compare - -", "bucketize --x - --boundaries 1"])
def test_a_pipe_without_end(cli, line):
    message = cli.error(line, capped("yes 1 2>&- |"))
    assert "above the limit of 512 MiB; save the tensor as .npy" in message


def test_a_text_file_above_the_limit(cli):
    with Path("x.txt").open("w") as file:
        file.write("1\n" * 4096)
        file.truncate(2**29 + 1)
    assert "above the limit of 512 MiB" in cli.error("identify x.txt", capped())


@pytest.mark.parametrize("line", ["#STEP 1\n", "#" + "A" * 9 + "\n", "\n", ",,,\n", '# "\n'])
def test_a_million_lines_without_numbers(cli, line):
    Path("x.txt").write_text(line * 10**6 + "1.5 2.5\n")
    assert cli.run("compare x.txt x.txt", capped()).stdout == "equal: float64 [2]\n"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (f"--seeds 0:{2**64 - 1}", "at most 2^40 pairs, got 1.84e+19"),
        (f"--offsets 0:{2**64 - 1}", "at most 2^40 pairs"),
        (f"--seeds 0:{2**21} --offsets 0:{2**20}", "at most 2^40 pairs"),
    ],
)
def test_a_search_above_the_limit(cli, options, message):
    assert message in cli.error(f"identify {shlex.quote(VALUES)} {options}", capped())


def test_a_far_offset_is_searched_only_where_it_is_quick_to_reach(cli):
    done = cli.run(f"identify {shlex.quote(VALUES)} --seeds 1 --offsets {2**60}", capped())
    assert done.returncode == 1
    assert f"on CUDA, seed 1 at offset {2**60}; on the CPU, nothing" in done.stdout
    done = cli.run(f"identify {shlex.quote(VALUES)} --seeds 1 --offsets {2**60 + 1}", capped())
    assert done.returncode == 1 and "on the CPU, nothing, since it would take too" in done.stdout


def test_a_region_far_into_the_cpus_stream_is_refused(cli):
    line = "cpu-normal --seed 0 --shape 1000000x1000000 --region -1:,-1:"
    assert "at most 2^38 elements" in cli.error(line)
