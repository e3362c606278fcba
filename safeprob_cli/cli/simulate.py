"""`safeprob simulate`."""

from functools import partial
from typing import Any

import click

from safeprob_cli.api import analyses
from safeprob_cli.api.answering import open_selector
from safeprob_cli.cli.options import Options, focus_options
from safeprob_cli.cli.run import run
from safeprob_cli.limits.simulate import MAX_ROUNDS
from safeprob_cli.numerals import parse


def _rounds(ctx: click.Context, option: click.Parameter, text: str) -> int:
    rounds = parse(text.replace("_", ""))
    if rounds is None or rounds.denominator != 1 or not 1 <= rounds <= MAX_ROUNDS:
        raise click.BadParameter(f"give a whole number from 1 to {MAX_ROUNDS:,}, such as 50000 or 1e7")
    return int(rounds)


@click.command("simulate")
@click.option("--rounds", metavar="N", default="100000", show_default=True, callback=_rounds, help="At most 1e9.")
@click.option("--seed", metavar="S", type=click.IntRange(min=0), default=0, show_default=True, help="Of the draws.")
@click.option("--selector", metavar="YAML|FILE|uniform", help="Play this, written as `safeprob explain` prints it.")
@focus_options
def command(update: str | None, task: str | None, rounds: int, seed: int, selector: str | None, **options: Any) -> None:
    """Play the game, and compare predictions with what happens.

    Plays the selector that the spec pins down; else the update's counterexample; else that of naive. The same seed
    gives the same output.

    Exits 0 whatever the verdict, and 2 on bad input.
    """
    played = open_selector(selector)
    analysis = partial(analyses.simulate, update=update, task=task, rounds=rounds, seed=seed, selector=played)
    run(Options(**options), analysis, other_inputs=[selector] if selector else [])
