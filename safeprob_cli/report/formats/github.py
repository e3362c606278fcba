"""Workflow commands, which GitHub Actions shows as annotations on a spec's lines."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import IO

from safeprob_cli.report.answer import Answer, Exit
from safeprob_cli.report.escaping import defused, visible
from safeprob_cli.report.summary import NO_GATES, Entry, entries, summary
from safeprob_cli.report.view import View


def render(answers: Sequence[Answer], view: View, stream: IO[str]) -> str:
    """An undecided gate is an error too, as it fails the job."""
    found = (entry for answer in answers if answer.exit is not Exit.PASSED for entry in entries(answer, view))
    lines = [_annotation(entry) for entry in found if entry.status is not Exit.PASSED]
    status, counts = summary(answers)
    return "\n".join([*lines, f"safeprob {'found ' * (status == NO_GATES)}{status}: {counts}\n"])


def _annotation(entry: Entry) -> str:
    properties = {
        "file": entry.file and PurePath(entry.file).as_posix(),
        "line": entry.line,
        "col": entry.column,
        "title": f"safeprob: {entry.title}",
    }
    listed = ",".join(f"{key}={_property(str(value))}" for key, value in properties.items() if value)
    return f"::error {listed}::{_data(entry.message)}"


def _data(text: str) -> str:
    return defused(visible(text)).replace("%", "%25")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
