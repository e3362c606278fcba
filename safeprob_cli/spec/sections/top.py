"""The top level of a spec about outcomes."""

from fractions import Fraction
from typing import Annotated

from pydantic import Field

from safeprob_cli.errors import refuse
from safeprob_cli.model.problem import DEFAULT_TOLERANCE
from safeprob_cli.spec import numbers
from safeprob_cli.spec.nodes import Node
from safeprob_cli.spec.sections.observed import ObservedFile, ObservedSection
from safeprob_cli.spec.sections.outcomes import MarginalSection, OutcomesSection, Partition
from safeprob_cli.spec.sections.selectors import (
    MessageSelectorSection,
    MessagesSection,
    TaskSelectorSection,
    TasksSection,
    check_takes_rows,
)
from safeprob_cli.spec.sections.statements import Assumed, ClaimEntry, IndependenceEntry
from safeprob_cli.spec.sections.updates import DecisionEntry, ForecastUpdate, UpdateEntry, UpdateGate
from safeprob_cli.spec.validation import MayBeEmpty, ReadBy, Section
from safeprob_cli.spec.values import Named, Names, NumberShape, Text

_USUAL_CONFIDENCE = Fraction(95, 100)


def _tolerance(node: Node) -> Fraction:
    tolerance = numbers.probability(node)
    if tolerance == 1:
        raise refuse("a tolerance of 1 would pass every update", (), "for a percentage, write 1%")
    return tolerance


class MemberKeys(Section):
    """The keys of a spec that can single out one member of its credal set, as `simulate --selector` does."""

    marginal: MarginalSection = "unknown"
    """The distribution of the outcome. It may be left out beside `observed`, `assume` or `missingness`."""
    message_selector: MessageSelectorSection = "unknown"
    """What is known of how a message is chosen."""
    task_selector: TaskSelectorSection = "fixed"
    """What is known of how a task is chosen."""
    assume: Annotated[list[Assumed], MayBeEmpty(list)] = Field(default_factory=list)
    """Statements that cut the credal set down."""


class _Subject(Section):
    """The keys that an error lists first."""

    name: Text | None = None
    """The title of the report; the file's stem if left out."""
    outcomes: OutcomesSection
    """A list of labels, or for each variable its labels or `{range: [low, high]}`. `1..6` declares integers."""


class Spec(MemberKeys, _Subject):
    derived: Annotated[Named[Partition], MayBeEmpty(dict)] = Field(default_factory=dict)
    """More variables, each a partition of the outcomes."""
    messages: MessagesSection | None = None
    """What can be said, and of which outcomes it is true."""
    tasks: TasksSection | None = None
    """What must be predicted: a variable, several, or an event."""
    updates: Annotated[Named[UpdateEntry], MayBeEmpty(dict)] = Field(default_factory=dict)
    """Updates to check beside `naive` and `marginal`."""
    observed: ObservedSection | None = None
    """How often each report was seen."""
    missingness: Annotated[Named[Names], MayBeEmpty(dict)] = Field(default_factory=dict)
    """For a variable, all that its gaps depend on: variables, and other gaps as in `missing income`."""
    claims: Annotated[Named[ClaimEntry], MayBeEmpty(dict)] = Field(default_factory=dict)
    """Statements to answer with their lower and upper value."""
    decisions: Annotated[Named[DecisionEntry], MayBeEmpty(dict)] = Field(default_factory=dict)
    """Decision problems for `safeprob decide`."""
    tolerance: Annotated[Fraction, ReadBy(NumberShape, _tolerance)] = DEFAULT_TOLERANCE
    """The largest gap at which an update still counts as right."""
    expect: Annotated[Named[UpdateGate], MayBeEmpty(dict)] = Field(default_factory=dict)
    """Gates: a verdict or a level for an update, or for each of its tasks."""

    @property
    def has_forecasts(self) -> bool:
        return any(isinstance(entry, ForecastUpdate) for entry in self.updates.values())

    @property
    def confidence(self) -> Fraction | None:
        """Assumptions by name describe a population, so beside them a data file is a sample unless it says not."""
        observed, selector = self.observed, self.message_selector
        if observed is not None and observed.looks == "any":
            return observed.confidence or _USUAL_CONFIDENCE
        if not isinstance(observed, ObservedFile) or observed.has("confidence"):
            return None if observed is None else observed.confidence
        has_graph = self.missingness or (not isinstance(selector, str) and selector.depends_on is not None)
        has_independence = any(isinstance(entry, IndependenceEntry) for entry in self.assume)
        has_errors = any(column.errors for column in observed.columns.values())
        return _USUAL_CONFIDENCE if has_graph or has_independence or has_errors else None

    def check(self) -> None:
        observed = self.observed
        if observed is not None and observed.looks == "any" and observed.has("confidence") and not observed.confidence:
            raise refuse("`looks: any` needs a `confidence`", ("observed", "looks"), "leave out `confidence: none`")
        if not isinstance(self.observed, ObservedFile):
            return
        if self.messages is not None:
            hint = "the file's distinct rows are the reports"
            raise refuse("`messages` cannot stand beside a data file", ("messages",), hint, on_key=True)
        check_takes_rows(self.message_selector)
