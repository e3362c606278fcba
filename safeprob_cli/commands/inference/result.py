"""What is found about each method. Every figure is a float, possibly infinite and never NaN."""

from enum import StrEnum
from typing import NamedTuple

from safeprob_cli.model.inference import Aspect, Method, Study
from safeprob_cli.model.verdicts import Gate, Verdict

Points = tuple[tuple[float, float], ...]
"""Pairs of a parameter value and a figure, in the parameter's order."""


class Approach(StrEnum):
    """Whether an extreme is reached at a parameter value, or is the limit from just below or above it."""

    AT = "at"
    BELOW = "below"
    ABOVE = "above"


class Coverage(NamedTuple):
    """The least chance, over the parameter values, that a method's interval holds the true one."""

    worst: float
    at: float | None
    """None where coverage is the same at every parameter value."""
    side: Approach
    verdict: Verdict
    reason: str | None = None
    """Why the verdict is undecided, or the theorem that settles it."""


class Belief(NamedTuple):
    """How a method treats the hypothesis."""

    belief: float | None
    """None without data, and for a method that gives only an interval."""
    false_confidence: float
    at: float | None
    """None where the false confidence is 0."""
    side: Approach
    verdict: Verdict
    reason: str | None = None
    """Why the verdict is undecided, or the theorem that settles it."""


class ErrorRate(NamedTuple):
    """The greatest chance of some error over the parameter values, judged against 1 - level."""

    chance: float
    at: float | None
    """None where the chance is the same at every parameter value."""
    side: Approach
    verdict: Verdict
    reason: str | None = None
    """Why the verdict is undecided, or the theorem that settles it."""


class Action(NamedTuple):
    """The estimate of the parameter that has the least expected loss, given the data."""

    value: float | None
    """None where every action has infinite expected loss."""
    expected_loss: float
    """Under the posterior; for a contour, the upper (Choquet) expectation."""


class Gambling(NamedTuple):
    """Betting on each trial in turn with the posterior predictive. Logarithms are natural."""

    worst_regret: float
    worst_successes: int
    capital: float | None
    """None without data. Past a float's range it is infinite or 0, and `log_capital` still holds."""
    log_capital: float | None
    redundancy: Points


class BetValue(NamedTuple):
    """What a bet on the frequency of successes gains on average: by a prior, and at the worst parameter value."""

    promised: float
    worst: float
    at: float | None
    """None where the gain is the same at every parameter value."""
    verdict: Verdict


class PivotCheck(NamedTuple):
    """Whether the posterior's distribution function, taken at the true parameter, is uniform."""

    distances: Points
    """Kolmogorov's distance from the uniform distribution."""
    verdict: Verdict
    reason: str


class Contour(NamedTuple):
    """A table of the likelihood-ratio contour."""

    values: Points
    """The contour at the data; empty without data."""
    false_alarms: Points
    """The chance that the contour at the true parameter is at most 1 - level."""
    validity: Verdict
    """`valid`: that chance is never above 1 - level."""


class Curves(NamedTuple):
    """One method's lines to plot, each empty where it does not apply. A parameter value occurs twice at a jump."""

    coverage: Points
    coverage_floor: float
    """Where a chart cuts off the narrow dips that would flatten the rest."""
    contour: Points = ()
    redundancy: Points = ()


class MethodAssessment(NamedTuple):
    """One method's results. A part is None where the study or the method does not call for it."""

    method: Method
    coverage: Coverage
    interval: tuple[float, float] | None = None
    action: Action | None = None
    hypothesis: Belief | None = None
    gambling: Gambling | None = None
    contour: Contour | None = None
    bet: BetValue | None = None
    pivot: PivotCheck | None = None
    overrun: ErrorRate | None = None
    """Of an action that loses more than its expected loss over 1 - level."""
    curves: Curves | None = None

    @property
    def verdicts(self) -> dict[Aspect, Verdict]:
        """For each use that was judged."""
        parts: dict[Aspect, Coverage | Belief | BetValue | PivotCheck | ErrorRate | None] = {
            Aspect.COVERAGE: self.coverage,
            Aspect.HYPOTHESIS: self.hypothesis,
            Aspect.BET: self.bet,
            Aspect.PIVOT: self.pivot,
            Aspect.OVERRUN: self.overrun,
        }
        return {aspect: part.verdict for aspect, part in parts.items() if part is not None}


class InferenceResult(NamedTuple):
    """All that `safeprob check` finds out about a statistical model."""

    study: Study
    assessments: tuple[MethodAssessment, ...]
    verdicts: dict[str, Verdict]
    """By method, the worst over its coverage, the hypothesis and the bet."""
    gates: list[Gate]
