"""The confidence limit of one end of one side. `side_limit` chooses the method."""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

from safeprob_cli.claims.sampling.averages import Average, Averaged
from safeprob_cli.claims.sampling.design import MARKEDLY_FEWER
from safeprob_cli.claims.sampling.extra_case import bootstrap_margin
from safeprob_cli.claims.sampling.linearise import Linearised
from safeprob_cli.errors import UndecidedError
from safeprob_cli.numerics.beta import lower_quantile, upper_quantile

EXACT_BINOMIAL, KORN_GRAUBARD, GAFFKE = "exact binomial", "Korn-Graubard", "Gaffke"
LINEARISED, STUDENT = "Taylor linearisation", "Student's t"

_FEW_UNITS = 10
"""With fewer units than this that lean outwards, the sample says too little on their design effect."""
_FEW_CASES = 10
"""So few cases, or so few off the mode, do not show a number's tails. In a large sample, half as many do."""
_FAR_BEYOND = 1.5
"""A margin of this many times that of the t limit is put down to the declared ends."""
_LARGE_SAMPLE, _MOST_FOR_SKEW = 50, 0.2
"""From this many independent cases on, skewness widens a t limit by at most this share."""


class Limit(NamedTuple):
    value: float
    method: str
    bound: Linearised | None = None
    """What it widens. None where nothing is known, and the limit is the end of the range."""
    variance: float = 0.0
    """Of the bound, with any allowance for what the sample may have missed."""
    degrees_of_freedom: float | None = None
    effective_size: float | None = None
    driven_by_ends: bool = False
    """Whether it lies far beyond the t limit, because a case could have a label at the end of the range."""
    sparse_clusters: bool = False
    """Whether each cluster counted as one case."""
    is_student: bool = False
    widening: float = 0.0
    """The share of the textbook's margin that was added to a t limit."""
    skewness: float = 0.0
    """Of the values behind a t limit, outwards. It is 0 where gaps at an end cause it."""


class _Error(NamedTuple):
    """Of a bound, under the design."""

    variance: float
    design_effect: float
    """Of the clusters and strata: the variance over that of independent cases with the same weights."""
    third_moment: float
    effective_size: float
    is_sparse: bool


def side_limit(average: Average, bound: Linearised, tail: float) -> Limit:
    """What the population's bound passes with a chance of at most `tail`."""
    if average.of is Averaged.F1:
        return _f1_limit(average, bound, tail)
    error = _error_of(bound)
    if average.of is Averaged.EVENT and bound.is_plain:
        return _proportion_limit(bound, error, tail)
    if average.of is Averaged.NUMBER:
        return _number_limit(average, bound, error, tail)
    return bounded_limit(bound, average.least, average.most, tail, is_mean=average.of is not Averaged.EVENT)


def _number_limit(average: Average, bound: Linearised, error: _Error, tail: float) -> Limit:
    """A t limit if the sample shows the shape of the values, and else one that allows for the whole range."""
    cases, sign = bound.domain.cases, bound.sign
    if not _varies(bound, error):
        return bounded_limit(bound, average.least, average.most, tail, is_mean=True)
    limit = student_limit(bound, tail)
    limit = limit._replace(value=min(max(limit.value, average.least), average.most))
    is_lumped = bound.off_mode < min(_FEW_CASES if cases < _LARGE_SAMPLE else _FEW_CASES / 2, cases / 2)
    if not is_lumped and (cases >= _FEW_CASES or math.isinf(average.end(sign))):
        return limit
    bounded = bounded_limit(bound, average.least, average.most, tail, is_mean=True)
    return bounded._replace(value=sign * max(sign * bounded.value, sign * limit.value))


def _error_of(bound: Linearised) -> _Error:
    sample, influence, domain = bound.sample, bound.influence, bound.domain
    variance = independent = float(sample.squared_weight @ (influence * influence))
    if sample.is_complex:
        variance = max(sample.covariance(influence[None]).item(), 0.0) * domain.inflation
    size = domain.cases
    if variance and bound.simple_variance:
        size = min(size, bound.simple_variance / variance)
    if not sample.is_complex:
        return _Error(variance, 1.0, sample.third_moment(influence), size, False)
    effect = variance / independent if independent else 1.0
    leaning = sample.units_in(influence > 1e-9 * np.abs(influence).max())
    is_sparse = leaning < min(_FEW_UNITS, domain.units / 2) or domain.degrees_of_freedom < 1
    return _Error(variance, effect, sample.third_moment(influence) * effect**2, size, is_sparse)


def _varies(bound: Linearised, error: _Error) -> bool:
    """Whether the sample gives a standard error at all."""
    return bound.domain.degrees_of_freedom >= 1 and math.sqrt(error.variance) > 1e-13 * abs(bound.value)


def _t_quantile(degrees_of_freedom: float, tail: float) -> float:
    return -float(stdtrit(max(degrees_of_freedom, 1.0), tail))


def _freedom_factor(bound: Linearised, tail: float) -> float:
    """How much a variance counts for more because few units estimate it (Korn and Graubard 1998, equation 2.2)."""
    domain = bound.domain
    return (_t_quantile(domain.degrees_of_freedom, tail) / _t_quantile(domain.cases - 1, tail)) ** 2


