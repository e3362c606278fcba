"""The greatest chance that a binomial method believes a hypothesis where it is false.

The counts that lead to belief are one run for `inside`, and all but one run for `outside`. A run's chance
rises to one peak and falls, so the supremum is at that peak or at an end of where the hypothesis is false.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from safeprob_cli.commands.inference.methods.rounding import first_greatest, judge
from safeprob_cli.commands.inference.methods.tails import at_least, at_most, log_choose, log_odds, within
from safeprob_cli.commands.inference.result import Approach, ErrorRate
from safeprob_cli.limits.inference import CHANCE_RELATIVE_ERROR
from safeprob_cli.model.inference import Hypothesis
from safeprob_cli.model.verdicts import Verdict
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.ratios import Floats, Mask

_NAMED_COUNTS = 2


class _ParameterPlace(NamedTuple):
    theta: Number
    side: Approach = Approach.AT


def false_confidence(
    hypothesis: Hypothesis, doubts: Floats, largest_terms: Floats, alpha: float, theorem: str | None
) -> ErrorRate:
    """The greatest chance of a false belief, judged against `alpha`.

    Each count has a doubt, one less its belief, whose rounding error is in proportion to its largest term. The verdict
    must be the same whether or not the counts within rounding of the level believe.
    """
    error = CHANCE_RELATIVE_ERROR * largest_terms
    surely_believes, possibly_believes = doubts + error <= alpha, doubts - error <= alpha
    least, _ = _supremum(hypothesis, surely_believes)
    most, _ = _supremum(hypothesis, possibly_believes)
    tied_counts = np.flatnonzero(possibly_believes & ~surely_believes).tolist()
    verdict, reason = judge(least, most, alpha, theorem, _tie_sentence(tied_counts, least, most))

    chance, place = _supremum(hypothesis, doubts <= alpha * (1 + CHANCE_RELATIVE_ERROR))
    if verdict is Verdict.SAFE:
        chance = min(chance, alpha)
    if place is None or not chance:
        return ErrorRate(chance, None, Approach.AT, verdict, reason)
    return ErrorRate(chance, float(place.theta), place.side, verdict, reason)


def _tie_sentence(counts: list[int], least: float, most: float) -> str:
    named = " or ".join(f"{count:,}" for count in counts[:_NAMED_COUNTS])
    noun = "success" if counts == [1] else "successes"
    unnamed = len(counts) - _NAMED_COUNTS
    others = f" (and {unnamed:,} more counts)" if unnamed > 0 else ""
    return (
        f"belief after {named} {noun}{others} is within rounding of the level, "
        f"and false confidence is ~{most:.4g} if it reaches the level but ~{least:.4g} if not"
    )


def _supremum(hypothesis: Hypothesis, believes: Mask) -> tuple[float, _ParameterPlace | None]:
    """The greatest chance of a count that `believes`, where the hypothesis is false; and where that is."""
    n = len(believes) - 1
    places = _false_ends(hypothesis)
    if not places or not believes.any():
        return 0.0, None
    run = np.flatnonzero(believes if hypothesis.inside else ~believes)
    if not len(run):
        return 1.0, places[0]
    first, last = int(run[0]), int(run[-1])
    if hypothesis.inside and first > 0 and last < n:
        peak = _peak(n, first, last)
        if not hypothesis.low <= peak <= hypothesis.high:
            places.append(_ParameterPlace(peak))
    t = np.array([log_odds(place.theta) for place in places])
    if hypothesis.inside:
        chances = within(n, first, last, t)
    else:
        chances = np.minimum(1, at_most(n, first - 1, t) + at_least(n, last + 1, t))
    return float(chances.max()), places[first_greatest(chances)]


def _peak(n: int, first: int, last: int) -> float:
    """The parameter at which `first` to `last` successes are likeliest: the root of that chance's derivative."""
    return float(expit((log_choose(n - 1, first - 1) - log_choose(n - 1, last)) / (last - first + 1)))


def _false_ends(hypothesis: Hypothesis) -> list[_ParameterPlace]:
    """The ends of the stretches of [0, 1] on which the hypothesis is false."""
    inside, low, high = hypothesis
    if low > 1 or high < 0:
        return [_ParameterPlace(0.0), _ParameterPlace(1.0)] if inside else []
    if not inside:
        return [_ParameterPlace(max(low, 0.0)), _ParameterPlace(min(high, 1.0))]
    places = []
    if low > 0:
        places += [_ParameterPlace(0.0), _ParameterPlace(low, Approach.BELOW)]
    if high < 1:
        places += [_ParameterPlace(1.0), _ParameterPlace(high, Approach.ABOVE)]
    return places
