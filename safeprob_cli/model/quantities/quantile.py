"""`median` and `quantile`: the least value whose cumulative chance reaches a level."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from safeprob_cli.labels import Labels
from safeprob_cli.model.evaluation import codes_at, label_numbers
from safeprob_cli.model.events import AnyVariable, Numeric
from safeprob_cli.model.points import Points
from safeprob_cli.model.quantities.base import Quantity, Range, Values
from safeprob_cli.model.quantities.mean import Mean
from safeprob_cli.model.words import number_in_words


@dataclass(frozen=True)
class Quantile(Quantity):
    """Labels count in declared order."""

    variable: AnyVariable
    level: Fraction
    kind = "quantile"

    @property
    def measured(self) -> tuple[AnyVariable, ...]:
        return (self.variable,)

    @property
    def labels(self) -> Labels | None:
        if isinstance(self.variable, Numeric):
            return None
        numbers = label_numbers(self.variable.labels)
        are_rising_numbers = numbers is not None and numbers == sorted(set(numbers))
        return None if are_rising_numbers else self.variable.labels

    @property
    def range(self) -> Range:
        if self.labels is None:
            return Mean(self.variable).range._replace(name="this quantile")
        return Range("this quantile", Fraction(0), Fraction(len(self.labels) - 1))

    @property
    def scale(self) -> str:
        return self.variable.name

    def words(self, among: str) -> str:
        name = "median" if self.level == Fraction(1, 2) else f"quantile {number_in_words(self.level)}"
        return f"{name}({self.variable.name}{among})"

    def values(self, points: Points) -> Values:
        """The numerator over the denominator is the value to be ranked at each point."""
        if self.labels is None or isinstance(self.variable, Numeric):
            return Mean(self.variable).values(points)
        return Values(codes_at(self.variable, points).astype(np.int64), 1, Fraction(0), Fraction(len(self.labels) - 1))
