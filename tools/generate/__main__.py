"""Rewrites the generated parts of the tree. With --check, it only says which are out of date.

A part lies between a comment `<generated NAME>` and a comment `</generated>`.
"""

import argparse
import ast
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from . import c, cards, cpp, python, schemas, signatures

Parts = dict[str, Callable[[], Iterator[str]]]


def targets(root: Path) -> dict[str, Parts]:
    table = signatures.read(root / "src/signatures.toml")
    gpus = cards.read(root / "src/streams/torch_cuda/gpus.csv")
    on_cpu = [s for s in table if s.on_cpu]
    as_on_cpu = "As a CPU draws it. The arguments are those of `samebits.{}`."
    return {
        "include/samebits/torch_cpu.hpp": {"CPU methods": partial(cpp.methods, on_cpu)},
        "src/ops/torch_cpu/functions.hpp": {"CPU bodies": partial(cpp.cpu_bodies, on_cpu)},
        "src/ops/torch_cpu/functions.cpp": {"CPU functions": partial(cpp.cpu_functions, on_cpu)},
        "python/samebits/torch_cpu.py": {
            "CPU Python methods": partial(python.methods, on_cpu, as_on_cpu)
        },
        "include/samebits/random.hpp": {"declarations": partial(cpp.declarations, table)},
        "include/samebits/generator.hpp": {"methods": partial(cpp.methods, table)},
        "include/samebits/samebits.h": {"C declarations": partial(c.declarations, table)},
        "src/streams/torch_cuda/distributions.hpp": {
            "distribution includes": partial(cpp.distribution_includes, table),
            "distributions": partial(cpp.distributions, table),
        },
        "src/ops/torch_cuda/functions.hpp": {"bodies": partial(cpp.bodies, table)},
        "src/ops/torch_cuda/functions.cpp": {"functions": partial(cpp.functions, table)},
        "src/registry/torch_cuda.cpp": {"schemas": partial(schemas.schemas, table)},
        "src/c_api/torch_cuda.cpp": {"C functions": partial(c.functions, table)},
        "python/bindings/torch_cuda.cpp": {"bindings": partial(python.bindings, table)},
        "python/samebits/_random.py": {"Python functions": partial(python.functions, table)},
        "python/samebits/_generator.py": {"Python methods": partial(python.methods, table)},
        "python/samebits/_core.pyi": {"stubs": partial(python.stubs, table)},
        "python/samebits/_fills.py": {"plain fills": partial(python.plain_fills, table)},
        "python/samebits/__init__.py": {
            "imports": partial(python.imports, table),
            "exports": partial(python.exports, table),
        },
        "src/streams/torch_cuda/gpu_table.hpp": {"gpus": partial(cards.rows, gpus)},
        "docs/gpus.md": {
            "small cards": partial(cards.small_cards, gpus),
            "cards": partial(cards.table, gpus),
        },
    }


def rewritten(text: str, parts: Parts) -> str:
    for name, lines in parts.items():
        start = text.index("\n", text.index(f"<generated {name}>")) + 1
        end = text.rindex("\n", 0, text.index("</generated>", start)) + 1
        text = text[:start] + "\n".join(lines()) + "\n" + text[end:]
    return text


def meaning(path: Path, text: str) -> str:
    """What no formatter changes, so that the check needs none, and no certain version of one."""
    if path.suffix in (".py", ".pyi"):
        return ast.dump(ast.parse(text))
    return text if path.suffix == ".md" else re.sub(r"\s", "", text).replace('""', "")


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.generate", description=__doc__)
    parser.add_argument("--check", action="store_true")
    parser.add_argument("--root", type=Path, default=Path(__file__).parents[2])
    options = parser.parse_args()
    stale = []
    for name, parts in targets(options.root).items():
        path = options.root / name
        fresh = rewritten(path.read_text(), parts)
        if meaning(path, fresh) == meaning(path, path.read_text()):
            continue
        stale.append(name)
        if options.check:
            continue
        path.write_text(fresh)
        if path.suffix in (".py", ".pyi"):
            subprocess.run([sys.executable, "-m", "ruff", "format", "--quiet", path], check=True)
        elif path.suffix != ".md":
            subprocess.run(["clang-format", "-i", path], check=True)
    for name in stale:
        print(f"{name} is out of date; run `make generate`" if options.check else f"wrote {name}")
    return int(options.check and bool(stale))


if __name__ == "__main__":
    sys.exit(main())
