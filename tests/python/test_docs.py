"""The manual's examples run as docs/contributing.md says, and its tables are the library's."""

import re

import numpy as np
import pytest
from support import ROOT, run_python, run_shell

import samebits as sb

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
#: A block, and the text block that directly follows it.
BLOCK = re.compile(r"^```(\S+)\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", re.M | re.S)
FILE_NAME = re.compile(r"(?:#|/\*) (\w+\.\w+)(?: \*/)?\n")


def has_examples(page):
    return {"python", "sh"} & {language for language, *_ in BLOCK.findall(page.read_text())}


@pytest.mark.parametrize("page", list(filter(has_examples, PAGES)), ids=lambda page: page.name)
def test_examples(page, tmp_path):
    for folder in ("examples", "single_include"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    program = ""
    for language, code, shown in BLOCK.findall(page.read_text()):
        if name := FILE_NAME.match(code):
            (tmp_path / name[1]).write_text(code)
        elif language == "python":
            program += code
        elif language == "sh":
            printed = run_shell(code, tmp_path)
            assert not shown or printed == shown
    run_python(program, cwd=tmp_path)


def test_the_reference_is_the_registrys():
    assert (ROOT / "docs/reference.md").read_text() == run_shell("samebits ops --markdown", ROOT)


def test_the_table_of_releases_is_the_librarys():
    table = run_shell("samebits releases", ROOT)
    assert f"\n\n{table}\n" in (ROOT / "docs/releases.md").read_text()


def test_the_table_of_increments_is_the_librarys():
    """The increments themselves are compared with PyTorch's in test_launches.py."""
    shape = (4, 8, 256, 256)
    x = np.ones(shape, np.float32)
    rows = x.reshape(256, -1)
    fills = {"normal": (), "uniform": (), "randint": (0, 9), "bernoulli": (0.5,), "exponential": ()}
    fills |= {"log_normal": (), "cauchy": (), "geometric": (0.5,), "rrelu_slope": ()}
    table = [
        [(name, shape, *arguments, {}) for name, arguments in fills.items()],
        [("normal", shape, {"dtype": "float64"}), ("randint", shape, 0, 2**28, {})],
        [("bernoulli", shape, x, {})],
        [("randperm", x.size, {})],
        [("dropout", x, 0.1, {})],
        [("inplace_dropout", x, 0.1, {}), ("alpha_dropout", x, 0.1, {})],
        [("feature_dropout", x, 0.1, {}), ("feature_alpha_dropout", x, 0.1, {})],
        [("multinomial", rows, 1, True, {}), ("multinomial", rows, 2, False, {})],
        [("multinomial", rows, 2, True, {})],
        [("poisson", x, {})],
        [("standard_gamma", x, {}), ("dirichlet", x, {})],
        [("binomial", x, x, {})],
        [("attention_dropout_mask", shape, 0.1, {"backend": "flash"})],
        [("attention_dropout_mask", shape, 0.1, {"backend": "efficient"})],
    ]
    shown = re.findall(r"^\| (.*) \| .* \| ([\d,]+) \|$", increments_section(), re.M)
    for calls, (names, example) in zip(table, shown, strict=True):
        for name, *arguments, options in calls:
            g = sb.Generator(0, gpu="A100")
            getattr(g, name)(*arguments, **options)
            assert f"{g.offset:,}" == example, (names, name)


def increments_section():
    return (ROOT / "docs/operators.md").read_text().split("## Offset increments")[1].split("##")[0]
