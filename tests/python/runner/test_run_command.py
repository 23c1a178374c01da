"""The command itself: its options, its log, its children, and how it ends."""

import json
import signal

import numpy as np
import pytest
from runner_helpers import python, run

import samebits as sb

torch = pytest.importorskip("torch")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([__file__], "required: --gpu"),
        (["--gpu", "A100"], "name a script"),
        (["--gpu", "A100", "absent.py"], "there is no script 'absent.py'"),
        (["--gpu", "A1OO", __file__], "unknown gpu 'A1OO'. Did you mean 'A100'"),
        (["--gpu", "108x2048", __file__], "needs a compute capability"),
        (["--gpu", "T4", "--gpu-count", "0", __file__], "--gpu-count must be from 1 to 64, got 0"),
        (["--gpu", "T4", "--torch-version", "1.13", __file__], "1.13"),
        (["--gpu", "T4", "--unsupported", "ignore", __file__], "invalid choice: 'ignore'"),
    ],
)
def test_a_bad_command(arguments, message):
    assert message in python("-m", "samebits.run", *arguments, status=2).stderr


def test_an_older_pytorch_is_refused(script, tmp_path):
    script("__version__ = '2.9.1'", "torch.py")
    done = run(script("print('ran')"), status=1, cwd=tmp_path)
    assert "needs PyTorch 2.10 or later, got 2.9.1" in done.stderr and not done.stdout


def test_a_bad_log_runs_nothing_and_loses_nothing(script, tmp_path):
    path = script("print('ran')")
    assert "overwrite the script" in run("--log", path, path, status=2).stderr
    done = run("--log", tmp_path / "absent" / "log", path, status=1)
    assert (done.stdout, path.read_text()) == ("", "print('ran')")
    assert done.stderr.startswith("samebits.run: ") and "absent/log" in done.stderr


@pytest.mark.parametrize(
    "form", [["script.py"], ["-m", "script"], ["-c", "exec(open('script.py').read())"]], ids=len
)
def test_arguments_imports_and_exit_status(script, tmp_path, form):
    script("", "neighbour.py")
    script("import sys, neighbour; print(__name__, sys.argv[1:]); sys.exit(3)")
    done = run(*form, "--gpu", "0", "-m", "--", "-h", status=3, cwd=tmp_path)
    assert done.stdout == "__main__ ['--gpu', '0', '-m', '--', '-h']\n"
    release = torch.__version__.split("+")[0]
    assert done.stderr == (
        f"samebits.run: A100 with PyTorch {release}; draws: 0 on cuda, 0 on the CPU\n"
    )


@pytest.mark.parametrize(
    ("code", "status"),
    [
        ("import torch\ndef f(x):\n    return x.to('cpu') @ x\nf(torch.ones(2, 3))", 1),
        ("raise KeyboardInterrupt", -signal.SIGINT),
        ("def (", 1),
    ],
)
def test_a_traceback_is_the_scripts_own(script, code, status):
    path = script(code)
    *traceback, summary = run(path, status=status).stderr.splitlines()
    assert traceback == python(path, status=status).stderr.splitlines()
    assert summary.startswith("samebits.run: ")


def test_a_script_that_closes_its_output_gets_only_the_summary(script):
    done = run(script("import sys; print('ran'); sys.stdout.close()"))
    assert done.stdout == "ran\n"
    assert done.stderr.startswith("samebits.run: ") and done.stderr.count("\n") == 1


def test_the_log_tells_what_to_call(script, tmp_path):
    path = script("""\
        import torch
        torch.manual_seed(7)
        x = torch.randn(300, 1000, device="cuda", dtype=torch.half)
        torch.rand(2)
        n = torch.randint(3, 9, (5,), device="cuda")
        torch.nn.Dropout(0.25)(x)
        q = x[:8, :8].reshape(1, 1, 8, 8)
        torch.nn.functional.scaled_dot_product_attention(q, q, q, dropout_p=0.5)
        torch.nn.Dropout(0.25).eval()(x)
        torch.save([x.cpu(), n.cpu()], "drawn.pt")
    """)
    log = tmp_path / "draws.jsonl"
    done = run("--log", log, "--torch-version", "2.10", path, cwd=tmp_path)
    assert done.stderr == (
        "samebits.run: A100 with PyTorch 2.10; draws: 4 on cuda:0 (now at seed 7, offset 44), "
        "1 on the CPU\n"
    )
    lines = [json.loads(line) for line in log.read_text().splitlines()]
    fields = ("operator", "shape", "dtype", "device", "seed", "offset", "source")
    assert [tuple(line[field] for field in fields) for line in lines] == [
        ("randn", [300, 1000], "float16", "cuda:0", 7, 0, f"{path}:3"),
        ("rand", [2], "float32", "cpu", 7, None, f"{path}:4"),
        ("randint", [5], "int64", "cuda:0", 7, 4, f"{path}:5"),
        ("dropout", [300, 1000], "float16", "cuda:0", 7, 8, f"{path}:6"),
        ("scaled_dot_product_attention", [1, 1, 8, 8], "float16", "cuda:0", 7, 12, f"{path}:8"),
    ]
    assert lines[1]["code"] == "torch.rand(2)"
    assert lines[3]["arguments"]["p"] == 0.25 and lines[4]["arguments"]["backend"] == "flash"
    for line, drawn in zip(lines[:3:2], torch.load(tmp_path / "drawn.pt"), strict=True):
        stream = {"seed": line["seed"], "offset": line["offset"], "gpu": "A100"}
        again = getattr(sb, line["function"])(**line["arguments"], **stream)
        np.testing.assert_array_equal(again, drawn.numpy())


