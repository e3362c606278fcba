"""The Bayesian bootstrap (Rubin 1981) of a mean, with one more case where it does most harm.

That case stands for whatever the sample missed. For a proportion it gives the limit of Clopper and Pearson, and for
a mean that of Gaffke (2005). Nothing is resampled: a distribution is fitted to the bootstrap's first three moments.
"""

import math

from scipy.special import gammainccinv, ndtri

from safeprob_cli.numerics.beta import lower_quantile

_NEGLIGIBLE = 1e-4


def bootstrap_margin(variance: float, third: float, extra: float, ahead: float, tail: float) -> float:
    """How far the bootstrap's upper quantile lies past the estimate.

    `variance` and `third` are the estimate's central moments. The extra case lies `ahead` of it, at the end of the
    range, and moves it by `extra` to first order.
    """
    share = extra / ahead  # One over the number of cases.
    shift = extra / (1 + share)
    second = (variance / (1 + share) + shift**2) / (1 + 2 * share)
    if not second:
        return shift
    third = (third - 3 * variance * share * shift + shift**3 * (1 - share**2)) / (1 + share)
    third *= 2 / ((1 + 2 * share) * (1 + 3 * share))
    spread, room = math.sqrt(second), ahead / (1 + share)
    skewness = third / second / spread
    if spread < _NEGLIGIBLE * room:
        return shift + spread * _gamma_quantile(skewness, tail)
    return max(shift + room * _beta_quantile(spread / room, skewness, tail), 0.0)


def _gamma_quantile(skewness: float, tail: float) -> float:
    """Of Pearson's type III distribution with mean 0 and variance 1. Its tail is never lighter than the normal one."""
    if skewness < _NEGLIGIBLE:
        return -float(ndtri(tail))
    shape = 4 / skewness**2
    return float(gammainccinv(shape, tail) - shape) * skewness / 2


def _beta_quantile(spread: float, skewness: float, tail: float) -> float:
    """Of the beta distribution with mean 0 that ends at 1. Where none is skewed so far back, the nearest is taken."""
    lean = max(skewness * spread, -2 * spread**2 * (1 - _NEGLIGIBLE))
    size = 2 * (1 - lean - spread**2) / (2 * spread**2 + lean)
    if size <= 0:
        return 1.0
    width = 1 + spread**2 * (size + 1)
    return 1 - width * lower_quantile(size / width, size - size / width, tail)
