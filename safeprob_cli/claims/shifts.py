"""A claim at random, with the missing values of each side shifted: a pattern-mixture model (Little 1993).

Missing numbers are moved by a delta. The odds of an event among the cases with a gap are multiplied by an odds ratio.
"""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property

import numpy as np

from safeprob_cli.claims.bounds.counted import CountedClaim
from safeprob_cli.claims.bounds.lowered import LoweredClaim
from safeprob_cli.claims.bounds.span import Span
from safeprob_cli.claims.cells.source import ANYTHING
from safeprob_cli.claims.cells.table import CellTable
from safeprob_cli.claims.estimates import AtRandom
from safeprob_cli.claims.question import Question
from safeprob_cli.claims.result import Interval
from safeprob_cli.model.evaluation import holds, leaves_open
from safeprob_cli.model.problem import ANY_TASK, LinearRatio
from safeprob_cli.model.statements import Statement
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.ratios import Mask, as_float, filled, plus, times

Shifts = tuple[Fraction, ...]
"""One for each side of the claim. A case on both sides gets both."""


def shifted_cells(statement: Statement, table: CellTable) -> list[Mask]:
    """For each side: the cells of gaps at which the shifted event holds, or that leave the shifted number open."""
    event = statement.quantity.shifted_event
    if event is None:
        is_missing = leaves_open(statement.quantity.measured[:1], table.points)
    else:
        is_missing = table.varies(holds(event, table.points))[table.cell_report] & holds(event, table.points)
    return [is_missing & holds(side, table.points) & (table.weight > 0)[table.cell_report] for side in statement.sides]


class AtRandomQuestion(Question):
    """A claim under `bias: 1`, and nothing else that its spec assumes."""

    def __init__(self, stated: Question) -> None:
        super().__init__(stated.source, stated.statement, stated.shares)
        self._stated, self.bias, self.only_counts = stated, Fraction(1), True

    @cached_property
    def without_bias(self) -> Span:
        return self._on_counts_alone()

    @cached_property
    def under_bias(self) -> Span:
        return self._span_of(self.source.fitted_claims(self.statement, ()))

    @cached_property
    def _on_fewer_reports(self) -> Question | None:
        return None if self._stated.binned is self._stated else AtRandomQuestion(self._stated.binned)

    def declared_range(self) -> Interval:
        return ANYTHING


class ShiftedQuestion(AtRandomQuestion):
    """The same with all its readings shifted. The shifts count as known."""

    def __init__(self, unshifted: Question, shifts: Shifts) -> None:
        super().__init__(unshifted)
        self._shifts = shifts

    @cached_property
    def without_bias(self) -> Span:
        return Span(list(map(self._shifted, self._stated.without_bias.claims)))

    @cached_property
    def under_bias(self) -> Span:
        return self._span_of(list(map(self._shifted, self._stated.under_bias.claims)))

    @cached_property
    def _on_fewer_reports(self) -> Question | None:
        return None if self._stated.binned is self._stated else ShiftedQuestion(self._stated.binned, self._shifts)

    def deciding_interval(self) -> Interval | None:
        """The confidence limits if the spec has `confidence`, and else the bounds. None if there may be no case."""
        found = self.under_bias.bounds(self.bias)
        if found is None or self.under_bias.may_be_empty(self.bias):
            return None
        if self.spec.confidence is None:
            return found.interval
        from safeprob_cli.claims.intervals.confidence import QuestionLimits

        return QuestionLimits(self).interval().spanning(found.interval)

    def value(self) -> Number | None:
        """The at-random figure under the shifts; None where it is undefined."""
        claim = self.under_bias.claims[0]
        expectation = AtRandom(claim.table)
        value = claim.estimand.value(expectation)
        return (
            value
            if value is None or (expectation.exact and claim.estimand.exact) or not claim.estimand.is_linear
            else as_float(value)
        )

    def _shifted(self, claim: LoweredClaim) -> CountedClaim:
        table, estimand, cells = claim.table, claim.estimand, shifted_cells(self.statement, claim.table)
        if self.statement.quantity.shifted_event is None:
            estimand = estimand.changed(lambda side: _moved(side, cells, self._shifts))
        elif table.baseline is not None:
            fit, shift = table.baseline.fit, np.ones(table.points.size)
            for own, ratio in zip(cells, self._shifts, strict=True):
                fit = times(fit, np.where(own, filled(1, ratio.numerator), filled(1, ratio.denominator)))
                shift[own] *= as_float(ratio)
            table = replace(table, baseline=replace(table.baseline, fit=fit, shift=shift))
        shifted = CountedClaim(table, estimand)
        shifted.signs, shifted.is_flexible = claim.signs, claim.is_flexible
        return shifted


def _moved(side: LinearRatio, cells: Sequence[Mask], deltas: Shifts) -> LinearRatio:
    """A side with each delta added to its values at those cells."""
    least, most = side.least, side.most
    for own, delta in zip(cells, deltas, strict=True):
        moved = times(side.denominator[ANY_TASK], own)
        if moved.any():
            numerator, denominator = (times(gains[ANY_TASK], delta.denominator) for gains in side.functions)
            least, most = least + min(delta, Fraction(0)), most + max(delta, Fraction(0))
            side = LinearRatio(
                {ANY_TASK: plus(numerator, times(moved, delta.numerator))}, {ANY_TASK: denominator}, least, most
            )
    return side
