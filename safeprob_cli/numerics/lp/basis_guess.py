"""Guesses at an optimal basis, from HiGHS in floats. A bad guess costs time and never changes a value."""

from collections.abc import Sequence
from itertools import chain
from math import ldexp
from typing import Any

import highspy
import numpy as np

from safeprob_cli.numerics.indexing import starts_of
from safeprob_cli.numerics.lp.highs import maximizing
from safeprob_cli.numerics.lp.rational_lu import ZERO, Pair, Vector, difference
from safeprob_cli.numerics.lp.simplex import Basis, Program, Vertex
from safeprob_cli.numerics.ratios import Floats, Indices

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
_LARGEST_EXPONENT = 20
_STATUS = highspy.HighsBasisStatus


def exponent(value: Pair) -> int:
    """log2 of the magnitude, to within 1."""
    return value[0].bit_length() - value[1].bit_length()


def _scaled(value: Pair, shift: int) -> float:
    """value * 2^shift, held to a size that HiGHS can work with."""
    top, bottom = value
    size = top.bit_length() - bottom.bit_length()
    if not -900 < size < 900:
        return _scaled((top, bottom << size) if size > 0 else (top << -size, bottom), shift + size)
    return ldexp(top / bottom, shift if size + shift < _LARGEST_EXPONENT else _LARGEST_EXPONENT - size)


def _largest(groups: Indices, exponents: Floats, count: int) -> Floats:
    largest = np.full(count, -np.inf)
    np.maximum.at(largest, groups, exponents)
    return largest


def _finite(exponents: Floats) -> Floats:
    return np.where(np.isfinite(exponents), exponents, 0)


def _units(program: Program, row: Indices, column: Indices) -> list[int]:
    """A power of two for each variable, in units of which the largest entry of every row is about 1.

    Columns that some row adds up plainly share one unit, and the rest (auxiliaries) adapt to them. But a
    column that is tied to an auxiliary takes its own likely size, or HiGHS would drop a small tie as zero.
    """
    rows, columns = len(program.rows), len(program.columns)
    size = np.array([p.bit_length() - q.bit_length() for r in program.rows for p, q in r.values()], float)
    top = _largest(row, size, rows)
    forced = [(v, b) for v, b in program.low.items() if b[0] > 0]
    forced += [(v, b) for v, b in program.high.items() if b[0] < 0]
    plain = np.array([len(set(terms.values())) == 1 for terms in program.rows], bool)[row]
    summed = np.isin(column, column[plain])
    common = max((exponent(b) - top[~v] for v, b in forced if program.rows[~v]), default=0)
    unit = np.full(columns, float(common))
    if not summed.all():
        tied = summed & np.isin(row, row[~summed])
        highs = (program.high.get(~i, ZERO) for i in range(rows))
        cap = np.array([exponent(high) if high[0] > 0 else np.inf for high in highs])
        caps = -_largest(column[plain], (size - cap[row])[plain], columns)
        unit[column[tied]] = np.minimum(caps[column[tied]], common)
        own = _largest(row[summed], (size + unit[column])[summed], rows)
        unit[column[~summed]] = _finite(-_largest(column, size - _finite(own)[row], columns))[column[~summed]]
        lent = _largest(row[~summed], (size + unit[column])[~summed], rows)
        unit += np.minimum(_finite(_largest(column[tied], lent[row[tied]] - own[row[tied]], columns)), 0)
    row_unit = _finite(_largest(row, size + unit[column], rows))
    return [int(u) for u in (*unit.tolist(), *row_unit[::-1].tolist())]


