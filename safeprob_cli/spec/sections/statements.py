"""`assume` and `claims`: a quantity, the cases that it is about, and its thresholds."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Annotated, ClassVar, Literal

from pydantic import Field

from safeprob_cli.errors import refuse
from safeprob_cli.model.events import Relation
from safeprob_cli.model.statements import Contrast
from safeprob_cli.spec import numbers
from safeprob_cli.spec.nodes import Node, not_text
from safeprob_cli.spec.validation import Forms, ReadBy, Section, Word
from safeprob_cli.spec.values import EventNode, Names, Number, NumberShape, SomeNames, Text, TextShape

RELATIONS: tuple[Relation, ...] = ("equals", "at_least", "above", "at_most", "below")
"""In the order in which reports show them."""


def _threshold(node: Node) -> str:
    if not isinstance(node, str) or not node:
        raise not_text(node, "a number")
    return node


def _quantile_level(node: Node) -> Fraction:
    level = numbers.probability(node)
    if level in (0, 1):
        raise refuse("a quantile's level must lie strictly between 0 and 1", (), "0.9 is the 90th percentile")
    return level


Threshold = Annotated[str, ReadBy(TextShape, _threshold)]
"""As typed: a number or, for a quantile of labels, a label."""


class QuantileEntry(Section):
    of: Text
    """The variable. Labels count in declared order."""
    at: Annotated[Fraction, ReadBy(NumberShape, _quantile_level)]
    """The cumulative chance to reach, such as 0.9."""


class F1Entry(Section):
    predicted: EventNode
    """The cases that are called positive."""
    actual: EventNode
    """The cases that are positive."""


class ScoreEntry(Section):
    score: Text
    """The variable that holds a model's score. But for `auc`, it is the probability of the event."""
    actual: EventNode
    """The cases that are positive."""


class AverageEntry(Section):
    """The quantities that `minus` can subtract."""

    event: EventNode | None = None
    """The probability of this event."""
    mean: Text | None = None
    """The mean of a numeric variable, or of numeric labels."""
    up_to: Number | None = None
    """Beside `mean`: take the lesser of each value and this, as in a restricted mean survival time."""

    f1: F1Entry | None = None
    """2TP / (2TP + FP + FN)."""
    auc: ScoreEntry | None = None
    """The area under the ROC curve: the chance that a positive case outscores a negative one. Ties count half."""
    brier: ScoreEntry | None = None
    """The mean of (score - outcome)^2, where the outcome is 1 or 0."""
    log_loss: ScoreEntry | None = None
    """The mean of -ln(the probability that the score gave to what happened)."""

    QUANTITIES: ClassVar[tuple[str, ...]] = ("event", "mean", "f1", "auc", "brier", "log_loss")

    @property
    def quantity(self) -> str:
        """The key that says what the entry is about."""
        return self.one_of(*self.QUANTITIES)

    def check(self) -> None:
        if self.quantity != "mean" and self.has("up_to"):
            raise refuse("`up_to` goes with `mean`", ("up_to",), on_key=True)


class StatementEntry(AverageEntry):
    """The keys that assumptions and claims share."""

    minus: AverageEntry | None = None
    """Subtract this probability or mean, or a score of the same kind, on the same cases."""
    given: EventNode = Field(default_factory=dict)
    """Condition on this event."""
    versus: EventNode | None = None
    """Compare with the same quantity, given this event in place of `given`."""
    compare: Annotated[Contrast, Word("comparison")] = Contrast.DIFFERENCE
    """How the two sides of `versus` are compared; by their difference if left out."""
    times: Number = Fraction(1)
    """Multiply what `versus` subtracts by this."""
    equals: Threshold | None = None
    """The quantity is exactly this."""
    at_least: Threshold | None = None
    """The quantity is this or more."""
    at_most: Threshold | None = None
    """The quantity is this or less."""

    @property
    def thresholds(self) -> dict[Relation, str]:
        return {relation: getattr(self, relation) for relation in RELATIONS if self.has(relation)}

    def check(self) -> None:
        super().check()
        quantity = self.quantity
        subtracted = self.minus.quantity if self.minus else quantity
        if subtracted != quantity and {quantity, subtracted} != {"event", "mean"}:
            hint = "to compare two groups of cases, use `versus`"
            raise refuse(f"`minus` cannot take `{subtracted}` from `{quantity}`", ("minus",), hint, on_key=True)
        if self.has("f1") and self.has("minus") and self.has("versus"):
            raise refuse("an F1 score takes `minus` or `versus`, and not both", ("versus",), on_key=True)
        for key in ("times", "compare"):
            if self.has(key) and self.versus is None:
                raise refuse(f"'{key}' needs `versus`", (key,), on_key=True)
        if self.has("times") and self.compare is not Contrast.DIFFERENCE:
            hint = "leave it out, and put the factor in the threshold"
            raise refuse("`times` only goes with a difference", ("times",), hint, on_key=True)
        if self.compare is Contrast.ODDS_RATIO and (quantity != "event" or self.has("minus")):
            hint = "use `difference` or `ratio`"
            raise refuse("an odds ratio needs the probability of one `event`", ("compare",), hint)


