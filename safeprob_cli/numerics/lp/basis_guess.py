"""Guesses at an optimal basis, from HiGHS in floats. A bad guess costs time and never changes a value.

Powers of two bring the exact program into the range where HiGHS works well. Sizes are kept as binary exponents
throughout, as the numbers themselves may be past the range of floats.
"""

from collections.abc import Sequence
from itertools import chain
from typing import Any

import highspy
import numpy as np
from gmpy2 import mpq

from safeprob_cli.numerics.indexing import starts_of
from safeprob_cli.numerics.lp.highs import final_basis, maximizing
from safeprob_cli.numerics.lp.rational_lu import ZERO, Vector
from safeprob_cli.numerics.lp.simplex import BasicSolution, Basis, SparseProgram
from safeprob_cli.numerics.ratios import Floats, Indices, Mask

_OPTIONS = {
    "output_flag": False,
    "threads": 1,
    "parallel": "off",
    "solver": "simplex",
    "simplex_strategy": 0,  # primal from a feasible basis, which a new objective leaves; otherwise dual
    "presolve": "off",  # it leaves no basis when it finds a program infeasible
    "primal_feasibility_tolerance": 1e-9,
    "dual_feasibility_tolerance": 1e-9,
}
_STATUS = highspy.HighsBasisStatus
_LARGEST_EXPONENT = 20
_TWO = mpq(2)


class BasisGuesser:
    """A scaled copy of a program in HiGHS, which keeps its basis from one objective to the next."""

    def __init__(self, program: SparseProgram) -> None:
        self._program = program
        self._row_sums = range(-1, ~len(program.rows), -1)
        self._row = np.repeat(np.arange(len(program.rows)), [len(row) for row in program.rows])
        self._column = np.fromiter(chain.from_iterable(program.rows), np.int64)
        self._unit = unit = units(program, self._row, self._column)
        self._entries = np.array(
            [scaled(entry, unit[j] - unit[~i]) for i, row in enumerate(program.rows) for j, entry in row.items()]
        )
        zeros = np.zeros(len(program.columns))
        low, high = self._bounds(self._row_sums, {}, 0)
        self._highs = _model(self._row, self._column, self._entries, zeros, zeros, zeros + np.inf, low, high)
        self._latest = self._highs
        self._primal_error = self._dual_error = 0
        """The exponents of the largest violation and of the largest improving cost, which `refine` magnifies to 1."""

    def guess(self, cost: Vector) -> Basis:
        """The basis at which HiGHS ends, for this cost by column."""
        unit, columns = self._unit, len(self._program.columns)
        self._primal_error = 0
        self._dual_error = max((exponent(gain) + unit[j] for j, gain in cost.items()), default=0)
        costs = np.zeros(columns)
        costs[list(cost)] = [scaled(gain, unit[j] - self._dual_error) for j, gain in cost.items()]
        self._highs.changeColsCost(columns, np.arange(columns, dtype=np.int32), costs)
        self._latest = self._highs
        basis = final_basis(self._highs)
        if not basis.valid:
            return Basis(set(), {})
        return self._basis(basis.col_status, basis.row_status)

    def refine(self, solution: BasicSolution, reduced: Vector, improving: list[int]) -> Basis:
        """A better basis, from the program magnified around a solution until its errors are of size 1.

        Gleixner, Steffy and Wolter, "Iterative refinement for linear programming", 2016. Here the rows' sums
        are columns, as they need costs.
        """
        program, unit = self._program, self._unit
        rows, columns = len(program.rows), len(program.columns)
        violations = []
        for variable, side in solution.violated.items():
            bound = program.low[variable] if side > 0 else program.high[variable]
            violations.append(exponent(bound - solution.values.get(variable, ZERO)) - unit[variable])
        # A side with no errors keeps its last scale, or mending one side would break the other again.
        self._primal_error = max(violations, default=self._primal_error)
        self._dual_error = max((exponent(reduced[v]) + unit[v] for v in improving), default=self._dual_error)

        variables = [*range(columns), *self._row_sums]
        low, high = self._bounds(variables, solution.values, -self._primal_error)
        costs = np.array([scaled(reduced.get(v, ZERO), unit[v] - self._dual_error) for v in variables])
        row = np.append(self._row, np.arange(rows))
        column = np.append(self._column, columns + np.arange(rows))
        entries = np.append(self._entries, -np.ones(rows))
        self._latest = _model(row, column, entries, costs, low, high, np.zeros(rows), np.zeros(rows))
        start = highspy.HighsBasis()
        start.col_status = [self._status(variable, solution.basis) for variable in variables]
        start.row_status = [_STATUS.kLower] * rows
        self._latest.setBasis(start)

        basis = final_basis(self._latest)
        if not basis.valid:
            return solution.basis
        status = basis.col_status
        both = zip(basis.row_status, status[columns:], strict=True)
        return self._basis(
            status[:columns], [of_row if of_row == _STATUS.kBasic else of_sum for of_row, of_sum in both]
        )

    def hopeless(self, violated: Vector) -> Vector:
        """The violations that the latest solve found no way to mend: one, if it ended on a dual ray."""
        if not self._latest.getDualRayExist()[1]:
            return violated
        ray = self._latest.getDualRay()[2]
        weights = np.bincount(self._column, self._entries * ray[self._row], len(self._program.columns))
        worst = max(violated, key=lambda variable: abs(weights[variable] if variable >= 0 else ray[~variable]))
        return {worst: violated[worst]}

    def _bounds(self, variables: Sequence[int], origin: Vector, shift: int) -> tuple[Floats, Floats]:
        """The variables' lower and upper bounds, measured from `origin` in their units, times 2^shift."""

        def side(bounds: dict[int, mpq], absent: float) -> Floats:
            return np.array(
                [
                    scaled(bounds[v] - origin.get(v, ZERO), shift - self._unit[v]) if v in bounds else absent
                    for v in variables
                ]
            )

        return side(self._program.low, -np.inf), side(self._program.high, np.inf)

    def _status(self, variable: int, basis: Basis) -> Any:
        if variable >= 0:
            return _STATUS.kBasic if variable in basis.columns else _STATUS.kLower
        if ~variable not in basis.tight:
            return _STATUS.kBasic
        return _STATUS.kLower if basis.tight[~variable] == self._program.low.get(variable) else _STATUS.kUpper

    def _basis(self, column_status: list[Any], row_status: list[Any]) -> Basis:
        basic = int(_STATUS.kBasic)
        sides = {int(_STATUS.kLower): self._program.low, int(_STATUS.kUpper): self._program.high}
        tight = {}
        for i, status in enumerate(map(int, row_status)):
            if status in sides and ~i in sides[status]:
                tight[i] = sides[status][~i]
        return Basis({j for j, status in enumerate(map(int, column_status)) if status == basic}, tight)


