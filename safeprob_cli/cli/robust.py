"""`safeprob robust`."""

from functools import partial
from typing import Any

import click

from safeprob_cli.api import analyses
from safeprob_cli.cli.options import Options, spec_options
from safeprob_cli.cli.run import run
from safeprob_cli.numerics.losses import Loss


@click.command("robust")
@click.option(
    "--loss",
    type=click.Choice([loss.value for loss in Loss]),
    default=Loss.LOG.value,
    show_default=True,
    help="How a prediction is scored.",
)
@click.option("--task", metavar="NAME", help="Answer for this task alone.")
@spec_options("markdown", "html")
def command(loss: str, task: str | None, **options: Any) -> None:
    """Find the update whose worst expected loss is least.

    A SPEC is a YAML file, a folder of them, or - for standard input.

    \b
    Exit codes:
      0  every answer is certified, to a duality gap of at most 1e-8
      2  bad usage, or a spec that is unreadable, invalid or impossible
      3  an answer could not be certified
      4  an internal error
    """
    run(Options(**options), partial(analyses.robust, loss=Loss(loss), task=task))
