"""Fiducial safety for the binomial (Grünwald, Safe probability, slides of 2015, Example 3).

A posterior is fiducially safe if its distribution function F, taken at the true parameter, is uniform under every
parameter value. It then predicts rightly whatever F determines, such as whether a quantile lies above the parameter.
"""

from collections.abc import Iterable

import numpy as np
from scipy.special import logit

from safeprob_cli.commands.inference.methods import posterior
from safeprob_cli.commands.inference.methods.tails import at_least
from safeprob_cli.commands.inference.result import PivotCheck
from safeprob_cli.model.verdicts import Verdict

_DISCRETE = "its distribution function takes one value for each count, and so is never exactly uniform"


def pivot(priors: posterior.Priors, n: int, thetas: Iterable[float]) -> PivotCheck:
    """The verdict, with the distance of F from uniform at each of `thetas`."""
    distances = tuple((theta, _kolmogorov_distance(priors, n, theta)) for theta in thetas)
    return PivotCheck(distances, Verdict.UNSAFE, _DISCRETE)


def _kolmogorov_distance(priors: posterior.Priors, n: int, theta: float) -> float:
    """The greatest gap between P(F <= u) and u. It lies just before or after a jump, at some count's value of F."""
    t = logit(theta)
    values = posterior.mass_below(priors, n, np.arange(n + 1), t)
    # F falls as the count rises, so it is at most its value at y just when the count is at least y.
    tails = at_least(n, np.arange(n + 2), t)
    after_jump, before_jump = tails[:-1], tails[1:]
    return float(max((after_jump - values).max(), (values - before_jump).max()))
