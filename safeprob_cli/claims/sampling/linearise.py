"""A bound as a smooth function of the reports' weights: its value, and how far each report moves it.

By the envelope theorem the gaps may keep the filling that gives the bound. Constraints enter through their
multipliers, and the baseline of `bias` through its own fit.
"""

import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from safeprob_cli.claims.sampling.averages import Average, Averaged
from safeprob_cli.claims.sampling.baseline_error import BaselineError
from safeprob_cli.claims.sampling.design import Domain, SimpleSample
from safeprob_cli.claims.sampling.gaps import Gaps
from safeprob_cli.errors import UndecidedError
from safeprob_cli.numerics.ratios import Floats

if TYPE_CHECKING:
    from safeprob_cli.claims.sampling.constraints import Constraint
    from safeprob_cli.claims.sampling.program import FillingProgram, Optimum

_CLOSE = 1e-12
_JUST_PAST = 1e-14
_MOST_STEPS = 100


class Linearised(NamedTuple):
    """One end of a bound. All but `value` is measured outwards, so that more is always worse."""

    value: float
    sign: int
    """1 for the upper end and -1 for the lower."""
    influence: Floats
    """Of a unit of weight in each report."""
    sample: SimpleSample
    domain: Domain
    simple_variance: float
    """What its variance would be in a simple random sample of one case, with the gaps filled in."""
    extra_case: float
    """How far one more case could move it, to first order, if that case can be anything that the spec declares."""
    extra_gap: float
    """The same if it is like a case of the sample with a gap that nothing limits."""
    shortfall: float
    """By how much it is expected to fall short of the population's."""
    is_plain: bool
    """Whether each report counts at its own extreme, with no baseline or constraint."""

    def rescaled(self, value: float, slope: float) -> "Linearised":
        """For a rising function of the bound, which has this value and slope."""
        return self._replace(
            value=value,
            influence=self.influence * slope,
            simple_variance=self.simple_variance * slope**2,
            extra_case=self.extra_case * slope,
            extra_gap=self.extra_gap * slope,
            shortfall=self.shortfall * slope,
        )


