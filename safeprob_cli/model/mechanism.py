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

    @property
    def cut(self) -> bool:
        return self.total > len(self.names)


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


class Leaning(NamedTuple):
    """The chance of something among the cases where a task has one value, and among all others."""

    with_value: Fraction
    without: Fraction
    extreme: int = 0
    """1 if each case with the value has the greatest chance that it may and each other the least, -1 if the reverse."""


class ValueRule(NamedTuple):
    """Stands for the parts of a mechanism that are too large to list."""

    task: str
    value: str
    reports: FirstNames | None
    """None for all of them."""
    prior: Fraction | None = None
    """The value's chance before any report."""
    sending: Leaning | None = None
    """Of sending one of the reports."""
    asking: Leaning | None = None
    """Of asking the task after one of them."""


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
    worst_for_each: bool = False
    """In place of `messages`: each outcome sends the report after which a decision falls furthest short."""
    task: str | None = None
    asking: tuple[AskingHabit, ...] = ()
    """Empty if the task is asked equally often in all the cases told of."""
    more_asking: bool = False
    rule: ValueRule | None = None

    @property
    def cuts_messages(self) -> bool:
        return self.more_messages or any(habit.outcomes.cut for habit in self.messages)

    @property
    def cuts_asking(self) -> bool:
        return self.more_asking or any(habit.outcomes and habit.outcomes.cut for habit in self.asking)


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
