"""The example GPT prints the first losses that real GPUs published."""

import pytest
from runner_helpers import run
from support import ROOT, load

pytest.importorskip("torch")
RECORDED = load("training_recorded")
# The README has another. Together they cover both kinds of attention and both widths of dropout.
QUICK = ("nanogpt-a100-flash-64", "nanogpt-t4-2.6")


@pytest.mark.parametrize(
    "case",
    [
        pytest.param(case, id=case["id"], marks=() if case["id"] in QUICK else pytest.mark.slow)
        for case in RECORDED["cases"]
    ],
)
def test_the_first_loss(case):
    sizes = [f"--{name}={case[name]}" for name in ("layers", "heads", "width")]
    card = ["--gpu", case["gpu"], "--torch-version", case["torch"], "--cpu", "x86"]
    printed = run(*card, ROOT / "examples" / "char_gpt.py", *sizes, "--decimals=6").stdout.split()[
        -1
    ]
    tolerance = RECORDED["header"]["tolerance"][case["attention"]]
    assert float(printed) == pytest.approx(float(case["loss"]), abs=tolerance)
