"""A spec on the grid of all its variables. A *cell* is an outcome together with a report that it may send."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from types import MappingProxyType
from typing import Literal, NamedTuple

import numpy as np

from safeprob_cli.errors import KeyPath
from safeprob_cli.labels import Labels
from safeprob_cli.model.data import Accounting
from safeprob_cli.model.events import Event
from safeprob_cli.model.space import Grid, Interval, Variable
from safeprob_cli.model.verdicts import Expectation, Level
from safeprob_cli.numerics.indexing import distinct, marks
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.numerics.ratios import Exact, Floats, Indices, Mask, Ratios

DEFAULT_TOLERANCE = Fraction(1, 10**12)

ANY_TASK = -1
"""In place of a task's index: whichever task is asked."""

Gains = Mapping[int, Exact]
"""A linear function of the joint: for some tasks, or for ANY_TASK alone, its coefficient at each cell."""


class Marginal(NamedTuple):
    """Each outcome's probability lies between `low` and `high`, both over `scale`."""

    low: Exact
    high: Exact
    scale: int
    known: bool
    accounting: Accounting | None = None

    @property
    def unknown(self) -> bool:
        """Whether it says nothing at all."""
        return not self.known and not self.low.any() and bool((self.high == self.scale).all())


class Reports(NamedTuple):
    """What can be seen. Cells are sorted by report, then outcome; ruled-out outcomes have none."""

    labels: Labels
    messages: Labels
    message: Indices
    """Of each report."""
    cell_report: Indices
    cell_outcome: Indices
    wrong: Mapping[int, Interval] = MappingProxyType({})
    """For each message that can be false: the range of its chance at an outcome of which it is not true."""
    false: Mask | None = None
    """The cells whose message is not true of their outcome, if there are any."""

    @property
    def true(self) -> Mask:
        """The cells whose message is true of their outcome."""
        return np.ones(self.cells, dtype=np.bool_) if self.false is None else ~self.false

    def at_their_word(self) -> tuple[Indices, Indices]:
        """The report and the outcome of each true cell."""
        return self.cell_report[self.true], self.cell_outcome[self.true]

    @property
    def cells(self) -> int:
        return len(self.cell_report)

    @property
    def sizes(self) -> Indices:
        """How many outcomes each report leaves possible."""
        return np.bincount(self.cell_report, minlength=len(self.labels))


class Observed(NamedTuple):
    """How often each report was seen."""

    counts: Exact
    """Of each report, over `scale`."""
    scale: int
    smoothing: Fraction = Fraction(0)
    confidence: Fraction | None = None
    accounting: Accounting | None = None
    remarks: tuple[str, ...] = ()
    """Choices in reading the file that its author may not expect."""


class MessageSelector(NamedTuple):
    """The chance of each cell, given its outcome, lies between `low` and `high`, both over `scale`."""

    low: Exact
    high: Exact
    scale: int
    rule: Indices
    """The rule that applies to each outcome, or -1."""
    tie: Indices | None = None
    """The class of each outcome under `depends_on`; a class chooses alike."""
    depends_on: tuple[str, ...] = ()
    bias: Fraction | None = None
    by_message: Mapping[int, Grid] = MappingProxyType({})
    """In place of `tie`: for some messages, the only variables on which their chance depends."""

    @property
    def tied(self) -> bool:
        """Whether it has `depends_on`, in either form."""
        return self.tie is not None or bool(self.by_message)

    @property
    def unknown(self) -> bool:
        """Whether no rule or tie constrains it; `bias` still may."""
        return not self.tied and not self.low.any() and bool((self.high == self.scale).all())


class TaskSelector(NamedTuple):
    """Where rule k applies, the chance of task t lies between `low[k, t]` and `high[k, t]`, over `scale`."""

    low: Exact
    high: Exact
    scale: int
    rule: Indices
    """Of each cell. The last row of `low` and `high` is for cells that meet no rule."""
    tie: Indices | None = None
    """The class of each cell under `depends_on`."""
    depends_on: tuple[str, ...] = ()
    fixed: bool = False
    """Asking tells nothing: one class, and no rule."""
    when: Mapping[int, Mask] = MappingProxyType({})
    """For each task with `when`, the cells at which it is asked. Its column of `low` and `high` is 0."""

    @property
    def options(self) -> list[int]:
        """The tasks among which the selector chooses."""
        return [task for task in range(self.low.shape[1]) if task not in self.when]

    @property
    def idle(self) -> bool:
        """Whether its choice can tell nothing."""
        return self.fixed or len(self.options) < 2


