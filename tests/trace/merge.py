"""Joins the traces of several releases into JSON with a case on each line."""

import itertools
import json
import re
import sys
from collections import defaultdict
from pathlib import Path


def compact(value):
    return json.dumps(value, separators=(",", ":"))


def release(wheel):
    return tuple(map(int, re.findall(r"\d+", wheel)[:3]))


def ranges(outcomes):
    """Neighbouring wheels with one outcome share a key, such as "2.5-2.9"."""
    for outcome, wheels in itertools.groupby(sorted(outcomes, key=release), outcomes.get):
        names = ["{}.{}".format(*release(wheel)) for wheel in wheels]
        yield names[0] if names[0] == names[-1] else f"{names[0]}-{names[-1]}", outcome


def main(paths):
    cases = defaultdict(dict)
    for path in paths:
        for outcome in map(json.loads, Path(path).read_text().splitlines()):
            wheel, gpu, call = (outcome.pop(key) for key in ("torch", "gpu", "call"))
            cases[gpu, compact(call)][wheel] = outcome
    wheels = sorted({wheel for outcomes in cases.values() for wheel in outcomes}, key=release)
    if any(len(outcomes) != len(wheels) for outcomes in cases.values()):
        sys.exit("merge.py: the traces do not all have the same cases")
    lines = (
        compact({"gpu": gpu, "call": json.loads(call), "releases": dict(ranges(outcomes))})
        for (gpu, call), outcomes in cases.items()
    )
    print(f'{{"wheels":{compact(wheels)},"cases":[', ",\n".join(lines), "]}", sep="\n")


if __name__ == "__main__":
    main(sys.argv[1:])
