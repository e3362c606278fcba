"""`safeprob decide`."""

from functools import partial
from typing import Any

import click

from safeprob_cli.analyses.setting import Progress
from safeprob_cli.cli.options import Options, spec_options
from safeprob_cli.cli.run import run
from safeprob_cli.model.problem import Problem
from safeprob_cli.render.answer import Findings


def _problem(problem: Problem, progress: Progress) -> Findings:
    from safeprob_cli.analyses.decide.decisions import decide
    from safeprob_cli.render.decide_fields import decide_fields
    from safeprob_cli.render.decide_page import decide_page
    from safeprob_cli.render.decide_reasons import decision_reason

    found = decide(problem, progress)
    why = partial(decision_reason, found.setting)
    return Findings(partial(decide_page, found), partial(decide_fields, found), found.gates, why=why)


@click.command("decide")
@spec_options("markdown", "html")
def command(**options: Any) -> None:
    """Say which actions to take, and which updates are safe to act on.

    For each entry of `decisions`: the actions that ten criteria choose, before and after each report; what acting on
    each update promises and truly yields; and the best rule in the worst case.

    The exit code follows the decisions' `expect`: 0 if every gate passed, 1 if one failed, 3 if one is undecided.
    """
    run(Options(**options), _problem)
