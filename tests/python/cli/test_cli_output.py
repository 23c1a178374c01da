"""Summaries, and files that are written whole or not at all."""

import contextlib
import os
import pty
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

import samebits as sb

NUMPY_DTYPES = ["bool", "uint8", "int8", "int16", "int32", "int64", "float16", "float32", "float64"]
# It takes seconds, so that a test can stop it halfway.
SLOW_JOB = "normal --shape 200000000 --seed 0 --gpu A100 --threads 1 --cpu-target scalar -o out.npy"
LIMIT_FILE_SIZE = """
import os, resource, signal, sys
resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
os.execv(sys.argv[1], sys.argv[1:])
"""


@pytest.mark.parametrize("shape", [(), (0, 3), (5,), (40,), (2, 3, 9), (1001,), (7, 2, 90)])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_summary_of_noise_is_numpys(cli, shape, dtype):
    y = sb.normal(shape, seed=1, dtype=dtype)
    text = cli.text(f"normal --shape '{shape}' --seed 1 --dtype {dtype}")
    assert text == f"y: {dtype} {list(shape)}\n{y!s}\n"


@pytest.mark.parametrize(
    "values",
    [
        [0, -0.0, 2],
        [0.5, 100.25],
        [1e-5, 1.5],
        [1e9, 1.25e9],
        [1e-3, 10],
        [np.nan, -np.inf, 1.5],
        [np.nan, np.inf],
        [1e30, 1e-30, np.nan],
        [1 / 3, 1e-7, 0.1],
    ],
)
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_summary_of_awkward_floats_is_numpys(cli, values, dtype):
    x = np.array(values, dtype)
    np.save("x.npy", x)
    assert f"]\n{x}\nmask" in cli.text("dropout --x x.npy --p 0 --seed 0")


@pytest.mark.parametrize("value", [1e5, 1e-4, 1 / 3000, 1e16, 5e-324, -np.inf])
def test_summary_of_one_number_is_numpys(cli, value):
    text = cli.text(f"normal --shape [] --seed 0 --std 0 --mean {value} --dtype float64")
    assert text == f"y: float64 []\n{np.array(value)!s}\n"


def test_summary_aligns_exponents_as_numpy_does(cli):
    x = np.array([1e300, 1.5, -1e-10])
    np.save("x.npy", x)
    assert f"]\n{x}\nmask" in cli.text("dropout --x x.npy --p 0 --seed 0")


@pytest.mark.parametrize("dtype", NUMPY_DTYPES)
@pytest.mark.parametrize("lengths", [3, [3, 1, 50], [[2000], [1]]])
def test_summary_and_both_formats_of_every_dtype(cli, assert_same, dtype, lengths):
    y = sb.sequence_mask(lengths, dtype=dtype)
    line = f"sequence-mask --x '{lengths}' --dtype {dtype}"
    assert cli.text(line) == f"Y: {dtype} {list(y.shape)}\n{y}\n"
    assert_same(cli.output(line), y)
    cli.text(f"{line} -o Y.NPY")
    assert_same(np.load("Y.NPY"), y)


def test_summary_of_a_huge_tensor_computes_only_what_it_shows(cli):
    text = cli.text(f"randint --shape {2**40} --low 10 --high 99 --seed 0 --gpu A100 --region 5:")
    first, last = (
        " ".join(map(str, sb.randint((2**40,), 10, 99, seed=0, gpu="A100", region=(part,))))
        for part in (np.s_[5:8], np.s_[-3:])
    )
    assert text == f"y: int64 [{2**40 - 5}]\n[{first} ... {last}]\n"


@pytest.mark.parametrize("shape", [(), (0,), (2, 0, 3), (1,) * 16])
def test_numpy_and_safetensors_read_odd_shapes(cli, assert_same, shape):
    line = f"normal --shape '{shape}' --seed 0"
    cli.text(f"{line} -o y.npy")
    assert_same(np.load("y.npy"), sb.normal(shape, seed=0))
    assert_same(cli.output(line), sb.normal(shape, seed=0))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("normal --shape 4 -o y.txt", ".npy or .safetensors"),
        ("normal --shape 4 --dtype bfloat16 -o y.npy", "write a .safetensors file"),
        ("dropout --x 1,2 --p 0.5 -o y.npy", "write a .safetensors file"),
        ("normal --shape 4 -o nowhere/y.npy", "No such file"),
        ("normal --shape 4 -o folder.npy", "not a regular file"),
        (f"normal --shape {2**58} --gpu A100 -o y.npy", "the disk has space for"),
    ],
)
def test_impossible_output(cli, line, cause):
    Path("folder.npy").mkdir()
    assert cause in cli.error(f"{line} --seed 0")


