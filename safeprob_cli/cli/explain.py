"""`safeprob explain`."""

from functools import partial
from typing import Any

import click

from safeprob_cli.api import analyses
from safeprob_cli.cli.options import Options, focus_options
from safeprob_cli.cli.run import run


@click.command("explain")
@focus_options
def command(update: str | None, task: str | None, **options: Any) -> None:
    """Say why an update is safe or unsafe for a task.

    Shows what is to blame, a bet that the update loses, where messages overlap, what dilates, which selectors
    can be ignored, the levels of safety, and the counterexample as YAML to paste.

    For a spec with `missingness` or other assumptions by name, names the path that makes complete cases unsafe.

    Exits 0 whatever the verdict, and 2 on bad input.
    """
    run(Options(**options), partial(analyses.explain, update=update, task=task))
