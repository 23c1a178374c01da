"""Two ranks under the command. The checks are in ranks.py."""

import pytest
from runner_helpers import HERE, RUN, python, run

pytest.importorskip("torch")
LOOPBACK = {"GLOO_SOCKET_IFNAME": "lo"}
TORCHRUN = ["-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]


@pytest.mark.parametrize("outermost", ["torchrun", "samebits"])
def test_two_ranks(outermost, tmp_path):
    launch, log = [*TORCHRUN, "--nproc-per-node=2"], ["--log", tmp_path / "draws.jsonl"]
    script = HERE / "ranks.py"
    if outermost == "torchrun":
        done = python(*launch, "-m", "--", *RUN[1:], *log, script, env=LOOPBACK)
    else:
        done = run(*log, *launch, script, env=LOOPBACK)
    for rank in range(2):
        assert f"rank {rank} agrees" in done.stdout
        assert f"samebits.run rank {rank}: A100" in done.stderr
        assert f'"device": "cuda:{rank}"' in (tmp_path / f"draws.rank{rank}.jsonl").read_text()
