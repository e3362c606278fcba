"""`safeprob sweep`."""

from fractions import Fraction
from functools import partial
from typing import Any

import click

from safeprob_cli.api import analyses
from safeprob_cli.cli.options import Options, spec_options
from safeprob_cli.cli.run import run
from safeprob_cli.numerals import parse


def _shifts(ctx: click.Context, option: click.Parameter, text: str | None) -> list[Fraction] | None:
    if text is None:
        return None
    shifts = [parse(part) for part in text.split(",")]
    if None in shifts:
        raise click.BadParameter("give numbers with commas between them, such as 0,1.5,3")
    return [shift for shift in shifts if shift is not None]


@click.command("sweep")
@click.option("--claim", metavar="NAME", help="Needed if the spec has several.")
@click.option("--given", metavar="A,B,...", callback=_shifts, help="The shifts of the side that is `given`.")
@click.option("--versus", metavar="A,B,...", callback=_shifts, help="The shifts of the other side.")
@spec_options("markdown", "html")
def command(claim: str | None, given: list[Fraction] | None, versus: list[Fraction] | None, **options: Any) -> None:
    """Show where a claim tips as its missing values are shifted.

    Each side's missing values move from their at-random values: by a delta for a mean, and by an odds ratio for an
    event. The default grid reaches past the tipping point.

    Exits 0 whatever the verdict, 2 on bad input, and 3 if there are no at-random values to start from.
    """
    run(Options(**options), partial(analyses.sweep, claim=claim, given=given, versus=versus))
