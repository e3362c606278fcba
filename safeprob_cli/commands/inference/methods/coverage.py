"""The coverage of binomial intervals whose ends rise with the count.

Between neighbouring ends the counts that cover are one fixed run, whose chance has no interior minimum. So
the infimum is the limit just outside some end.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from safeprob_cli.commands.inference.methods.rounding import first_greatest, judge, tie
from safeprob_cli.commands.inference.methods.tails import at_least, at_most
from safeprob_cli.commands.inference.result import Approach, Coverage, ErrorRate
from safeprob_cli.model.verdicts import Verdict
from safeprob_cli.numerics.ratios import Floats

_GAP = "two intervals meet to within rounding, and a gap between them would lower the coverage"


class CountIntervals(NamedTuple):
    """The closed interval of each count of successes from 0 to n, in log-odds."""

    lower: Floats
    upper: Floats


def worst_coverage(intervals: CountIntervals, alpha: float, theorem: str | None) -> Coverage:
    """The infimum of coverage over the parameter, judged against 1 - alpha. The arguments are those of `worst_miss`."""
    miss = worst_miss(intervals, alpha, theorem)
    return Coverage(1 - miss.chance, miss.at, miss.side, miss.verdict, miss.reason)


def worst_miss(intervals: CountIntervals, alpha: float, theorem: str | None) -> ErrorRate:
    """The supremum of the chance that the interval misses the parameter, judged against `alpha`.

    Ends within rounding of each other count as equal, but `safe` must hold with a gap between them too. A `theorem`
    that the chance is at most `alpha` settles a close call.
    """
    certain = _certain_miss(intervals)
    if certain is not None:
        return ErrorRate(1.0, *certain, Verdict.UNSAFE)
    ends, outward = _finite_ends(intervals)
    if not len(ends):
        return ErrorRate(0.0, None, Approach.AT, Verdict.SAFE, theorem)
    just_outside = ends + outward * tie(ends)
    misses = _miss_chances(intervals, ends, just_outside, just_outside)
    with_gaps = _miss_chances(intervals, ends, ends - tie(ends), ends + tie(ends))
    verdict, reason = judge(misses.max(), with_gaps.max(), alpha, theorem, _GAP)
    worst = first_greatest(misses)
    chance = min(misses[worst], alpha) if verdict is Verdict.SAFE else misses[worst]
    side = Approach.BELOW if outward[worst] < 0 else Approach.ABOVE
    return ErrorRate(float(chance), float(expit(ends[worst])), side, verdict, reason)


def coverage_curve(intervals: CountIntervals, grid: Floats) -> tuple[Floats, Floats]:
    """Parameters and their coverage: on a grid of log-odds, and on both sides of every end."""
    ends, _ = _finite_ends(intervals)
    t = np.concatenate([ends, grid, ends])
    probes = np.concatenate([ends - tie(ends), grid, ends + tie(ends)])
    # An interval can be the single point 0 or 1, so the curve ends with the limits from within.
    probes = np.nan_to_num(probes)
    coverage = 1 - _miss_chances(intervals, t, probes, probes)
    return np.sort(expit(t)), coverage[np.argsort(probes)]


def _certain_miss(intervals: CountIntervals) -> tuple[float, Approach] | None:
    """Near 0 the count is all but surely 0, and near 1 it is n. Gives the place, if any, where that count misses."""
    if intervals.lower[0] > -np.inf:
        return 0.0, Approach.AT
    if intervals.upper[-1] < np.inf:
        return 1.0, Approach.AT
    if intervals.upper[0] == -np.inf:
        return 0.0, Approach.ABOVE
    if intervals.lower[-1] == np.inf:
        return 1.0, Approach.BELOW
    return None


def _finite_ends(intervals: CountIntervals) -> tuple[Floats, Floats]:
    """The finite ends in order, and the direction in which each one's interval is left."""
    ends = np.concatenate(intervals)
    outward = np.repeat([-1.0, 1.0], len(intervals.lower))
    order = np.argsort(ends, kind="stable")
    order = order[np.isfinite(ends[order])]
    return ends[order], outward[order]


def _miss_chances(intervals: CountIntervals, t: Floats, start: Floats, stop: Floats) -> Floats:
    """The chance at `t` of an interval that does not hold all of `start` to `stop`."""
    n = len(intervals.lower) - 1
    first_covering = np.searchsorted(intervals.upper, stop, side="left")
    past_covering = np.searchsorted(intervals.lower, start, side="right")
    both_tails = at_most(n, first_covering - 1, t) + at_least(n, past_covering, t)
    return np.where(first_covering < past_covering, np.minimum(1, both_tails), 1.0)
