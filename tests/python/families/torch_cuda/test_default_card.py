"""What a call draws when it names no card."""

import numpy as np
import pytest
from support import ROOT, assert_same_bits

import samebits as sb

THREADS = 16_384
NORMAL = {"shape": [300_000], "seed": 0, "offset": 0, "mean": 0.0, "std": 1.0}
DROPOUT = {"x": np.ones(300_000, np.float32), "p": 0.5, "seed": 0, "offset": [0, 0]}


@pytest.mark.parametrize(
    ("short", "full", "inputs"),
    [("normal", "StatelessNormal", NORMAL), ("dropout", "DropOutV3", DROPOUT)],
)
def test_only_the_names_from_graphs_assume_a_card(short, full, inputs):
    with pytest.raises(ValueError, match=f"{short}: gpu is needed"):
        sb.ops.run(short, inputs)
    assert_same_bits(sb.ops.run(full, inputs)["y"], sb.ops.run(short, inputs, {"gpu": "H20"})["y"])


def test_no_other_operator_has_a_default_card():
    having = {
        name
        for name in sb.ops.names()
        for attribute in sb.ops.schema(name).attributes
        if attribute.name == "gpu" and attribute.default
    }
    assert having == {"StatelessNormal", "DropOutV3"}


def test_the_default_is_exactly_the_cards_that_the_docs_say():
    default = sb.normal(THREADS, seed=0)
    others = [g for g in sb.gpus() if (sb.normal(THREADS, seed=0, gpu=g) != default).any()]
    assert others == [g for g in sb.gpus() if g.sms * g.threads_per_sm < THREADS]
    assert len(others) == 12
    table = " ".join((ROOT / "docs/gpus.md").read_text().split())
    assert all(f"{g.name} ({g.sms * g.threads_per_sm:,})" in table for g in others)
    headers = [
        (ROOT / "include/samebits" / name).read_text() for name in ("stream.hpp", "samebits.h")
    ]
    for text in [sb.normal.__doc__, *headers]:
        words = " ".join(word for word in text.split() if word not in ("///", "*"))
        assert "every card that holds at least 16,384 threads" in words
