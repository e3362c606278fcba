"""Workflow commands, which GitHub Actions shows as annotations on a spec's lines."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import IO

from safeprob_cli.limits.report import MAX_ANNOTATIONS
from safeprob_cli.report.answer import Answer
from safeprob_cli.report.escaping import defused, visible
from safeprob_cli.report.exits import Exit
from safeprob_cli.report.summary import LogEntry, entries, summary
from safeprob_cli.report.view import View


def render(answers: Sequence[Answer], view: View, stream: IO[str] | None) -> str:
    """An error for all that fails the job, an undecided gate included, and a notice for a pass under assumptions."""
    found = [entry for answer in answers if _needs_annotations(answer, view) for entry in entries(answer, view)]
    errors = [_annotation("error", entry) for entry in found if entry.status is not Exit.PASSED]
    notices = [_annotation("notice", entry) for entry in found if entry.status is Exit.PASSED and entry.message]
    lines = errors + notices
    if max(len(errors), len(notices)) > MAX_ANNOTATIONS:
        lines.append(f"GitHub annotates only the first {MAX_ANNOTATIONS} of a kind. This log has them all.")
    status, counts = summary(answers)
    lines.append(f"safeprob {status}: {counts}")
    return "".join(f"{line}\n" for line in lines)


def _needs_annotations(answer: Answer, view: View) -> bool:
    """Asked first, as finding the gates' lines reads the spec again."""
    return answer.exit is not Exit.PASSED or any(answer.findings.rests_on(gate, view) for gate in answer.gates)


def _annotation(kind: str, entry: LogEntry) -> str:
    """The log shows only the message, so that repeats the place."""
    if entry.file:
        entry = entry._replace(file=PurePath(entry.file).as_posix())
    properties = {"file": entry.file, "line": entry.line, "col": entry.column, "title": f"safeprob: {entry.title}"}
    listed = ",".join(f"{key}={_property(str(value))}" for key, value in properties.items() if value)
    return f"::{kind} {listed}::{_data(entry.placed_message)}"


def _data(text: str) -> str:
    return defused(visible(text)).replace("%", "%25")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
