"""Memory, threads and forks."""

import os
import sys
import threading

import model
import numpy as np
import pytest
import torch
from support import assert_same_bits, run_python

import samebits as sb


def test_a_whole_tensor_needs_little_beyond_its_arguments():
    output = run_python("""
import numpy as np, samebits as sb
def peak():
    return int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 1024
x, y = np.ones((2, 4096, 8192), np.float32)
before = peak()
stream = dict(seed=0, gpu="A100")
sb.normal(x.shape, **stream, out=y)
sb.normal(x.shape, x, x, **stream, out=y)
sb.normal(x.T.shape, **stream, out=y.T)
_, mask = sb.dropout(x, 0.5, **stream, out=y)
sb.dropout_backward(x.T, mask, 0.5, out=y.T)
del mask
_, mask = sb.dropout(x.T, 0.5, **stream, dim_order=(1, 0), out=y.T)
print(peak() - before - mask.nbytes / 2**20)
""")
    assert float(output) < 16


def test_importing_needs_neither_pytorch_nor_a_driver():
    output = run_python("""
import sys, samebits as sb
print(sb.normal(1, seed=0)[0], "torch" in sys.modules)
print("libcuda.so" in open("/proc/self/maps").read())
""")
    assert output.split() == ["-0.9246624", "False", "False"]


def test_importing_adds_only_small_modules_to_numpys():
    output = run_python("""
import sys, numpy
import atexit, collections.abc, contextlib, dataclasses, functools, importlib, time, typing
before = set(sys.modules)
import samebits
print(*set(sys.modules) - before)
""")
    assert {name.split(".")[0] for name in output.split()} == {"samebits"}
    assert not {"samebits.torch", "samebits.run", "samebits.verify"} & set(output.split())


def test_ml_dtypes_is_imported_only_for_bfloat16():
    run_python("""
import sys, numpy as np, samebits as sb
sb.dropout(sb.normal(9, seed=0, dtype="float16"), 0.5, seed=0)
sb.bucketize(np.arange(3, dtype=">i4"), [1])
assert "ml_dtypes" not in sys.modules
assert sb.normal(9, seed=0, dtype="bfloat16").dtype.name == "bfloat16"
""")
    run_python("""
import samebits as sb, ml_dtypes, numpy as np
assert sb.dropout(np.ones(9, ml_dtypes.bfloat16), 0.5, seed=0)[0].dtype == ml_dtypes.bfloat16
""")


def test_the_gil_is_released():
    out = np.zeros(2**24, np.float32)
    interval = sys.getswitchinterval()
    # No forced switch: the worker loses the GIL only where it gives it up.
    sys.setswitchinterval(1000)
    try:
        finished = []
        worker = threading.Thread(
            target=lambda: finished.extend(
                [sb.normal(out.size, seed=0, gpu="T4", out=out) for _ in "1234"]
            )
        )
        worker.start()
        ran_meanwhile = not finished
        worker.join()
    finally:
        sys.setswitchinterval(interval)
    assert ran_meanwhile


class Noise(torch.utils.data.Dataset):
    def __len__(self):
        return 4

    def __getitem__(self, i):
        return sb.normal(300_000, seed=i, gpu="T4", dtype=torch.float32)


def test_dataloader_workers_get_the_same_bits():
    expected = torch.stack([Noise()[i] for i in range(4)])
    loader = torch.utils.data.DataLoader(
        Noise(), num_workers=2, multiprocessing_context="fork", timeout=60
    )
    assert torch.equal(torch.cat(list(loader)), expected)


def test_a_first_import_after_a_fork_does_not_hang():
    output = run_python("""
import os, signal, torch
torch.set_num_threads(2)
torch.ones(2**22).sum()
if os.fork() == 0:
    signal.alarm(60)
    import samebits as sb
    sb.set_num_threads(2)
    print(sb.normal(2**20, seed=0, gpu="T4")[0], flush=True)
    os._exit(0)
os.wait()
""")
    assert output.split() == ["-0.9246624"]


