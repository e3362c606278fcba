"""`f1`, `auc`, `brier` and `log_loss`: how well a model foretells an event."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from safeprob_cli.model.evaluation import holds
from safeprob_cli.model.events import AnyVariable, Event
from safeprob_cli.model.points import Points
from safeprob_cli.model.quantities.base import Quantity, Range, Values
from safeprob_cli.model.quantities.mean import INFINITE_FACTOR, Mean
from safeprob_cli.model.words import event_in_words
from safeprob_cli.numerics.ratios import Exact, Floats, Ratios, filled, indicator, plus, times

_GRAIN = 2**36
"""Logarithms are rounded to multiples of 1 over this, which is well within what a verdict allows for rounding."""
_USUAL_LOSS = 10
"""The order of size of finite log losses, whatever the scores."""


@dataclass(frozen=True)
class Score(Quantity):
    score: AnyVariable
    actual: Event

    @property
    def events(self) -> tuple[Event, ...]:
        return (self.actual,)

    @property
    def measured(self) -> tuple[AnyVariable, ...]:
        return (self.score,)

    def words(self, among: str) -> str:
        return f"{self.scale}({self.score.name} for {event_in_words(self.actual)}{among})"

    def _scores(self, points: Points) -> Floats:
        return Ratios(*Mean(self.score).values(points)[:2]).floats()

    def _chance_given(self, points: Points) -> tuple[Exact, int]:
        """What the score gives to that which happens at each point, as numerators and their denominator."""
        score, scale, _, _ = Mean(self.score).values(points)
        assert isinstance(scale, int)
        return np.where(holds(self.actual, points), score, plus(-score, scale)), scale


class Brier(Score):
    """The mean of (score - outcome)²."""

    kind, scale, range = "brier", "Brier", Range("a Brier score", Fraction(0), Fraction(1))
    takes_light_tails = False

    def event_slope(self, points: Points) -> Floats:
        return 1 - 2 * self._scores(points)

    def values(self, points: Points) -> Values:
        chance, scale = self._chance_given(points)
        miss = plus(-chance, scale)
        return Values(times(miss, miss), scale**2, Fraction(0), Fraction(1))


class LogLoss(Score):
    """The mean of -ln(the chance given to what happens)."""

    kind, scale, is_rounded = "log_loss", "log loss", True

    @property
    def range(self) -> Range:
        _, low, high = Mean(self.score).range
        least = Fraction(min(low, 1 - high))
        most = Fraction(math.ceil(_log_loss(*least.as_integer_ratio()) * _GRAIN), _GRAIN) if least else math.inf
        return Range("a log loss", Fraction(0), most)

    def event_slope(self, points: Points) -> Floats:
        scores = np.clip(self._scores(points), 1 / _GRAIN, 1 - 1 / _GRAIN)
        return np.asarray(np.log((1 - scores) / scores))

    def values(self, points: Points) -> Values:
        chance, scale = self._chance_given(points)
        share, is_infinite = Ratios(chance, scale).floats(), chance == 0
        is_tiny = share < np.finfo(float).tiny
        loss = -np.log(np.where(is_tiny, 1, share))
        loss[is_tiny & ~is_infinite] = [_log_loss(own, scale) for own in chance[is_tiny & ~is_infinite].tolist()]
        values, stand_in = np.rint(loss * _GRAIN).astype(np.int64), _USUAL_LOSS * INFINITE_FACTOR
        if is_infinite.any():
            values = np.where(is_infinite, filled(1, stand_in * _GRAIN), values)
        return Values(values, _GRAIN, Fraction(0), Fraction(min(self.range.most, stand_in)))


def _log_loss(numerator: int, denominator: int) -> float:
    """Of a chance that may be too small for a float."""
    return math.log(denominator) - math.log(numerator)


@dataclass(frozen=True)
class Auc(Score):
    """The chance that a case with the event outscores one without it. Ties count half."""

    less: AnyVariable | None = None
    """Another score, whose AUC on the same cases is subtracted."""
    kind, takes_light_tails, is_ranked = "auc", False, True

    @property
    def measured(self) -> tuple[AnyVariable, ...]:
        return (self.score,) if self.less is None else (self.score, self.less)

    @property
    def range(self) -> Range:
        return Range(
            "an AUC" if self.less is None else "this difference", Fraction(1 - len(self.measured)), Fraction(1)
        )

    @property
    def scale(self) -> str:
        return "AUC" if self.less is None else "difference in AUC"

    def words(self, among: str) -> str:
        return " - ".join(f"AUC({own.name} for {event_in_words(self.actual)}{among})" for own in self.measured)

    def values(self, points: Points) -> Values:
        """The ratio is the event's share. `claims.estimands.auc` adds the ranks."""
        return Values(indicator(holds(self.actual, points)), 1, Fraction(self.range.least), Fraction(1))


@dataclass(frozen=True)
class F1(Quantity):
    """2TP / (2TP + FP + FN)."""

    predicted: Event
    actual: Event
    less: "F1 | None" = None
    """Another F1 score on the same cases, which a statement takes on its second side."""
    kind = "f1"
    scale = "proportion"
    range = Range("an F1 score", Fraction(0), Fraction(1))

    @property
    def events(self) -> tuple[Event, ...]:
        return self.predicted, self.actual, *(self.less.events if self.less else ())

    def on_side(self, place: int) -> "F1":
        return self.less if place and self.less else self

    @property
    def shifted_event(self) -> Event:
        return self.actual

    def words(self, among: str) -> str:
        return f"F1({event_in_words(self.predicted)} for {event_in_words(self.actual)}{among})"

    def values(self, points: Points) -> Values:
        predicted, actual = (indicator(holds(event, points)) for event in (self.predicted, self.actual))
        return Values(2 * predicted * actual, predicted + actual, Fraction(0), Fraction(1))
