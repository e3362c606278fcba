"""The textbook intervals for a proportion that rest on the normal approximation, cut to [0, 1].

Each treats successes and failures alike, so the upper ends are the mirror image of the lower ones.
"""

import numpy as np
from scipy.special import ndtri

from safeprob_cli.commands.inference.methods.coverage import CountIntervals
from safeprob_cli.commands.inference.methods.rounding import tie
from safeprob_cli.commands.inference.methods.tails import log_odds
from safeprob_cli.model.inference import Hypothesis, Kind
from safeprob_cli.numerics.ratios import Floats, Mask


def intervals(kind: Kind, n: int, alpha: float) -> CountIntervals:
    """The interval of level 1 - alpha for each count of successes in `n` trials."""
    z = float(-ndtri(alpha / 2))
    # Agresti and Coull (1998) take Wald's interval after adding z²/2 successes and as many failures.
    added = z**2 / 2 if kind is Kind.AGRESTI_COULL else 0
    trials = n + 2 * added
    successes = (np.arange(n + 1) + added) / trials
    failures = successes[::-1]
    if kind is Kind.WILSON:
        lower = score_lower_ends(successes, failures, z**2 / n)
    else:
        lower = lower_ends(successes, failures, z * np.sqrt(successes * failures / trials))
    return CountIntervals(lower, -lower[::-1])


def lower_ends(share: Floats, rest: Floats, margin: Floats) -> Floats:
    """The log-odds of `share - margin`, or of 0 if that is greater. `rest` is 1 - share."""
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(np.maximum(share - margin, 0)) - np.log(rest + margin))


def score_lower_ends(share: Floats, rest: Floats, scale: Floats | float) -> Floats:
    """The log-odds of the least θ with (share - θ)² <= scale θ (1 - θ): Wilson's (1927) end, for the scale z²/n.

    The quadratic's root is written so that nothing cancels. `rest` is 1 - share.
    """
    reach = scale / 2 + np.sqrt(scale * share * rest + scale**2 / 4)
    lower = share**2 / (share + reach)
    one_less_lower = (rest + reach) / (1 + scale)
    with np.errstate(divide="ignore"):
        return np.asarray(np.log(lower) - np.log(one_less_lower))


def doubts(intervals: CountIntervals, hypothesis: Hypothesis, alpha: float) -> Floats:
    """For each count, 0 if the hypothesis is true throughout its interval, and else 1.

    Where rounding of an end could decide that, the doubt is `alpha`, which is the line between belief and none.
    """
    lower, upper = intervals
    surely = _true_throughout(hypothesis, lower - tie(lower), upper + tie(upper))
    possibly = _true_throughout(hypothesis, lower + tie(lower), upper - tie(upper))
    return np.select([surely, possibly], [0.0, alpha], default=1.0)


def _true_throughout(hypothesis: Hypothesis, lower: Floats, upper: Floats) -> Mask:
    low, high = log_odds(hypothesis.low), log_odds(hypothesis.high)
    if hypothesis.inside:
        return (low <= lower) & (upper <= high)
    return (upper < low) | (high < lower)