def _proportion_limit(bound: Linearised, error: _Error, tail: float) -> Limit:
    """Clopper and Pearson (1934), under a design at Korn and Graubard's (1998) effective size.

    The bound is k / (k + m) for two sets of whole reports, so that k is binomial given k + m.
    """
    domain, share = bound.domain, min(max(bound.value, 0.0), 1.0)
    size = domain.cases
    if bound.sample.is_complex:
        if error.variance and 0 < share < 1:
            size = min(size, share * (1 - share) / error.variance / _freedom_factor(bound, tail))
        else:
            size /= _freedom_factor(bound, tail)
        if error.is_sparse:
            size = min(size, domain.effective_units)
    hits, misses = size * share, size * (1 - share)
    value = upper_quantile(hits + 1, misses, tail) if bound.sign > 0 else lower_quantile(hits, misses + 1, tail)
    variance = max(error.variance, share * (1 - share) / error.effective_size) + bound.extra_case**2
    method = KORN_GRAUBARD if bound.sample.is_complex else EXACT_BINOMIAL
    return _described(Limit(value, method, bound, variance), error)


def _described(limit: Limit, error: _Error) -> Limit:
    """With what the report says of its design."""
    assert limit.bound is not None
    sample, domain = limit.bound.sample, limit.bound.domain
    return limit._replace(
        degrees_of_freedom=domain.degrees_of_freedom if sample.is_complex else None,
        effective_size=min(error.effective_size, domain.effective_units) if error.is_sparse else error.effective_size,
        sparse_clusters=error.is_sparse and domain.effective_units < MARKEDLY_FEWER * domain.effective_cases,
    )


def _f1_limit(average: Average, bound: Linearised, tail: float) -> Limit:
    """F1 is 2J / (1 + J), where J is the share of true positives among the cases that are predicted or actual."""
    share = bound.rescaled(bound.value / (2 - bound.value), 2 / (2 - bound.value) ** 2)
    limit = side_limit(average._replace(of=Averaged.EVENT), share, tail)
    variance = limit.variance * (2 - bound.value) ** 4 / 4
    return limit._replace(value=2 * limit.value / (1 + limit.value), bound=bound, variance=variance)


def _extra_heavy_case(bound: Linearised) -> float:
    """How far one more case like the worst would move the bound, where heavy cases lean outwards; and else 0.

    A sample that happens to lack them understates both the bound and its error (Fay and Feuer 1997).
    """
    sample, domain = bound.sample, bound.domain
    if sample.is_clustered or domain.effective_cases > MARKEDLY_FEWER * domain.cases:
        return 0.0
    by_case = sample.typical_weight * bound.influence
    lean = (sample.typical_weight - domain.typical_weight) * by_case
    is_informative = sample.squared_weight @ bound.influence > math.sqrt(sample.cases @ lean**2)
    return float(by_case.max()) if is_informative else 0.0


def student_limit(bound: Linearised, tail: float, degrees_of_freedom: float | None = None) -> Limit:
    """The t limit, widened for a case that the sample may lack, and by Johnson's (1978) term for skewness."""
    error, domain, extra = _error_of(bound), bound.domain, max(bound.extra_gap, _extra_heavy_case(bound))
    if domain.degrees_of_freedom < 1:
        raise UndecidedError("its cases are too few, or lie in too few clusters, to give a standard error")
    if degrees_of_freedom is None:
        degrees_of_freedom = domain.degrees_of_freedom
    variance = error.variance if bound.sample.is_complex else error.variance * domain.cases / (domain.cases - 1)
    variance += extra**2
    quantile = _t_quantile(degrees_of_freedom, tail)
    skewness = (error.third_moment + extra**3) / variance**1.5 if variance else 0.0
    for_skew = max(skewness * (2 * float(ndtri(tail)) ** 2 + 1) / 6, 0.0)
    if domain.cases >= _LARGE_SAMPLE and not (extra or bound.shortfall or bound.sample.is_complex):
        for_skew = min(for_skew, _MOST_FOR_SKEW * quantile)
    margin = bound.shortfall + extra + (quantile + for_skew) * math.sqrt(variance)
    method = LINEARISED if bound.sample.is_complex else STUDENT
    limit = Limit(bound.value + bound.sign * margin, method, bound, variance, degrees_of_freedom, error.effective_size)
    textbook = quantile * math.sqrt(max(variance - extra**2, 0.0))
    return limit._replace(
        is_student=True,
        widening=(margin - bound.shortfall) / textbook - 1 if textbook else 0.0,
        skewness=0.0 if extra else skewness * math.sqrt(error.effective_size),
    )


def bounded_limit(bound: Linearised, least: float, most: float, tail: float, is_mean: bool = False) -> Limit:
    """For values within a range, allowing for a case at its end that the sample missed. A design scales each case."""
    error, domain = _error_of(bound), bound.domain
    is_gaffke = bound.is_plain and not bound.sample.is_complex and math.isfinite(most - least)
    ahead = most - bound.value if bound.sign > 0 else bound.value - least
    end = _described(Limit(most if bound.sign > 0 else least, GAFFKE if is_gaffke else LINEARISED, bound), error)
    if ahead <= 0 or math.isinf(bound.extra_case):
        return end

    effect = error.design_effect * _freedom_factor(bound, tail)
    if error.is_sparse:
        effect = max(effect, domain.effective_cases / domain.effective_units)
    variance = effect * float(bound.sample.squared_weight @ bound.influence**2)
    third = effect**2 * bound.sample.third_moment(bound.influence)
    extra = bound.extra_case * max(effect, 1.0)
    margin = bootstrap_margin(variance, third, extra, ahead, tail) + bound.shortfall
    usual = _t_quantile(domain.cases - 1, tail) * math.sqrt(variance) + bound.shortfall
    return end._replace(
        value=bound.value + bound.sign * margin if margin < ahead else end.value,
        variance=error.variance + extra**2,
        driven_by_ends=is_mean and min(margin, ahead) > _FAR_BEYOND * usual,
    )
