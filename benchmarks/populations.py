"""Invented populations for the coverage benchmarks. Each is a function that draws a sample of about some size."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.special import expit

from safeprob_cli.numerics.ratios import Floats

GAP = np.nan

Sample = dict[str, NDArray[Any]]
"""A column for each variable, in which a label is its place and a gap is NaN.

The design is in `weight`, `cluster` and `stratum`. `censored` marks each y that the true value lies above, and
`hidden` is y before any of it went missing.
"""
Population = Callable[[Generator, int], Sample]


def _with_gaps(random: Generator, values: NDArray[Any], chance: Floats | float) -> Floats:
    return np.where(random.random(len(values)) < chance, GAP, values)


def table(rows: str) -> Population:
    """Independent cases from rows of `x,y,share`, in which an empty cell is a gap."""
    x, y, share = np.array([[float(cell or GAP) for cell in row.split(",")] for row in rows.split()]).T

    def draw(random: Generator, size: int) -> Sample:
        row = random.choice(len(share), size, p=share / share.sum())
        return {"x": x[row], "y": y[row]}

    return draw


def numbers(distribution: str, *shape: float, gaps: float = 0.0, shift: float = 0.0, decimals: int = 3) -> Population:
    """Two arms of a `Generator` distribution, such as `exponential`, cut off at 1,000. `shift` moves the second."""

    def draw(random: Generator, size: int) -> Sample:
        x = random.integers(2, size=size)
        y = np.minimum(getattr(random, distribution)(*shape, size=size) + shift * x, 1000)
        return {"x": x, "y": _with_gaps(random, y.round(decimals), gaps)}

    return draw


def mixture(usual: float, rare: float, chance: float) -> Population:
    """Values within half of `usual`, and with some chance within half of `rare`."""

    def draw(random: Generator, size: int) -> Sample:
        y = np.where(random.random(size) < chance, rare, usual) * random.uniform(0.5, 1.5, size)
        return {"x": random.integers(2, size=size), "y": y}

    return draw


def counties(count: int, gaps: float, numeric: bool = False) -> Population:
    """Many small strata, whose rates run from 0.3 to 0.7."""

    def draw(random: Generator, size: int) -> Sample:
        x = random.integers(count, size=size)
        rate = 0.3 + 0.4 * x / count
        y = np.round(rate + random.normal(size=size), 1) if numeric else random.random(size) < rate
        return {"x": x, "y": _with_gaps(random, y, gaps)}

    return draw


def weighted(rate: float, gaps: float = 0.0, lean: float = 0.0, numeric: bool = False) -> Population:
    """Lognormal weights with a coefficient of variation of 0.95. The rate goes with the weight to the power `lean`."""

    def draw(random: Generator, size: int) -> Sample:
        weight = np.round(random.lognormal(0, 0.8, size), 3) + 0.001
        chance = rate * weight**lean
        y = chance + random.normal(size=size) if numeric else random.random(size) < chance
        return {"x": random.integers(2, size=size), "y": _with_gaps(random, y, gaps), "weight": weight}

    return draw


def clustered(
    rate: float, correlation: float, gaps: float = 0.0, spread: float = 0.0, numeric: bool = False, strata: int = 1
) -> Population:
    """Clusters of 20 cases on average, whose sizes are lognormal with this `spread`. Both arms are in each."""

    def draw(random: Generator, size: int) -> Sample:
        count = size // 20
        sizes = np.maximum(np.round(20 * random.lognormal(-(spread**2) / 2, spread, count)), 1).astype(int)
        cluster, strength = np.repeat(np.arange(count), sizes), 1 / correlation - 1
        if numeric:
            y = np.round(random.normal(size=count)[cluster] + np.sqrt(strength) * random.normal(size=len(cluster)), 2)
        else:
            rates = random.beta(rate * strength, (1 - rate) * strength, count)
            y = random.random(len(cluster)) < rates[cluster]
        x = random.integers(2, size=len(cluster))
        return {"x": x, "y": _with_gaps(random, y, gaps), "cluster": cluster, "stratum": cluster % strata}

    return draw


def surveyed(population: Population, *, weights: bool, clusters: bool) -> Population:
    """The same cases under a design. Half of the cases in each cluster of 20 are copies of its first."""

    def draw(random: Generator, size: int) -> Sample:
        sample, row = population(random, size), np.arange(size)
        if clusters:
            source = np.where(random.random(size) < 0.5, row - row % 20, row)
            sample = {name: column[source] for name, column in sample.items()} | {"cluster": row // 20}
        return sample | ({"weight": np.round(random.lognormal(0, 0.8, size), 3) + 0.001} if weights else {})

    return draw


def trial(outcome: Callable[[Floats, Floats, Floats], Floats], bias: float = 1.0) -> Population:
    """y is a function of the arm x, a normal baseline z and normal noise.

    High baselines drop out, and more so in arm 1. Noise above 0.2 multiplies the odds of that by `bias`. The gaps
    then have about that mean noise, which makes this the worst selection that the bias allows.
    """

    def draw(random: Generator, size: int) -> Sample:
        x, (z, noise) = random.integers(2, size=size).astype(float), random.normal(size=(2, size))
        y, log_odds = outcome(x, z, noise), -1.5 + x * (0.5 + z) + z / 3 + np.log(bias) * (noise > 0.2)
        return {"x": x, "z": z, "y": _with_gaps(random, y, expit(log_odds)), "hidden": y}

    return draw


def visits(random: Generator, size: int) -> Sample:
    """A random walk through z, v and y. Patients leave for good after a high value, and more so in arm 1."""
    x, steps = random.integers(2, size=size), random.normal(size=(3, size))
    z, v, y = np.cumsum(steps, axis=0) - np.outer([0, 0.3, 0.6], x)
    seen_v = _with_gaps(random, v, expit(-2 + z / 2))
    seen_y = _with_gaps(random, y, np.where(np.isnan(seen_v), 1, expit(-1.5 + v * (0.3 + 0.7 * x))))
    return {"x": x, "z": z, "v": seen_v, "y": seen_y, "hidden": y}


def scored(audit: float) -> Population:
    """A skewed score z is the chance of y, and x flags scores above 0.3. Of the others, only an audit is labelled."""

    def draw(random: Generator, size: int) -> Sample:
        z = random.beta(0.5, 4, size).round(3)
        x, y = z > 0.3, random.random(size) < z
        return {"x": x, "z": z, "y": _with_gaps(random, y, np.where(x, 0, 1 - audit)), "hidden": y}

    return draw


def survival(random: Generator, size: int) -> Sample:
    """Exponential times with means of 1 and 1.5. Arm 1 is censored four times as fast, and all are at time 3."""
    x = random.integers(2, size=size)
    y, end = random.exponential(1 + x / 2), np.minimum(random.exponential(6 - 4.5 * x), 3)
    return {"x": x, "y": np.minimum(y, end), "censored": y > end, "hidden": y}


def thin_strata(random: Generator, size: int) -> Sample:
    """In each of 20 strata z, arm 1 adds 0.1 to the rate. It is commoner where the rate is high."""
    z = random.integers(20, size=size)
    x = random.random(size) < 0.25 + z / 38
    return {"x": x, "z": z, "y": random.random(size) < 0.1 + z / 30 + x / 10}


def curved_confounder(random: Generator, size: int) -> Sample:
    """The arm does nothing. Both it and y rise with the square of z."""
    z = random.uniform(-2, 2, size)
    return {"x": random.random(size) < expit(z * z / 2 - 0.7), "z": z, "y": z * z + random.normal(size=size)}
