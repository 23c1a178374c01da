"""What a script sees under the runner. The checks are in inside/."""

import pytest
from runner_helpers import HERE, RUN, python, run, run_checks

pytest.importorskip("torch")
LOOPBACK = {"GLOO_SOCKET_IFNAME": "lo"}
TORCHRUN = ["-m", "torch.distributed.run", "--standalone", "--local-addr=127.0.0.1"]


@pytest.mark.parametrize("name", ["check_devices.py", "check_draws.py"])
def test_on_two_cards(name):
    run_checks(name, "--gpu-count", "2", "--torch-version", "2.10")


def test_no_operator_loses_its_device():
    pytest.importorskip("expecttest")
    run_checks("check_opinfo.py")


def test_libraries():
    for name in ("accelerate", "diffusers", "torchsde", "transformers"):
        pytest.importorskip(name)
    # Their recordings are from before 2.16, which samples other tokens.
    run_checks("check_libraries.py", "--torch-version", "2.10")


@pytest.mark.parametrize("outermost", ["torchrun", "samebits"])
def test_two_ranks(outermost, tmp_path):
    launch, log = [*TORCHRUN, "--nproc-per-node=2"], ["--log", tmp_path / "draws.jsonl"]
    script = HERE / "inside" / "ranks.py"
    if outermost == "torchrun":
        done = python(*launch, "-m", "--", *RUN[1:], *log, script, env=LOOPBACK)
    else:
        done = run(*log, *launch, script, env=LOOPBACK)
    for rank in range(2):
        assert f"rank {rank} agrees" in done.stdout
        assert f"samebits.run rank {rank}: A100" in done.stderr
        assert f'"device": "cuda:{rank}"' in (tmp_path / f"draws.rank{rank}.jsonl").read_text()
