"""From nearly optimal mixture weights to as many digits as wanted, and to proved fractions."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.numerics import MAX_POLISHING_STEPS
from safeprob_cli.numerics.optimise.normal_equations import Matrix, NormalEquations, entries_of
from safeprob_cli.numerics.ratios import Exact, Floats, Indices, over_common

_NEGLIGIBLE = 1e-6
"""A weight with less than this share of its rows' sums may be cut to 0 without shortening the step."""


class ExactMixture:
    """The problem of `mixture.py` with whole counts as weights. A point is integers over 2 ** `bits`."""

    def __init__(self, matrix: Matrix, counts: Sequence[int], precision: int) -> None:
        self.matrix = matrix
        self.counts, self.total = np.array(counts, dtype=object), sum(counts)
        self.w = (self.counts / self.total).astype(float)
        skew = (self.total // min(counts)).bit_length()
        # The likelihood can be as flat as its least weight is small, which costs that many digits.
        self.tolerance = 2.0 ** -(precision + skew)
        self.bits = precision + 3 * skew + 64
        self._by_row, self._by_column = _runs(matrix), _runs(matrix.T)

    def integers(self, x: Floats) -> Exact:
        """Floats as integers over 2 ** `bits`."""
        mantissas, exponents = np.frexp(x)
        whole = np.ldexp(mantissas, 53).astype(np.int64).astype(object)
        shifts = exponents.astype(np.int64) + (self.bits - 53)
        left, right = np.maximum(shifts, 0).astype(object), np.maximum(-shifts, 0).astype(object)
        return np.asarray(whole << left >> right)

    def floats(self, x: Exact) -> Floats:
        return (x / (1 << self.bits)).astype(float)

    def polish(self, start: Floats) -> Exact:
        """The maximiser near `start`, whose zeros are a guess at its support.

        Newton's method with an active set. Steps are solved in floats against gradients computed in
        integers, so each gains about ten digits without end (iterative refinement, Wilkinson 1963).
        It stops only where the optimality conditions hold to `tolerance`.
        """
        x = self.integers(start)
        active = start > 0
        system = NormalEquations(self.matrix[:, active])
        for _ in range(MAX_POLISHING_STEPS):
            point, excess = self.floats(x), self._excess(x)
            u = self.matrix @ point
            # A weight at 0 enters once its gradient stands out from the errors of the others.
            noise = max(self.tolerance, 100 * np.abs(excess[point > 0]).max())
            wanted = (point > 0) | (excess > noise)
            if (wanted != active).any():
                active, system = wanted, NormalEquations(self.matrix[:, wanted])
            d = self.w / u / u
            step = np.zeros(len(x))
            error = np.abs(excess[active]).max()
            solve = system.solver(d, 1e-14 * (system.transposed @ d), 1e-8 * error)
            step[active] = solve(excess[active])
            settled = (np.abs(step) <= self.tolerance * point).all()
            if settled and max(error, excess.max()) <= self.tolerance:
                return x
            reach = self.matrix.T @ (1 / u)
            x = x + self.integers(self._shortened(step, point, u, reach))
            x[self.floats(x) * reach <= self.tolerance] = 0
        raise UndecidedError("the missing-at-random estimate could not be certified")

    def _shortened(self, step: Floats, point: Floats, u: Floats, reach: Floats) -> Floats:
        """The step, up to just past the first weight that reaches 0, and such that no row's sum u nearly vanishes."""
        blocking = (point * reach > _NEGLIGIBLE) & (point + step < 0)
        if blocking.any():
            step = step * ((-point[blocking] / step[blocking]).min() * (1 + 1e-9))
        while (np.abs(self.matrix @ np.maximum(step, -point)) > 0.9 * u).any():
            step = step / 2
        return step

    def _excess(self, x: Exact) -> Floats:
        """Each column's gradient less 1."""
        v = (self.counts << 2 * self.bits) // (self.total * _sums(self._by_row, x))
        return self.floats(_sums(self._by_column, v) - (1 << self.bits))

    def snap(self, x: Exact, precisions: Sequence[int]) -> list[int] | None:
        """The simplest fractions that share so many bits with x, as integers over their sum, if optimal."""
        fractions = []
        for value, precision in zip(x, precisions, strict=True):
            fraction = _first_convergent(value, 1 << self.bits, precision)
            # Any number at all is this near to a fraction with half as many digits.
            if (fraction.numerator * fraction.denominator).bit_length() > precision - 4:
                return None
            fractions.append(fraction)
        weights: list[int] = over_common(fractions)[0].tolist()
        return weights if self._is_optimal(weights) else None

    def _is_optimal(self, weights: list[int]) -> bool:
        """No gradient is above 1. They average 1 under the weights, so they equal 1 on the support."""
        u = _sums(self._by_row, np.array(weights, dtype=object))
        whole = sum(weights)
        v = [Fraction(count * whole, mass) for count, mass in zip(self.counts, u, strict=True)]
        return bool((_sums(self._by_column, np.array(v, dtype=object)) <= self.total).all())


def _runs(matrix: Matrix) -> tuple[Indices, Indices]:
    """The columns of the entries, row by row, and where each row starts."""
    rows, columns, _ = entries_of(matrix)
    order = np.argsort(rows, kind="stable")
    return columns[order], np.searchsorted(rows[order], np.arange(matrix.shape[0]))


def _sums(runs: tuple[Indices, Indices], values: Exact) -> Exact:
    return np.add.reduceat(values[runs[0]], runs[1])


def _first_convergent(numerator: int, denominator: int, precision: int) -> Fraction:
    """The first convergent of the continued fraction whose relative error is at most 2 ** -precision."""
    top, bottom = numerator, denominator
    p, q, last_p, last_q = 1, 0, 0, 1
    while True:
        whole, rest = divmod(top, bottom)
        p, q, last_p, last_q = whole * p + last_p, whole * q + last_q, p, q
        if rest << precision <= numerator * q:
            return Fraction(p, q)
        top, bottom = bottom, rest