class Task(NamedTuple):
    """What is to be predicted."""

    name: str
    values: Grid
    """Read a value with `at`, as it may depend on the report."""
    when: Event | None = None
    """The task is asked exactly when this holds. With None, the task selector decides."""
    offset: Indices | None = None
    """For a task on the message: `values` holds several tables by outcome, and each report's starts here."""

    def at(self, outcome: Indices, report: Indices) -> Indices:
        """The value at each of these outcomes, after the report beside it."""
        return self.values.of(outcome if self.offset is None else outcome + self.offset[report])

    def at_cells(self, reports: Reports) -> Indices:
        return self.at(reports.cell_outcome, reports.cell_report)

    def values_among(self, outcomes: Indices) -> Indices:
        """The distinct values that these outcomes have, after any report."""
        if self.offset is not None:
            outcomes = (distinct(self.offset)[0][:, None] + outcomes).ravel()
        values = self.values.of(outcomes)
        return distinct(values[values >= 0])[0]


class Conditioning(NamedTuple):
    """Predict the marginal, conditioned on the union of the outcomes of the report's group."""

    group: Indices
    """Of each report, numbered in the order of their first reports."""
    on_nothing: bool = False
    """For `marginal`. With smoothing, the reference also has outcomes that fit no report."""


class Pretence(NamedTuple):
    """Predict by Bayes' rule, as if each cell had this chance given its outcome, over `scale`."""

    chance: Exact
    scale: int


class Lookup(NamedTuple):
    """Predict as written: a probability for each listed report and value of `values`."""

    values: Grid
    report: Indices
    value: Indices
    probability: Ratios
    task: int | None
    """The one task that it is for; else `values` are the outcomes."""


class Robust(NamedTuple):
    """Predict so that this loss is least in the worst case."""

    loss: Loss


class Finest(NamedTuple):
    """Predict from the bounds of the safe grouping of reports whose worst-case Brier loss is least."""

    task: int | None = None
    """The one task that it is for; else each task gets its own grouping."""


class Update(NamedTuple):
    """A way to go from a report to a prediction."""

    name: str
    rule: Conditioning | Pretence | Lookup | Robust | Finest

    @property
    def only_task(self) -> int | None:
        """The one task that it is for, if it names one."""
        return self.rule.task if isinstance(self.rule, Lookup | Finest) else None

    def covers(self, task: int) -> bool:
        return self.only_task in (None, task)


class LinearRatio(NamedTuple):
    """The ratio of two linear functions: a probability or a mean, given an event."""

    numerator: Gains
    denominator: Gains
    least: Fraction
    """No member takes it lower than this, or higher than `most`."""
    most: Fraction

    @property
    def functions(self) -> tuple[Gains, Gains]:
        return self.numerator, self.denominator

    def mapped(self, change: Callable[[Exact], Exact]) -> "LinearRatio":
        """With the same change to the coefficients of both functions."""
        numerator, denominator = ({task: change(own) for task, own in gains.items()} for gains in self.functions)
        return self._replace(numerator=numerator, denominator=denominator)


class LinearStatement(NamedTuple):
    """An entry of `assume` or `claims`: bounds on `quantity - times * versus`."""

    name: str
    path: KeyPath
    quantity: LinearRatio
    versus: LinearRatio | None
    times: Fraction
    bounds: Mapping[str, Fraction]
    """By the key that gives each: equals, at_least, at_most, above or below."""
    text: str
    """The quantity in words."""

    @property
    def averages(self) -> tuple[LinearRatio, ...]:
        """Its one or two sides."""
        return (self.quantity,) if self.versus is None else (self.quantity, self.versus)

    def with_sides(self, change: Callable[[LinearRatio], LinearRatio]) -> "LinearStatement":
        """The statement with each side changed."""
        return self._replace(quantity=change(self.quantity), versus=self.versus and change(self.versus))

    @property
    def coefficients(self) -> list[Exact]:
        """Those of each numerator and denominator, for each task. The statement sees no more of a cell."""
        functions = [function for side in self.averages for function in side.functions]
        return [gains for function in functions for gains in function.values()]

    @property
    def mentions_task(self) -> bool:
        return ANY_TASK not in self.quantity.numerator


