"""The answer to a claim, as plain, labelled data."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from typing import Literal, NamedTuple

from safeprob_cli.claims.complete_cases.result import CompleteCasesCounterexample
from safeprob_cli.errors import KeyPath
from safeprob_cli.labels import Labels
from safeprob_cli.model.events import Relation
from safeprob_cli.model.mechanism import FirstNames, JointTable, Mechanism
from safeprob_cli.model.statements import Contrast
from safeprob_cli.model.verdicts import Gate
from safeprob_cli.numerals import Number


class ClaimVerdict(StrEnum):
    HOLDS = "holds"
    """Every value in the deciding interval meets the thresholds."""
    REFUTED = "refuted"
    """None does."""
    UNPROVEN = "unproven"
    """Some do and some do not, or perhaps no case is among those given."""
    UNDECIDED = "undecided"
    """A limit was reached, or rounding would decide."""


class Interval(NamedTuple):
    """An interval. An end is a Fraction where it is exact, and a float where it is rounded or infinite."""

    lower: Number
    upper: Number

    def spanning(self, other: "Interval") -> "Interval":
        """The least interval that holds both."""
        return Interval(min(self.lower, other.lower), max(self.upper, other.upper))


class Tipping(NamedTuple):
    """How far from missing at random the data may be before a claim stops holding."""

    status: Literal["always", "never", "tips", "undecided"]
    bias: float | None = None
    """The supremum of the biases at which it holds; infinite if only the worst case overturns it."""
    reason: str | None = None


class ConfidenceLimits(NamedTuple):
    level: Fraction
    lower: Number
    upper: Number
    method: str
    tipping: Tipping | None = None
    """Of the limits, and so of the gate."""
    degrees_of_freedom: float | None = None
    effective_size: float | None = None
    estimate: Interval | None = None
    """The limits of the at-random figure."""
    complete_cases: Interval | None = None
    light_tails: bool = False
    """Whether the spec assumes `tails: light` of the numbers that are averaged."""
    with_other_tails: Interval | None = None
    """The limits with that assumption turned round, if it alone decides whether the claim holds."""
    remarks: tuple[str, ...] = ()
    """Sentences on what makes the limits as wide as they are."""


class Deciding(NamedTuple):
    """What the verdict and the table use: the confidence limits if the spec has `confidence`, and else the bounds."""

    lower: Number | str | None
    upper: Number | str | None
    tipping: Tipping | None


class Reading(NamedTuple):
    """A claim under one choice of what "at random" conditions on."""

    given: tuple[str, ...]
    interval: Interval
    verdict: ClaimVerdict


class Estimate(NamedTuple):
    """A claim's value if the gaps are missing at random."""

    value: Number | None = None
    determined: bool = True
    """False where other values fit the data equally well. There is then no `value`."""
    allowed: bool = True
    """False where the rest of the spec rules missing at random out, so that `value` is from the data alone."""
    censored: bool = False
    too_large: bool = False
    """Whether the fit was out of reach, which a shorter `adjust` mends."""
    given: tuple[str, ...] = ()
    """The variables that "at random" conditions on, wherever they are seen. They are also the baseline of `bias`."""
    models: tuple[str, ...] = ()
    """The fits in words, where they are more than the shares among like cases."""


class SideSummary(NamedTuple):
    """One side of a `versus`, in the data."""

    given: str
    cases: Fraction
    incomplete: Fraction
    complete_cases: Number | None
    """The quantity among its complete cases."""


class ClaimCounterexample(NamedTuple):
    """A member under which the claim is false, and as far from true as it gets."""

    value: Number
    mechanism: Mechanism
    joint: JointTable | None
    """None under `--brief`, and for a data file with too many distinct rows to list."""


class CasesToSettle(NamedTuple):
    """So many of the cases with one kind of gap must turn out one way."""

    pattern: str
    cases: Fraction
    needed: Fraction
    """A number of those cases or, where they are weighted, a share of their weight."""
    way: str
    negated: bool = False
    """Whether they must not turn out that way."""


class Settlement(NamedTuple):
    """The fewest incomplete cases that make a claim hold, whatever all the others turn out to be."""

    steps: tuple[CasesToSettle, ...]
    weighted: bool


class MeanToSettle(NamedTuple):
    """What the incomplete cases of one side must average, if those of the other are like its complete ones."""

    cases: Fraction
    side: str
    relation: Relation
    mean: Fraction
    other_side: str | None


class Fit(NamedTuple):
    """The likelihood-ratio test of the named assumptions against the data. It can refute them, and never confirm."""

    level: Fraction
    path: KeyPath
    statistic: float = 0.0
    df: int = 0
    p: float = 1.0
    reason: str | None = None
    """Why the test did not run."""

    @property
    def refuted(self) -> bool:
        return self.p < 1 - self.level

    @property
    def gate(self) -> Gate | None:
        found = "refuted" if self.refuted else "not refuted"
        return None if self.reason else Gate("fit", "assumptions", "not refuted", found, not self.refuted, self.path)


class CurvePoint(NamedTuple):
    bias: float
    lower: float
    upper: float


