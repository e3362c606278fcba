"""The confidence limits that updates and decisions need, each as a claim on the grid."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from safeprob_cli.claims.answer import answer_verdicts
from safeprob_cli.claims.routes import Routes
from safeprob_cli.errors import UndecidedError
from safeprob_cli.model.compiled import CompiledSpec
from safeprob_cli.model.events import Reported
from safeprob_cli.model.points import Points
from safeprob_cli.model.problem import CellMean, SampledMean
from safeprob_cli.model.quantities.base import Quantity, Range, Values
from safeprob_cli.model.statements import Statement
from safeprob_cli.numerics.ratios import indicator

_GRAIN = 2**50
"""Values are rounded to multiples of 1 over this, which is far finer than the default tolerance."""


@dataclass(frozen=True, eq=False)
class _OnCells(Quantity):
    mean: CellMean
    kind, scale = "mean", "error"

    @property
    def range(self) -> Range:
        return Range("this error", *(Fraction(round(end * _GRAIN), _GRAIN) for end in self.mean.ends))

    def words(self, among: str) -> str:
        return "mean(error)"

    def values(self, points: Points) -> Values:
        given, (_, least, most) = indicator(self.mean.given), self.range
        values = np.rint(np.clip(self.mean.values, *self.mean.ends) * _GRAIN).astype(np.int64)
        return Values(given * values, given * _GRAIN, Fraction(least), Fraction(most))


def with_sampling_error(spec: CompiledSpec) -> CompiledSpec:
    """The spec, with a whole problem whose counts are a sample."""
    routes = Routes(spec)

    def sampled(mean: CellMean, shares: int) -> SampledMean:
        any_report = Reported("report", (), tuple(range(len(spec.whole_problem().reports.labels))))
        (found,) = answer_verdicts(routes, Statement("", ("observed",), _OnCells(mean), any_report), shares)
        if found.reason is not None:
            raise UndecidedError(found.reason)
        if found.bounds is None or found.deciding_interval is None or found.given_may_be_empty:
            return SampledMean(mean.ends, mean.ends[1] - mean.ends[0])
        (low, high), (lower, upper) = (map(float, ends) for ends in (found.bounds, found.deciding_interval))
        return SampledMean((lower, upper), max(low - lower, upper - high))

    return spec._replace(whole_problem=lambda: spec.whole_problem()._replace(sampled=sampled))
