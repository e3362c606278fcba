"""A population's least and greatest value of a claim, by formulas that share no code with safeprob."""

import itertools
from typing import Any

import numpy as np
from scipy.special import logit

from benchmarks.populations import Sample
from safeprob_cli.numerics.ratios import Floats

Bounds = tuple[float, float]


def bounds(claim: dict[str, Any], cases: Sample, ends: Bounds, bias: float | None) -> Bounds:
    """For the mean or the median of y, or its contrast between the arms. The event y = 1 is a mean too."""
    if "versus" not in claim:
        return (_median if "median" in claim else _mean)(cases, ends, bias)
    alone = {key: value for key, value in claim.items() if key != "versus"}
    arms = ({name: column[cases["x"] == arm] for name, column in cases.items()} for arm in (1, 0))
    first, second = (np.array(bounds(alone, arm, ends, bias)) for arm in arms)
    match claim.get("compare"):
        case "ratio":
            lower, upper = first / second[::-1]
        case "odds ratio":
            lower, upper = np.exp(logit(first) - logit(second[::-1]))
        case _:
            lower, upper = first - second[::-1]
    return lower, upper


def _mean(cases: Sample, ends: Bounds, bias: float | None) -> Bounds:
    """Gaps take an end of the range. Under `bias` they take an expectile of the seen values with the same x."""
    is_gap, weight = np.isnan(cases["y"]), cases.get("weight", np.ones(len(cases["y"])))
    y, stratum = np.nan_to_num(cases["y"]), cases["x"].astype(int)

    def expectile(factor: float) -> Floats:
        """The mean when the weight of each value above it is multiplied by the factor."""
        mean = np.zeros(len(y))
        for _ in range(10):
            tilted = weight * ~is_gap * np.where(y > mean, factor, 1)
            mean = (np.bincount(stratum, tilted * y) / np.maximum(np.bincount(stratum, tilted), 1e-100))[stratum]
        return mean

    fills = ends if bias is None else (expectile(1 / bias), expectile(bias))
    lower, upper = (float(np.average(np.where(is_gap, fill, y), weights=weight)) for fill in fills)
    return lower, upper


def _median(cases: Sample, ends: Bounds, bias: float | None) -> Bounds:
    """Where a share F of the seen values lies below, bF / (bF + 1 - F) of the gaps do, for b from 1 / bias to bias."""
    is_gap = np.isnan(cases["y"])
    seen, gaps, most = np.sort(cases["y"][~is_gap]), is_gap.mean(), bias or 1e12
    below = np.arange(1, len(seen) + 1) / len(seen)
    lower, upper = (
        seen[np.argmax((1 - gaps) * below + gaps * b * below / (b * below + 1 - below) >= 0.5)]
        for b in (most, 1 / most)
    )
    return lower, upper


def rate_with_both_missing(cases: Sample, bias: float) -> Bounds:
    """P(y = 1 | x = 1) for two labels with gaps: EM for the baseline, and then every corner of each gap's odds."""
    rows, counts = np.unique(
        3 * np.nan_to_num(cases["x"], nan=2) + np.nan_to_num(cases["y"], nan=2), return_counts=True
    )
    fits = np.array([[row // 3 in (x, 2) and row % 3 in (y, 2) for x in (0, 1) for y in (0, 1)] for row in rows])

    def filled(odds: Floats) -> Floats:
        return np.asarray(counts @ (odds / odds.sum(axis=1, keepdims=True)))

    baseline = np.ones(4)
    for _ in range(100):
        baseline = filled(fits * baseline)
    corners = (np.unique(np.array([*itertools.product((1, bias), repeat=4)]) * row, axis=0) for row in fits)
    corners_of_gaps = (own if row.sum() > 1 else own[:1] for own, row in zip(corners, fits, strict=True))
    tables = (filled(np.array(tilts) * baseline) for tilts in itertools.product(*corners_of_gaps))
    rates = [table[3] / table[2:].sum() for table in tables]
    return min(rates), max(rates)
