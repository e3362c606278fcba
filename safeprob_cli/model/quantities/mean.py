"""`mean`: the mean of a number, or of labels that are all numbers."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from safeprob_cli.model.evaluation import codes_at, label_numbers
from safeprob_cli.model.events import AnyVariable, Comparison, Event, Numeric
from safeprob_cli.model.points import Points, Positions
from safeprob_cli.model.quantities.base import Quantity, Range, Values
from safeprob_cli.model.words import number_in_words
from safeprob_cli.numerics.ratios import filled, over_common, times

INFINITE_FACTOR = 10**100
"""An infinite end is lowered as this multiple of the greatest finite number, which keeps the arithmetic exact."""


@dataclass(frozen=True)
class Mean(Quantity):
    variable: AnyVariable
    up_to: Fraction | None = None
    """With this it is the mean of min(value, up_to), as a restricted mean survival time is."""
    kind = "mean"

    @property
    def events(self) -> tuple[Event, ...]:
        """A delta would move values past `up_to`, so a restricted mean is swept by the odds of lasting that long."""
        return () if self.up_to is None else (Comparison(self.variable, "above", self.up_to),)

    @property
    def measured(self) -> tuple[AnyVariable, ...]:
        return (self.variable,)

    @property
    def range(self) -> Range:
        if isinstance(self.variable, Numeric):
            ends = [self.variable.low, self.variable.high]
        else:
            ends = list(label_numbers(self.variable.labels) or ())
        least, most = min(ends), max(ends)
        if self.up_to is not None:
            least, most = min(least, self.up_to), min(most, self.up_to)
        return Range("this mean", least, most)

    @property
    def scale(self) -> str:
        return f"mean {self._averaged}"

    def words(self, among: str) -> str:
        return f"mean({self._averaged}{among})"

    @property
    def _averaged(self) -> str:
        name = self.variable.name
        return name if self.up_to is None else f"{name} up to {number_in_words(self.up_to)}"

    def values(self, points: Points) -> Values:
        if isinstance(self.variable, Numeric):
            values = _of_number(self.variable, points.positions[self.variable])
        else:
            numbers = label_numbers(self.variable.labels)
            assert numbers is not None
            numerators, scale = over_common(numbers)
            values = Values(numerators[codes_at(self.variable, points)], scale, min(numbers), max(numbers))
        return values if self.up_to is None else _capped(values, self.up_to)


def _of_number(variable: Numeric, positions: Positions) -> Values:
    stand_in = positions.beyond * INFINITE_FACTOR
    numerators = positions.numerators
    for sign in (-1, 1):
        infinite = positions.key == sign * positions.beyond
        if infinite.any():
            numerators = np.where(infinite, filled(1, sign * stand_in), numerators)
    least = variable.low if isinstance(variable.low, Fraction) else Fraction(-stand_in, positions.scale)
    most = variable.high if isinstance(variable.high, Fraction) else Fraction(stand_in, positions.scale)
    return Values(numerators, positions.scale, least, most)


def _capped(values: Values, cap: Fraction) -> Values:
    assert isinstance(values.denominator, int)
    scaled_cap = cap * values.denominator
    numerator = np.minimum(times(values.numerator, scaled_cap.denominator), filled(1, scaled_cap.numerator))
    scale = values.denominator * scaled_cap.denominator
    return Values(numerator, scale, min(values.least, cap), min(values.most, cap))
