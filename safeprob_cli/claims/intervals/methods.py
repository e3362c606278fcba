"""The confidence limit of a ratio of linear functions. Its bound chooses the method."""

import math
from functools import cache

import numpy as np
from scipy.special import ndtri

from safeprob_cli.claims.design.complex import MARKEDLY_FEWER
from safeprob_cli.claims.intervals.completions import Completions
from safeprob_cli.claims.intervals.gaffke import gaffke_margin
from safeprob_cli.claims.intervals.limit import Average, Limit, Linearised
from safeprob_cli.claims.intervals.spread import Spread, spread_of, t_quantile
from safeprob_cli.claims.search import last_positive
from safeprob_cli.numerics.beta import lower_quantile, upper_quantile
from safeprob_cli.numerics.ratios import quotients

EXACT_BINOMIAL, KORN_GRAUBARD, GAFFKE = "exact binomial", "Korn-Graubard", "Gaffke"
LINEARISED, STUDENT = "Taylor linearisation", "Student's t"

_FEW_CASES = 10
"""With fewer than this off the commonest value, and under a third of all, a sample is nearly all one value."""
_MOST_SKEWNESS = 1 / 3
"""Of an estimate that may get a t limit. The mean of 36 exponential values has this skewness."""
_ROUNDING = 1e-9
"""An influence below this share of the greatest is 0 but for rounding, as is that of a gap which the mean fills."""
_STEPS = 10**8
"""From a ratio's bound to the end of its range."""
_SPARSE_CLUSTERS = "Too few clusters show how much they differ, so a limit counts each cluster as one case."
_NOT_LIGHT = "The sample is too skewed for its size, or nearly all one value, so a limit does without `tails: light`."


def ratio_limit(average: Average, completions: Completions, sign: int, tail: float) -> Limit:
    """What the population's greatest (sign 1) or least (-1) value passes with a chance of at most `tail`."""
    bound, end = completions.extreme(average, sign), average.end(sign)
    if bound is None:
        return Limit(end, LINEARISED)
    if average.is_share and bound.is_plain:
        return _proportion_limit(bound, tail)
    limit = mean_limit(bound, tail, light_tails=completions.light_tails and not average.is_share)
    if completions.is_fitted(average.denominator) and math.isfinite(end) and not limit.is_student:
        return limit._replace(value=_inverted(average, completions, bound, tail))
    return limit._replace(value=min(max(limit.value, average.least), average.most))


def mean_limit(bound: Linearised, tail: float, *, light_tails: bool) -> Limit:
    """A t limit if the tails are light and the sample does not contradict that. Else one that allows for any value."""
    limit = student_limit(bound, tail) if light_tails else None
    if limit is None:
        limit = _gaffke_limit(bound, tail)
        return limit._replace(remarks=(*limit.remarks, _NOT_LIGHT)) if light_tails else limit
    return limit


def _inverted(average: Average, completions: Completions, bound: Linearised, tail: float) -> float:
    """The r at which the limit of the total of numerator - r * denominator reaches 0, as in Fieller's theorem.

    Linearising the ratio itself fails where a few audited cases stand for most of its denominator.
    """
    room = average.end(bound.sign) - bound.value

    @cache
    def excess(step: int) -> float:
        return float(
            _gaffke_limit(completions.excess(average, bound.value + room * step / _STEPS, bound.sign), tail).value
        )

    if excess(_STEPS) >= 0 or excess(0) <= 0:
        return average.end(bound.sign)
    return bound.value + room * (last_positive(excess, 0, _STEPS) + 1) / _STEPS


def _described(limit: Limit, bound: Linearised, spread: Spread) -> Limit:
    """With what the report says of its design."""
    domain, size = bound.domain, bound.domain.cases
    if spread.variance and bound.simple_variance:
        size = min(size, bound.simple_variance / spread.variance)
    is_sparse = spread.is_sparse and not limit.is_student
    has_sparse_clusters = is_sparse and domain.effective_units < MARKEDLY_FEWER * domain.effective_cases
    return limit._replace(
        bound=bound,
        degrees_of_freedom=limit.degrees_of_freedom or (domain.degrees_of_freedom if bound.design.is_complex else None),
        effective_size=min(size, domain.effective_units) if is_sparse else size,
        remarks=(_SPARSE_CLUSTERS,) if has_sparse_clusters else (),
    )


