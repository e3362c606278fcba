"""One member of the credal set as plain, labelled data: what it does, and its joint distribution."""

from fractions import Fraction
from typing import NamedTuple

from safeprob_cli.labels import Labels
from safeprob_cli.model.space import Grid
from safeprob_cli.numerics.ratios import Indices, Ratios


class FirstNames(NamedTuple):
    """The first few of `total` names."""

    names: tuple[str, ...]
    total: int


class LargestShares(NamedTuple):
    """The likeliest few of `total` values, from the likeliest down."""

    names: tuple[str, ...]
    chances: tuple[Fraction, ...]
    total: int


class HiddenValues(NamedTuple):
    """What the cases with an incomplete report truly are."""

    report: str
    cases: Fraction
    values: LargestShares


class MessageHabit(NamedTuple):
    """These outcomes send one of these messages with this chance."""

    outcomes: FirstNames
    messages: FirstNames
    chance: Fraction


class AskingHabit(NamedTuple):
    """For these outcomes and after these messages or reports, the task is asked with this chance. None is any."""

    outcomes: FirstNames | None
    after: FirstNames | None
    chance: Fraction


class Mechanism(NamedTuple):
    """The part of a member that a sentence can tell. Each tuple has the first few entries of what may be many."""

    exact: bool
    marginal: LargestShares | None = None
    """Where the spec leaves the marginal open and has no data."""
    hidden: tuple[HiddenValues, ...] = ()
    """With data, for the commonest incomplete reports."""
    more_hidden: int = 0
    messages: tuple[MessageHabit, ...] = ()
    """Without data, for the outcomes that have a choice of message."""
    more_messages: bool = False
    only_where_free: bool = False
    """Whether the habits name outcomes by a few variables, and so take in some that have no choice."""
    task: str | None = None
    asking: tuple[AskingHabit, ...] = ()
    """Empty if the task is asked equally often in all the cases told of."""
    more_asking: bool = False


class JointTable(NamedTuple):
    """A row for each outcome, report and task with a positive probability, sorted in that order."""

    outcomes: Grid
    reports: Labels
    tasks: tuple[str, ...]
    """Empty if the rows are summed over tasks."""
    outcome: Indices
    report: Indices
    task: Indices
    probability: Ratios
    exact: bool
