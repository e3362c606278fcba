"""Confidence limits for a statement's bounds, by the Bayesian bootstrap (Rubin 1981) with an extra case.

A resample gives each case an exponential weight. The extra case stands for whatever the sample happened to miss,
and is put where it does most harm, as in the imprecise Dirichlet model (Walley 1996). For a proportion that gives
the limits of Clopper and Pearson, for a mean those of Gaffke (2005), and for a difference the melded limits of
Fay, Proschan and Brittain (2015).
"""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np
from scipy.special import bdtr

from safeprob_cli.claims.sampling.resampled import greatest, spreading
from safeprob_cli.claims.sampling.sample import Term, bound_outcomes, merged, side_of
from safeprob_cli.errors import UndecidedError
from safeprob_cli.model.problem import ANY_TASK, LinearStatement, Observed, Problem
from safeprob_cli.numerics.ratios import Exact, Floats, Indices, Ratios

FEWEST_BEYOND, MOST_BEYOND = 25, 500
"""How many resamples are expected past a limit: as many as `USUAL_WORK` allows, within this range."""
USUAL_WORK = 2 * 10**6
MAX_WORK = 10**8
"""For one limit, in resamples times `Bootstrap.cost`."""
SEED = 0

_BAD_LUCK = 0.01
"""The chance that the resamples give a narrower limit than endless resampling would."""
_BATCH_WORK = 10**5
_TRIAL_CASES = 3.0
"""About the weight that the extra case has in the resamples which decide a limit."""
_ROUNDING = 1e-11


class Bootstrap:
    def __init__(self, problem: Problem, observed: Observed, statement: LinearStatement, constrained: bool) -> None:
        self.statement, self.constrained = statement, constrained
        bound = bound_outcomes(problem, observed.counts)
        bias = problem.message_selector.bias if bound.any() else None
        self.sample = sample = merged(problem.reports, observed.counts, _keys(problem, statement, bias is not None))
        self.cost = len(sample.cell)
        self.slant, self.known_odds, self.refit = 1.0, None, None
        if bias is not None:
            outcome = problem.reports.cell_outcome[sample.cell]
            self.slant, self.cost = max(float(1 / bias), 1e-100), 8 * self.cost
            if problem.marginal.known:
                self.known_odds = Ratios(problem.marginal.low[outcome], problem.marginal.scale).floats()
            else:
                from safeprob_cli.claims.sampling.refit import Refit

                self.refit = Refit(sample, outcome, bound[outcome])
        self.sharp = statement.versus is None or all(map(sample.fixes, side_of(statement, 1, sample.cell).terms))
        """Whether the limits close in on the bounds as the sample grows."""
        if constrained:
            from safeprob_cli.claims.sampling.resampled_lp import caps_of

            self.cost = 150 * len(sample.cell) * (1 if bias is None else 3)
            self._afford(FEWEST_BEYOND)
            self.caps, complete = caps_of(problem, sample)
            self.cost += len(self.caps) * (150 + len(sample.cell))
            self.sharp &= complete

    def _afford(self, resamples: int) -> None:
        if resamples * self.cost > MAX_WORK:
            allowed = f"{MAX_WORK // self.cost:,}"
            raise UndecidedError(f"confidence limits need more than the {allowed} resamples allowed at this size")

    def resamples(self, tail: Fraction) -> int:
        count = max(math.ceil(FEWEST_BEYOND / tail), min(math.ceil(MOST_BEYOND / tail), USUAL_WORK // self.cost))
        self._afford(count + (2 * self.refit.outcomes if self.refit else 0))
        return count

    def limit(self, sign: int, tail: Fraction) -> Fraction:
        """What the population's upper (sign 1) or lower (-1) bound passes with a chance of at most `tail`."""
        count, (terms, offset, scale) = self.resamples(tail), side_of(self.statement, sign, self.sample.cell)
        places, counts = [self._worst_outcome(term) for term in terms], self.sample.counts[:, None]
        random, found = np.random.RandomState(SEED), []  # NumPy keeps this generator's stream the same for ever.
        for batch in self._batches(count):
            weights = random.standard_gamma(counts, (len(counts), len(batch)))
            extras = random.standard_exponential((len(terms), len(batch)))
            if self.constrained:  # Constraints carry one case's effect to both terms.
                extras[:] = extras[0]
            found.append(self._values(terms, weights, extras, places))
        values = np.sort(np.concatenate(found))
        share = values[-1 - _beyond(count, tail)]
        if self.constrained:
            # Constraints make a bound the least of several estimates. Where those nearly tie, the sample's bound
            # falls short of the population's much as the resamples fall short of the sample's.
            (centre,) = self._values(terms, counts, np.ones((len(terms), 1)), places)
            share = max(share, 2 * centre - values[_beyond(count, tail / 2)])
        return sign * (offset + scale * Fraction(min(float(share) + _ROUNDING, 1.0)))

    def _batches(self, count: int) -> list[Indices]:
        return np.array_split(np.arange(count), min(count, math.ceil(count * self.cost / _BATCH_WORK)))

    def _worst_outcome(self, term: Term) -> int:
        """Where more complete cases shift the reference so as to raise the term most."""
        if self.refit is None:
            return 0
        found = []
        for batch in self._batches(self.refit.outcomes):
            weights = np.outer(self.sample.counts, np.ones(len(batch)))
            found.append(self._values([term], weights, np.full((1, len(batch)), _TRIAL_CASES), [batch]))
        return int(np.concatenate(found).argmax())

    def _values(
        self, terms: Sequence[Term], weights: Floats, extras: Floats, places: Sequence[int | Indices]
    ) -> Floats:
        """The sum of the terms in each resample. Each term's extra case also counts towards the reference."""
        count = weights.shape[1]
        odds = None if self.known_odds is None else np.outer(self.known_odds, np.ones(count))
        if self.refit is not None:
            complete = np.zeros((self.refit.outcomes, count))
            for place, extra in zip(places, extras, strict=True):
                complete[place, np.arange(count)] += extra
            odds = self.refit.odds(weights, complete)
        if self.constrained:
            from safeprob_cli.claims.sampling.resampled_lp import constrained

            maximize = constrained(self.sample, self.caps, weights, extras[0], odds, self.slant)
        else:
            maximize = spreading(self.sample, weights, odds, self.slant)
        return greatest(self.sample, terms, weights, extras, maximize)


def _keys(problem: Problem, statement: LinearStatement, biased: bool) -> Iterator[Exact]:
    """All that tells one cell from another."""
    if not problem.message_selector.unknown:
        yield np.arange(problem.reports.cells)
    if biased or not problem.marginal.unknown:
        yield problem.reports.cell_outcome
    for own in (statement, *problem.assumptions):
        for average in () if own.mentions_task else own.averages:
            yield from (average.numerator[ANY_TASK], average.denominator[ANY_TASK])


def _beyond(count: int, tail: Fraction) -> int:
    """How many of the resamples may be passed over, if the next is to lie past the true quantile."""
    chances = bdtr(np.arange(math.ceil(count * tail)), count, float(tail))
    return int((chances <= _BAD_LUCK).sum()) - 1
