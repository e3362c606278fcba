"""What `safeprob simulate` finds, as plain, labelled data."""

from typing import Literal, NamedTuple

from safeprob_cli.labels import Labels
from safeprob_cli.model.mechanism import JointTable, Mechanism
from safeprob_cli.model.space import Grid
from safeprob_cli.model.verdicts import Verdict
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.numerics.ratios import Floats, Indices, Mask, Ratios

Selector = Literal["uniform"] | tuple[str, bytes]
"""The selector for `simulate` to play: the even one, or YAML with the name of its source."""
SelectorKind = Literal["spec", "counterexample", "member", "uniform", "given"]


class PlayedChances(NamedTuple):
    """The chance of each report given each outcome, where there is a choice. The least even come first."""

    outcomes: Grid
    reports: Labels
    outcome: Indices
    report: Indices
    sent: Ratios
    asked: Ratios | None
    """The chance that the task is then asked, unless all rounds count."""


class PlayedSelector(NamedTuple):
    kind: SelectorKind
    against: str | None
    """The update whose counterexample it is."""
    from_reference: bool
    """Whether an uncertain marginal was filled in."""
    in_credal_set: bool | None
    breaks: str | None
    """A key of the spec that rules it out."""
    reason: str | None
    """Why `in_credal_set` is undecided."""
    mechanism: Mechanism | None
    """Of a counterexample."""
    asking: Mechanism | None
    """When the task is asked, over all reports, where that varies and no other field tells it."""
    chances: PlayedChances | None
    """Of a given selector, which may have left some open."""
    joint: JointTable | None
    """None in a brief result."""


class Frequencies(NamedTuple):
    """A row for each group that the game can report, and each value that is predicted or can happen, in order."""

    reports: Labels
    report_group: Indices
    """Of each report."""
    values: Grid
    group: Indices
    value: Indices
    has_prediction: Mask
    predicted: Ratios
    true: Ratios
    predictions_exact: bool
    truth_exact: bool
    gap: Floats
    """Between the two, rounded. It is 2 where there is no prediction."""
    weight: Floats
    """The chance of the row's group."""
    hits: Indices
    rounds: Indices
    """In which the row's group was reported and the task asked. Where that is 0, the figures below are void."""
    observed: Floats
    standard_error: Floats
    lower: Floats
    upper: Floats
    """The ends of a 95% interval."""


class MeanLosses(NamedTuple):
    """Over the rounds in which the task is asked."""

    loss: Loss
    promised: Number
    """What the update expects of its own predictions, for the reports that this game sends."""
    real: Number
    observed: Number | None
    """A Fraction only if every round lost that much."""
    standard_error: float | None
    best: Number
    """Of someone who knows the selector, and sees the same reports."""


class Simulation(NamedTuple):
    update: str
    task: str
    verdict: Verdict
    rounds: int
    seed: int
    asked: int
    """The rounds that count."""
    all_rounds_count: bool
    selector: PlayedSelector
    frequencies: Frequencies
    losses: list[MeanLosses]
    """None at all if the game never asks the task, or can send a report for which there is no prediction."""