@dataclass(frozen=True)
class ClaimResult:
    name: str
    """With `by`, such as `typical [site=north]`."""
    path: KeyPath
    quantity: str
    """In words, such as `P(cured=yes given arm=drug)`."""
    scale: str
    """What its values are, such as `difference in mean change`. Claims with the same scale can share an axis."""
    kind: str
    """Of its quantity, such as `probability`, `mean` or `quantile`."""
    contrast: Contrast | None
    """None without `versus`."""
    thresholds: Mapping[Relation, Fraction]
    labels: Labels | None = None
    """For a quantile of labels that are not rising numbers. Each value and threshold is then a place among them."""
    standardised: tuple[str, ...] = ()
    """The variables of `standardise`. A comparison without any is crude."""
    variables: tuple[str, ...] = ()
    """Those that it names."""
    group: tuple[tuple[str, str], ...] = ()
    """The variables of `by`, with this group's labels."""

    verdict: ClaimVerdict | None = None
    """None without thresholds."""
    reason: str | None = None
    """Why it, or one of its figures, is undecided."""
    bounds: Interval | None = None
    """Over all that the spec allows, for these very cases."""
    sharp: bool = True
    """False where the bounds are outer ones, which no member need attain."""
    given_may_be_empty: bool = False
    worst_case: Interval | None = None
    """The Manski bounds: from the data alone, with no `bias`, assumption, rule or marginal."""
    worst_case_holds: bool = False
    """Whether those meet the thresholds, sampling error aside."""
    tipping: Tipping | None = None
    """Of the bounds. None without thresholds, or where `bias` does not apply."""
    confidence: ConfidenceLimits | None = None
    ignores_bias: bool = False
    """Whether its gaps are missing at random by name, though the spec allows a greater `bias`."""
    needs_limits: bool = False
    """Whether the spec has `confidence`."""
    counterexample: ClaimCounterexample | None = None
    settlement: Settlement | MeanToSettle | None = None
    """What would make the bounds of an unproven claim hold."""
    remarks: tuple[str, ...] = ()
    """Sentences on what the figures cannot show."""
    curve: tuple[CurvePoint, ...] = ()
    """The deciding interval against `bias`, where charts were asked for and the claim tips."""
    readings: tuple[Reading, ...] = ()
    """Given all variables and given its own, where the spec has no `adjust` and their verdicts differ."""

    without_assumptions: Interval | None = None
    """The bounds with no graph, independence or error rates. None for a spec that names none."""
    identified: bool | None = None
    """Whether the named assumptions leave one value. None without them, or where outer bounds do not tell."""
    complete_cases_safe: bool | None = None
    """Whether dropping the cases with gaps is right in every population that meets the assumptions, if known."""
    complete_cases_counterexample: CompleteCasesCounterexample | None = None
    complete_cases_reason: str | None = None
    """Why they are safe, or why neither is proved, as a clause."""
    complete_cases_gaps: tuple[str, ...] = ()
    """The gaps for which its cases are dropped, and those on which they depend."""
    complete_cases_gate: Gate | None = None

    cases: Fraction | None = None
    """How many cases may be among those given. None without data."""
    incomplete: Fraction | None = None
    """How many of them leave one of the claim's variables open."""
    sides: tuple[SideSummary, ...] = ()
    at_random: Estimate = Estimate()  # noqa: RUF009 (it is immutable)
    complete_cases: Number | None = None
    unseen: FirstNames | None = None
    """The outcomes that the data leave possible and no case showed on its own."""
    unbound: bool = False
    """Whether some gap that matters to the claim can hide such an outcome, which no `bias` then limits."""

    @property
    def lower(self) -> Number | str | None:
        """The least value that the spec allows; a label where the claim is a quantile of labels."""
        return None if self.bounds is None else self.as_stated(self.bounds.lower)

    @property
    def upper(self) -> Number | str | None:
        return None if self.bounds is None else self.as_stated(self.bounds.upper)

    @property
    def estimate(self) -> Number | str | None:
        """The value under missing at random, where the data determine it and the spec allows it."""
        value = self.at_random.value
        return None if value is None or not self.at_random.allowed else self.as_stated(value)

    @property
    def exact(self) -> bool:
        """Whether no end of the bounds is rounded."""
        return self.bounds is not None and all(
            isinstance(end, Fraction) or abs(end) == float("inf") for end in self.bounds
        )

    @property
    def holds(self) -> bool | None:
        if self.verdict in (None, ClaimVerdict.UNDECIDED):
            return None
        return self.verdict is ClaimVerdict.HOLDS

    @property
    def deciding_interval(self) -> Interval | None:
        """The confidence limits if there are any, else the bounds."""
        return self.bounds if self.confidence is None else Interval(self.confidence.lower, self.confidence.upper)

    @property
    def deciding(self) -> Deciding:
        """Under `confidence` without limits, nothing decides, and all is None."""
        interval, limits = self.deciding_interval, self.confidence
        if interval is None or (self.needs_limits and limits is None):
            return Deciding(None, None, None)
        tipping = self.tipping if limits is None else limits.tipping
        return Deciding(self.as_stated(interval.lower), self.as_stated(interval.upper), tipping)

    @property
    def gate(self) -> Gate | None:
        if not self.thresholds:
            return None
        found = {True: "holds", False: "fails", None: "undecided"}[self.holds]
        return Gate("claim", self.name, "holds", found, self.holds, self.path)

    def as_stated(self, value: Number) -> Number | str:
        """A value of this claim as a user would write it: a number, or a label."""
        return value if self.labels is None else self.labels[min(max(int(value), 0), len(self.labels) - 1)]
