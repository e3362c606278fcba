"""A claim's at-random value when the missing values of each side are shifted: a pattern-mixture model (Little 1993).

A mean's missing values are moved by a delta. An event's odds among them are multiplied by an odds ratio.
"""

import copy
from dataclasses import replace
from fractions import Fraction

import numpy as np

from safeprob_cli.claims.cell_table import CellTable
from safeprob_cli.claims.estimates import AtRandom, estimate
from safeprob_cli.claims.lowered import CountedClaim
from safeprob_cli.claims.question import Question
from safeprob_cli.claims.values import claim_value
from safeprob_cli.errors import UndecidedError, refuse
from safeprob_cli.model.evaluation import holds, leaves_open
from safeprob_cli.model.events import Asked
from safeprob_cli.model.problem import ANY_TASK, LinearRatio
from safeprob_cli.model.statements import Mean, Paired, Probability, Quantity, measured_in
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.ratios import Exact, Mask, as_float, filled, plus, times

Shifts = tuple[Fraction, ...]
"""One for each side of the claim."""


class ShiftedClaim:
    """A claim at random, ready to be shifted.

    Raises InputError for a claim that has nothing to shift, and UndecidedError if it has no at-random value.
    """

    def __init__(self, question: Question) -> None:
        statement = self.statement = question.statement
        self.is_event = isinstance(statement.quantity, Probability)
        is_mean = isinstance(statement.quantity, Mean | Paired) and any(measured_in(statement.quantity))
        if not (self.is_event or is_mean):
            hint = "`safeprob check` gives its tipping point in terms of `bias`"
            raise refuse("a sweep needs a claim about an `event` or a `mean`", statement.path, hint, on_key=True)
        if not question.source.has_counts() or statement.mentions(Asked):
            raise refuse("a sweep needs `observed`, and a claim about what it holds", statement.path, on_key=True)
        self.lowered = CountedClaim(statement, question.source.fitted_table(statement, ()), ())
        self.at_random = estimate(question)
        if self.at_random.value is None:
            raise UndecidedError("the data do not determine the at-random values that a sweep starts from")

        table = self.lowered.table
        is_missing = _shifted_cells(statement.quantity, table)
        self.shifted: list[Mask] = [is_missing & holds(side, table.points) for side in statement.sides]
        """For each side, the cells that its shift moves."""
        if len(self.shifted) > 1 and (self.shifted[0] & self.shifted[1]).any():
            hint = "make the two sides exclude one another"
            raise refuse("a missing value on both sides cannot be shifted two ways", (*statement.path, "versus"), hint)

    @property
    def no_shift(self) -> Fraction:
        return Fraction(1 if self.is_event else 0)

    def at(self, shifts: Shifts) -> CountedClaim:
        """The claim whose at-random value is the shifted one."""
        lowered = copy.copy(self.lowered)
        if self.is_event:
            baseline = lowered.table.baseline
            assert baseline is not None
            lowered.table = replace(lowered.table, baseline=baseline._replace(fit=self._tilted(baseline.fit, shifts)))
            return lowered
        sides = list(map(_moved, lowered.claim.averages, self.shifted, shifts))
        lowered.claim = lowered.claim._replace(quantity=sides[0], versus=sides[1] if len(sides) > 1 else None)
        return lowered

    def value(self, shifts: Shifts) -> Number | None:
        """The claim's value under these shifts; None where it is undefined."""
        lowered = self.at(shifts)
        expectation = AtRandom(lowered.table)
        value = claim_value(self.statement, lowered.claim, expectation)
        return value if value is None or expectation.exact else as_float(value)

    def _tilted(self, fit: Exact, odds_ratios: Shifts) -> Exact:
        for cells, ratio in zip(self.shifted, odds_ratios, strict=True):
            fit = times(fit, np.where(cells, filled(1, ratio.numerator), filled(1, ratio.denominator)))
        return fit


def _shifted_cells(quantity: Quantity, table: CellTable) -> Mask:
    """The cells of gaps at which an event holds, or those that leave a mean's first variable open."""
    if isinstance(quantity, Probability):
        event = holds(quantity.event, table.points)
        is_missing = table.varies(event)[table.cell_report] & event
    else:
        is_missing = leaves_open([next(measured_in(quantity))], table.points)
    return np.asarray(is_missing & (table.weight > 0)[table.cell_report])


def _moved(side: LinearRatio, cells: Mask, delta: Fraction) -> LinearRatio:
    """A mean with `delta` added to its values at these cells."""
    numerator, denominator = (times(gains[ANY_TASK], delta.denominator) for gains in side.functions)
    added = times(times(side.denominator[ANY_TASK], cells), delta.numerator)
    return LinearRatio(
        {ANY_TASK: plus(numerator, added)},
        {ANY_TASK: denominator},
        side.least + min(delta, Fraction(0)),
        side.most + max(delta, Fraction(0)),
    )
