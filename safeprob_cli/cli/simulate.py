"""`safeprob simulate`."""

import functools
import os
from typing import Any

import click

from safeprob_cli.cli.focus import focus_options
from safeprob_cli.cli.options import Options
from safeprob_cli.cli.run import run
from safeprob_cli.commands.simulate.findings import Selector, findings
from safeprob_cli.limits.simulate import MAX_ROUNDS
from safeprob_cli.model.detail import Detail, Progress
from safeprob_cli.model.problem import Problem
from safeprob_cli.numerals import parse
from safeprob_cli.report.answer import Findings
from safeprob_cli.spec.files import read_spec


def _rounds(ctx: click.Context, option: click.Parameter, text: str) -> int:
    rounds = parse(text.replace("_", ""))
    if rounds is None or rounds.denominator != 1 or not 1 <= rounds <= MAX_ROUNDS:
        raise click.BadParameter(f"give a whole number from 1 to {MAX_ROUNDS:,}, such as 50000 or 1e7")
    return int(rounds)


def _source(text: str) -> tuple[str, bytes]:
    """The file that `--selector` names, or else the option itself, with its bytes."""
    if os.path.exists(text) and not os.path.isdir(text):
        return text, read_spec(text)
    return "--selector", text.encode(errors="surrogateescape")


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
    read_once = functools.cache(_source)

    def analyse(problem: Problem, detail: Detail, progress: Progress) -> Findings:
        given: Selector | None = (
            None if selector is None else "uniform" if selector == "uniform" else read_once(selector)
        )
        return findings(problem, detail, progress, update=update, task=task, rounds=rounds, seed=seed, selector=given)

    chosen = Options(**options)
    if (
        selector
        and chosen.output
        and chosen.output.exists()
        and os.path.exists(selector)
        and chosen.output.samefile(selector)
    ):
        raise click.BadParameter("it would overwrite the selector", param_hint="--output")
    run(chosen, analyse)
