"""Findings for the commands that gate nothing."""

from collections.abc import Callable
from typing import Any, TypeVar

from safeprob_cli.errors import UndecidedError
from safeprob_cli.report.answer import Findings
from safeprob_cli.report.blocks import Block, say
from safeprob_cli.report.view import View, judged

T = TypeVar("T")


def ungated_findings(
    key: str,
    find: Callable[[], T],
    page: Callable[[T, View], list[Block]],
    fields: Callable[[T, View], dict[str, Any]],
) -> Findings:
    """Reaching a limit is an answer like any other here, and exits 0. `key` holds the result in the JSON."""
    try:
        found = find()
    except UndecidedError as error:
        reason = str(error)
        return Findings(lambda _: [say(judged("undecided", ": "), reason)], lambda _: {key: None, "reason": reason})
    return Findings(lambda view: page(found, view), lambda view: {key: fields(found, view)}, result=found)
