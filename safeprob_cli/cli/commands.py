"""The options and the help of each command but `init`."""

import json
from fractions import Fraction
from functools import partial
from typing import Any

import click

from safeprob_cli.api import analyses
from safeprob_cli.api.answering import open_selector
from safeprob_cli.cli.options import Options, focus_options, spec_options
from safeprob_cli.cli.output import print_result
from safeprob_cli.cli.run import run
from safeprob_cli.limits.simulate import MAX_ROUNDS
from safeprob_cli.numerals import parse
from safeprob_cli.numerics.losses import Loss


@click.command()
@spec_options("junit", "github", "markdown", "html")
def check(**options: Any) -> None:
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


def _shifts(ctx: click.Context, option: click.Parameter, text: str | None) -> list[Fraction] | None:
    if text is None:
        return None
    shifts = [parse(part) for part in text.split(",")]
    if None in shifts:
        raise click.BadParameter("give numbers with commas between them, such as 0,1.5,3")
    return [shift for shift in shifts if shift is not None]


@click.command()
@click.option("--claim", metavar="NAME", help="Needed if the spec has several.")
@click.option("--given", metavar="A,B,...", callback=_shifts, help="The shifts of the side that is `given`.")
@click.option("--versus", metavar="A,B,...", callback=_shifts, help="The shifts of the other side.")
@spec_options("markdown", "html")
def sweep(claim: str | None, given: list[Fraction] | None, versus: list[Fraction] | None, **options: Any) -> None:
    """Show where a claim tips as its missing values are shifted.

    Each side's missing values move from their at-random values: by a delta for a mean, and by an odds ratio for an
    event. The default grid reaches past the tipping point.

    Exits 0 whatever the verdict, 2 on bad input, and 3 if there are no at-random values to start from.
    """
    run(Options(**options), partial(analyses.sweep, claim=claim, given=given, versus=versus))


@click.command()
@click.option(
    "--loss",
    type=click.Choice([loss.value for loss in Loss]),
    default=Loss.LOG.value,
    show_default=True,
    help="How a prediction is scored.",
)
@click.option("--task", metavar="NAME", help="Answer for this task alone.")
@spec_options("markdown", "html")
def robust(loss: str, task: str | None, **options: Any) -> None:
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


@click.command()
@spec_options("markdown", "html")
def decide(**options: Any) -> None:
    """Say which actions to take, and which updates are safe to act on.

    For each entry of `decisions`: the actions that ten criteria choose, before and after each report; what acting on
    each update promises and truly yields; and the best rule in the worst case.

    The exit code follows the decisions' `expect`: 0 if every gate passed, 1 if one failed, 3 if one is undecided.
    """
    run(Options(**options), analyses.decide)


@click.command()
@focus_options
def explain(update: str | None, task: str | None, **options: Any) -> None:
    """Say why an update is safe or unsafe for a task.

    Shows what is to blame, a bet that the update loses, where messages overlap, what dilates, which selectors
    can be ignored, the levels of safety, and the counterexample as YAML to paste.

    For a spec with `missingness` or other assumptions by name, names the path that makes complete cases unsafe.

    Exits 0 whatever the verdict, and 2 on bad input.
    """
    run(Options(**options), partial(analyses.explain, update=update, task=task))


def _rounds(ctx: click.Context, option: click.Parameter, text: str) -> int:
    rounds = parse(text.replace("_", ""))
    if rounds is None or rounds.denominator != 1 or not 1 <= rounds <= MAX_ROUNDS:
        raise click.BadParameter(f"give a whole number from 1 to {MAX_ROUNDS:,}, such as 50000 or 1e7")
    return int(rounds)


@click.command()
@click.option("--rounds", metavar="N", default="100000", show_default=True, callback=_rounds, help="At most 1e9.")
@click.option("--seed", metavar="S", type=click.IntRange(min=0), default=0, show_default=True, help="Of the draws.")
@click.option("--selector", metavar="YAML|FILE|uniform", help="Play this, written as `safeprob explain` prints it.")
@focus_options
def simulate(
    update: str | None, task: str | None, rounds: int, seed: int, selector: str | None, **options: Any
) -> None:
    """Play the game, and compare predictions with what happens.

    Plays the selector that the spec pins down; else the update's counterexample; else that of naive. The same seed
    gives the same output.

    Exits 0 whatever the verdict, and 2 on bad input.
    """
    played = open_selector(selector)
    analysis = partial(analyses.simulate, update=update, task=task, rounds=rounds, seed=seed, selector=played)
    run(Options(**options), analysis, other_inputs=[selector] if selector else [])


@click.command()
def schema() -> None:
    """Print the JSON Schema of a spec, for editors.

    \b
    Save it with `safeprob schema > safeprob.schema.json`, and start a spec with:
      # yaml-language-server: $schema=safeprob.schema.json
    """
    from safeprob_cli.spec.schema import spec_schema

    print_result(json.dumps(spec_schema(), indent=2) + "\n")