def _proportion_limit(bound: Linearised, tail: float) -> Limit:
    """Clopper and Pearson (1934), under a design at Korn and Graubard's (1998) effective size.

    The bound is k / (k + m) for two sets of whole reports, so that k is binomial given k + m.
    """
    domain, share = bound.domain, min(max(bound.value, 0.0), 1.0)
    spread, size = spread_of(bound.design, bound.influence, domain, tail), domain.cases
    if bound.design.is_complex:
        varies = spread.variance and 0 < share < 1
        size = min(size, (share * (1 - share) / spread.variance if varies else size) / spread.freedom_factor)
        if spread.is_sparse:
            size = min(size, domain.effective_units)
    hits, misses, extra = size * share, size * (1 - share), 1 + size * _extra_heavy_case(bound)
    value = upper_quantile(hits + extra, misses, tail) if bound.sign > 0 else lower_quantile(hits, misses + extra, tail)
    variance = max(spread.variance, share * (1 - share) / domain.cases) + bound.extra_case**2
    method = KORN_GRAUBARD if bound.design.is_complex else EXACT_BINOMIAL
    return _described(Limit(value, method, variance=variance), bound, spread)


def _gaffke_limit(bound: Linearised, tail: float) -> Limit:
    """Gaffke's limit of the mean of the influence values. A design effect divides the number of cases."""
    design, spread = bound.design, spread_of(bound.design, bound.influence, bound.domain, tail)
    moves_it = np.abs(bound.influence) > _ROUNDING * np.abs(bound.influence).max()
    reports = np.flatnonzero(bound.domain.reports | moves_it)
    by_case, effect = (design.typical_weight * bound.influence)[reports], max(spread.design_effect, 1e-6)
    counts = quotients(design.weight, design.typical_weight)[reports]
    extra, cases = max(bound.extra_case / min(effect, 1.0), by_case.max()), counts.sum()
    margin = max(extra, 0.0)
    if 0 < extra < math.inf:
        margin = gaffke_margin(by_case * cases, counts / effect, extra * cases, tail)
    value = bound.value + bound.sign * (max(margin, 0.0) + bound.finite_sample_bias)
    method = GAFFKE if bound.is_plain and not design.is_complex else LINEARISED
    return _described(Limit(value, method, variance=spread.variance + (extra * effect) ** 2), bound, spread)


def student_limit(bound: Linearised, tail: float, degrees_of_freedom: float | None = None) -> Limit | None:
    """The t limit, widened by Johnson's (1978) term for skewness. None where the sample contradicts light tails."""
    design, domain, spread = bound.design, bound.domain, spread_of(bound.design, bound.influence, bound.domain, tail)
    is_lumped = bound.off_mode < min(_FEW_CASES, domain.cases / 3)
    if is_lumped or domain.degrees_of_freedom < 1 or math.sqrt(spread.variance) <= 1e-13 * abs(bound.value):
        return None
    # The weights within a report are taken to be lognormal, as the sum of their cubes is not kept.
    by_case, effect = design.typical_weight * bound.influence, spread.variance / spread.independent
    skewness = float((design.cases * by_case * by_case) @ by_case) / spread.independent**1.5
    if skewness > _MOST_SKEWNESS * (domain.cases / domain.effective_cases) ** 1.5:
        return None
    extra, freedom = _extra_heavy_case(bound), degrees_of_freedom or domain.degrees_of_freedom
    variance = spread.variance * (1 if design.is_complex else domain.cases / (domain.cases - 1)) + extra**2
    third_moment = skewness * spread.independent**1.5 * effect**2 + extra**3
    for_skew = max(third_moment / variance**1.5 * (2 * float(ndtri(tail)) ** 2 + 1) / 6, 0.0)
    margin = bound.finite_sample_bias + extra + (t_quantile(freedom, tail) + for_skew) * math.sqrt(variance)
    limit = Limit(bound.value + bound.sign * margin, STUDENT, None, variance, freedom, is_student=True)
    return _described(limit, bound, spread)


def _extra_heavy_case(bound: Linearised) -> float:
    """How far one more case like the worst would move the bound, where heavy cases lean outwards; and else 0.

    A sample that happens to lack them understates both the bound and its error (Fay and Feuer 1997). A report's
    heaviest case is taken to weigh 1 + CV² times its typical one, as one picked by its squared lognormal weight does.
    """
    design, domain = bound.design, bound.domain
    if design.is_clustered or domain.effective_cases > MARKEDLY_FEWER * domain.cases:
        return 0.0
    by_case = design.typical_weight * bound.influence
    lean = (design.typical_weight - domain.typical_weight) * by_case
    is_informative = design.squared_weight @ bound.influence > math.sqrt(design.cases @ lean**2)
    unevenness = quotients(design.typical_weight * design.cases, design.weight)
    return float((by_case * unevenness).max()) if is_informative else 0.0