def test_pytorchs_flush_to_zero_changes_nothing():
    def calls():
        return [sb.normal(99, std=1e-40, seed=0), sb.tfjs_dropout([1e-40] * 99, 0.5, seed=0)]

    expected = calls()
    torch.set_flush_denormal(True)
    try:
        actual = calls()
    finally:
        torch.set_flush_denormal(False)
    for ours, theirs in zip(actual, expected, strict=True):
        assert theirs.any()
        assert_same_bits(ours, theirs)


@pytest.mark.slow
def test_tensors_above_2_to_the_31_elements():
    count = 2**31 + 4104
    sample = [0, 2**30 + 2051, 2**30 + 2052, 2**31 - 1, 2**31, count - 1]
    x = sb.normal(count, seed=1, gpu="A100", dtype="float16")
    fill = model.Fill(count, "float16", 1, 0, 221184)
    assert x[sample].tolist() == [fill.normal(i) for i in sample]

    tail = x[-5000:].copy()
    _, mask = sb.dropout(x, 0.5, seed=2, gpu="A100", out=x)
    kept = np.array(
        [model.dropout_keeps(i, count, 8, 0.5, 2, 0, 221184) for i in range(count - 5000, count)]
    )
    assert_same_bits(x[-5000:], tail * kept * 2)
    assert_same_bits(sb.unpack_mask(mask, count)[-5000:], kept)
    assert_same_bits(sb.dropout_backward(x, mask, 0.5, out=x)[-5000:], tail * kept * 4)
    del x, mask

    rows = sb.sequence_mask([5, 2**30 + 1], 2**30 + 8, "uint8")
    assert [np.count_nonzero(row) for row in rows] == [5, 2**30 + 1]
    del rows

    x = np.ones(count, np.float32)
    sb.tfjs_dropout(x, 0.5, seed=42, out=x)
    # Alea's state as one number, which each step multiplies by a constant.
    a, b = 2091639, 2**32
    state = 1 + a * (188499234 + 1658986524 * b + 4115261801 * b**2)
    draws = [
        state * pow(a * b**2, i + 1, a * b**3 - 1) % (a * b**3 - 1) // a >> 64
        for i in range(count - 64, count)
    ]
    assert x[-64:].tolist() == [2.0 * (w >= 2147483457) for w in draws]
    tail = x[-64:].copy()
    assert (
        sb.bucketize(x, [1], dtype="int32", out=x.view(np.int32))[-64:].tolist()
        == (tail > 1).tolist()
    )


@pytest.mark.parametrize("target", sb.cpu_targets())
def test_the_environment_forces_the_instruction_set(target):
    code = "import samebits as sb\nfor _ in 'ab': print(sb.cpu_target()); sb.set_cpu_target('auto')"
    output = run_python(code, env={**os.environ, "SAMEBITS_CPU_TARGET": target})
    assert output.split() == [target, target]


def test_an_unknown_instruction_set_in_the_environment_is_an_error():
    with pytest.raises(AssertionError, match=r"SAMEBITS_CPU_TARGET must be auto, .*got 'mmx'"):
        run_python("import samebits", env={**os.environ, "SAMEBITS_CPU_TARGET": "mmx"})


@pytest.mark.parametrize("imports", ["torch, samebits", "samebits, torch"])
def test_pytorch_and_we_share_one_pool_of_threads(imports):
    pytest.importorskip("torch")
    counts = run_python(
        f"import os, {imports}\n"
        "torch.set_num_threads(3), samebits.set_num_threads(3)\n"
        "torch.ones(10**7).exp()\n"
        "before = len(os.listdir('/proc/self/task'))\n"
        "samebits.normal(10**7, seed=0, gpu='A100')\n"
        "print(len(os.listdir('/proc/self/task')) - before)"
    )
    assert counts.split() == ["0"]


@pytest.mark.skipif(not sb.build_info()["openmp"], reason="needs OpenMP")
def test_a_forked_child_can_use_the_pool_that_we_started():
    output = run_python("""
import os, signal, torch, samebits as sb
sb.set_num_threads(2)
torch.set_num_threads(2)
first = sb.normal(5_000_000, seed=0, gpu="A100")
if os.fork() == 0:
    signal.alarm(30)
    os._exit(0 if torch.ones(5_000_000).sum() == 5_000_000 else 1)
print(os.wait()[1], (sb.normal(5_000_000, seed=0, gpu="A100") == first).all())
""")
    assert output.split() == ["0", "True"]