def _model(row: Indices, column: Indices, entries: Floats, *vectors: Floats) -> Any:
    """`maximizing`, for entries in any order."""
    order = np.argsort(column, kind="stable")
    starts = starts_of(column[order], len(vectors[0]))[:-1]
    return maximizing(_OPTIONS, starts, row[order], entries[order], vectors)


def exponent(value: mpq) -> int:
    """log2 of the magnitude, to within 1."""
    size: int = value.numerator.bit_length() - value.denominator.bit_length()
    return size


def scaled(value: mpq, shift: int) -> float:
    """value * 2^shift, held to a size that HiGHS can work with."""
    return float(value * _TWO ** min(shift, _LARGEST_EXPONENT - exponent(value)))


def units(program: SparseProgram, row: Indices, column: Indices) -> list[int]:
    """An exponent for each variable, in units of which the largest entry of every row is about 1.

    `row` and `column` place the matrix's entries, row by row. The result is indexed by variable, so the rows'
    exponents come last and backwards.

    *Masses* are the columns that some row adds up plainly, and they share one unit. The other columns, such as the
    scales under `bias`, are *auxiliaries* and adapt to them. But a mass that a row ties to an auxiliary takes its own
    likely size, or HiGHS would drop a small tie as zero.
    """
    rows, columns = len(program.rows), len(program.columns)
    size = np.array([exponent(entry) for terms in program.rows for entry in terms.values()], float)
    in_plain_sum = np.array([_is_plain_sum(list(terms.values())) for terms in program.rows], bool)[row]
    is_mass = np.isin(column, column[in_plain_sum])
    common = _forced_size(program, _largest(row, size, rows))
    unit = np.full(columns, common)

    def largest_term(among: Mask) -> Floats:
        """In each row, under the units so far."""
        return _largest(row[among], (size + unit[column])[among], rows)

    if not is_mass.all():
        is_auxiliary = ~is_mass
        is_tied = is_mass & np.isin(row, row[is_auxiliary])
        # A tied mass is no larger than the plain sums that hold it allow.
        highs = (program.high.get(~i, ZERO) for i in range(rows))
        row_cap = np.array([exponent(high) if high > 0 else np.inf for high in highs])
        column_cap = -_largest(column[in_plain_sum], (size - row_cap[row])[in_plain_sum], columns)
        unit[column[is_tied]] = np.minimum(column_cap[column[is_tied]], common)
        # An auxiliary is as large as it can be without outweighing the masses of any row.
        of_masses = largest_term(is_mass)
        fitting = _finite(-_largest(column, size - _finite(of_masses)[row], columns))
        unit[column[is_auxiliary]] = fitting[column[is_auxiliary]]
        # A mass that all its auxiliaries fall short of is smaller by that much.
        of_auxiliaries = largest_term(is_auxiliary)
        shortfall = of_auxiliaries[row[is_tied]] - of_masses[row[is_tied]]
        unit += np.minimum(_finite(_largest(column[is_tied], shortfall, columns)), 0)
    row_unit = _finite(_largest(row, size + unit[column], rows))
    found: list[int] = np.append(unit, row_unit[::-1]).astype(np.int64).tolist()
    return found


def _is_plain_sum(entries: list[mpq]) -> bool:
    return bool(entries) and entries.count(entries[0]) == len(entries)


def _forced_size(program: SparseProgram, largest_entry: Floats) -> float:
    """The exponent of the largest value that a row's bound forces on its columns."""
    forced = [(~variable, low) for variable, low in program.low.items() if variable < 0 and low > 0]
    forced += [(~variable, high) for variable, high in program.high.items() if high < 0]
    return float(max((exponent(bound) - largest_entry[i] for i, bound in forced if program.rows[i]), default=0))


def _largest(groups: Indices, exponents: Floats, count: int) -> Floats:
    largest = np.full(count, -np.inf)
    np.maximum.at(largest, groups, exponents)
    return largest


def _finite(exponents: Floats) -> Floats:
    return np.where(np.isfinite(exponents), exponents, 0)
