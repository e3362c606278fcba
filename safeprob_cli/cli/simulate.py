"""`safeprob simulate`."""

import functools
import os
from typing import Any

import click

from safeprob_cli.analyses.focus import Request
from safeprob_cli.analyses.setting import Progress, Setting
from safeprob_cli.analyses.simulate.play import MAX_ROUNDS, Simulation, simulate
from safeprob_cli.analyses.simulate.selectors import Given, given_member
from safeprob_cli.cli.focus import focus_options, focused
from safeprob_cli.cli.options import Options
from safeprob_cli.cli.run import run
from safeprob_cli.numerals import parse
from safeprob_cli.render.simulate_fields import simulate_fields
from safeprob_cli.render.simulate_page import simulate_page
from safeprob_cli.sources.specs import read_spec
from safeprob_cli.spec.given_selector import read_selector, without_selector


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

    def given(setting: Setting, text: str) -> Given:
        if text == "uniform":
            return given_member(setting, without_selector(setting.problem), uniform=True)
        with read_selector(setting.problem, *read_once(text)) as problem:
            return given_member(setting, problem)

    def find(setting: Setting, wanted: Request, _: Progress) -> Simulation:
        return simulate(setting, wanted, None if selector is None else given(setting, selector), rounds, seed)

    chosen = Options(**options)
    if (
        selector
        and chosen.output
        and chosen.output.exists()
        and os.path.exists(selector)
        and chosen.output.samefile(selector)
    ):
        raise click.BadParameter("it would overwrite the selector", param_hint="--output")
    run(chosen, focused("simulate", update, task, find, simulate_page, simulate_fields))
