"""What `safeprob explain` finds, as plain data. Outcomes, reports and values index the labels of `Explanation`."""

from enum import StrEnum
from fractions import Fraction
from typing import NamedTuple

from safeprob_cli.commands.check.updates.result import UpdateResult
from safeprob_cli.labels import Labels
from safeprob_cli.model.problem import Reports
from safeprob_cli.model.space import Grid
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.ratios import Indices, Mask, Ratios


class Cause(StrEnum):
    UPDATE = "update"
    MARGINAL = "marginal"
    MESSAGE_SELECTOR = "message_selector"
    TASK_SELECTOR = "task_selector"


class BlameStep(NamedTuple):
    """The chance of the counterexample's value once this cause, too, is put right."""

    cause: Cause
    chance: Fraction


class LosingBet(NamedTuple):
    """A ticket that pays 1 on the counterexample's value, traded when its reports come and the task is asked."""

    buys: bool
    """Whether the update buys it, or sells it."""
    price: Fraction
    loss: Fraction
    """The update's expected loss on one ticket."""
    placed: Fraction
    """The chance that a round has a bet."""
    only_if_asked: bool
    """False where it makes no difference whether the task is asked."""


class Overlaps(NamedTuple):
    """The sets of outcomes of which the same several reports are true, from the largest down."""

    outcomes: Indices
    """Of all the sets, one after another."""
    starts: Indices
    """Where each set starts among them, and then where the last one ends."""
    reports: tuple[tuple[int, ...], ...]
    """Of each set."""
    possible_outcomes: int
    some_false: bool
    """Whether a report can also be sent where it is not true."""
    selector_has_choice: bool
    """Whether the spec lets some outcome send more than one report."""

    def outcomes_of(self, index: int) -> Indices:
        return self.outcomes[self.starts[index] : self.starts[index + 1]]


class CoarseningAtRandom(NamedTuple):
    possible: bool | None
    """Whether some selector that the spec allows, its `bias` aside, coarsens at random."""
    least_bias: Number | None = None
    """Infinite if no bias leaves a member."""
    reason: str | None = None
    """Why `possible` is undecided."""
    always: bool | None = None
    """Whether every member does."""
    assumed: bool = False
    """By `bias: 1`."""
    only_data: bool = False
    """Whether there are data and no known marginal, so that the data cannot test it."""


class Dilation(NamedTuple):
    """A value with one chance under all members, whose bounds after each report differ and enclose that chance."""

    value: int
    before: Fraction
    reports: Indices
    lower: Ratios
    upper: Ratios
    strict: bool
    """Whether it is never at an end of its bounds."""


class Dependence(NamedTuple):
    """Two chances of a value under one member, which would be equal if the selector were ignorable."""

    group: int
    value: int
    base: Fraction
    selected: Fraction


class Ignorable(NamedTuple):
    holds: bool | None
    dependence: Dependence | None = None
    reason: str | None = None
    """Why it is undecided."""


class IgnorableSelectors(NamedTuple):
    """Whether each is ignorable, given some groups of reports."""

    group: Indices
    """Of each report."""
    message: Ignorable
    task: Ignorable


class SparseChances(NamedTuple):
    """The positive chances among many, and where they stand."""

    at: Indices
    chances: Ratios


class PinnedMember(NamedTuple):
    """What a spec must say to allow one member alone. A part is None where the spec needs no such key."""

    outcomes: Grid
    reports: Reports
    has_mass: Mask
    """Of each cell."""
    marginal: SparseChances | None
    """By outcome."""
    sent: SparseChances | None
    """By cell, given its outcome."""
    hidden: SparseChances | None
    """By cell, given its report. With data, this takes the place of the two above."""
    asked: dict[str, SparseChances] | None
    """For each task, by cell, given the cell."""
    drops_assumptions: bool
    moves_prediction: bool
    """Whether pasting it changes the marginal from which the update starts."""


class Explanation(NamedTuple):
    result: UpdateResult
    fails_gate: bool
    outcomes: Grid
    reports: Labels
    values: Grid
    """Of the task."""
    bounds_exact: bool
    blame: list[Cause]
    steps: list[BlameStep]
    bet: LosingBet | None
    overlaps: Overlaps
    at_random: CoarseningAtRandom
    dilations: list[Dilation]
    dilation_reason: str | None
    """Why dilation is undecided."""
    by_report: IgnorableSelectors
    by_group: IgnorableSelectors | None
    """Where the update joins some reports."""
    pinned: PinnedMember | None
    """The counterexample, unless the result is brief."""
    claims: tuple[str, ...]
    decisions: tuple[str, ...]
    """The names of those in the spec. They are not judged here."""
    assumptions: list[str]
