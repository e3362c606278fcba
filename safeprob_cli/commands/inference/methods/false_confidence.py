"""The greatest chance that a binomial method believes a hypothesis where it is false.

The counts that lead to belief are one run for `inside`, and all but one run for `outside`. A run's chance
rises to one peak and falls, so the supremum is at that peak or at an end of where the hypothesis is false.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from safeprob_cli.commands.inference.methods.results import Belief, Side
from safeprob_cli.commands.inference.methods.rounding import RELATIVE_ERROR, first_greatest, judge
from safeprob_cli.commands.inference.methods.tails import at_least, at_most, log_choose, log_odds, within
from safeprob_cli.model.inference import Hypothesis
from safeprob_cli.model.verdicts import Verdict
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.ratios import Floats, Mask

_NAMED_COUNTS = 2


class _Place(NamedTuple):
    theta: Number
    side: Side = Side.AT


def false_confidence(hypothesis: Hypothesis, doubt: Floats, scale: Floats, alpha: float, theorem: str | None) -> Belief:
    """From each count's `doubt`, one less its belief, whose rounding error is in proportion to `scale`.

    The verdict must be the same whether or not the counts within rounding of the level believe.
    """
    error = RELATIVE_ERROR * scale
    chance, place = _supremum(hypothesis, doubt <= alpha * (1 + RELATIVE_ERROR))
    least, _ = _supremum(hypothesis, doubt + error <= alpha)
    most, _ = _supremum(hypothesis, doubt - error <= alpha)
    tied = np.flatnonzero((doubt + error > alpha) & (doubt - error <= alpha))
    verdict, reason = judge(least, most, alpha, theorem, _tie(tied.tolist(), least, most))
    if verdict is Verdict.SAFE:
        chance = min(chance, alpha)
    if place is None or not chance:
        return Belief(None, chance, None, Side.AT, verdict, reason)
    return Belief(None, chance, float(place.theta), place.side, verdict, reason)


def _tie(counts: list[int], least: float, most: float) -> str:
    named = " or ".join(f"{count:,}" for count in counts[:_NAMED_COUNTS])
    others = f" (and {len(counts) - _NAMED_COUNTS:,} more counts)" * (len(counts) > _NAMED_COUNTS)
    return (
        f"belief after {named} success{'es' * (counts != [1])}{others} is within rounding of the level, "
        f"and false confidence is ~{most:.4g} if it reaches the level but ~{least:.4g} if not"
    )


def _supremum(hypothesis: Hypothesis, believes: Mask) -> tuple[float, _Place | None]:
    n = len(believes) - 1
    places = _false_ends(hypothesis)
    if not places or not believes.any():
        return 0.0, None
    run = np.flatnonzero(believes == hypothesis.inside)
    if not len(run):
        return 1.0, places[0]
    first, last = int(run[0]), int(run[-1])
    if hypothesis.inside and first > 0 and last < n:
        peak = float(expit((log_choose(n - 1, first - 1) - log_choose(n - 1, last)) / (last - first + 1)))
        if not hypothesis.low <= peak <= hypothesis.high:
            places.append(_Place(peak))
    t = np.array([log_odds(place.theta) for place in places])
    if hypothesis.inside:
        chances = within(n, first, last, t)
    else:
        chances = np.minimum(1, at_most(n, first - 1, t) + at_least(n, last + 1, t))
    return float(chances.max()), places[first_greatest(chances)]


def _false_ends(hypothesis: Hypothesis) -> list[_Place]:
    """The ends of the stretches of [0, 1] on which the hypothesis is false."""
    inside, low, high = hypothesis
    if low > 1 or high < 0:
        return [_Place(0.0), _Place(1.0)] if inside else []
    if not inside:
        return [_Place(max(low, 0.0)), _Place(min(high, 1.0))]
    left = [_Place(0.0), _Place(low, Side.BELOW)] if low > 0 else []
    return left + ([_Place(1.0), _Place(high, Side.ABOVE)] if high < 1 else [])
