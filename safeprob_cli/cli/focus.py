"""What the commands on one update and one task share."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from safeprob_cli.analyses.focus import Request, request
from safeprob_cli.analyses.setting import Progress, Setting
from safeprob_cli.cli.options import F, spec_options
from safeprob_cli.cli.run import Analyse
from safeprob_cli.errors import UndecidedError
from safeprob_cli.model.problem import Problem
from safeprob_cli.render.answer import Findings
from safeprob_cli.render.blocks import Block, say
from safeprob_cli.render.view import View, judged

T = TypeVar("T")


def focus_options(command: F) -> F:
    command = spec_options("markdown", "html")(command)
    command = click.option("--task", metavar="NAME", help="By default, the update's worst.")(command)
    return click.option("--update", metavar="NAME", help="By default, one that fails a gate, or else naive.")(command)


def focused(
    key: str,
    update: str | None,
    task: str | None,
    find: Callable[[Setting, Request, Progress], T],
    page: Callable[[T, View], list[Block]],
    fields: Callable[[T, View], dict[str, Any]],
) -> Analyse:
    """These commands gate nothing, so reaching a limit is an answer like any other, and exits 0."""

    def analyse(problem: Problem, progress: Progress) -> Findings:
        wanted = request(problem, update, task)
        try:
            found = find(Setting(problem), wanted, progress)
        except UndecidedError as error:
            reason = str(error)
            return Findings(lambda _: [say(judged("undecided", ": "), reason)], lambda _: {key: None, "reason": reason})
        return Findings(lambda view: page(found, view), lambda view: {key: fields(found, view)})

    return analyse
