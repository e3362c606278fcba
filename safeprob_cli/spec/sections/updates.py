"""`updates`, the gates on them under `expect`, and the `decisions` that are taken on them."""

from fractions import Fraction
from typing import Annotated, Literal

from pydantic import Field

from safeprob_cli.errors import refuse
from safeprob_cli.labels import fold
from safeprob_cli.limits.claims import MAX_BANDS
from safeprob_cli.model.verdicts import Level, Verdict
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.spec.nodes import Node
from safeprob_cli.spec.sections.selectors import SelectorRule
from safeprob_cli.spec.validation import Forms, Section, Word, by_one_key, by_shape
from safeprob_cli.spec.values import Named, Names, Proportion, SomeNames, TableNode, Text

ScoringRule = Annotated[Loss, Word("loss")]
FinestWord = Annotated[Literal["finest"], Word("coarsening")]


class CoarsenUpdate(Section):
    coarsen: Annotated[FinestWord | Named[Names], by_shape({str: FinestWord}, Named[Names])]
    """Groups of messages or reports that are not told apart, or `finest` to have the best safe groups found."""
    task: Text | None = None
    """Beside `finest`: the one task that the update serves."""

    def check(self) -> None:
        if self.task is not None and self.coarsen != "finest":
            hint = "to judge listed groups on one task, name it under `expect`"
            raise refuse("`task` goes only with `coarsen: finest`", ("task",), hint, on_key=True)


class KeepUpdate(Section):
    keep: Names
    """Use only what the report says of these variables."""


class PretendedRules(Section):
    rules: list[SelectorRule]
    """The first rule whose `when` holds applies. Free chance is split evenly."""


UniformWord = Annotated[Literal["uniform"], Word("selector")]
_PRETENDED_FORMS = by_shape({str: UniformWord, dict: PretendedRules}, list[SelectorRule])


class PretendUpdate(Section):
    pretend: Annotated[UniformWord | list[SelectorRule] | PretendedRules, _PRETENDED_FORMS]
    """Apply Bayes' rule as if this were the message selector."""


class TableUpdate(Section):
    table: Named[TableNode]
    """A prediction for each report."""
    task: Text | None = None
    """The one task whose values the table is over; else it is over outcomes."""


class RobustUpdate(Section):
    robust: ScoringRule
    """The update whose worst expected loss is least."""


class ForecastUpdate(Section):
    forecast: Text
    """The variable that holds a model's probability of a task's event."""
    bands: list[Proportion] | None = None
    """The cuts between the bands in which it is judged. By default they are tenths, merged where cases are few."""
    task: Text | None = None
    """The one task that it serves; else it serves each that is an event."""

    def check(self) -> None:
        cuts = self.bands or []
        if cuts != sorted(set(cuts)) or len(cuts) >= MAX_BANDS:
            raise refuse(f"the cuts must rise, and make at most {MAX_BANDS} bands", ("bands",))


_UPDATES_BY_KEY = {
    "coarsen": CoarsenUpdate,
    "keep": KeepUpdate,
    "pretend": PretendUpdate,
    "table": TableUpdate,
    "robust": RobustUpdate,
    "forecast": ForecastUpdate,
}


UpdateEntry = Annotated[
    CoarsenUpdate | KeepUpdate | PretendUpdate | TableUpdate | RobustUpdate | ForecastUpdate,
    by_one_key(_UPDATES_BY_KEY, f"a mapping with one of {', '.join(_UPDATES_BY_KEY)}"),
]

ExpectedWord = Annotated[
    Literal[
        Verdict.VALID,
        Verdict.SAFE,
        Verdict.UNSAFE,
        Level.CALIBRATED,
        Level.RIGHT_ON_AVERAGE,
        Level.MEAN_VALID,
        Level.UNBIASED,
        Level.PIVOTAL,
    ],
    Word("verdict"),
]


class LevelWithin(Section):
    level: Annotated[Literal[Level.RIGHT_ON_AVERAGE, Level.UNBIASED], Word("level beside `within`")]
    """A level that is about averages."""
    within: SomeNames
    """The level must hold within each joint value of these variables."""


Expected = Annotated[ExpectedWord | LevelWithin, by_shape({"level": LevelWithin, "within": LevelWithin}, ExpectedWord)]


def _gate_form(node: Node) -> object:
    """A task may be called `within`. What follows that key is then a verdict or a mapping, not a variable."""
    if not isinstance(node, dict) or not node:
        return ExpectedWord
    within = node.get("within", {})
    is_a_verdict = isinstance(within, str) and fold(within) in (*Verdict, *Level)
    return Named[Expected] if is_a_verdict or isinstance(within, dict) else LevelWithin


UpdateGate = Annotated[ExpectedWord | LevelWithin | Named[Expected], Forms(_gate_form)]
"""For all of an update's tasks, or for each that it names."""


ActionTables = Named[TableNode]
DecisionVerdict = Annotated[Literal[Verdict.SAFE, Verdict.CONSERVATIVE, Verdict.UNSAFE], Word("verdict")]


class DecisionEntry(Section):
    loss: Annotated[ScoringRule | ActionTables, by_shape({str: ScoringRule}, ActionTables)] | None = None
    """A scoring rule, or a full table for each action."""
    utility: ActionTables | None = None
    """A full table for each action."""
    over: Names | None = None
    """The tables' variables, which may include `message`."""
    task: Text | None = None
    """The decision is taken only when this task is asked; a scoring rule scores it."""
    odds: TableNode | None = None
    """Kelly bets, with `loss: log`: what a unit staked on each value returns, the stake included."""
    optimism: Proportion = Fraction(1, 2)
    """Hurwicz's weight on the best case."""
    promise: Annotated[Literal["joint", "conditional"], Word("version of decision safety")] | None = None
    """The version of decision safety. By default `joint` for `pretend` and `robust` updates, else `conditional`."""
    expect: Named[DecisionVerdict] = Field(default_factory=dict)
    """Gates on the decision safety of updates."""

    def check(self) -> None:
        self.one_of("loss", "utility")
        is_scored = isinstance(self.loss, Loss)
        if is_scored and self.has("over"):
            raise refuse("'over' is for listed actions only", ("over",), on_key=True)
        if self.has("odds") and not is_scored:
            raise refuse("'odds' is for a scoring rule only", ("odds",), on_key=True)
        if self.has("odds") and self.loss is not Loss.LOG:
            raise refuse("`odds` are for Kelly bets, which need `loss: log`", ("odds",), on_key=True)
