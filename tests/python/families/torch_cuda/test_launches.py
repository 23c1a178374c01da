"""Every release against the traces of its wheel, and against a fresh one of the installed wheel."""

import pytest
import torch
import traced
from support import load

import samebits as sb
from samebits._releases import nearest_known, numbers

STORED = load("launches")
CASES = [case for case in STORED["cases"] if case["call"]["op"] not in traced.COMPOSITES]
INSTALLED = nearest_known(torch.__version__)


def test_every_release_was_traced():
    assert [numbers(wheel) for wheel in STORED["wheels"]] == list(map(numbers, sb.torch_versions()))


@pytest.mark.parametrize("case", CASES, ids=lambda case: traced.name_of(case["gpu"], case["call"]))
def test_stored_traces(case):
    for span, outcome in case["releases"].items():
        traced.check(case["gpu"], case["call"], outcome, traced.releases(span))


def test_the_installed_wheel_launches_what_is_stored_for_its_release():
    """With the test above, this compares the wheel with samebits. A new release fails here."""
    release = "{}.{}".format(*numbers(INSTALLED))
    fresh = {traced.name_of(line["gpu"], line["call"]): line for line in traced.trace()}
    for case in STORED["cases"]:
        line = fresh.pop(traced.name_of(case["gpu"], case["call"]))
        stored = next(o for span, o in case["releases"].items() if release in traced.releases(span))
        assert {key: line[key] for key in line.keys() - {"torch", "gpu", "call"}} == stored, line
        if case["call"]["op"] in traced.COMPOSITES:
            traced.check(case["gpu"], case["call"], line, [INSTALLED])
    assert not fresh


def test_pytorch_has_no_random_operator_that_we_have_not_looked_at():
    found = set()
    for full_name in torch._C._dispatch_get_all_op_names():
        if full_name.startswith("aten::"):
            name, _, overload = full_name.removeprefix("aten::").partition(".")
            op = getattr(getattr(torch.ops.aten, name), overload or "default")
            tagged = torch.Tag.nondeterministic_seeded in op.tags
            # replay finds draws by this tag.
            assert tagged or not any("Generator" in str(a.type) for a in op._schema.arguments), op
            if tagged:
                found.add(full_name.removeprefix("aten::"))
    pinned = load("random_operators")
    assert set(pinned["both"]) <= found <= {*pinned["both"], *pinned["2.10"], *pinned["2.16"]}