def test_replacing_keeps_the_link_and_the_mode(cli):
    Path("real.npy").write_text("old")
    Path("real.npy").chmod(0o640)
    Path("link.npy").symlink_to("real.npy")
    cli.text("sequence-mask --x 2 -o link.npy")
    assert Path("link.npy").is_symlink()
    assert Path("real.npy").stat().st_mode & 0o777 == 0o640
    assert np.load("real.npy").tolist() == [1, 1]


def test_output_may_replace_its_input(cli):
    np.save("x.npy", [2, 1])
    cli.text("sequence-mask --x x.npy -o x.npy")
    assert np.load("x.npy").tolist() == [[1, 1], [1, 0]]


@pytest.mark.parametrize("x", ["model.safetensors:w1", "link.safetensors:w1", "1,2"])
def test_output_may_not_replace_other_tensors(cli, x):
    save_file({"w1": np.ones(3, "f4"), "w2": np.ones(3, "f4")}, "model.safetensors")
    Path("link.safetensors").symlink_to("model.safetensors")
    message = cli.error(f"dropout --x {x} --p 0.5 --seed 0 -o model.safetensors")
    assert "will not replace model.safetensors (it holds 2 tensors" in message


def test_an_earlier_result_is_replaced_unless_it_is_read(cli):
    for _ in range(2):
        cli.text("dropout --x 1,2 --p 0.5 --seed 0 -o out.safetensors")
    line = "bucketize --boundaries 1 -o out.safetensors --x"
    assert "'mask' would be lost" in cli.error(f"{line} out.safetensors:y")
    cli.text(f"{line} 2")
    assert len(load_file("out.safetensors")) == 1


def test_no_other_kind_of_file_is_replaced(cli):
    Path("train.py").write_text("print(1)")
    Path("link.npy").symlink_to("train.py")
    assert "is a link to" in cli.error("normal --shape 4 --seed 0 -o link.npy")
    Path("x.svg").write_text("1 2")
    assert "which is an input" in cli.error("compare x.svg x.svg --plot x.svg")


def test_failed_write_leaves_the_old_file(cli):
    Path("out.npy").write_text("old")
    launcher = [sys.executable, "-c", LIMIT_FILE_SIZE]
    message = cli.error("normal --shape 9999 --seed 0 -o out.npy", launcher)
    assert "cannot write out.npy: File too large" in message
    assert Path("out.npy").read_text() == "old"


@contextlib.contextmanager
def started(argv, **options):
    with subprocess.Popen(argv, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


def wait_for_temporary_file(process, size):
    while not any(path.stat().st_size > size for path in Path().glob(".samebits-*")):
        assert process.poll() is None
        time.sleep(0.005)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_signal_leaves_the_old_file(cli, number):
    Path("out.npy").write_text("old")
    with started(cli.argv(SLOW_JOB)) as process:
        wait_for_temporary_file(process, 0)
        process.send_signal(number)
        assert process.wait() == -number
    assert os.listdir() == ["out.npy"]
    assert Path("out.npy").read_text() == "old"


def test_progress_bar_on_a_terminal(cli):
    ours, theirs = pty.openpty()
    with started(cli.argv(SLOW_JOB), stderr=theirs), open(ours, "rb", buffering=0) as terminal:
        os.close(theirs)
        shown = b""
        while b"MiB" not in shown and (more := terminal.read(100)):
            shown += more
    assert shown.startswith(b"\r[")
    assert b"% of 763 MiB" in shown


def test_no_progress_bar_in_a_pipe(cli):
    with started(cli.argv(SLOW_JOB), stderr=subprocess.PIPE) as process:
        wait_for_temporary_file(process, 2**25 + 2**20)
        process.terminate()
        assert process.stderr.read() == b""


@pytest.mark.parametrize(
    ("shape", "text", "region"),
    [
        ((101, 1000, 1001), "", ()),
        # One row alone is above the limit.
        ((3, 2, 80_000_000), "--region 1:2,1:,1001:-7", np.s_[1:2, 1:, 1001:-7]),
        ((4, 5000, 3000), "--region 2:,7:,3:-3", np.s_[2:, 7:, 3:-3]),
    ],
)
def test_large_tensor_is_streamed(cli, shape, text, region):
    line = f"normal --shape '{shape}' --seed 5 --gpu A100 {text} -o y.npy"
    status, peak = cli.status_and_peak_mib(line)
    assert status == 0
    assert peak < 256
    written = np.load("y.npy", mmap_mode="r")
    Path("y.npy").unlink()
    assert np.array_equal(written, sb.normal(shape, seed=5, gpu="A100", region=region or None))


def test_streaming_keeps_a_broadcast_operand_in_step(cli, assert_same):
    mean = np.arange(3000, dtype=np.float32).reshape(-1, 1)
    np.save("mean.npy", mean)
    y = cli.output("normal --shape 3000,3000 --mean mean.npy --seed 5 --gpu T4 --region 9:")
    assert_same(y, sb.normal((3000, 3000), mean, seed=5, gpu="T4")[9:])
