"""Whole scripts leave both generators where PyTorch's real CUDA dispatch does."""

import json

import pytest
import traced
from runner_helpers import HERE, run

pytest.importorskip("torch")
SCRIPTS = sorted(path.stem for path in (HERE / "scripts").glob("*.py"))


@pytest.fixture(scope="module")
def outcomes():
    *expected, whole = traced.trace("--gpu", "108x2048,8.0", HERE / "each_script.py")
    assert whole.get("error") is None
    actual = map(json.loads, run(HERE / "each_script.py").stdout.splitlines())
    return {ours["script"]: (ours, theirs) for ours, theirs in zip(actual, expected, strict=True)}


@pytest.mark.parametrize("script", SCRIPTS)
def test_script(outcomes, script):
    ours, theirs = outcomes[script]
    assert theirs["offset"] > 0
    assert ours == theirs
