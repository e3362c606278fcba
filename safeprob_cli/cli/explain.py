"""`safeprob explain`."""

from typing import Any

import click

from safeprob_cli.analyses.explain.explanation import explain
from safeprob_cli.cli.focus import focus_options, focused
from safeprob_cli.cli.options import Options
from safeprob_cli.cli.run import run
from safeprob_cli.render.explain_fields import explain_fields
from safeprob_cli.render.explain_page import explain_page


@click.command("explain")
@focus_options
def command(update: str | None, task: str | None, **options: Any) -> None:
    """Say why an update is safe or unsafe for a task.

    Shows what is to blame, a bet that the update loses, where messages overlap, what dilates, which selectors
    can be ignored, the levels of safety, and the counterexample as YAML to paste.

    Exits 0 whatever the verdict, and 2 on bad input.
    """
    run(Options(**options), focused("explain", update, task, explain, explain_page, explain_fields))
