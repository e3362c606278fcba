"""The JSON envelope that every command shares."""

import json
from collections.abc import Sequence
from typing import IO, Any

from safeprob_cli.report.answer import Answer, Exit
from safeprob_cli.report.escaping import defused
from safeprob_cli.report.view import View

FORMAT = 1


def render(answers: Sequence[Answer], view: View, stream: IO[str]) -> str:
    specs = [_spec(answer, view) for answer in answers]
    envelope = {"format": FORMAT, "passed": all(spec["passed"] for spec in specs), "specs": specs}
    return defused(json.dumps(envelope, allow_nan=False, check_circular=False)) + "\n"


def _spec(answer: Answer, view: View) -> dict[str, Any]:
    errors = [
        {"file": f.file, "line": f.line, "column": f.column, "message": f.message, "hint": f.hint}
        for f in answer.faults
    ]
    gates = [
        {
            "kind": g.kind,
            "name": g.name,
            **g.scope,
            "expected": g.expected,
            "found": g.found,
            "passed": bool(g.passed),
        }
        for g in answer.gates
    ]
    head = {"file": answer.file, "name": answer.name, "passed": answer.exit is Exit.PASSED, "errors": errors}
    reason = {"reason": answer.findings.undecided} if answer.findings.undecided else {}
    return head | reason | {"gates": gates} | answer.findings.fields(view)
