"""What the commands on one update and one task share."""

import click

from safeprob_cli.cli.options import F, spec_options


def focus_options(command: F) -> F:
    command = spec_options("markdown", "html")(command)
    command = click.option("--task", metavar="NAME", help="By default, the update's worst.")(command)
    return click.option("--update", metavar="NAME", help="By default, one that fails a gate, or else naive.")(command)
