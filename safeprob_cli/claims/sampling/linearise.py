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
from safeprob_cli.limits.sampling import MAX_FILLING_STEPS
from safeprob_cli.numerics.ratios import Floats, Mask

if TYPE_CHECKING:
    from safeprob_cli.claims.sampling.constraints import Constraint
    from safeprob_cli.claims.sampling.program import BestFilling, FillingProgram

_CLOSE = 1e-12
_JUST_PAST = 1e-14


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
    off_mode: float
    """How many of the domain's cases do not have its commonest value. It may be overstated from 10 on."""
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


class Gradient(NamedTuple):
    """Of a bound in the masses of the cells, outwards."""

    gain: Floats
    counts: Floats
    """The factor of each cell's value in its gain, which is 0 for the cases that are not given."""
    reach: float
    """No case that the spec allows gains more."""
    of: Averaged


def _off_mode(values: Floats, cases: Floats) -> float:
    """If fewer than 10 cases differ from the mode, it is also that of the first 20 reports."""
    first, place = np.unique(values[:20], return_inverse=True)
    return float(cases @ (values != first[np.bincount(place, cases[:20]).argmax()]))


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
        gaps, numerator, denominator = self.gaps, average.numerator, average.denominator
        given = gaps.in_gaps(denominator)
        is_fixed = bool((given == gaps.at_cells(given[gaps.starts])).all())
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
            if count == MAX_FILLING_STEPS:
                raise UndecidedError("the bound behind its confidence limits did not settle")
        reach = sign * (average.end(sign) - value) * (2 if average.of is Averaged.F1 and sign > 0 else 1)
        centred = sign * (numerator - value * denominator)
        found = self._linearise(Gradient(centred, sign * denominator, reach, average.of), gain, filling, optimum)
        return found._replace(sign=sign).rescaled(value, 1 / size)

    def at_optimum(self, gradient: Gradient) -> Linearised:
        """For a smooth function of the cells' masses, from its gradient where it is greatest."""
        return self._linearise(gradient, gradient.gain, *self._best(gradient.gain))

    def _best(self, gain: Floats) -> tuple[Floats, "BestFilling | None"]:
        if self._program is None:
            return self.gaps.best_filling(gain, self.bias), None
        optimum = self._program.maximize(gain)
        return optimum.filling, optimum

    def _linearise(self, gradient: Gradient, aim: Floats, filling: Floats, optimum: "BestFilling | None") -> Linearised:
        """Of the total of the gain, which is 0. The filling is the best for `aim`."""
        gaps, sample, (gain, counts, reach, _) = self.gaps, self.gaps.sample, gradient
        is_plain = optimum is None and not gaps.is_bound.any()
        members = (gaps.by_report(np.abs(counts), filling) > _CLOSE * np.abs(counts).max()) & (sample.weight > 0)
        if not members.any():
            raise UndecidedError("its two sides can be the very same cases, which leaves no sampling error to estimate")
        domain = sample.domain(members)
        size = domain.weight
        if not is_plain:
            members, domain = self._evidence(gradient, filling, optimum) or (members, domain)
        off_mode = _off_mode(gaps.by_report(gain, filling)[members], sample.cases[members])
        simple_variance, shortfall = size * gaps.weighted_sum(gain * gain, filling), 0.0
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
            extra_case += self._baseline.extra_case(gain, filling, self.bias, domain.typical_weight)
        if optimum is not None:
            extra_case = max(extra_case, domain.typical_weight * float(influence.max()))
        is_unlimited = gaps.total(filling * gaps.is_free) > _CLOSE
        extra_gap = domain.typical_weight * float(influence[gaps.reports[is_unlimited]].max(initial=0))
        return Linearised(
            0.0, 1, influence, sample, domain, simple_variance, extra_case, extra_gap, shortfall, off_mode, is_plain
        )

    def _evidence(
        self, gradient: Gradient, filling: Floats, optimum: "BestFilling | None"
    ) -> tuple[Mask, Domain] | None:
        """The cases that were seen, which alone give degrees of freedom where they also fill the gaps; None if none.

        For a number, a few cases that stand for many gaps count as few, however many others there are.
        """
        gaps, sample, counts = self.gaps, self.gaps.sample, gradient.counts
        if optimum is not None:
            for multiplier, constraint in zip(optimum.multipliers.tolist(), self._constraints, strict=True):
                for factor, average, _ in constraint.terms:
                    if multiplier and average.of is gradient.of:
                        counts = counts - multiplier * factor * average.denominator
        is_seen, carried = gaps.settled_weight > 0, gaps.by_report(counts, filling)
        if self._baseline is not None:
            is_seen |= self._baseline.is_complete & (sample.weight > 0)
            carried += self._baseline.carried(counts, filling)
        carried = np.abs(carried) * is_seen
        members = carried > _CLOSE * carried.max()
        if not members.any():
            return None
        domain = sample.domain(members)
        if gradient.of is not Averaged.NUMBER:
            return members, domain
        share = min(round(sample.carrying_units(carried) / sample.carrying_units(1.0 * members), 9), 1.0)
        freedom = min(domain.degrees_of_freedom, domain.units * share - 1)
        return members, domain._replace(cases=domain.cases * share, degrees_of_freedom=freedom)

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
