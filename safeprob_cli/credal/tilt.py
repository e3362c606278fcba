"""What `bias` allows within one report, and the tilt that makes a mean extreme.

A cell with baseline odds w > 0 is *bound*: its mass lies between t * w and bias * t * w, for one scale t in each
report. The mean of a gain is then greatest where the odds of all values above that mean are multiplied by the bias,
as in Rosenbaum's sensitivity model. So one sort serves every bias.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from safeprob_cli.numerics.indexing import distinct, first_true, pairs, starts_run
from safeprob_cli.numerics.lp.polytope import Row
from safeprob_cli.numerics.ratios import Exact, Indices, Mask, Ratios, integers, plus, summable, sums, times


def bias_rows(outcomes: Sequence[tuple[Sequence[int], Fraction]], scale: int, bias: Fraction) -> Iterator[Row]:
    """The linear constraints of one report. Each outcome is some columns with their odds, and `scale` is t's column."""
    for columns, odds in outcomes:
        mass = dict.fromkeys(columns, Fraction(1))
        if bias == 1:
            yield Row(mass | {scale: -odds}, 0, 0)
        else:
            yield Row(mass | {scale: -odds}, 0, None)
            yield Row(mass | {scale: -bias * odds}, None, 0)


def tilted_share(here: Exact, elsewhere: Exact, factor: Fraction) -> Ratios:
    """factor * here / (factor * here + elsewhere), for each pair of odds."""
    part = times(here, factor.numerator)
    return Ratios(part, plus(part, times(elsewhere, factor.denominator)))


class Tilts:
    """The bound cells of some reports, merged by gain and sorted, with cumulative sums of their odds and gains.

    Gains and odds are both exact, or both floats.
    """

    def __init__(self, report: Indices, gain: Exact, odds: Exact) -> None:
        levels, rank = distinct(gain)
        level_report, level, self._place = pairs(report, rank)
        self._odds, self._gain = odds, levels[level]
        self._levels, self._key = levels, level_report * len(levels) + level
        self._start = np.flatnonzero(starts_run(level_report))
        self._end = np.append(self._start[1:], len(level))[: len(self._start)]
        self.report = level_report[self._start]
        """Those that have a bound cell, in order. Results have an entry for each."""
        weight = sums(odds, self._place, len(level))
        self._weight_before = np.append(0, np.cumsum(summable(weight)))
        self._gain_before = np.append(0, np.cumsum(summable(times(weight, self._gain))))

    def extreme_means(self, bias: Fraction, sign: int) -> Ratios:
        """Each report's greatest (sign 1) or least (-1) mean gain."""
        return Ratios(*self._totals(self._cuts(bias**sign), bias**sign))

    def tilted_odds(self, bias: Fraction) -> Exact:
        """The odds of the cells, in their given order, under which each report's mean gain is greatest."""
        is_raised = self._place >= np.repeat(self._cuts(bias), self._end - self._start)[self._place]
        factors = integers([bias.denominator, bias.numerator])
        if self._odds.dtype == np.float64:
            factors = np.array([1 / float(bias), 1.0])
        return times(self._odds, factors[is_raised.astype(np.int64)])

    def extreme_shares(self, gain: int, bias: Fraction, sign: int) -> Ratios:
        """Each report's greatest (sign 1) or least (-1) share of the values up to `gain`."""
        level = np.searchsorted(self._levels, gain, side="right")
        cut = np.searchsorted(self._key, self.report * len(self._levels) + level)
        before = self._weight_before
        return tilted_share(before[cut] - before[self._start], before[self._end] - before[cut], bias**sign)

    def _cuts(self, factor: Fraction) -> Indices:
        """Each report's first value that is not below the mean which multiplying the odds from there on gives."""

        def is_past_cut(place: Indices) -> Mask:
            gained, size = self._totals(place, factor)
            return np.asarray(times(self._gain[place], size) >= gained)

        return first_true(is_past_cut, self._start, self._end - 1)

    def _totals(self, cut: Indices, factor: Fraction) -> tuple[Exact, Exact]:
        """Each report's total gain and weight, with the odds from its cut on multiplied by the factor."""

        def tilted(before: Exact) -> Exact:
            below, rest = before[cut] - before[self._start], before[self._end] - before[cut]
            return plus(times(below, factor.denominator), times(rest, factor.numerator))

        return tilted(self._gain_before), tilted(self._weight_before)
