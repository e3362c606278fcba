"""A bound as a smooth function of the reports' weights: its value, and how far each report moves it.

By the envelope theorem the gaps may keep the completion that gives the bound. Constraints enter through their
multipliers, and the baseline of `bias` through its own fit.
"""

import itertools
import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from scipy.special import ndtri

from safeprob_cli.claims.design.simple import Domain
from safeprob_cli.claims.estimands.side import Side
from safeprob_cli.claims.intervals.constraints import Constraint
from safeprob_cli.claims.intervals.gaps import Gaps
from safeprob_cli.claims.intervals.imputation_error import ImputationError
from safeprob_cli.claims.intervals.limit import Average, Limit, Linearised
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.sampling import MAX_COMPLETION_STEPS
from safeprob_cli.model.evaluation import holds
from safeprob_cli.model.problem import ANY_TASK
from safeprob_cli.numerics.indexing import float_sums
from safeprob_cli.numerics.ratios import Floats, quotients

if TYPE_CHECKING:
    from safeprob_cli.claims.intervals.program import CompletionProgram

_CLOSE = 1e-12
_JUST_PAST = 1e-14


class Gradient(NamedTuple):
    """Of a bound in the masses of the cells, outwards."""

    gain: Floats
    counts: Floats
    """The factor of each cell's value in its gain, which is 0 for the cases that are not given."""
    reach: float
    """No case that the spec allows gains more."""


class Optimum(NamedTuple):
    aim: Floats
    """The function that is greatest here."""
    completion: Floats
    multipliers: Floats
    """What the total of the aim would win if each constraint allowed its own total one more unit."""


class Completions:
    """The completions of some gaps that one `bias` and the constraints allow."""

    def __init__(
        self,
        gaps: Gaps,
        imputation: ImputationError | None,
        constraints: Sequence[Constraint],
        bias: float,
        light_tails: bool,
    ) -> None:
        """`imputation` is None unless the odds are estimated."""
        self.gaps, self.bias, self.light_tails = gaps, bias, light_tails
        self.average = gaps.average
        self._imputation, self._constraints = imputation, constraints
        self._program: CompletionProgram | None = None
        if constraints:
            from safeprob_cli.claims.intervals import program

            self._program = program.CompletionProgram(gaps, constraints, bias)

    def is_fitted(self, function: Floats) -> bool:
        """Whether the function's total depends on the baseline."""
        return self._imputation is not None and self.gaps.varies(function)

    def extreme(self, average: Average, sign: int) -> Linearised | None:
        """The greatest (sign 1) or least (-1) value. None if it is reached where no case is among those given.

        Dinkelbach's (1967) iteration. It aims just past its value, so that ties go to the fewest cases.
        """
        gaps, numerator, denominator = self.gaps, average.numerator, average.denominator
        is_fixed, largest = not gaps.varies(denominator), float(np.abs(numerator).max())
        step = 0.0 if is_fixed else _JUST_PAST * (largest or 1.0)
        value = 0.0 if is_fixed else -sign * (2 * largest + 2 * step)
        for count in itertools.count():
            optimum = self.best(sign * (numerator - (value + sign * step) * denominator))
            size = gaps.weighted_sum(denominator, optimum.completion)
            if size <= _CLOSE * gaps.weighted_sum(denominator, np.ones(len(gaps.cells))):
                return None
            previous, value = value, gaps.weighted_sum(numerator, optimum.completion) / size
            if is_fixed or (count and sign * (value - previous) <= step):
                break
            if count == MAX_COMPLETION_STEPS:
                raise UndecidedError("the bound behind its confidence limits did not settle")
        gradient = Gradient(
            sign * (numerator - value * denominator), sign * denominator, sign * (average.end(sign) - value)
        )
        return self.linearise(gradient, optimum)._replace(sign=sign).rescaled(value, 1 / size)

    def excess(self, average: Average, ratio: float, sign: int) -> Linearised:
        """The greatest total of sign * (numerator - ratio * denominator)."""
        gain = sign * (average.numerator - ratio * average.denominator)
        optimum = self.best(gain)
        total = self.gaps.weighted_sum(gain, optimum.completion)
        mean = total / self.gaps.design.weight.sum()
        gradient = Gradient(gain - mean, sign * average.denominator, sign * (average.end(sign) - ratio) - mean)
        return self.linearise(gradient, optimum)._replace(value=total)

    def best(self, aim: Floats) -> Optimum:
        """The completion under which a function's total is greatest."""
        if self._program is None:
            return Optimum(aim, self.gaps.best_completion(aim, self.bias), np.zeros(0))
        return Optimum(aim, *self._program.maximize(aim))

    def linearise(self, gradient: Gradient, optimum: Optimum) -> Linearised:
        """The total of a gain, which is 0, at the optimum that was found last."""
        gaps, design, completion = self.gaps, self.gaps.design, optimum.completion
        gain, counts, reach = gradient
        members = (gaps.by_report(np.abs(counts), completion) > _CLOSE * np.abs(counts).max()) & (design.weight > 0)
        if not members.any() and self._imputation is None:
            raise UndecidedError("its two sides can be the very same cases, which leaves no sampling error to estimate")
        domain = design.domain(members if members.any() else design.weight > 0)
        is_plain, size = self._program is None and not gaps.is_bound.any(), domain.weight
        if not is_plain:
            domain = self._seen_cases(counts, optimum) or domain
        off_mode = _off_mode(gaps.by_report(gain, completion)[domain.reports], design.cases[domain.reports])
        simple_variance, finite_sample_bias = size * gaps.weighted_sum(gain * gain, completion), 0.0
        if self._program is not None:
            slopes = np.array([constraint.slope(gaps, completion) for constraint in self._constraints])
            covariance = design.covariance(np.array([self._influence(slope, completion) for slope in slopes]))
            finite_sample_bias = self._program.finite_sample_bias(optimum.aim, optimum.multipliers, covariance)
            gain = gain - optimum.multipliers @ slopes
            pulls = zip(self._constraints, optimum.multipliers.tolist(), strict=True)
            reach += max(constraint.unseen_reach(gaps, completion, multiplier) for constraint, multiplier in pulls)

        influence, extra_case = gaps.by_report(gain, completion), domain.typical_weight * reach
        if self._imputation is not None:
            imputed = self._imputation.error(gain, completion, self.bias, self.light_tails)
            influence += imputed.influence
            extra_case += imputed.extra_case
            finite_sample_bias += imputed.finite_sample_bias
        return Linearised(
            value=0.0,
            sign=1,
            influence=influence,
            design=design,
            domain=domain,
            simple_variance=simple_variance,
            extra_case=extra_case,
            finite_sample_bias=finite_sample_bias,
            off_mode=off_mode,
            is_plain=is_plain,
        )

    def _seen_cases(self, counts: Floats, optimum: Optimum) -> Domain | None:
        """The cases that were seen, which alone give degrees of freedom where they also fill the gaps; None if none.

        For a t limit, a few cases that stand for many gaps count as few, however many others there are.
        """
        gaps, design = self.gaps, self.gaps.design
        for multiplier, constraint in zip(optimum.multipliers.tolist(), self._constraints, strict=True):
            for term in constraint.terms if multiplier else ():
                if not (self.light_tails and term.average.is_share):
                    counts = counts - multiplier * term.factor * term.average.denominator
        is_seen, carried = gaps.settled_weight > 0, gaps.by_report(counts, optimum.completion)
        if self._imputation is not None:
            is_seen |= self._imputation.is_donor
            carried += self._imputation.carried(counts, optimum.completion)
        carried = np.abs(carried) * is_seen
        members = carried > _CLOSE * carried.max()
        if not members.any():
            return None
        domain = design.domain(members)
        if not self.light_tails:
            return domain
        share = min(round(design.carrying_units(carried) / design.carrying_units(1.0 * members), 9), 1.0)
        freedom = min(domain.degrees_of_freedom, domain.units * share - 1)
        return domain._replace(cases=domain.cases * share, weight=domain.weight * share, degrees_of_freedom=freedom)

    def _influence(self, function: Floats, completion: Floats) -> Floats:
        """Of each report on the function's total."""
        influence = self.gaps.by_report(function, completion)
        return influence if self._imputation is None else influence + self._imputation.influence(function, completion)