def test_the_log_takes_a_draw_with_no_one_shape(script, tmp_path):
    path = script("import torch; torch.nested.nested_tensor([torch.ones(2)]).normal_()")
    run("--log", tmp_path / "log", path)
    assert json.loads((tmp_path / "log").read_text())["shape"] is None


def test_what_is_left_to_torch_spares_the_other_draws(script, tmp_path):
    path = script("""\
        import torch
        from torch.utils.checkpoint import checkpoint
        lstm = torch.nn.LSTM(4, 4, 2, dropout=0.5).cuda()
        torch.manual_seed(42)
        counts = torch.full((50,), 20.0).double().cuda()
        own = torch.Generator("cuda").manual_seed(1)
        first, second = (torch.binomial(counts, counts / 40, own) for _ in range(2))
        assert first.is_cuda and not first.equal(second) and own.get_offset() == 2 * 44
        assert first.equal(torch.binomial(counts, counts / 40, own.manual_seed(1)))
        x = counts[:40].view(5, 2, 4).float() / 20
        assert not lstm(x)[0].equal(lstm(x)[0])
        print(torch.cuda.default_generators[0].get_offset(), torch.randn(2))
    """)
    done = run("--unsupported", "torch", "--log", tmp_path / "log", path)
    assert done.stdout == "4 tensor([0.3367, 0.1288])\n"
    assert done.stderr.count("cannot reproduce") == 1
    assert done.stderr.endswith("; 5 could not be reproduced\n")
    lines = map(json.loads, (tmp_path / "log").read_text().splitlines())
    assert [(line["function"], line["increment"]) for line in lines if "increment" in line] == [
        *[(None, 44)] * 3,
        *[(None, 4), (None, 0)],
    ]


def test_children_follow(script, tmp_path):
    script("print('their own hook')", "sitecustomize.py")
    path = script("""\
        import subprocess, sys, torch

        def draw(rank, given):
            torch.manual_seed(42)
            print(given.device, torch.randn(2, device="cuda"), flush=True)

        if __name__ == "__main__":
            torch.multiprocessing.spawn(draw, (torch.ones(1, device="cuda"),))
            code = "import torch; print(torch.cuda.get_device_name())"
            print(subprocess.check_output([sys.executable, "-c", code], text=True))
    """)
    done = run(path, env={"PYTHONPATH": str(tmp_path), "CUDA_VISIBLE_DEVICES": ""})
    assert "cuda:0 tensor([0.1940, 2.1614], device='cuda:0')\n" in done.stdout
    assert "their own hook\nNVIDIA A100-SXM4-40GB\n" in done.stdout


def test_a_console_script(script, tmp_path):
    script("import torch\ndef test_card(): assert torch.cuda.get_device_name()", "test_card.py")
    assert "1 passed" in run("pytest", "-q", "test_card.py", cwd=tmp_path).stdout


def test_a_child_with_an_environment_of_its_own_stays_in_the_run(script):
    path = script("""\
        import os, subprocess, sys, torch
        code = "import torch; torch.manual_seed(0); print(torch.randn(1, device='cuda'))"
        subprocess.run([sys.executable, "-c", code], env={"PYTHONPATH": "."}, check=True)
        os.system(f'PYTHONPATH=. {sys.executable} -c "{code}"')
        list(torch.utils.data.DataLoader(range(3), num_workers=1, collate_fn=torch.rand))
    """)
    done = run(path)
    assert done.stdout == "tensor([-0.9247], device='cuda:0')\n" * 2
    assert done.stderr.endswith("1 on the CPU; in children: 2 on cuda, 3 on the CPU\n")


def test_a_checkpoint_from_a_gpu_resumes(script, tmp_path):
    """PyTorch's real CUDA code writes the file, under the tracer."""
    traced = pytest.importorskip("traced")
    file = str(tmp_path / "checkpoint.pt")
    save = (
        f"torch.manual_seed(9); torch.save([torch.rand(3), torch.cuda.get_rng_state()], {file!r})"
    )
    traced.trace(save)
    path = script(f"""\
        import torch
        weights, state = torch.load({file!r})
        torch.cuda.set_rng_state(state)
        print(weights.device, torch.randn_like(weights).tolist())
    """)
    assert run(path).stdout == f"cuda:0 {sb.normal(3, seed=9, offset=4).tolist()}\n"
