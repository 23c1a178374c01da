"""--cpu. PyTorch at its default capability stands for a machine of another kind."""

import platform

import pytest
from runner_helpers import HERE, python, run

from samebits.torch_cpu import Generator

torch = pytest.importorskip("torch")
if platform.machine() != "x86_64" or "AVX" not in torch.backends.cpu.get_cpu_capability():
    pytest.skip("needs x86 with AVX2", allow_module_level=True)
BASELINE = {"ATEN_CPU_CAPABILITY": "default"}


def test_a_baseline_host_gives_an_x86_machines_numbers():
    script = HERE / "cpu_draws.py"
    expected = python(script).stdout
    assert run(script, env=BASELINE).stdout != expected
    assert run("--cpu", "x86", script, env=BASELINE).stdout == expected


def test_another_release_and_the_draws_that_are_left(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import torch\n"
        "torch.manual_seed(0)\n"
        "x = torch.ones(9, 2, device='cuda')\n"
        "print(torch.randn_like(x, device='cpu').numpy().ravel().tolist())\n"
        "print(torch.dropout(torch.ones(9, 2).t(), 0.5, True).tolist())\n"
        "print(torch.poisson(torch.ones(3)).shape)\n"
    )
    g, other = Generator(0, "arm", "2.4"), ["--cpu", "arm", "--torch-version", "2.4"]
    expected = f"{g.normal(18).tolist()}\n{g.dropout([[1.0] * 9] * 2, 0.5)[0].tolist()}\n"
    done = run(*other, script, status=1)
    assert done.stdout == expected and "cannot reproduce poisson for --cpu arm" in done.stderr
    done = run(*other, "--unsupported", "torch", script)
    assert "This machine draws it instead" in done.stderr and "1 could not be" in done.stderr
    # Here PyTorch's own draw is the one that was asked for.
    assert "reproduce" not in run("--cpu", "x86", script).stderr
