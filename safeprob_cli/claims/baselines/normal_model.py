"""A multivariate normal regression with missing responses, by maximum likelihood (Little and Rubin, chapter 11).

A case's responses y have the mean intercepts[stratum] + x @ slopes, and one unstructured covariance S. For the visits
of a trial this is the mixed model for repeated measures, MMRM. Below, K is the inverse of S over a case's seen
responses, with zeros for the others, and u = K (y - mean).
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.claims import MAX_EM_STEPS
from safeprob_cli.model.projection import row_numbers
from safeprob_cli.numerics.indexing import float_sums
from safeprob_cli.numerics.ratios import Floats, Indices, Mask
from safeprob_cli.numerics.splines import stratum_sums

_Solver = Callable[[Floats, Floats], tuple[Floats, Floats]]
_CONVERGED = 1e-10
_SINGULAR = 1e-9


class UnsupportedFitError(UndecidedError):
    """The data do not determine the model."""


class Patterns:
    """Rows by which responses they have."""

    def __init__(self, is_seen: Mask) -> None:
        self.of_row = row_numbers(is_seen.T.astype(np.int64), len(is_seen))
        self.rows = np.split(np.argsort(self.of_row, kind="stable"), np.cumsum(np.bincount(self.of_row))[:-1])
        self._seen = is_seen[[rows[0] for rows in self.rows]]

    def precisions(self, covariance: Floats) -> Floats:
        """K of each pattern."""
        both = self._seen[:, :, None] & self._seen[:, None, :]
        return np.asarray(np.linalg.inv(np.where(both, covariance, np.eye(len(covariance)))) * both)

    def times(self, values: Floats, matrices: Floats) -> Floats:
        """Each row of values times its pattern's matrix. NaN counts as 0."""
        products, values = np.empty(values.shape), np.nan_to_num(values)
        for rows, matrix in zip(self.rows, matrices, strict=True):
            products[rows] = values[rows] @ matrix
        return products


class _Moments(NamedTuple):
    """Of some regressors z in each pattern: the weights and the sums by stratum, and the sum of z z'."""

    weights: Floats
    sums: Floats
    products: Floats


