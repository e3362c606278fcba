"""The maximum-likelihood marginal under coarsening at random (Turnbull 1976; Heitjan and Rubin 1991)."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import pairwise
from math import gcd, lcm
from typing import NamedTuple

import numpy as np

from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.numerics import MAX_POLISHING_STEPS, MAX_SNAPPED_CELLS, MIN_MIXTURE_WEIGHT
from safeprob_cli.numerics.indexing import first_of, float_sums, numbered, scattered
from safeprob_cli.numerics.optimise.interior import largest_step
from safeprob_cli.numerics.optimise.mixture import best_mixture
from safeprob_cli.numerics.optimise.normal_equations import Matrix, NormalEquations, entries_of, matrix_of
from safeprob_cli.numerics.ratios import Exact, Floats, Indices, Mask, over_common

_ROUNDED_BITS = 52
_ENTROPY_BITS = 40
"""The precision of a weight that the likelihood leaves free, and that entropy settles in floats."""
_NOISE = 1e-9
_NEGLIGIBLE = 1e-6
"""A weight with less than this share of its rows' sums may be cut to 0 without shortening the step."""


class LikeliestMarginal(NamedTuple):
    """The nonparametric maximum-likelihood estimate of a marginal."""

    weights: list[int]
    """The marginal, as integers over their sum. Of several maximisers, the one of greatest entropy."""
    exact: bool
    """The weights meet the optimality conditions exactly."""
    unique: bool
    drift: Floats
    """A random direction along which the maximisers spread; zero if there is only one."""


def determines(estimate: LikeliestMarginal, function: Floats) -> bool:
    """Whether the function has the same mean under every maximiser."""
    terms = estimate.drift * (function - function[np.abs(estimate.drift).argmax()])
    return bool(abs(terms.sum()) <= _NOISE * np.abs(terms).max())


class _OutcomeClasses(NamedTuple):
    """The problem over classes of outcomes that no report tells apart.

    Smoothing adds a row for each class, after the reports' rows. Without it, outcomes in no report are left
    out: their class is the one past the matrix's last column.
    """

    matrix: Matrix
    of_outcome: Indices
    sizes: Indices

    def spread(self, x: Floats) -> Floats:
        """Each class's value, shared evenly among its outcomes."""
        return np.asarray(np.append(x / self.sizes, 0)[self.of_outcome])


def _twins(rows: Indices, columns: Indices, count: int) -> Indices:
    """For each column, a number that it shares with just the columns that have the same (sorted) rows."""
    packed = rows[np.argsort(columns, kind="stable")].tobytes()
    ends = (np.cumsum(np.bincount(columns, minlength=count)) * rows.itemsize).tolist()
    return numbered(packed[start:end] for start, end in pairwise([0, *ends]))


def _classes(cell_outcome: Indices, cell_report: Indices, outcomes: int, smoothed: bool) -> _OutcomeClasses:
    twin = _twins(cell_report, cell_outcome, outcomes)
    kept = np.full(twin.max() + 1, smoothed)
    kept[twin[cell_outcome]] = True
    count = int(kept.sum())
    of_outcome = np.where(kept, np.cumsum(kept) - 1, count)[twin]
    first = first_of(twin, len(kept))[twin[cell_outcome]] == cell_outcome
    rows, columns = cell_report[first], of_outcome[cell_outcome[first]]
    if smoothed:
        each = np.arange(count)
        rows, columns = np.append(rows, cell_report[-1] + 1 + each), np.append(columns, each)
    return _OutcomeClasses(matrix_of(rows, columns), of_outcome, np.bincount(of_outcome)[:count])


