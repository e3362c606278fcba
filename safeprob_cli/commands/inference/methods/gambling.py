"""A beta prior as a strategy that predicts, and bets on, one trial after another."""

import math
from collections.abc import Iterable
from fractions import Fraction

import numpy as np
from scipy.special import betaln

from safeprob_cli.commands.inference.methods.rounding import first_greatest
from safeprob_cli.commands.inference.methods.tails import best_log_likelihood, log_choose, log_likelihood
from safeprob_cli.commands.inference.result import Gambling, Points
from safeprob_cli.numerics.ratios import Floats

Prior = tuple[Fraction, Fraction]
"""The two shapes of a beta distribution."""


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