class NormalModel:
    """Numbers must be of size about 1, and a missing response is NaN. Raises UnsupportedFitError."""

    def __init__(self, stratum: Indices, strata: int, x: Floats, y: Floats, weight: Floats) -> None:
        self._stratum, self._strata, self._x = stratum, strata, x
        self._patterns, self._unit = Patterns(~np.isnan(y)), weight.mean()
        self._weight = weight / self._unit
        self.is_known: Mask = stratum_sums(~np.isnan(y) * weight[:, None], stratum, strata) > 0
        """Whether each stratum shows each response, and so has an intercept for it."""
        informative = float(self._weight @ ~np.isnan(y).all(axis=1))
        moments, self.covariance = self._moments(x), np.eye(y.shape[1])
        for _ in range(MAX_EM_STEPS):  # Generalised least squares, then one step of EM for the covariance (ECME).
            self._precisions = precisions = self._patterns.precisions(self.covariance)
            pull = self._patterns.times(y, precisions) * self._weight[:, None]
            self.intercepts, self.slopes = self._solver(moments)(stratum_sums(pull, stratum, strata), x.T @ pull)
            self.scores = self._patterns.times(y - self.means(stratum, x), precisions)
            """u of each case."""
            expected = np.tensordot(moments.weights.sum(axis=1), precisions, 1)
            excess = (self.scores.T * self._weight) @ self.scores - expected
            step = self.covariance @ excess @ self.covariance / informative
            if np.linalg.eigvalsh(self.covariance + step)[0] < _SINGULAR:
                raise UnsupportedFitError("one of the numbers follows exactly from the others")
            if np.abs(step).max() < _CONVERGED:
                break
            self.covariance = self.covariance + (step + step.T) / 2
        else:
            raise UnsupportedFitError("too few cases show the numbers together")
        self._solve = self._solver(self._moments(np.hstack([x, self.scores])))

    def means(self, stratum: Indices, x: Floats) -> Floats:
        return np.asarray(self.intercepts[stratum] + x @ self.slopes)

    def own_precisions(self, response: int) -> Floats:
        """For each case that has a response: 1 over its variance given all else that the case shows."""
        return np.asarray(self._precisions[self._patterns.of_row, response, response])

    def influence(self, by_intercept: Floats, by_slope: Floats, by_covariance: Floats) -> Floats:
        """How far a unit of each case's weight moves an estimate with this gradient: its score, times the inverse of
        the observed information, times the gradient. The score in S is (u u' - K) / 2.
        """
        intercepts, rest = self._solve(by_intercept, np.vstack([by_slope, by_covariance]))
        slopes, covariance = np.split(rest, [len(by_slope)])
        moved = intercepts[self._stratum] + self._x @ slopes + self.scores @ covariance / 2
        traces = (self._precisions * covariance).sum(axis=(1, 2))[self._patterns.of_row]
        return np.asarray(((moved * self.scores).sum(axis=1) - traces / 2) / self._unit)

    def _moments(self, z: Floats) -> _Moments:
        weights, sums, products = [], [], []
        for rows in self._patterns.rows:
            weighted = z[rows] * self._weight[rows, None]
            weights.append(float_sums(self._weight[rows], self._stratum[rows], self._strata))
            sums.append(stratum_sums(weighted, self._stratum[rows], self._strata))
            products.append(weighted.T @ z[rows])
        return _Moments(np.array(weights), np.array(sums), np.array(products))

    def _solver(self, moments: _Moments) -> _Solver:
        """Multiplies a gradient by the inverse information, with the intercepts eliminated stratum by stratum.

        A change of S moves the likelihood as slopes on u would, so the information is the sum of (z z') x K for
        z = (1, x, u), less (K x K) / 2 in the block of S. Without u among the moments, S is held fixed.
        """
        precisions, regressors, slopes = self._precisions, moments.sums.shape[2], self._x.shape[1]
        responses = precisions.shape[1]
        size = regressors * responses
        inverses = np.linalg.pinv(np.einsum("kh,kab->hab", moments.weights, precisions), hermitian=True)
        cross = np.einsum("khz,kab->hazb", moments.sums, precisions).reshape(self._strata, responses, size)
        rest, free = np.einsum("kyz,kab->yazb", moments.products, precisions), np.eye(size)
        if regressors > slopes:
            sizes = moments.weights.sum(axis=1)
            rest[slopes:, :, slopes:] -= np.einsum("k,kyz,kab->yazb", sizes, precisions, precisions) / 2
            free = _symmetric_basis(slopes, responses)
        eliminated = (inverses @ cross).reshape(self._strata * responses, size)
        whole = free.T @ rest.reshape(size, size) @ free
        information = whole - (cross.reshape(eliminated.shape) @ free).T @ (eliminated @ free)
        scale = np.sqrt(np.abs(np.diag(whole)))
        if not scale.all() or np.linalg.eigvalsh(information / np.outer(scale, scale)).min(initial=1) < _SINGULAR:
            raise UnsupportedFitError("the cases that show them are too few or too alike to fit the slopes")
        inverse = np.linalg.inv(information)

        def solve(of_intercepts: Floats, of_rest: Floats) -> tuple[Floats, Floats]:
            solved = free @ (inverse @ ((of_rest.ravel() - of_intercepts.ravel() @ eliminated) @ free))
            through_rest = (eliminated @ solved).reshape(of_intercepts.shape)
            return np.einsum("hab,hb->ha", inverses, of_intercepts) - through_rest, solved.reshape(of_rest.shape)

        return solve


def _symmetric_basis(slopes: int, responses: int) -> Floats:
    """A column for each slope and for each entry of a symmetric matrix, over the slopes followed by all its entries."""
    entry = slopes * responses + np.arange(responses**2).reshape(responses, responses)
    twin = np.concatenate([np.arange(slopes * responses), np.minimum(entry, entry.T).ravel()])
    return np.asarray(twin[:, None] == np.flatnonzero(twin == np.arange(len(twin))), dtype=np.float64)
