"""Gaffke's (2005) limit of a mean: a quantile of the Bayesian bootstrap, with one more case where it does most harm.

That case stands for whatever the sample missed. For a proportion this is the limit of Clopper and Pearson. Nothing is
resampled: the quantile comes from a saddlepoint approximation, which is good to about 1% even for a single case.
"""

import math
from functools import cache

import numpy as np
from scipy.special import ndtri

from safeprob_cli.claims.search import last_positive
from safeprob_cli.numerics.indexing import float_sums
from safeprob_cli.numerics.ratios import Floats

_BINS = 1024
_STEPS_AN_E_FOLD = 10**11


def gaffke_margin(values: Floats, counts: Floats, extra: float, tail: float) -> float:
    """The m that sum(G * value) / sum(G) passes with the chance `tail`, where each G is gamma with its count as shape.

    The values must have the mean 0. One more case lies at `extra`, which no value passes.
    """
    values, counts = _binned(values, counts)
    values, counts = np.append(values, extra), np.append(counts, 1.0)
    behind, quantile = 1 - values / extra, -float(ndtri(tail))
    guess = quantile * extra / math.sqrt(counts @ values**2)

    @cache
    def saddlepoint(step: int) -> tuple[float, float]:
        """A margin, and its normal score by Barndorff-Nielsen's r*. Both rise with the step."""
        tilt = guess * math.exp(step / _STEPS_AN_E_FOLD)
        divisor = 1 + tilt * behind
        margin = float(counts @ (values / divisor) / (counts @ (1 / divisor)))
        distance = tilt * (margin - values) / extra
        deviance = 2 * float(counts @ np.log1p(distance / (1 + tilt * (1 - margin / extra))))
        if deviance <= 0:
            return margin, 0.0
        root, score = math.sqrt(deviance), math.sqrt(counts @ (distance / divisor) ** 2)
        return margin, root + math.log(score / root) / root

    def room(step: int) -> float:
        return quantile - saddlepoint(step)[1]

    low, high = -3 * _STEPS_AN_E_FOLD, _STEPS_AN_E_FOLD // 2
    while room(high) > 0:
        if high > 30 * _STEPS_AN_E_FOLD or not behind.any():
            return extra
        low, high = high, 2 * high
    return saddlepoint(last_positive(room, low, high) + 1)[0]


def _binned(values: Floats, counts: Floats) -> tuple[Floats, Floats]:
    """Very many values as two for each narrow bin, with the bin's mean and variance."""
    if len(values) <= 2 * _BINS:
        return values, counts
    bins = ((values - values.min()) * (_BINS / (np.ptp(values) or 1.0))).astype(np.int64)
    size, first, second = (float_sums(counts * values**power, bins) for power in range(3))
    size, mean, square = size[size > 0], first[size > 0] / size[size > 0], second[size > 0] / size[size > 0]
    spread = np.sqrt(np.maximum(square - mean**2, 0))
    return np.minimum(np.concatenate([mean - spread, mean + spread]), values.max()), np.tile(size / 2, 2)
