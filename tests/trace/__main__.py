"""Prints what the installed CUDA wheel of PyTorch would launch, on a machine without a GPU."""

import argparse
import ctypes
import json
import math
import multiprocessing
import os
import re
import runpy
import subprocess
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import launches

# A100, T4, RTX 4090, H100 SXM and B200. The first gets the whole matrix.
GPUS = ["108x2048,8.0", "40x1024,7.5", "128x1536,8.9", "132x2048,9.0", "148x2048,10.0"]

_Dim3 = ctypes.POINTER(ctypes.c_uint * 3)
Observer = ctypes.CFUNCTYPE(None, ctypes.c_char_p, _Dim3, _Dim3, ctypes.POINTER(ctypes.c_void_p))
mock = ctypes.CDLL(None)


def restart_with_mock():
    """The mock must be loaded before PyTorch's libraries, which register their kernels with it."""
    with tempfile.TemporaryDirectory() as folder:
        library = f"{folder}/libcuda.so.1"
        flags = ["-std=c++17", "-shared", "-fPIC", "-Wl,-soname,libcuda.so.1"]
        source = Path(__file__).with_name("mock_cuda.cpp")
        subprocess.run([os.environ.get("CXX", "c++"), *flags, source, "-o", library], check=True)
        preload = f"{library} {os.environ.get('LD_PRELOAD', '')}"
        return subprocess.run([sys.executable, *sys.argv], env=os.environ | {"LD_PRELOAD": preload})


def trace(call, answers=0):
    """The launches of `call()` and the offset after it, from offset 0, and any list it returns."""
    import torch

    seen = []

    @Observer
    def observe(name, grid, block, arguments):
        # The arguments live only during the launch. An exception could not cross the C frames.
        threads = math.prod(grid[0]) * math.prod(block[0])
        try:
            seen.append(launches.describe(name.decode(), threads, arguments))
        except Exception as error:
            seen.append(["unreadable", name.decode(), repr(error)])

    torch.cuda.init()
    generator = torch.cuda.default_generators[0].manual_seed(launches.SEED)
    mock.mock_answer(ctypes.c_uint64(answers))
    mock.mock_observe(observe)
    try:
        result = call()
        outcome = {"result": result} if isinstance(result, list) else {}
    except RuntimeError as error:
        outcome = {"error": "in cuDNN" if re.search("(?i)cudnn", str(error)) else str(error)[:80]}
    finally:
        mock.mock_observe(None)
    return {"launches": list(filter(None, seen)), "offset": generator.get_offset(), **outcome}


def run_script(path):
    """The script finds its own neighbours, and none of this folder's modules."""
    sys.path[0] = os.path.dirname(os.path.abspath(path))
    for name in Path(__file__).parent.glob("[a-z]*.py"):
        sys.modules.pop(name.stem, None)
    runpy.run_path(path, run_name="__main__")


def trace_gpu(gpu, everything, code, sweep):
    import attention
    import matrix
    import torch

    sms, threads_per_sm, major, minor = map(int, re.split("[x,.]", gpu))
    mock.mock_choose_gpu(sms, threads_per_sm, major, minor)

    def show(call, outcome):
        print(json.dumps({"torch": torch.__version__, "gpu": gpu, "call": call, **outcome}))

    for line in code:
        if line.endswith(".py"):
            show(line, trace(partial(run_script, line)))
            continue
        with torch.device("cuda"):
            show(line, trace(partial(exec, line, dict(vars(matrix)))))
    for case in attention.cases(gpu, sweep):
        show(case, trace(partial(attention.run, **case)))
    for case in () if code or sweep else matrix.cases(sms * threads_per_sm, everything):
        show(case, trace(partial(matrix.run, **case), matrix.ANSWERS.get(case["op"], 0)))
        torch.cuda.empty_cache()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "code", nargs="*", help="statements or scripts to trace instead of the matrix"
    )
    parser.add_argument("--gpu", action="append", help=f"SMSxTHREADS,CAPABILITY, as {GPUS[0]}")
    parser.add_argument(
        "--attention",
        type=int,
        default=0,
        metavar="N",
        help="trace N seeded attention calls instead",
    )
    options = parser.parse_args()
    if not hasattr(mock, "mock_observe"):
        return restart_with_mock().returncode

    # The mock has cuBLAS but not cuBLASLt, and kernels compiled for it must not be cached.
    # Nor can Triton start, in which some releases write a few operators.
    os.environ.update(TORCH_DISABLE_NATIVE_JIT="1")
    os.environ.update(DISABLE_ADDMM_CUDA_LT="1", USE_PYTORCH_KERNEL_CACHE="0")
    # Of cuDNN's two interfaces for convolutions, the mock has the older.
    os.environ.update(TORCH_CUDNN_V8_API_DISABLED="1")
    warnings.simplefilter("ignore")
    import matrix  # noqa: F401  (Imports PyTorch once, for all the children.)

    # PyTorch keeps the first properties that it is given, so each GPU needs a process.
    for i, gpu in enumerate(options.gpu or GPUS[: 1 if options.code else None]):
        arguments = gpu, i == 0, options.code, options.attention
        child = multiprocessing.get_context("fork").Process(target=trace_gpu, args=arguments)
        child.start()
        child.join()
        if child.exitcode:
            return f"tests/trace: the process for {gpu} ended with status {child.exitcode}"
    return 0


if __name__ == "__main__":
    sys.exit(main())
