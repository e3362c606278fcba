"""The limits of an F1 score."""

from typing import TYPE_CHECKING

import numpy as np

from safeprob_cli.claims.estimands.side import Side

if TYPE_CHECKING:
    from safeprob_cli.claims.intervals.completions import Completions
    from safeprob_cli.claims.intervals.limit import Limit


class F1Side(Side):
    def limit(self, completions: "Completions", sign: int, tail: float) -> "Limit":
        """F1 is 2J / (1 + J), where J is the share of true positives among the cases that are predicted or actual."""
        from safeprob_cli.claims.intervals.methods import ratio_limit

        f1 = completions.average(self)
        hits, either = np.sign(f1.numerator), np.sign(f1.denominator)
        limit = ratio_limit(f1._replace(numerator=hits, denominator=either, is_share=True), completions, sign, tail)
        limit = limit._replace(value=2 * limit.value / (1 + limit.value))
        if limit.bound is None:
            return limit
        share = limit.bound.value
        slope = 2 / (1 + share) ** 2
        bound = limit.bound.rescaled(2 * share / (1 + share), slope)
        return limit._replace(bound=bound, variance=limit.variance * slope**2)
