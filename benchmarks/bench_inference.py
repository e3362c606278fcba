"""A whole binomial study, against SciPy's time for just the ends of one method's intervals.

At n = 10,000 that takes about 1/40 of a second, so the two targets together mean about five seconds.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np
from scipy import stats

from benchmarks.harness import Figure, seconds
from safeprob_cli.inference.assess import assess, curves
from safeprob_cli.model.inference import MAX_TRIALS, Binomial, Hypothesis, Kind, Loss, Method, Study

METHODS = tuple(Method(kind, kind) for kind in Kind if kind is not Kind.BETA)


def jeffreys_seconds(n: int) -> float:
    """A mean over a second or more, so that other load slows the baseline as it slows the study."""
    y = np.arange(n + 1)
    calls = 5 * MAX_TRIALS // n
    return seconds(lambda: [stats.beta.interval(0.95, y + 0.5, n - y + 0.5) for _ in range(calls)]) / calls


def run(scratch: Path) -> Iterator[Figure]:
    hypothesis = Hypothesis(False, Fraction(9, 20), Fraction(11, 20))
    for n in (10_000, MAX_TRIALS):
        study = Study(Binomial(n), METHODS, Fraction(19, 20), Fraction(2 * n // 5), hypothesis, Loss.SQUARED)
        baseline = jeffreys_seconds(n)
        # Timed once, as a second call would reuse the intervals. The curves do reuse them, as in a report.
        for name, call, limit in (("assess", assess, 150), ("curves", curves, 50)):
            time = seconds(partial(call, study))
            yield Figure(
                f"{name}, five methods, n = {n:,} / SciPy's Jeffreys intervals",
                time / baseline,
                at_most=limit,
                detail=f"{time:.2f} s against {baseline:.3f} s",
            )
