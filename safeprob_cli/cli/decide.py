"""`safeprob decide`."""

from typing import Any

import click

from safeprob_cli.api import analyses
from safeprob_cli.cli.options import Options, spec_options
from safeprob_cli.cli.run import run


@click.command("decide")
@spec_options("markdown", "html")
def command(**options: Any) -> None:
    """Say which actions to take, and which updates are safe to act on.

    For each entry of `decisions`: the actions that ten criteria choose, before and after each report; what acting on
    each update promises and truly yields; and the best rule in the worst case.

    The exit code follows the decisions' `expect`: 0 if every gate passed, 1 if one failed, 3 if one is undecided.
    """
    run(Options(**options), analyses.decide)
