"""Workflow commands, which GitHub Actions shows as annotations on a spec's lines."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import IO

from safeprob_cli.render.answer import Answer, Exit
from safeprob_cli.render.escaping import defused, visible
from safeprob_cli.render.outcomes import NO_GATES, Outcome, outcomes, summary
from safeprob_cli.render.view import View


def render(answers: Sequence[Answer], view: View, stream: IO[str]) -> str:
    """An undecided gate is an error too, as it fails the job."""
    found = (outcome for answer in answers if answer.exit is not Exit.PASSED for outcome in outcomes(answer, view))
    lines = [_annotation(outcome) for outcome in found if outcome.status is not Exit.PASSED]
    status, counts = summary(answers)
    return "\n".join([*lines, f"safeprob {'found ' * (status == NO_GATES)}{status}: {counts}\n"])


def _annotation(outcome: Outcome) -> str:
    properties = {
        "file": outcome.file and PurePath(outcome.file).as_posix(),
        "line": outcome.line,
        "col": outcome.column,
        "title": f"safeprob: {outcome.title}",
    }
    listed = ",".join(f"{key}={_property(str(value))}" for key, value in properties.items() if value)
    return f"::error {listed}::{_data(outcome.message)}"


def _data(text: str) -> str:
    return defused(visible(text)).replace("%", "%25")


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
