"""The source tree itself: its generated parts, and its layers."""

import re
import shutil
import subprocess
import sys

import pytest
from support import ROOT

# From the bottom up. The folders of one entry may not use each other.
LAYERS = ["core", "engines math", "streams", "cpu cuda", "call", "ops", "registry diagnosis"]
LAYERS += ["c_api"]
LEVEL = {folder: level for level, folders in enumerate(LAYERS) for folder in folders.split()}


def check_generated(root):
    command = [sys.executable, "-m", "tools.generate", "--check", "--root", root]
    return subprocess.run(command, cwd=ROOT, capture_output=True, text=True)


def test_the_generated_code_is_fresh():
    done = check_generated(ROOT)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


def test_a_changed_signature_makes_it_stale(tmp_path):
    for folder in ("include", "src", "python", "docs"):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("*.so"))
    table = tmp_path / "src/signatures.toml"
    table.write_text(table.read_text().replace('"high", kind = "real"', '"top", kind = "real"'))
    done = check_generated(tmp_path)
    assert done.returncode == 1
    for name in ("random.hpp", "samebits.h", "_random.py", "registry/torch_cuda.cpp"):
        assert f"{name} is out of date" in done.stdout


def may_use(folder, other):
    return folder == other or LEVEL[other] < LEVEL[folder]


def test_each_layer_includes_only_those_below():
    for path in (ROOT / "src").glob("*/**/*.*"):
        folder = path.relative_to(ROOT / "src").parts[0]
        for other in re.findall(r'^#include "(\w+)/', path.read_text(), re.M):
            assert other == "samebits" or may_use(folder, other), (path, other)


def test_each_layer_calls_only_those_below():
    """A public header lets any layer call any other, so this reads the compiled objects."""
    built = ROOT / "build/dev/src/CMakeFiles/samebits_objects.dir"
    if not built.exists():
        pytest.skip("needs the build of `make test`")
    defined, wanted = {}, set()
    for source in (ROOT / "src").glob("*/**/*.cpp"):
        name = source.relative_to(ROOT / "src")
        if (built / f"{name}.o").exists():
            listing = subprocess.check_output(["nm", "-P", built / f"{name}.o"], text=True)
            for symbol, kind, *_ in map(str.split, listing.splitlines()):
                if kind == "T":
                    defined[symbol] = name.parts[0]
                elif kind == "U":
                    wanted.add((name.parts[0], symbol))
    assert set(defined.values()) >= {"core", "cpu", "ops"}
    assert not [(f, s) for f, s in wanted if s in defined and not may_use(f, defined[s])]
