"""Rewrites the generated files. With --check, it only says which are out of date."""

import argparse
import ast
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from . import c, cards, cpp, descriptors, operators, python

NOTICE = "`make generate` wrote this file. Edit its source, and not the file."
COMMENTS = {".py": "# {}", ".md": "<!-- {} -->", ".h": "/* {} */"}


def targets(root: Path) -> dict[str, Iterator[str]]:
    families = descriptors.read(root)
    gpus = cards.read(root / "src/families/torch_cuda/gpus.csv")
    files = {
        "include/samebits/generated/families.hpp": cpp.all_headers(families),
        "include/samebits/generated/functions.h": c.declarations(families),
        "src/generated/c_functions.cpp": c.functions(families),
        "src/generated/cuda_kernels.hpp": cpp.cuda_kernels(families),
        "src/generated/families.cpp": cpp.family_lists(families),
        "src/generated/python.cpp": python.all_bindings(families),
        "python/samebits/_generated/__init__.py": python.package(families),
        "python/samebits/_generated/fills.py": python.plain_fills(families),
        "src/families/torch_cuda/generated/gpu_rows.inc": cards.rows(gpus),
        "docs/gpus.md": cards.page(gpus),
    }
    for family in families:
        public = f"include/samebits/generated/{family.name}"
        folder = f"src/families/{family.name}/generated"
        if family.signatures or (family.functions and family.has_free_functions):
            files[f"{public}.hpp"] = cpp.public_header(family)
        if family.stream:
            files[f"{public}_methods.inc"] = cpp.methods(family)
        if family.functions:
            files[f"{folder}/bodies.hpp"] = cpp.bodies(family)
            files[f"{folder}/functions.cpp"] = cpp.functions(family)
            files[f"{folder}/operators.cpp"] = operators.operators(family)
            files[f"{folder}/python.cpp"] = python.bindings(family)
            files[f"python/samebits/_generated/{family.name}_functions.py"] = python.module(family)
        for key in ("distribution", "sampler"):
            if any(getattr(f, key) for f in family.functions):
                files[f"{folder}/{key}s.hpp"] = cpp.type_list(family, key)
                files[f"{folder}/{key}s.inl"] = cpp.vector_forms(family, key)
    return files


def meaning(path: Path, text: str) -> str:
    """A file's text without its formatting, so that --check needs no formatter."""
    if path.suffix == ".py":
        return ast.dump(ast.parse(text))
    if path.suffix == ".md":
        return text
    include = re.compile("^#include .*", re.M)
    code = re.sub(r"\s", "", include.sub("", text)).replace('""', "")
    return code + "".join(sorted(include.findall(text)))


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.generate", description=__doc__)
    parser.add_argument("--check", action="store_true")
    parser.add_argument("--root", type=Path, default=Path(__file__).parents[2])
    options = parser.parse_args()
    stale = []
    for name, lines in targets(options.root).items():
        path = options.root / name
        fresh = "\n".join([COMMENTS.get(path.suffix, "// {}").format(NOTICE), "", *lines, ""])
        if path.exists() and meaning(path, fresh) == meaning(path, path.read_text()):
            continue
        stale.append(name)
        if options.check:
            continue
        path.parent.mkdir(exist_ok=True)
        path.write_text(fresh)
        if path.suffix == ".py":
            subprocess.run([sys.executable, "-m", "ruff", "format", "--quiet", path], check=True)
        elif path.suffix != ".md":
            subprocess.run(["clang-format", "-i", path], check=True)
    for name in stale:
        print(f"{name} is out of date; run `make generate`" if options.check else f"wrote {name}")
    return int(options.check and bool(stale))


if __name__ == "__main__":
    sys.exit(main())
