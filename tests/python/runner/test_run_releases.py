"""--torch-version decides every draw, whichever release is installed."""

import json
import platform
import sys

import pytest
import test_docs
from runner_helpers import run
from support import ROOT

from samebits.torch_cpu import Generator

pytest.importorskip("torch")


@pytest.mark.parametrize(
    ("release", "first", "offset", "norm"),
    [
        ("2.10", [-0.2439, 0.0399], 4, "torch.float16"),
        ("2.16", [-0.9247, -0.4253], 8, "torch.float32"),
    ],
)
def test_the_named_release_decides(script, release, first, offset, norm):
    path = script("""\
        import json, torch
        torch.manual_seed(0)
        x = torch.nn.init.trunc_normal_(torch.empty(16, device="cuda"))
        with torch.autocast("cuda"):
            norm = torch.nn.functional.rms_norm(x.half(), [16])
        offset = torch.cuda.default_generators[0].get_offset()
        on_cpu = torch.rand(40, dtype=torch.half).tolist()
        torch.poisson(torch.ones(3))  # samebits lacks it on the CPU, and no release changed it.
        print(json.dumps([x[:2].tolist(), offset, str(norm.dtype), on_cpu]))
    """)
    values, *rest, on_cpu = json.loads(run("--torch-version", release, path).stdout)
    assert values == pytest.approx(first, abs=5e-5) and rest == [offset, norm]
    if sys.platform == "linux" and platform.machine() in ("x86_64", "aarch64"):
        assert on_cpu == Generator(0, "x86", release).uniform(40, dtype="float16").tolist()


def test_a_dtensor_of_a_release_with_its_own_generator_is_refused(script):
    path = script("""\
        import torch, torch.distributed.tensor
        torch.distributed.init_process_group(
            "nccl", store=torch.distributed.HashStore(), rank=0, world_size=1
        )
        mesh = torch.distributed.init_device_mesh("cuda", (1,))
        torch.distributed.tensor.empty(4, device_mesh=mesh).normal_()
    """)
    done = run("--torch-version", "2.8", path, status=1, env={"GLOO_SOCKET_IFNAME": "lo"})
    assert "PyTorch 2.8 draws a DTensor from a generator of its own" in done.stderr


def test_the_guide_to_porting_ends_in_agreement(tmp_path):
    """test_docs.py runs only where PyTorch 2.10 is installed."""
    test_docs.test_examples(ROOT / "docs" / "guides" / "port-to-c.md", tmp_path)
