"""The coverage of binomial intervals whose ends rise with the count.

Between neighbouring ends the counts that cover are one fixed run, whose chance has no interior minimum. So
the infimum is the limit just outside some end.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from safeprob_cli.commands.inference.methods.results import Coverage, Side
from safeprob_cli.commands.inference.methods.rounding import first_greatest, judge, tie
from safeprob_cli.commands.inference.methods.tails import at_least, at_most
from safeprob_cli.model.verdicts import Verdict
from safeprob_cli.numerics.ratios import Floats

_GAP = "two intervals meet to within rounding, and a gap between them would lower the coverage"


class IntervalChart(NamedTuple):
    """The closed interval of each count from 0 to n, in log-odds."""

    lower: Floats
    upper: Floats


def worst_coverage(intervals: IntervalChart, alpha: float, theorem: str | None) -> Coverage:
    """Ends within rounding of each other count as equal, but `safe` must hold with a gap between them too."""
    if np.isfinite(intervals.lower[0]):
        return Coverage(0.0, 0.0, Side.AT, Verdict.UNSAFE)
    if np.isfinite(intervals.upper[-1]):
        return Coverage(0.0, 1.0, Side.AT, Verdict.UNSAFE)
    ends, outward = _ends(intervals)
    outside = ends + outward * tie(ends)
    misses = _misses(intervals, ends, outside, outside)
    with_gaps = _misses(intervals, ends, ends - tie(ends), ends + tie(ends))
    worst = first_greatest(misses)
    verdict, reason = judge(misses.max(), with_gaps.max(), alpha, theorem, _GAP)
    miss = min(misses[worst], alpha) if verdict is Verdict.SAFE else misses[worst]
    side = Side.BELOW if outward[worst] < 0 else Side.ABOVE
    return Coverage(float(1 - miss), float(expit(ends[worst])), side, verdict, reason)


def coverage_curve(intervals: IntervalChart, grid: Floats) -> tuple[Floats, Floats]:
    """Parameters and their coverage: on a grid of log-odds, and on both sides of every end."""
    ends, _ = _ends(intervals)
    t = np.concatenate([ends, grid, ends])
    probes = np.concatenate([ends - tie(ends), grid, ends + tie(ends)])
    order = np.argsort(probes)
    return np.sort(expit(t)), 1 - _misses(intervals, t, probes, probes)[order]


def _ends(intervals: IntervalChart) -> tuple[Floats, Floats]:
    """The finite ends in order, and the direction in which each one's interval is left."""
    ends = np.concatenate(intervals)
    outward = np.repeat([-1.0, 1.0], len(intervals.lower))
    order = np.argsort(ends, kind="stable")
    order = order[np.isfinite(ends[order])]
    return ends[order], outward[order]


def _misses(intervals: IntervalChart, t: Floats, start: Floats, stop: Floats) -> Floats:
    """The chance at `t` of an interval that does not hold all of `start` to `stop`."""
    n = len(intervals.lower) - 1
    first = np.searchsorted(intervals.upper, stop, side="left")
    past = np.searchsorted(intervals.lower, start, side="right")
    return np.where(first < past, np.minimum(1, at_most(n, first - 1, t) + at_least(n, past, t)), 1.0)
