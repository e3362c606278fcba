"""The variance from a survey's replicate weights, which stand for its clusters and strata."""

import numpy as np

from safeprob_cli.claims.design.complex import ComplexDesign
from safeprob_cli.claims.design.simple import Domain
from safeprob_cli.model.cases import Cases, Replicates
from safeprob_cli.numerics.indexing import float_sums
from safeprob_cli.numerics.ratios import Floats, Indices, Mask


class ReplicateDesign(ComplexDesign):
    def __init__(self, cases: Cases, replicates: Replicates, report_of_row: Indices, reports: int) -> None:
        super().__init__(cases, report_of_row, reports)
        self._scale = replicates.scale
        self._weights = np.column_stack([float_sums(own, report_of_row, reports) for own in replicates.weights.T])

    def covariance(self, influence: Floats) -> Floats:
        """scale * sum over replicates of the products of the estimates' departures from the full sample's.

        A departure is the linear one over the growth of the weight of the cases that move the estimate. For a mean
        that is exactly its departure.
        """
        moves_it = (influence != 0).astype(np.float64)
        weight, replicated = (moves_it @ self.weight)[:, None], moves_it @ self._weights
        linear = influence @ self._weights - (influence @ self.weight)[:, None]
        departures = linear * np.divide(weight, replicated, out=np.ones(linear.shape), where=replicated > 0)
        return np.asarray(self._scale * departures @ departures.T)

    def domain(self, reports: Mask) -> Domain:
        domain = super().domain(reports)
        return domain._replace(degrees_of_freedom=min(domain.degrees_of_freedom, self._weights.shape[1] - 1))
