"""The one interface of all baselines: each gap's odds, what the data leave open, and the fit's influence."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from safeprob_cli.errors import UndecidedError
from safeprob_cli.numerics.indexing import first_of, float_sums, marks
from safeprob_cli.numerics.ratios import Exact, Floats, Indices, Mask, Ratios, quotients, sums

SETTLED = -1
"""The open group of a cell whose share the fit determines."""
_SOLVED = 1e-9


class Stage(NamedTuple):
    """One estimated factor of a baseline, such as the chances of labels, or of a number's values given the labels."""

    part: Indices
    """Of each cell: the part of its report whose conditional chance this stage estimates."""
    influence: Callable[[Floats, Floats], Floats]
    """From an estimate's slope in the log chance of each part, and the weights of the reports, to how far a unit of
    weight in each report moves the estimate through this stage."""
    parts: int


@dataclass(frozen=True, eq=False)
class Baseline:
    """A fit to the cases, at each cell of a table. `bias` is measured against it."""

    fit: Exact
    """In proportion to the cell's share of its report."""
    seen: Mask
    """Whether the data fix the cell's odds, so that `bias` binds it. A cell that is not seen is free or left out."""
    stratum: Indices
    """A number for each cell, which it shares with the complete cases that its odds are estimated from."""
    open_group: Indices
    """Cells with the same number, other than `SETTLED`, share a mass that the data do not split among them."""
    informs: Mask
    """The reports from which gaps are filled."""
    stages: tuple[Stage, ...] = ()
    exact: bool = True
    determines: Callable[[Floats], bool] | None = None
    """Where several fits of the labels are equally likely: whether all give the same total of a function, which is
    given as each part of the first stage's mean gain."""
    binds_unseen: bool = False
    """Whether an outcome to which the fit gives nothing gets no mass, in any gap that has a seen one."""
    is_free: Mask | None = None
    """The cells that can take their whole gap, though the fit may give them nothing."""
    extrapolates: bool = False
    """Whether it can fill a gap with a number outside the declared range."""
    is_flexible: bool = False
    at_risk: Floats | None = None
    """Under censoring: the share of its stratum's cases that were still followed within each cell's interval."""
    ending_last: Floats | None = None
    """Under censoring: the share of its stratum's cases that are seen to end at the last value, if a cell's interval
    holds that value, and else infinity."""
    shift: Floats | None = None
    """In a sweep: the odds ratio that each cell's fit has been multiplied by."""
    given: tuple[str, ...] = ()
    """The variables that it conditions on, wherever they are seen."""
    model: str = ""
    """In words, where it is more than the shares among like cases."""
    remarks: tuple[str, ...] = ()

    @property
    def odds(self) -> Exact:
        """What `bias` is measured against; 0 at the cells that it does not bind."""
        return np.where(self.seen, self.fit, 0)

    @property
    def is_unique(self) -> bool:
        """Whether no other fit is as likely."""
        return self.determines is None and bool((self.open_group == SETTLED).all())

    def determines_total(self, gain: Floats) -> bool:
        """Whether all likeliest fits of the labels give a function of the cells the same total."""
        if self.determines is None:
            return True
        part, parts = self.stages[0].part, self.stages[0].parts
        share = Ratios(self.fit, np.maximum(sums(self.fit, part, parts), 1)[part]).floats()
        is_unfit = float_sums(share, part, parts)[part] == 0
        return self.determines(float_sums(np.where(is_unfit, 1 / np.bincount(part)[part], share) * gain, part, parts))

    def take(self, cells: Indices) -> "Baseline":
        """The baseline at these cells, which may repeat."""
        return replace(
            self,
            fit=self.fit[cells],
            seen=self.seen[cells],
            stratum=self.stratum[cells],
            open_group=self.open_group[cells],
            stages=tuple(stage._replace(part=stage.part[cells]) for stage in self.stages),
            is_free=None if self.is_free is None else self.is_free[cells],
            at_risk=None if self.at_risk is None else self.at_risk[cells],
            ending_last=None if self.ending_last is None else self.ending_last[cells],
        )

    def undetermined(self, function: Exact) -> Mask:
        """The cells of those open groups within which a function varies."""
        cells = np.flatnonzero(self.open_group != SETTLED)
        group = self.open_group[cells]
        groups = int(group.max(initial=0)) + 1
        varies = marks(group[function[cells] != function[cells[first_of(group, groups)[group]]]], groups)
        return marks(cells[varies[group]], len(function))

    def placed(self, gain: Exact) -> "Baseline":
        """With the mass of each open group that `bias` binds at the cell where the gain is greatest."""
        cells = np.flatnonzero((self.open_group != SETTLED) & self.seen)
        cells = cells[np.argsort(-gain[cells], kind="stable")]
        group = self.open_group[cells]
        groups = int(group.max(initial=0)) + 1
        is_best = first_of(group, groups)[group] == np.arange(len(cells))
        fit = self.fit.copy()
        fit[cells] = np.where(is_best, sums(self.fit[cells], group, groups)[group], 0)
        return replace(self, fit=fit)

    def freed(self, cells: Mask) -> "Baseline":
        """With these cells free to take their whole gaps, whatever the bias."""
        return replace(self, fit=np.where(cells, np.maximum(self.fit, 1), self.fit), seen=self.seen & ~cells)


class FittedShares(NamedTuple):
    """Of a maximum-likelihood fit: the matrix Q, reports by points, of each point's share of each report."""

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
