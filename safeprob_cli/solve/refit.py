"""The reference marginal, estimated again in many resamples at once."""

import numpy as np
from scipy.sparse import csr_array

from safeprob_cli.errors import UndecidedError
from safeprob_cli.indexing import distinct
from safeprob_cli.ratios import Floats, Indices
from safeprob_cli.solve.likelihood import rough_likelihood
from safeprob_cli.solve.sample import Sample, seen_alone

MAX_WORK = 3 * 10**9
"""For one limit, in cells times resamples times steps."""
_STEPS = 1000
_SHORTFALL = 0.01
"""How far a whole resample's log-likelihood may stay below its maximum. One standard error is 0.5."""


class Refit:
    """Outcomes are numbered among those that fit some report."""

    def __init__(self, sample: Sample, cell_outcome: Indices) -> None:
        kinds, self.outcome = distinct(cell_outcome[sample.cell])
        self.sample, self.outcomes, self.bound = sample, len(kinds), seen_alone(sample, self.outcome)
        self._matrix = csr_array((np.ones(len(self.outcome)), (sample.report, self.outcome)))
        self._work = 0

    def odds(self, weights: Floats, complete: Floats) -> Floats:
        """Of each cell, or 0 where it is free, given the reports' weights and more complete cases of each outcome.

        EM (Turnbull 1976) serves most resamples, and the gradient bounds how far each still has to go.
        """
        fitted, left = np.empty(complete.shape), np.arange(weights.shape[1])
        cases = weights.sum(axis=0) + complete.sum(axis=0)
        x, transposed = np.full(complete.shape, 1 / self.outcomes), self._matrix.T
        for _ in range(_STEPS):
            self._charge(len(self.outcome) * len(left))
            gradient = transposed @ (weights / (self._matrix @ x)) + complete / x
            x = np.maximum(x * gradient / cases, 1e-100)
            done = gradient.max(axis=0) - cases <= _SHORTFALL + 1e-13 * cases
            if 4 * done.sum() >= len(done):
                fitted[:, left[done]] = x[:, done]
                left, cases, x, weights, complete = (part[..., ~done] for part in (left, cases, x, weights, complete))
                if not len(left):
                    break
        self._charge(len(left) * (10**6 + 5000 * len(self.outcome)))
        for place, resample in enumerate(left):
            fitted[:, resample] = self._fit_one(weights[:, place], complete[:, place])
        return np.asarray(fitted[self.outcome] * self.bound[:, None])

    def _fit_one(self, weights: Floats, complete: Floats) -> Floats:
        each = np.arange(self.outcomes)
        outcome, report = np.append(self.outcome, each), np.append(self.sample.report, len(weights) + each)
        return rough_likelihood(outcome, report, np.append(weights, complete), self.outcomes)

    def _charge(self, work: int) -> None:
        self._work += work
        if self._work > MAX_WORK:
            raise UndecidedError("estimating the odds for `bias` again in each resample takes too long on these data")
