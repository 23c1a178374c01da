"""The docs' Python and shell blocks run. scripts/check-packaging runs the C and C++ ones."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, run_python

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
ENVIRONMENT = {**os.environ, "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}


def blocks(language):
    found = {
        p.name: re.findall(rf"^```{language}\n(.*?)^```", p.read_text(), re.M | re.S) for p in PAGES
    }
    return [pytest.param("\n".join(code), id=page) for page, code in found.items() if code]


def shell(script, folder):
    done = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=ENVIRONMENT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("code", blocks("python"))
def test_python_blocks(code, tmp_path):
    run_python(code, cwd=tmp_path)


@pytest.mark.parametrize("script", blocks("sh"))
def test_shell_blocks(script, tmp_path):
    shell(script, tmp_path)


def test_the_reference_is_the_registrys():
    assert (ROOT / "docs/reference.md").read_text() == shell("samebits ops --markdown", ROOT)


def test_the_table_of_releases_is_the_librarys():
    assert f"\n\n{shell('samebits releases', ROOT)}\n" in (ROOT / "docs/releases.md").read_text()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", page.read_text()):
        path = page.parent / target
        assert path.exists(), target
        assert not anchor or f"# {anchor.replace('-', ' ')}\n" in path.read_text().lower()
