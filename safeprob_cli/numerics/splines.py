"""Natural cubic splines, and the least squares of numbers that are centred within strata."""

import math

import numpy as np

from safeprob_cli.numerics.indexing import distinct, float_sums, weighted_quantiles
from safeprob_cli.numerics.ratios import Floats, Indices, quotients

_COLLINEAR = 1e-10
"""A direction with less than this share of the greatest variance is taken to have none."""


def natural_splines(numbers: Floats, cases: Floats, most_knots: float = math.inf) -> Floats:
    """For each column, itself and the other terms of a natural cubic spline (Hastie, Tibshirani and Friedman, 5.2.1).

    The knots lie at quantiles of the rows with `cases`. They number the fourth root of those, and at least three.
    """
    levels, terms = np.linspace(0, 1, max(round(min(cases.sum() ** 0.25, most_knots)), 3)), [numbers]
    for column in numbers.T:
        knots = distinct(weighted_quantiles(column[cases > 0], cases[cases > 0], levels))[0]
        cubes = np.maximum(column[:, None] - knots, 0) ** 3
        slopes = (cubes[:, :-1] - cubes[:, -1:]) / (knots[-1] - knots[:-1])
        terms.append(slopes[:, :-1] - slopes[:, -1:])
    return np.hstack(terms)


def stratum_sums(numbers: Floats, stratum: Indices, strata: int) -> Floats:
    """The sum of each column in each stratum."""
    return np.array([float_sums(column, stratum, strata) for column in numbers.T]).reshape(-1, strata).T


def stratum_means(numbers: Floats, stratum: Indices, weight: Floats, strata: int) -> Floats:
    """The weighted mean of each column in each stratum; 0 in one that has no weight."""
    sizes = float_sums(weight, stratum, strata)[:, None]
    return quotients(stratum_sums(numbers * weight[:, None], stratum, strata), sizes)


def whitening(centred: Floats, weight: Floats) -> Floats:
    """A matrix A with A'X'WXA = I, less the directions in which the columns X, of size about 1, are collinear."""
    variances, axes = np.linalg.eigh((centred.T * weight) @ centred)
    kept = variances > _COLLINEAR * max(variances.max(initial=0), weight.sum())
    return np.asarray(axes[:, kept] / np.sqrt(variances[kept]))


def standard_scores(numbers: Floats) -> tuple[Floats, Floats, Floats]:
    """Columns with the mean 0 and the standard deviation 1, and their means and deviations. NaN is passed over."""
    is_seen = ~np.isnan(numbers)
    count = np.maximum(is_seen.sum(axis=0), 1)
    mean = np.nansum(numbers, axis=0) / count
    deviation = np.sqrt(np.nansum((numbers - mean) ** 2, axis=0) / count)
    deviation[deviation <= 1e-12 * np.abs(mean)] = np.inf
    return (numbers - mean) / deviation, mean, deviation