_AS_AN_EVENT = "assume a probability instead, such as {event: {score: {at_most: 3}}, at_least: 0.5}"


class AssumptionEntry(StatementEntry):
    """Only what is linear in the joint distribution, and includes its boundary."""

    MISPLACED: ClassVar[Mapping[str, tuple[str, str]]] = {
        "above": ("'above' is for claims only", "use at_least"),
        "below": ("'below' is for claims only", "use at_most"),
        "median": ("a median is not linear, so it is for claims only", _AS_AN_EVENT),
        "quantile": ("a quantile is not linear, so it is for claims only", _AS_AN_EVENT),
        "standardise": ("'standardise' is for claims only", "write one assumption for each stratum, under `given`"),
        "by": ("'by' is for claims only", "write one assumption for each value, with the value under `given`"),
    }

    def check(self) -> None:
        super().check()
        for key in ("versus", "minus"):
            if self.has("f1") and self.has(key):
                hint = "assume bounds on each side's F1 alone"
                raise refuse("a comparison of two F1 scores is not linear", (key,), hint, on_key=True)
        if self.quantity in ("auc", "log_loss"):
            raise refuse(f"'{self.quantity}' is for claims only", (self.quantity,), on_key=True)
        if self.compare is Contrast.ODDS_RATIO:
            hint = "use `compare: ratio`; `message_selector.bias` limits the odds ratio of nonresponse"
            raise refuse("an odds ratio is not linear, so it is for claims only", ("compare",), hint)
        if not self.thresholds:
            raise refuse("this assumes nothing", (), "add equals, at_least or at_most")


class IndependenceEntry(Section):
    independent: list[SomeNames]
    """Two sides, each a variable or a list of them."""
    given: Names = Field(default_factory=list)
    """The sides are independent at each value of these variables."""

    def check(self) -> None:
        if len(self.independent) != 2:
            hint = "put the variables of one side in brackets, as in [arm, [y0, y1]]"
            raise refuse("`independent` needs two sides", ("independent",), hint)


def _assumed_form(node: Node) -> object:
    """The key may be misspelt."""
    is_independence = isinstance(node, dict) and any(key.lower().startswith("indep") for key in node)
    return IndependenceEntry if is_independence else AssumptionEntry


Assumed = Annotated[AssumptionEntry | IndependenceEntry, Forms(_assumed_form)]


class ClaimEntry(StatementEntry):
    QUANTITIES: ClassVar[tuple[str, ...]] = (*AverageEntry.QUANTITIES, "median", "quantile")

    median: Text | None = None
    """The least value of this variable whose cumulative chance reaches 1/2. Labels count in declared order."""
    quantile: QuantileEntry | None = None
    """The least value of a variable whose cumulative chance reaches a level."""
    by: Names = Field(default_factory=list)
    """One claim for each value of these variables that occurs."""
    standardise: Names = Field(default_factory=list)
    """Beside `versus`: compare like with like, by giving these variables the same distribution on both sides."""
    complete_cases: Annotated[Literal["safe", "unsafe"], Word("verdict")] | None = None
    """A gate on whether dropping the cases with gaps is right in every population that meets the assumptions."""
    above: Threshold | None = None
    """The quantity is strictly more than this."""
    below: Threshold | None = None
    """The quantity is strictly less than this."""