class Fillings:
    """The fillings of some gaps that one `bias` and the constraints allow."""

    def __init__(
        self, gaps: Gaps, baseline: BaselineError | None, constraints: Sequence["Constraint"], bias: float
    ) -> None:
        """`baseline` is None unless the odds are estimated."""
        self.gaps, self._baseline, self._constraints, self.bias = gaps, baseline, constraints, bias
        self._program: FillingProgram | None = None
        if constraints and len(gaps.cells):
            from safeprob_cli.claims.sampling import program

            self._program = program.FillingProgram(gaps, constraints, bias)

    def extreme(self, average: Average, sign: int) -> Linearised | None:
        """The greatest (sign 1) or least (-1) value. None if it is reached where no case is among those given.

        Dinkelbach's (1967) iteration. It aims just past its value, so that ties go to the fewest cases.
        """
        gaps, (numerator, denominator) = self.gaps, average[:2]
        given = gaps.in_gaps(denominator)
        is_fixed = bool((given == gaps.at_cells(given[gaps.starts])).all())
        is_number = average.of is Averaged.NUMBER
        largest = float(np.abs(numerator).max())
        step = 0.0 if is_fixed else _JUST_PAST * (largest or 1.0)
        value = 0.0 if is_fixed else -sign * (largest + 2 * step)
        for count in itertools.count():
            gain = sign * (numerator - (value + sign * step) * denominator)
            filling, optimum = self._best(gain)
            size = gaps.weighted_sum(denominator, filling)
            if size <= _CLOSE * gaps.weighted_sum(denominator, np.ones(len(filling))):
                return None
            previous, value = value, gaps.weighted_sum(numerator, filling) / size
            if is_fixed or (count and sign * (value - previous) <= step):
                break
            if count == _MOST_STEPS:
                raise UndecidedError("the bound behind its confidence limits did not settle")
        reach = sign * (average.end(sign) - value) * (2 if average.of is Averaged.F1 and sign > 0 else 1)
        centred = sign * (numerator - value * denominator)
        found = self._linearise(centred, gain, denominator, filling, optimum, reach, counts_labels=not is_number)
        return found._replace(sign=sign).rescaled(value, 1 / size)

    def at_optimum(self, gain: Floats, given: Floats, reach: float, counts_labels: bool) -> Linearised:
        """For a smooth function of the cells' masses, from its gradient `gain` where it is greatest."""
        return self._linearise(gain, gain, given, *self._best(gain), reach, counts_labels)

    def _best(self, gain: Floats) -> tuple[Floats, "Optimum | None"]:
        if self._program is None:
            return self.gaps.best_filling(gain, self.bias), None
        optimum = self._program.maximize(gain)
        return optimum.filling, optimum

    def _linearise(
        self,
        gain: Floats,
        aim: Floats,
        given: Floats,
        filling: Floats,
        optimum: "Optimum | None",
        reach: float,
        counts_labels: bool,
    ) -> Linearised:
        """Of the total of `gain`, which is 0. The filling is best for `aim`, and no case gains more than `reach`."""
        gaps, sample = self.gaps, self.gaps.sample
        domain = sample.domain(gaps.by_report(given, filling) > _CLOSE)
        simple_variance, shortfall = domain.weight * gaps.weighted_sum(gain * gain, filling), 0.0
        if optimum is not None:
            assert self._program is not None
            slopes = np.array([self._slope(constraint, filling) for constraint in self._constraints])
            covariance = sample.covariance(np.array([self._influence(slope, filling) for slope in slopes]))
            shortfall = self._program.shortfall(aim, optimum, covariance)
            gain = gain - optimum.multipliers @ slopes
            reach += self._unseen_reach(optimum.multipliers, filling)

        influence = self._influence(gain, filling)
        extra_case = domain.typical_weight * reach
        if self._baseline is not None:
            shortfall += self._baseline.shortfall(gain, filling) if self.bias > 1 else 0
            if counts_labels:
                extra_case += self._baseline.extra_case(gain, filling, self.bias, domain.typical_weight)
        if optimum is not None:
            extra_case = max(extra_case, domain.typical_weight * float(influence.max()))
        is_unlimited = gaps.total(filling * gaps.is_free) > _CLOSE
        extra_gap = domain.typical_weight * float(influence[gaps.reports[is_unlimited]].max(initial=0))
        is_plain = optimum is None and not gaps.is_bound.any()
        return Linearised(
            0.0, 1, influence, sample, domain, simple_variance, extra_case, extra_gap, shortfall, is_plain
        )

    def _influence(self, function: Floats, filling: Floats) -> Floats:
        """Of each report on the function's total."""
        influence = self.gaps.by_report(function, filling)
        if self._baseline is not None:
            influence += self._baseline.influence(function, filling)
        return influence

    def _mean(self, average: Average, filling: Floats) -> float:
        size = self.gaps.weighted_sum(average.denominator, filling)
        return self.gaps.weighted_sum(average.numerator, filling) / size if size else 0.0

    def _slope(self, constraint: "Constraint", filling: Floats) -> Floats:
        """What a case in each cell does to the constraint. Cases like those of the sample do nothing on average."""
        slope = constraint.function
        for factor, average, is_sampled in constraint.terms:
            if is_sampled:
                slope = slope - factor * self._mean(average, filling) * average.denominator
        return np.asarray(slope - self.gaps.weighted_sum(slope, filling) / self.gaps.sample.weight.sum())

    def _unseen_reach(self, multipliers: Floats, filling: Floats) -> float:
        """The most that a case gains by loosening an assumption, if it has a label that its side has not shown."""
        reach = 0.0
        for multiplier, constraint in zip(multipliers.tolist(), self._constraints, strict=True):
            for factor, average, _ in constraint.terms if multiplier else ():
                end = average.end(1 if multiplier * factor < 0 else -1)
                if average.of is not Averaged.NUMBER and end not in average.numerator[average.denominator > 0]:
                    reach = max(reach, abs(multiplier * factor * (end - self._mean(average, filling))))
        return reach