def _off_mode(values: Floats, cases: Floats) -> float:
    """How many cases differ from the mode. If they are fewer than 10, it is also the mode of the first 20 reports."""
    first, place = np.unique(values[:20], return_inverse=True)
    return float(cases @ (values != first[np.bincount(place, cases[:20]).argmax()]))


def allowing_for_classes(limit: Limit, side: Side, gaps: Gaps, slope: Floats, tail: float) -> Limit:
    """Widens a limit by the covariance, within classes, that the labelled cases show between the event and `slope`.

    That is what the event adds to the side's mean if all its cases are like those of each report. A baseline misses
    the covariance, as it gives all gaps in a class of scores the same odds. Its own sampling error counts too.
    """
    table, event, bound = gaps.table, side.quantity.shifted_event, limit.bound
    if table.baseline is None or event is None or bound is None or not gaps.is_bound.any():
        return limit
    of_cell, first = table.baseline.stratum, table.starts_report
    joined = np.arange(of_cell.max() + 1)  # A class has a stratum for each label, and its gaps span them.
    joined[of_cell[gaps.cells]] = gaps.at_cells(of_cell[gaps.cells[gaps.starts]])
    stratum, label = joined[of_cell[first]], holds(event, table.points)[first].astype(np.float64)
    weight = gaps.design.weight * (side.ratio.denominator[ANY_TASK][first] > 0)
    labelled, filled = weight * (table.sizes == 1), gaps.reports[gaps.total(gaps.odds) > 0]

    def class_mean(values: Floats) -> Floats:
        return quotients(float_sums(labelled * values, stratum), float_sums(labelled, stratum))[stratum]

    product = (label - class_mean(label)) * (slope - class_mean(slope))
    gaps_in_class = float_sums(weight[filled], stratum[filled], int(stratum.max()) + 1)
    carried = quotients(gaps_in_class, float_sums(labelled, stratum))[stratum] / (weight.sum() or 1)
    variance = float((gaps.design.squared_weight * (labelled > 0)) @ (carried * (product - class_mean(product))) ** 2)
    margin = abs(float(limit.value) - bound.value)
    for_error = math.hypot(margin, ndtri(tail) * math.sqrt(variance)) - margin if margin < math.inf else 0.0
    missed = max(bound.sign * float(labelled @ (carried * product)) + for_error, 0.0)
    bound = bound._replace(finite_sample_bias=bound.finite_sample_bias + missed)
    return limit._replace(value=limit.value + bound.sign * missed, bound=bound)