def maximum_likelihood(
    cell_outcome: Indices,
    cell_report: Indices,
    counts: Sequence[Fraction],
    outcomes: int,
    smoothing: Fraction = Fraction(0),
) -> LikeliestMarginal:
    """The likeliest marginal, given the reports' positive counts and `smoothing` cases of each outcome.

    Floats find the support, long integers refine the weights, and entropy picks among several maximisers. Then
    simple fractions are sought and proved. Raises UndecidedError if the fit cannot be certified.
    """
    classes = _classes(cell_outcome, cell_report, outcomes, smoothing > 0)
    matrix, sizes = classes.matrix, classes.sizes.tolist()
    unit = lcm(smoothing.denominator, *(count.denominator for count in counts))
    whole = [count.numerator * (unit // count.denominator) for count in counts]
    if smoothing:
        each = int(smoothing * unit)
        whole += [each * size for size in sizes]
    if min(whole) / sum(whole) < MIN_MIXTURE_WEIGHT:
        least = f"{MIN_MIXTURE_WEIGHT:g}"
        raise UndecidedError(f"the missing-at-random estimate takes no count below {least} of the total")
    precision = 256 if matrix.sum() <= MAX_SNAPPED_CELLS else 64
    problem = ExactMixture(matrix, whole, precision)

    x, support = best_mixture(matrix, problem.w, 1e-12)
    point = problem.polish(x * support)
    x = problem.floats(point)
    noise = scattered(outcomes + len(x), 8) / 2.0**63
    drift = np.zeros(len(x)) if smoothing else _flat_part(matrix, x > 0, noise[outcomes:])
    if drift.any():
        point = problem.polish(_greatest_entropy(matrix, x, drift != 0, classes.sizes))
    snapped = problem.snap(point, np.where(drift, _ENTROPY_BITS, precision - 4).tolist())

    # Without smoothing, a class's weight may also move freely among its outcomes.
    drift = classes.spread(drift)
    if not smoothing:
        inside = noise[:outcomes] * (classes.spread(x) > 0)
        drift += inside - classes.spread(float_sums(inside, classes.of_outcome)[: len(x)])
    weights = _share(snapped, sizes) if snapped else _round(point.tolist(), sizes)
    weights.append(0)
    return LikeliestMarginal([weights[c] for c in classes.of_outcome.tolist()], bool(snapped), not drift.any(), drift)


def _off_rows(system: NormalEquations, metric: Floats, vector: Floats) -> Floats:
    """The vector less its projection, in a diagonal metric, on the rows of A. The system is that of A'."""
    solve = system.solver(metric, 1e-12 * (system.transposed @ metric) + 1e-200, 1e-15 * metric.max())
    for _ in range(20):
        change = system.matrix @ solve(system.transposed @ (metric * vector))
        vector = vector - change
        if np.abs(change).max() < 1e-12:
            break
    return vector


def _flat_part(matrix: Matrix, support: Mask, vector: Floats) -> Floats:
    """The part of the vector, on the support, that changes no report's probability.

    All maximisers give the reports the same probabilities, so these are the directions of the optimal face.
    """
    flat = np.zeros(len(vector))
    free = support.copy()
    while True:  # A weight cannot move if it is the only free one of a report. Peel those off while that pays.
        with_one_free = matrix @ free.astype(float) == 1
        pinned = free & (matrix.T @ with_one_free.astype(float) > 0)
        free &= ~pinned
        if pinned.sum() * 20 <= free.sum():
            break
    if free.any():
        flat[free] = _off_rows(NormalEquations(matrix[:, free].T), np.ones(free.sum()), vector[free])
    return np.where(np.abs(flat) > 1e-11, flat, 0)


def _greatest_entropy(matrix: Matrix, x: Floats, free: Mask, sizes: Indices) -> Floats:
    """Newton's method for the entropy over outcomes, moving only along the optimal face."""
    system = NormalEquations(matrix[:, free].T)
    x = x.copy()
    for _ in range(100):
        relative = _off_rows(system, x[free], -np.log(x[free] / sizes[free]))
        x[free] *= 1 + relative * largest_step(np.full(len(relative), 0.9), relative)
        if np.abs(relative).max() < 1e-9:
            break
    return x


def _share(weights: list[int], sizes: list[int]) -> list[int]:
    """Each class's weight for one of its outcomes, in lowest terms."""
    unit = lcm(*(size for size, weight in zip(sizes, weights, strict=True) if weight))
    shares = [weight * unit // size for weight, size in zip(weights, sizes, strict=True)]
    divisor = gcd(*shares)
    return [share // divisor for share in shares]


def _round(weights: list[int], sizes: list[int]) -> list[int]:
    """Like `_share`, but in a unit that leaves the least weight `_ROUNDED_BITS` bits."""
    shares = [weight // size for weight, size in zip(weights, sizes, strict=True)]
    shift = min(share for share in shares if share).bit_length() - _ROUNDED_BITS
    half = 1 << (shift - 1)
    return [(share + half) >> shift for share in shares]


class ExactMixture:
    """The problem of `mixture.py` with whole counts as weights, solved to any precision and to proved fractions.

    A point is integers over 2 ** `bits`.
    """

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
