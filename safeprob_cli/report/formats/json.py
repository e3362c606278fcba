"""The JSON envelope that every command shares."""

import json
from collections.abc import Sequence
from typing import IO, Any

from safeprob_cli.errors import Fault
from safeprob_cli.model.verdicts import Gate
from safeprob_cli.report.answer import Answer
from safeprob_cli.report.escaping import defused
from safeprob_cli.report.exits import Exit
from safeprob_cli.report.view import View

FORMAT = 1


def render(answers: Sequence[Answer], view: View, stream: IO[str] | None) -> str:
    specs = [spec_entry(answer, view) for answer in answers]
    envelope = {"format": FORMAT, "passed": all(spec["passed"] for spec in specs), "specs": specs}
    return defused(json.dumps(envelope, allow_nan=False, check_circular=False)) + "\n"


def spec_entry(answer: Answer, view: View) -> dict[str, Any]:
    entry: dict[str, Any] = {
        "file": answer.file,
        "name": answer.name,
        "passed": answer.exit is Exit.PASSED,
        "errors": [error_entry(fault) for fault in answer.faults],
    }
    if answer.findings.undecided:
        entry["reason"] = answer.findings.undecided
    entry["gates"] = [_gate_entry(gate) for gate in answer.gates]
    return entry | answer.findings.fields(view)


def error_entry(fault: Fault) -> dict[str, Any]:
    return {
        "file": fault.file,
        "line": fault.line,
        "column": fault.column,
        "message": fault.message,
        "hint": fault.hint,
    }


def _gate_entry(gate: Gate) -> dict[str, Any]:
    return {
        "kind": gate.kind,
        "name": gate.name,
        **gate.scope,
        "expected": gate.expected,
        "found": gate.found,
        "passed": bool(gate.passed),
    }
