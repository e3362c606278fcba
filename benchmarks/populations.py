"""Invented populations for the coverage benchmark. Each is a function that draws a sample of about some size."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from safeprob_cli.numerics.ratios import Floats, Indices

GAP = np.nan


class Sample(NamedTuple):
    x: Floats
    y: Floats
    """A label is its place, and a gap is NaN."""
    weight: Floats | None = None
    cluster: Indices | None = None
    stratum: Indices | None = None


Population = Callable[[Generator, int], Sample]


def table(rows: str) -> Population:
    """Independent cases from rows of `x,y,share`, in which an empty cell is a gap."""
    x, y, share = np.array([[float(cell or GAP) for cell in row.split(",")] for row in rows.split()]).T

    def draw(random: Generator, size: int) -> Sample:
        row = random.choice(len(share), size, p=share / share.sum())
        return Sample(x[row], y[row])

    return draw


def numbers(distribution: str, gaps: float = 0.0, shift: float = 0.0, decimals: int = 3) -> Population:
    """Two arms of a `Generator` distribution, such as `exponential`. The second is moved by `shift`."""

    def draw(random: Generator, size: int) -> Sample:
        x = random.integers(2, size=size).astype(float)
        y = np.round(getattr(random, distribution)(size=size) + shift * x, decimals)
        return Sample(x, np.where(random.random(size) < gaps, GAP, y))

    return draw


def counties(count: int, gaps: float, numeric: bool = False) -> Population:
    """Many small strata, whose rates run from 0.3 to 0.7."""

    def draw(random: Generator, size: int) -> Sample:
        x = random.integers(count, size=size)
        rate = 0.3 + 0.4 * x / count
        y = np.round(rate + random.normal(size=size), 1) if numeric else 1.0 * (random.random(size) < rate)
        return Sample(x.astype(float), np.where(random.random(size) < gaps, GAP, y))

    return draw


def weighted(rate: float, gaps: float = 0.0, lean: float = 0.0, numeric: bool = False) -> Population:
    """Lognormal weights with a coefficient of variation of 0.95. The rate goes with the weight to the power `lean`."""

    def draw(random: Generator, size: int) -> Sample:
        weight = np.round(random.lognormal(0, 0.8, size), 3) + 0.001
        chance = rate * weight**lean
        y = np.round(chance + random.normal(size=size), 3) if numeric else 1.0 * (random.random(size) < chance)
        x = random.integers(2, size=size).astype(float)
        return Sample(x, np.where(random.random(size) < gaps, GAP, y), weight)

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
            y = 1.0 * (random.random(len(cluster)) < rates[cluster])
        x = random.integers(2, size=len(cluster)).astype(float)
        return Sample(x, np.where(random.random(len(y)) < gaps, GAP, y), None, cluster, cluster % strata)

    return draw
