"""The chance that a binomial method's action loses more than its expected loss over alpha.

A contour's upper expected loss is at least the contour at θ times the loss at θ, for every action. So an overrun needs
a contour below alpha at the true θ, and validity keeps its chance within alpha (Martin, arXiv:2112.13247). A posterior
has no such guarantee.

The parameters at which a count's action has no overrun form an interval, so an overrun is that interval's miss.
"""

from collections.abc import Sequence

import numpy as np

from safeprob_cli.commands.inference.methods.approximate import lower_ends, score_lower_ends
from safeprob_cli.commands.inference.methods.coverage import CountIntervals, worst_miss
from safeprob_cli.commands.inference.result import Action, ErrorRate
from safeprob_cli.model.inference import EstimationLoss
from safeprob_cli.model.verdicts import Verdict
from safeprob_cli.numerics.ratios import Floats

DECISION_VALIDITY = "a valid contour's upper expected loss is seldom far below the true loss"
_OUT_OF_ORDER = "the losses that the method expects are too uneven over the counts to find the worst θ"


def worst_overrun(actions: Sequence[Action], loss: EstimationLoss, alpha: float, theorem: str | None) -> ErrorRate:
    """From the action after each count of successes, the greatest chance of an overrun, judged against `alpha`."""
    # Where there is no action the expected loss is infinite, so any value can stand in for it.
    values = np.array([action.value or 0.0 for action in actions])
    allowed = np.array([action.expected_loss for action in actions]) / alpha
    lower = _least_parameters(values, 1 - values, allowed, loss)
    upper = -_least_parameters(1 - values, values, allowed, loss)

    # The search needs ends that rise with the count. If these do not, they lie between two sets of ends that do.
    narrowed = CountIntervals(_raised(lower), _lowered(upper))
    widened = CountIntervals(_lowered(lower), _raised(upper))
    most, least = worst_miss(narrowed, alpha, theorem), worst_miss(widened, alpha, theorem)
    if least.verdict is Verdict.UNSAFE:
        return least
    if most.verdict is Verdict.UNSAFE:
        return most._replace(verdict=Verdict.UNDECIDED, reason=_OUT_OF_ORDER)
    return most


def _least_parameters(actions: Floats, rest: Floats, allowed: Floats, loss: EstimationLoss) -> Floats:
    """The least log-odds at which each action loses no more than is `allowed`. `rest` is 1 - actions."""
    ends = np.full(len(actions), -np.inf)
    finite = np.isfinite(allowed)
    actions, rest, allowed = actions[finite], rest[finite], allowed[finite]
    if loss is EstimationLoss.WEIGHTED_SQUARED:
        ends[finite] = score_lower_ends(actions, rest, allowed)
    else:
        ends[finite] = lower_ends(actions, rest, np.sqrt(allowed) if loss is EstimationLoss.SQUARED else allowed)
    return ends


def _raised(ends: Floats) -> Floats:
    """The least rising sequence that is nowhere below `ends`."""
    return np.maximum.accumulate(ends)


def _lowered(ends: Floats) -> Floats:
    """The greatest rising sequence that is nowhere above `ends`."""
    return np.minimum.accumulate(ends[::-1])[::-1]
