"""`decisions`: decision problems, for `safeprob decide`."""

from fractions import Fraction
from typing import Annotated, Literal

from pydantic import Field

from safeprob_cli.errors import refuse
from safeprob_cli.model.verdicts import Verdict
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.spec.sections.updates import ScoringRule
from safeprob_cli.spec.validation import Section, Word, by_shape
from safeprob_cli.spec.values import Named, Names, Proportion, TableNode, Text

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
