"""The best completion of the gaps under constraints: a linear program in floats, and what its multipliers say."""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import highspy
import numpy as np
from scipy.sparse import block_array, coo_array, csr_array, eye_array

from safeprob_cli.claims.intervals.constraints import Constraint
from safeprob_cli.claims.intervals.gaps import Gaps
from safeprob_cli.credal.constraints import cells_by
from safeprob_cli.credal.tilt import bias_rows
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.sampling import MAX_PERTURBED_ENTRIES
from safeprob_cli.numerics.lp.highs import maximizing
from safeprob_cli.numerics.lp.polytope import Row
from safeprob_cli.numerics.ratios import Floats

_OPTIONS = {"output_flag": False, "solver": "simplex", "presolve": "off", "small_matrix_value": 1e-12}
_TOTAL_MASS = 1e4
"""Of all cases in the program, which keeps rare reports clear of the solver's tolerance."""
_PENALTY = 1e5
"""For a unit by which a perturbed constraint is missed, where the greatest gain is 1."""
_FEWEST_PAIRS, _MOST_PAIRS = 4, 16
"""Of opposite perturbations."""


class CompletionProgram:
    """The columns are the masses of the gaps' cells, a scale for each gap, and three for each constraint.

    Of those three, the first perturbs the constraint and the other two let it be missed. They start out fixed at 0.
    """

    def __init__(self, gaps: Gaps, constraints: Sequence[Constraint], bias: float) -> None:
        self._gaps, self._cells, self._count = gaps, len(gaps.cells), len(constraints)
        self._value = 0.0
        """Of the latest maximum, in the program's units."""
        self._unit = gaps.design.weight.sum() / _TOTAL_MASS
        in_gaps = np.array([gaps.in_gaps(own.function) * gaps.kept for own in constraints])
        self._row_size = np.abs(in_gaps).max(axis=1)
        self._row_size[self._row_size == 0] = np.inf  # Such a row says nothing on the gaps.
        settled = np.array([gaps.settled_weight @ own.function[: gaps.table.reports] for own in constraints])
        ends = np.array([(own.low, own.high) for own in constraints]).T * _TOTAL_MASS - settled / self._unit
        low, high = np.divide(ends, self._row_size, out=np.where(np.isinf(ends), ends, 0), where=np.isfinite(ends))

        each, mass = eye_array(self._count), gaps.weight / self._unit
        totals = coo_array((np.ones(self._cells), (gaps.gap_of_cell, np.arange(self._cells))))
        tilts, tilt_low, tilt_high = _bias_rows(gaps, bias)
        blocks = [
            [csr_array(in_gaps / self._row_size[:, None]), None, each, each, -each],
            [totals, None, None, None, None],
            [tilts[:, : self._cells], tilts[:, self._cells :], None, None, None],
        ]
        matrix = block_array(blocks, format="csc")
        self._entries, self._columns = matrix.nnz, matrix.shape[1]
        most = np.concatenate([np.where(gaps.kept, np.inf, 0), np.full(len(mass), np.inf), np.zeros(3 * self._count)])
        rows = np.concatenate([low, mass, tilt_low]), np.concatenate([high, mass, tilt_high])
        vectors = np.zeros(self._columns), np.zeros(self._columns), most, *rows
        self._highs: Any = maximizing(_OPTIONS, matrix.indptr[:-1], matrix.indices, matrix.data, vectors)

    def maximize(self, gain: Floats) -> tuple[Floats, Floats]:
        """The completion under which the total of a function is greatest, and the constraints' multipliers."""
        costs, size = self._set_costs(gain)
        mass = self._solve()
        multipliers = np.array(self._highs.getSolution().row_dual[: self._count]) * size / self._row_size
        self._value = float(costs @ mass)
        mass = np.maximum(mass, 0) + 1e-100 * np.where(self._gaps.is_bound, self._gaps.odds, self._gaps.is_free)
        return mass / self._gaps.at_cells(self._gaps.total(mass)), multipliers

    def finite_sample_bias(self, gain: Floats, multipliers: Floats, covariance: Floats) -> float:
        """By how much the greatest total of the gain, just found, is expected to fall short of the population's.

        It is the least of several estimates, one for each choice of constraints that bind. Where some nearly tie,
        the least is too low (Chernozhukov, Lee and Rosen 2013). So the constraints' totals, whose `covariance` is
        given, are perturbed, and the loss beyond the linear one is averaged. That loss is convex in the size of the
        noise, so adding three times the variance, which doubles the noise, loses at least what the noise itself lost.
        """
        variances, axes = np.linalg.eigh(covariance)
        root = (axes * np.sqrt(3 * np.maximum(variances, 0))) @ axes.T
        shifts = self._normal_draws @ root
        costs, size = self._set_costs(gain)
        first = self._columns - 3 * self._count
        shifted, missed = np.split(np.arange(first, self._columns, dtype=np.int32), [self._count])
        set_bounds = self._highs.changeColsBounds
        set_bounds(len(missed), missed, np.zeros(len(missed)), np.full(len(missed), np.inf))
        losses = []
        for shift in (*shifts, *-shifts):
            scaled = shift / self._row_size / self._unit
            set_bounds(len(shifted), shifted, scaled, scaled)
            change = (costs @ self._solve() - self._value) * size * self._unit
            losses.append(max(-multipliers @ shift - change, 0.0))
        zeros = np.zeros(3 * self._count)
        set_bounds(len(zeros), np.concatenate([shifted, missed]), zeros, zeros)
        return float(np.mean(losses))

    @cached_property
    def _normal_draws(self) -> Floats:
        pairs = min(max(MAX_PERTURBED_ENTRIES // self._entries, _FEWEST_PAIRS), _MOST_PAIRS)
        draws = np.random.RandomState(0).standard_normal((pairs, self._count))  # NumPy never changes this stream.
        return np.asarray(draws / np.sqrt((draws**2).mean(axis=0)))

    def _set_costs(self, gain: Floats) -> tuple[Floats, float]:
        """The cells' costs, and the gain that a cost of 1 stands for."""
        gain = self._gaps.in_gaps(gain) * self._gaps.kept
        size = float(np.abs(gain).max()) or 1.0
        costs = np.zeros(self._columns)
        costs[: self._cells], costs[-2 * self._count :] = gain / size, -_PENALTY
        self._highs.changeColsCost(self._columns, np.arange(self._columns, dtype=np.int32), costs)
        return costs[: self._cells], size

    def _solve(self) -> Floats:
        self._highs.run()
        if self._highs.getModelStatus() != highspy.HighsModelStatus.kOptimal:
            raise UndecidedError("the linear program behind its confidence limits could not be solved")
        return np.array(self._highs.getSolution().col_value[: self._cells])


def _bias_rows(gaps: Gaps, bias: float) -> tuple[csr_array, list[float], list[float]]:
    """The rows of `bias` over the cells and the scales, with their ends. Odds are divided by the bias."""
    rows: list[Row] = []
    odds = (gaps.odds / bias).tolist()
    for gap, cells in cells_by(np.where(gaps.is_bound, gaps.gap_of_cell, -1)).items():
        if gap >= 0:
            rows += bias_rows([([cell], Fraction(odds[cell])) for cell in cells], len(odds) + gap, Fraction(bias))
    entries = [(index, column, float(value)) for index, row in enumerate(rows) for column, value in row.terms.items()]
    row_of, column_of, values = np.array(entries).reshape(-1, 3).T
    matrix = csr_array(
        (values, (row_of.astype(int), column_of.astype(int))), (len(rows), len(odds) + len(gaps.reports))
    )
    return (
        matrix,
        [-np.inf if row.low is None else 0 for row in rows],
        [np.inf if row.high is None else 0 for row in rows],
    )
