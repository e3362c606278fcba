"""The influence of each report on a distribution that was fitted to coarse reports by maximum likelihood."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from safeprob_cli.errors import UndecidedError
from safeprob_cli.numerics.ratios import Floats, quotients

_SOLVED = 1e-9


class FittedShares(NamedTuple):
    """The matrix Q, reports by points, of each point's fitted share of each report that leaves it possible."""

    at_reports: Callable[[Floats], Floats]
    """Q times a vector."""
    at_points: Callable[[Floats], Floats]
    """Its transpose times a vector."""
    is_settled: Floats
    """1 for the reports that leave one point possible, and else 0."""

    def influence(self, slope: Floats, weight: Floats) -> Floats:
        """Q (Q'WQ)^-1 slope, where `slope` is an estimate's in the log probability of each point, and W has the
        reports' weights. Where no two coarse reports share a point, only the complete cases count.
        """

        def information_times(moves: Floats) -> Floats:
            return self.at_points(weight * self.at_reports(moves))

        moves = quotients(slope, self.at_points(weight * self.is_settled))
        if np.linalg.norm(information_times(moves) - slope) <= _SOLVED * np.linalg.norm(slope):
            return self.at_reports(moves)
        from scipy.sparse.linalg import LinearOperator, cg

        shape, scaling = (len(slope), len(slope)), quotients(np.ones(len(slope)), self.at_points(weight))
        information = LinearOperator(shape, information_times, dtype=np.float64)
        preconditioner = LinearOperator(shape, scaling.__mul__, dtype=np.float64)
        with np.errstate(invalid="ignore", divide="ignore", over="ignore"):  # Singular information breaks it down.
            moves, failed = cg(information, slope, rtol=_SOLVED, M=preconditioner)
        if failed or not np.isfinite(moves).all():
            raise UndecidedError("the data say too little on the missing-at-random fit to give its sampling error")
        return self.at_reports(moves)
