"""What is found about each method. Every figure is a float, possibly infinite and never NaN."""

from enum import StrEnum
from typing import NamedTuple

from safeprob_cli.model.verdicts import Verdict

Points = tuple[tuple[float, float], ...]
"""Pairs of a parameter value and a figure, in the parameter's order."""


class Side(StrEnum):
    """Whether an extreme is reached at a parameter value, or is the limit from just below or above it."""

    AT = "at"
    BELOW = "below"
    ABOVE = "above"


class Coverage(NamedTuple):
    worst: float
    at: float | None
    """None where coverage is the same at every parameter value."""
    side: Side
    verdict: Verdict
    reason: str | None = None
    """Why the verdict is undecided, or the theorem that settles it."""


class Belief(NamedTuple):
    """How a method treats the hypothesis."""

    belief: float | None
    """None without data."""
    false_confidence: float
    at: float | None
    """None where the false confidence is 0."""
    side: Side
    verdict: Verdict
    reason: str | None = None
    """Why the verdict is undecided, or the theorem that settles it."""


class Action(NamedTuple):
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


class Contour(NamedTuple):
    values: Points
    """The contour at the data; empty without data."""
    false_alarms: Points
    """The chance that the contour at the true parameter is at most 1 - level."""
    validity: Verdict
    """`valid`: that chance is never above 1 - level."""


class Assessment(NamedTuple):
    """One method's results. A part is None where the study or the method does not call for it."""

    method: str
    coverage: Coverage
    interval: tuple[float, float] | None
    action: Action | None
    hypothesis: Belief | None
    gambling: Gambling | None
    contour: Contour | None


class Curves(NamedTuple):
    """One method's lines to plot, each of at most about 2,000 points and empty where it does not apply.

    A parameter value occurs twice where the line jumps.
    """

    method: str
    coverage: Points
    contour: Points
    redundancy: Points
