"""A run against PyTorch, which makes a recording, and a run against a recording."""

import importlib.util
import json
from dataclasses import asdict
from typing import Any, Protocol

import samebits as sb

from ._calls import Call, Outcome
from ._compare import compare, compare_summary, summarize
from ._matrix import matrix
from ._ours import Ours, needs_pytorch
from ._report import Report

FORMAT = "samebits recording"
FORMAT_VERSION = 1


class Reference(Protocol):
    about: dict[str, Any]

    def run(self, call: Call) -> Outcome | None: ...


def rules_for(torch_version: str) -> str:
    """That release's own rules, or for a later release the newest that are known."""
    newest = sb.Generator(0).torch_version
    release, known = ([int(part) for part in v.split(".")[:2]] for v in (torch_version, newest))
    return (
        sb.Generator(0, torch_version=torch_version).torch_version if release <= known else newest
    )


def _ours(about: dict[str, Any], device: str) -> Ours:
    return Ours(f"{about['sms']}x{about['threads_per_sm']}", rules_for(about["torch"]), device)


def _try(ours: Ours, call: Call, report: Report) -> Outcome | None:
    """One call's failure must not cost the rest of a run on a borrowed GPU."""
    try:
        return ours.run(call)
    except (RuntimeError, ValueError, TypeError, MemoryError) as error:
        report.fail(call, ours.device, f"samebits raised {error!r}")
        return None


def live(reference: Reference, devices: list[str]) -> tuple[Report, dict[str, Any]]:
    """Runs the matrix on both sides, ours on each device. Returns the recording too."""
    about, report, entries = reference.about, Report(), []
    for call in matrix(about["sms"] * (about["threads_per_sm"] // 256 * 256)):
        try:
            theirs = reference.run(call)
        except RuntimeError as error:
            report.fail(call, devices[0], f"PyTorch raised {error!r}")
            continue
        if theirs is None:
            report.skip(call, devices[0])
            continue
        outcomes = [_try(_ours(about, device), call, report) for device in devices]
        for device, ours in zip(devices, outcomes, strict=True):
            if ours is not None:
                report.add(call, device, ours, theirs.outputs, theirs.offset, compare)
        first = (outcomes[0] or theirs).outputs
        outputs = {name: summarize(y, first.get(name, y)) for name, y in theirs.outputs.items()}
        entries.append({"call": asdict(call), "outputs": outputs, "next_offset": theirs.offset})
    header = {"format": FORMAT, "version": FORMAT_VERSION, **about, "samebits": sb.__version__}
    return report, {**header, "calls": entries}


def replay(recording: dict[str, Any]) -> Report:
    """Checks the CPU library against a recording. Its programs are skipped without PyTorch."""
    report, ours = Report(), _ours(recording, "cpu")
    has_pytorch = importlib.util.find_spec("torch") is not None
    for entry in recording["calls"]:
        call = Call(**entry["call"])
        if needs_pytorch(call) and not has_pytorch:
            report.skip(call, "cpu")
        elif outcome := _try(ours, call, report):
            report.add(
                call, "cpu", outcome, entry["outputs"], entry["next_offset"], compare_summary
            )
    return report


def dumps(recording: dict[str, Any]) -> str:
    """JSON with a line for each call, so that two recordings can be diffed."""
    header = json.dumps({key: value for key, value in recording.items() if key != "calls"})
    calls = ",\n".join(json.dumps(entry) for entry in recording["calls"])
    return f'{header[:-1]}, "calls": [\n{calls}\n]}}\n'


def loads(text: str) -> dict[str, Any]:
    recording: dict[str, Any] = json.loads(text)
    if not isinstance(recording, dict) or recording.get("format") != FORMAT:
        raise ValueError("it is not a samebits recording")
    if recording.get("version") != FORMAT_VERSION:
        raise ValueError(
            f"its format version is {recording.get('version')}, "
            f"and this release reads {FORMAT_VERSION}"
        )
    return recording
