"""DTensors on gloo ranks get the bits of one process. The checks are in shard_rank.py."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

pytest.importorskip("torch")
RANK = Path(__file__).with_name("shard_rank.py")
LOOPBACK = "lo0" if sys.platform == "darwin" else "lo"


@pytest.mark.parametrize("world", [1, 2, 3, 4])
def test_ranks(world, tmp_path):
    environment = os.environ | {"GLOO_SOCKET_IFNAME": LOOPBACK, "OMP_NUM_THREADS": "1"}
    logs = [tmp_path / f"{rank}.log" for rank in range(world)]
    processes = []
    try:
        for rank, log in enumerate(logs):
            command = [sys.executable, RANK, tmp_path / "store", str(rank), str(world)]
            with log.open("w") as file:
                processes.append(
                    subprocess.Popen(command, env=environment, stdout=file, stderr=file)
                )
        deadline = time.monotonic() + 300
        while time.monotonic() < deadline:
            codes = [process.poll() for process in processes]
            if any(codes) or None not in codes:
                break
            time.sleep(0.1)
    finally:
        for process in processes:
            process.kill()
            process.wait()
    outputs = [log.read_text() for log in logs]
    assert [process.returncode for process in processes] == [0] * world, "\n".join(outputs)
    assert all(f"checked {6 if world == 4 else 3} layouts" in output for output in outputs)
