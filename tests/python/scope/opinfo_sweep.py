"""Compares OpInfo's samples in a scope with PyTorch's own CUDA code under tests/trace.

`python tests/python/scope/opinfo_sweep.py` sweeps every operator, and prints the differences and
the counts that the manual has. Names of operators as arguments restrict it.
"""

import collections
import json
import os
import subprocess
import sys
from pathlib import Path

CALLS = Path(__file__).with_name("opinfo_calls.py")
TRACED = [CALLS.parents[2] / "trace", "--gpu", "108x2048,8.0"]
EMULATED = ["-m", "samebits.run", "--gpu", "A100", "--unsupported", "torch"]
#: These compile CUDA source.
LEFT_OUT = ("jiterator",)


def operators():
    from torch.testing._internal.common_methods_invocations import op_db

    return [info.full_name for info in op_db if not info.name.startswith(LEFT_OUT)]


def run(launcher, names, count):
    """What each case gave. An operator that crashes the tracer is left out."""
    cases, names = {}, list(names)
    while names:
        environment = os.environ | {"OPINFO": json.dumps([names, count]), "OMP_NUM_THREADS": "1"}
        command = [sys.executable, *launcher, CALLS]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        lines = [json.loads(line) for line in done.stdout.splitlines() if line.startswith('{"')]
        cases |= {line["case"]: line["found"] for line in lines if "case" in line}
        begun = {line["operator"] for line in lines if "operator" in line}
        assert begun and (launcher is TRACED or not done.returncode), done.stderr
        names = [name for name in names if name not in begun]
    return cases


def _differences(way, ours, theirs):
    """Yields what was compared, and whether the two agree in that."""
    if way.startswith("mixed"):
        yield (
            f"mixed inputs that CUDA {'rejects' if theirs == 'raises' else 'takes'}",
            ours == theirs,
        )
        return
    kind = way.partition(",")[0]
    for a, b in zip(ours, theirs, strict=False):
        yield f"{kind}'s device", a[0] == b[0]
        yield f"{kind}'s dtype", a[1] == b[1]
        if a[2] == b[2]:  # The tracer has no values, on which some shapes depend.
            yield f"{kind}'s strides", a[3] == b[3]


def compare(emulated, traced):
    """The number of comparisons of each kind, and the cases that differ in each."""
    counts, differing = collections.Counter(), collections.defaultdict(list)
    for case in sorted(emulated.keys() & traced.keys()):
        ours, theirs = emulated[case], traced[case]
        if "error" not in theirs:
            counts["calls that run"] += 1
            if "error" in ours:
                differing["calls that run"].append((case, ours["error"], None))
        for way in sorted(ours.keys() & theirs.keys() - {"error"}):
            for kind, agree in _differences(way, ours[way], theirs[way]):
                counts[kind] += 1
                if not agree:
                    differing[kind].append((f"{case}, {way}", ours[way], theirs[way]))
    return counts, differing


def sweep(names, count):
    return compare(run(EMULATED, names, count), run(TRACED, names, count))


if __name__ == "__main__":
    counts, differing = sweep(sys.argv[1:] or operators(), 6)
    for kind, cases in differing.items():
        print(
            *(f"{kind}: {case}: {ours} against {theirs}" for case, ours, theirs in cases), sep="\n"
        )
    for kind, total in sorted(counts.items()):
        print(f"{kind}: {len(differing[kind]):,} of {total:,} differ")
