"""`safeprob check`."""

from typing import Any

import click

from safeprob_cli.api import analyses
from safeprob_cli.cli.options import Options, spec_options
from safeprob_cli.cli.run import run


@click.command("check")
@spec_options("junit", "github", "markdown", "html")
def command(**options: Any) -> None:
    """Say which updates are safe and which claims hold.

    A SPEC is a YAML file, a folder of them, or - for standard input.

    \b
    Exit codes:
      0  every gate passed
      1  a gate failed
      2  bad usage, or a spec that is unreadable, invalid or impossible
      3  a gate is undecided
      4  an internal error
    """
    run(Options(**options), analyses.check)