class Guesser:
    """A scaled copy of a program in HiGHS, which keeps its basis from one objective to the next."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._sums = range(-1, ~len(program.rows), -1)
        self._columns = np.arange(len(program.columns), dtype=np.int32)
        self._row = np.repeat(np.arange(len(program.rows)), [len(row) for row in program.rows])
        self._column = np.fromiter(chain.from_iterable(program.rows), np.int64)
        self._unit = unit = _units(program, self._row, self._column)
        self._entries = np.array(
            [_scaled(a, unit[j] - unit[~i]) for i, row in enumerate(program.rows) for j, a in row.items()]
        )
        low, high = self._bounds(self._sums, {}, 0)
        zeros = np.zeros(len(self._columns))
        self._highs = _model(self._row, self._column, self._entries, zeros, zeros, zeros + np.inf, low, high)
        self._latest = self._highs
        self._primal_fault = self._dual_fault = 0

    def guess(self, cost: Vector) -> Basis:
        unit = self._unit
        self._primal_fault = 0
        self._dual_fault = max((exponent(c) + unit[j] for j, c in cost.items()), default=0)
        costs = np.zeros(len(self._columns))
        costs[list(cost)] = [_scaled(c, unit[j] - self._dual_fault) for j, c in cost.items()]
        self._highs.changeColsCost(len(costs), self._columns, costs)
        self._latest = self._highs
        basis = _run(self._highs)
        if not basis.valid:
            return Basis(set(), {})
        return self._basis(basis.col_status, basis.row_status)

    def refine(self, vertex: Vertex, reduced: Vector, improving: list[int]) -> Basis:
        """A better basis, from the program magnified around a vertex until its faults are of size 1.

        Gleixner, Steffy and Wolter, "Iterative refinement for linear programming", 2016. Here the rows' sums
        are columns, as they need costs.
        """
        program, unit = self._program, self._unit
        variables = [*range(len(program.columns)), *self._sums]
        faults = (
            exponent(difference((program.low if side > 0 else program.high)[v], vertex.values.get(v, ZERO))) - unit[v]
            for v, (side, _) in vertex.violated.items()
        )
        # A side with no faults keeps its last scale, or mending one side would break the other again.
        self._primal_fault = max(faults, default=self._primal_fault)
        self._dual_fault = max((exponent(reduced[v]) + unit[v] for v in improving), default=self._dual_fault)
        low, high = self._bounds(variables, vertex.values, -self._primal_fault)
        costs = np.array([_scaled(reduced.get(v, ZERO), unit[v] - self._dual_fault) for v in variables])
        rows, zeros = np.arange(len(program.rows)), np.zeros(len(program.rows))
        row, column = np.append(self._row, rows), np.append(self._column, rows + len(program.columns))
        highs = _model(row, column, np.append(self._entries, zeros - 1), costs, low, high, zeros, zeros)
        start = highspy.HighsBasis()
        start.col_status = [self._status(v, vertex.basis) for v in variables]
        start.row_status = [_STATUS.kLower] * len(rows)
        highs.setBasis(start)
        self._latest = highs
        basis = _run(highs)
        if not basis.valid:
            return vertex.basis
        status, columns = basis.col_status, len(program.columns)
        sums = [a if a == _STATUS.kBasic else b for a, b in zip(basis.row_status, status[columns:], strict=True)]
        return self._basis(status[:columns], sums)

    def hopeless(self, violated: Vector) -> Vector:
        """The violations that the latest solve found no way to mend: one, if it ended on a dual ray."""
        if not self._latest.getDualRayExist()[1]:
            return violated
        ray = self._latest.getDualRay()[2]
        weights = np.bincount(self._column, self._entries * ray[self._row], len(self._columns))
        worst = max(violated, key=lambda v: abs(weights[v] if v >= 0 else ray[~v]))
        return {worst: violated[worst]}

    def _bounds(self, variables: Sequence[int], origin: Vector, shift: int) -> list[Floats]:
        def bound(v: int, bounds: dict[int, Pair], missing: float) -> float:
            if v not in bounds:
                return missing
            return _scaled(difference(bounds[v], origin[v]) if v in origin else bounds[v], shift - self._unit[v])

        sides = (self._program.low, -np.inf), (self._program.high, np.inf)
        return [np.array([bound(v, *side) for v in variables]) for side in sides]

    def _status(self, v: int, basis: Basis) -> Any:
        if v >= 0:
            return _STATUS.kBasic if v in basis.columns else _STATUS.kLower
        if ~v not in basis.tight:
            return _STATUS.kBasic
        return _STATUS.kLower if basis.tight[~v] == self._program.low.get(v) else _STATUS.kUpper

    def _basis(self, columns: list[Any], rows: list[Any]) -> Basis:
        basic = int(_STATUS.kBasic)
        sides = {int(_STATUS.kLower): self._program.low, int(_STATUS.kUpper): self._program.high}
        tight = {i: sides[s][~i] for i, s in enumerate(map(int, rows)) if s in sides and ~i in sides[s]}
        return Basis({j for j, s in enumerate(map(int, columns)) if s == basic}, tight)


def _model(row: Indices, column: Indices, entries: Floats, *vectors: Floats) -> Any:
    order = np.argsort(column, kind="stable")
    return maximizing(_OPTIONS, starts_of(column[order], len(vectors[0]))[:-1], row[order], entries[order], vectors)


def _run(highs: Any) -> Any:
    if highs.run() == highspy.HighsStatus.kError and not highs.getInfo().valid:
        # HiGHS refuses a thread count other than that of the first solve in the process. 0 accepts any.
        highs.setOptionValue("threads", 0)
        highs.run()
    return highs.getBasis()
