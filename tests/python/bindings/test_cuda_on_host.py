"""The Python CUDA path and samebits.verify, end to end without a GPU. See cuda_on_host.py."""

import os
import platform
import re
import subprocess
import sys

import pytest
from support import ROOT

torch = pytest.importorskip("torch")
DRIVER = ROOT / "build/dev/tests/libsamebits_host_driver.so"


@pytest.mark.skipif(
    not (torch.version.cuda and platform.machine() == "x86_64"),
    reason="needs a CUDA wheel of PyTorch on x86-64",
)
@pytest.mark.skipif(not DRIVER.exists(), reason="needs the build of `make test`")
def test_cuda_tensors_and_verify(tmp_path):
    script = ROOT / "tests/python/cuda_on_host.py"
    done = subprocess.run(
        [sys.executable, ROOT / "tests/trace", "--gpu", "2x256,8.0", script],
        env=os.environ | {"HOST_DRIVER": str(DRIVER), "RECORDING": str(tmp_path / "card.json")},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0 and '"error"' not in done.stdout[-300:], done.stderr + done.stdout
    assert int(re.findall(r"(\d+) equal, 0 differ", done.stdout)[-1]) > 300
