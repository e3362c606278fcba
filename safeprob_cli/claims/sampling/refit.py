"""The reference marginal, estimated again in many resamples at once. Arrays have one column a resample."""

import itertools

import numpy as np
from scipy.sparse import csr_array

from safeprob_cli.claims.sampling.sample import Sample
from safeprob_cli.errors import UndecidedError
from safeprob_cli.numerics.indexing import distinct
from safeprob_cli.numerics.ratios import Floats, Indices, Mask

MAX_WORK = 2 * 10**9
"""For one claim, in steps of about one array element."""
_EM_STEPS = 100
_NEWTON_OUTCOMES = 48
"""Past this many, a dense system for each resample costs more than going on with EM."""
_SHORTFALL = 0.01
"""How far a whole resample's log-likelihood may stay below its maximum. One standard error is 0.5."""


class Refit:
    """Outcomes are numbered among those that fit some report."""

    def __init__(self, sample: Sample, outcome: Indices, bound: Mask) -> None:
        kinds, self.outcome = distinct(outcome)
        self.outcomes, self.bound = len(kinds), bound
        self._matrix = csr_array((np.ones(len(self.outcome)), (sample.report, self.outcome)))
        self._transposed = self._matrix.T
        self._work = 0

    def odds(self, weights: Floats, complete: Floats) -> Floats:
        """Of each cell, or 0 where it is free, given the reports' weights and more complete cases of each outcome.

        EM (Turnbull 1976) serves where most cases are complete. Where few are it crawls, and Newton takes over.
        """
        cases = weights.sum(axis=0) + complete.sum(axis=0)
        x = np.full(complete.shape, 1 / self.outcomes)
        for step in itertools.count():
            self._charge(10**4 + len(self.outcome) * len(cases))
            gradient = self._gradient(weights, complete, x)
            left = ~(gradient.max(axis=0) <= _enough(cases))
            if not left.any() or (self.outcomes <= _NEWTON_OUTCOMES and (step == _EM_STEPS or left.mean() < 0.05)):
                break
            x = np.maximum(x * gradient / cases, 1e-100)
        if left.any():
            x[:, left] = self._newton(weights[:, left], complete[:, left], cases[left], x[:, left])
        return np.asarray(x[self.outcome] * self.bound[:, None])

    def _gradient(self, weights: Floats, complete: Floats, x: Floats) -> Floats:
        return np.asarray(self._transposed @ (weights / (self._matrix @ x)) + complete / x)

    def _newton(self, weights: Floats, complete: Floats, cases: Floats, x: Floats) -> Floats:
        """A primal-dual interior-point method, whose barrier is a dwindling number of cases of each outcome."""
        barrier, diagonal = np.ones(len(cases)), np.arange(self.outcomes)
        x = x + barrier / cases
        dual = (complete + barrier) / x
        while not (self._gradient(weights, complete, x).max(axis=0) * x.sum(axis=0) <= _enough(cases)).all():
            self._charge(10**5 + len(cases) * (200 + self.outcomes * (len(weights) + 5 * self.outcomes)))
            dense, curvature = self._matrix.toarray(), weights / (self._matrix @ x) ** 2
            hessian = (dense.T * curvature.T[:, None, :]) @ dense
            hessian[:, diagonal, diagonal] = hessian[:, diagonal, diagonal] * (1 + 1e-14) + (dual / x).T
            slope = self._gradient(weights, complete + barrier, x) - cases
            move = np.linalg.solve(hessian, slope.T[:, :, None])[:, :, 0].T
            dual_move = (complete + barrier - dual * move) / x - dual
            step = 1 / np.maximum(1, -np.minimum(move / x, dual_move / dual).min(axis=0) / 0.9)
            x, dual = x + step * move, dual + step * dual_move
            barrier = np.maximum(barrier * (1 - 0.8 * step), _SHORTFALL / (4 * self.outcomes))
        return x

    def _charge(self, work: int) -> None:
        self._work += work
        if self._work > MAX_WORK:
            raise UndecidedError("estimating the odds for `bias` again in each resample takes too long on these data")


def _enough(cases: Floats) -> Floats:
    """The log-likelihood is concave, so it can gain no more than its greatest slope exceeds the number of cases."""
    return cases * (1 + 1e-13) + _SHORTFALL
