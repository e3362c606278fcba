"""A beta prior's bets: on one trial after another, and on the frequency of successes."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import pairwise

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import betaln, logit

from safeprob_cli.commands.inference.methods.rounding import first_greatest
from safeprob_cli.commands.inference.methods.tails import best_log_likelihood, log_choose, log_likelihood, within
from safeprob_cli.commands.inference.result import BetValue, Gambling, Points
from safeprob_cli.model.inference import Payoff
from safeprob_cli.model.verdicts import Verdict
from safeprob_cli.numerics.ratios import Floats

Prior = tuple[Fraction, Fraction]
"""The two shapes of a beta distribution."""
_STEPS_PER_ERROR = 20
"""The points that are tried in each standard error of the frequency. The average gain is smooth on that scale."""
_FLAT = 1e-12
"""Average gains that differ by less than this share of the stakes count as equal."""

_Run = tuple[range, Fraction]
"""Neighbouring counts of successes, and what each of them gains."""


def gambling(prior: Prior, n: int, successes: int | None, thetas: Iterable[float]) -> Gambling:
    """The prior's worst regret over `n` trials, its capital after the data, and its redundancy at each of `thetas`.

    Kelly bets at even odds turn 1 into 2^n times the chance given to the sequence, in whatever order.
    """
    log_chance = log_sequence_chances(prior, n)
    regrets = best_log_likelihood(n, np.arange(n + 1)) - log_chance
    worst = first_greatest(regrets)
    capital = log_capital = None
    if successes is not None:
        log_capital = float(n * math.log(2) + log_chance[successes])
        with np.errstate(over="ignore"):
            capital = float(np.exp(log_capital))
    return Gambling(float(regrets[worst]), worst, capital, log_capital, redundancy(prior, n, thetas))


def redundancy(prior: Prior, n: int, thetas: Iterable[float]) -> Points:
    """The expected log loss over all n trials, less that of knowing the parameter."""
    counts = np.arange(n + 1)
    log_orderings, log_chance = log_choose(n, counts), log_sequence_chances(prior, n)

    def excess_loss(theta: float) -> float:
        truth = log_likelihood(n, counts, theta)
        chances = np.exp(log_orderings + truth)
        seen = chances > 0
        return max(0.0, float(np.average(truth[seen] - log_chance[seen], weights=chances[seen])))

    return tuple((float(theta), excess_loss(theta)) for theta in thetas)


def log_sequence_chances(prior: Prior, n: int) -> Floats:
    """For each count, the log of the chance that the prior gives to one sequence with that many successes."""
    a, b = map(float, prior)
    y = np.arange(n + 1)
    return np.asarray(np.minimum(0, betaln(a + y, b + (n - y)) - betaln(a, b)))


def bet_value(prior: Prior, n: int, bet: Sequence[Payoff]) -> BetValue:
    """What the prior promises that the bet gains on average over `n` trials, and what it gains at worst.

    The prior is safe for the bet (Grünwald, Safe probability, slides of 2021) if the average gain that it promises is
    right at every parameter value. Its promise is a mean of the true average gains, so those must all be equal. The
    binomial family is complete, so they are equal only if every count gains the same. That makes the verdict exact.
    """
    runs = _runs(n, bet)
    gains = {gain for _, gain in runs}
    if len(gains) == 1:
        sure_gain = float(gains.pop())
        return BetValue(sure_gain, sure_gain, None, Verdict.SAFE)
    chances = np.exp(log_choose(n, np.arange(n + 1)) + log_sequence_chances(prior, n))
    promised = sum(float(gain) * chances[counts.start : counts.stop].sum() for counts, gain in runs) / chances.sum()
    theta = _worst_parameter(n, runs)
    worst = _average_gains(n, runs, np.array([theta]))[0]
    return BetValue(float(promised), float(worst), theta, Verdict.UNSAFE)


def _runs(n: int, bet: Sequence[Payoff]) -> list[_Run]:
    """The counts from 0 to n, cut wherever a payoff starts or stops."""
    paid = [(payoff.counts(n), payoff.gain) for payoff in bet]
    cuts = {0, n + 1}
    for counts, _ in paid:
        cuts |= {counts.start, counts.stop}
    runs = []
    for start, stop in pairwise(sorted(cuts)):
        gains = [gain for counts, gain in paid if start in counts]
        runs.append((range(start, stop), sum(gains, Fraction(0))))
    return runs


def _average_gains(n: int, runs: Sequence[_Run], thetas: Floats) -> Floats:
    terms = [float(gain) * within(n, counts[0], counts[-1], logit(thetas)) for counts, gain in runs]
    return np.asarray(np.sum(terms, axis=0))


def _worst_parameter(n: int, runs: Sequence[_Run]) -> float:
    """Where the average gain is least: the best point of a grid, refined between its neighbours.

    In the angle arcsin(sqrt(θ)) the frequency has the same standard error everywhere, so the grid is even in that.
    """
    standard_error = 1 / (2 * math.sqrt(n))
    steps = math.ceil(_STEPS_PER_ERROR * (math.pi / 2) / standard_error)
    thetas = np.sin(np.linspace(0, math.pi / 2, steps + 1)) ** 2
    gains = _average_gains(n, runs, thetas)
    flat = _FLAT * float(max(abs(gain) for _, gain in runs))

    # With many trials the gain is flat across a range that pays, and the middle of it is the place to name.
    lowest = np.flatnonzero(gains <= gains.min() + flat)
    first_stretch = lowest[lowest - np.arange(len(lowest)) == lowest[0]]
    if len(first_stretch) > 1:
        return float(thetas[first_stretch[[0, -1]]].mean())
    best = int(lowest[0])
    neighbours = thetas[max(best - 1, 0)], thetas[min(best + 1, steps)]
    refined = minimize_scalar(
        lambda theta: _average_gains(n, runs, np.array([theta]))[0], bounds=neighbours, options={"xatol": 1e-10}
    )
    return float(refined.x if refined.fun < gains[best] else thetas[best])