class Actions(NamedTuple):
    """Listed actions and their losses. A utility is stored as a loss, with its sign turned."""

    labels: Labels
    losses: Exact
    """A row for each action and a column for each of `states`, over `scale`."""
    scale: int
    utility: bool
    over: Grid
    """The outcome variables on which the loss depends."""
    by_message: bool
    states: Indices
    """Those that every table lists, in order: a value of `over` or, if `by_message`, value * messages + message."""


class Scoring(NamedTuple):
    """The action is a distribution over a task's values."""

    loss: Loss
    task: Task
    """One of the problem's, or else the whole outcome."""
    odds: Mapping[int, Fraction] | None = None
    """Kelly bets: what a unit staked on each value returns, the stake included."""


class Decision(NamedTuple):
    name: str
    choice: Actions | Scoring
    optimism: Fraction
    expectations: tuple[Expectation, ...]
    asked: int | None = None
    """The task that must be asked for the decision to be taken; None if it is always taken."""
    promise: Literal["joint", "conditional"] | None = None
    """The version of decision safety; None to let each update's kind choose."""


class CellMean(NamedTuple):
    """The mean of a value at each cell, among the cells that are given. No case can lie outside `ends`."""

    values: Floats
    given: Mask
    ends: tuple[float, float]
    share: float = 1.0
    """Of the tolerance, that it may use."""


class SampledMean(NamedTuple):
    limits: tuple[float, float]
    margin: float
    """The most by which a limit passes the sample's own bound."""


class Problem(NamedTuple):
    """All that the analyses of updates and decisions need. Claims on a data file alone never build one."""

    name: str
    outcomes: Grid
    marginal: Marginal
    reports: Reports
    message_selector: MessageSelector
    tasks: tuple[Task, ...]
    task_selector: TaskSelector
    updates: tuple[Update, ...]
    observed: Observed | None
    assumptions: tuple[LinearStatement, ...]
    claim_names: tuple[str, ...]
    """The claims themselves are lowered one by one, each onto what it needs."""
    decisions: tuple[Decision, ...]
    tolerance: Fraction
    expectations: tuple[Expectation, ...]
    derived: tuple[Variable, ...]
    sampled: Callable[[CellMean, int], SampledMean] | None = None
    """Where the counts are a sample: a mean's confidence limits, which hold together with so many others."""

    @property
    def live(self) -> Mask:
        """The outcomes that the marginal does not rule out."""
        return self.marginal.high > 0

    @property
    def takes_bias(self) -> bool:
        """Whether there are odds for `bias` to refer to. Counts give none if their messages can be false."""
        return self.marginal.known or (self.observed is not None and self.reports.false is None)

    @property
    def only_counts(self) -> bool:
        """Whether counts are given, and no marginal, and nothing of the messages but that they are true."""
        is_free = self.message_selector.unknown and self.reports.false is None
        return self.observed is not None and self.marginal.unknown and is_free

    def seen_alone(self, counts: Exact) -> Mask:
        """The outcomes that some report with a count shows on their own."""
        reports = self.reports
        alone = (reports.sizes == 1) & (counts > 0)
        return marks(reports.cell_outcome[alone[reports.cell_report]], self.outcomes.size)

    def cell_values(self, task: int) -> Indices:
        return self.tasks[task].at_cells(self.reports)


def gated_tasks(gate: Expectation, update: Update, tasks: Sequence[Task]) -> list[int]:
    """The tasks that a gate speaks of: those it names, that the update covers, and that have its level."""
    numeric_only = gate.expected in (Level.MEAN_VALID, Level.UNBIASED)
    return [
        index
        for index, task in enumerate(tasks)
        if gate.aspect in (None, task.name)
        and update.covers(index)
        and not (numeric_only and task.values.numbers() is None)
    ]
