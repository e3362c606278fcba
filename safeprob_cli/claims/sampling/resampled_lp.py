"""Resamples under `assume`, rules or a marginal: many small linear programs, solved in floats as one.

The extra case may fall anywhere, so it loosens every constraint by as much as one case can. A resample that
still leaves no member is not dropped: its constraints are loosened by the fewest further cases that leave one.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import highspy
import numpy as np
from scipy.sparse import coo_array

from safeprob_cli.claims.sampling.resampled import Maximize
from safeprob_cli.claims.sampling.sample import Sample, Term, side_of
from safeprob_cli.credal.constraints import ALWAYS
from safeprob_cli.credal.problem_constraints import ProblemConstraints
from safeprob_cli.errors import UndecidedError
from safeprob_cli.model.problem import Problem
from safeprob_cli.numerics.lp.highs import maximizing
from safeprob_cli.numerics.ratios import Floats, Indices

_OPTIONS = {
    "output_flag": False,
    "solver": "simplex",
    "simplex_strategy": 0,
    "presolve": "off",
    "small_matrix_value": 1e-12,
    "dual_feasibility_tolerance": 1e-9,
}
_LARGEST_MASS = 1e6


class Cap(NamedTuple):
    """The sum of the terms is at most `most`. With two terms, the reports fix what each is given."""

    terms: tuple[Term, ...]
    most: float


class _Rows(NamedTuple):
    """Rows that are at most `high`, in every resample. `row` and `column` give the place of each entry."""

    row: Indices
    column: Indices
    entries: Floats
    high: Floats


def caps_of(problem: Problem, sample: Sample) -> tuple[list[Cap], bool]:
    """The constraints but `bias`, and whether that is all of them. To leave one out only widens the limits."""
    caps, complete = list(_selector_and_marginal(problem, sample)), True
    for statement in problem.assumptions:
        if statement.mentions_task:
            complete = False
            continue
        for key, bound in statement.bounds.items():
            for sign in {"at_most": [1], "at_least": [-1], "equals": [1, -1]}[key]:
                terms, offset, scale = side_of(statement, sign, sample.cell)
                if len(terms) > 1 and not all(map(sample.fixes, terms)):
                    complete = False
                elif sign * bound - offset < scale:
                    caps.append(Cap(terms, float((sign * bound - offset) / scale)))
    return caps, complete


def _selector_and_marginal(problem: Problem, sample: Sample) -> Iterator[Cap]:
    if problem.marginal.unknown and problem.message_selector.unknown:
        return
    lines = ProblemConstraints(problem._replace(observed=None, assumptions=())).plain_lines
    place = {cell: index for index, cell in enumerate(sample.cell.tolist())}
    for terms, low, high in (row for path, rows in lines.items() if path != ALWAYS for row in rows):
        for sign, bound in ((1, high), (-1, low)):
            factors = [0, *(sign * factor for factor in terms.values())]
            least, span = min(factors), Fraction(max(factors) - min(factors))
            if bound is not None and span and sign * bound - least < span:
                value = np.full(len(sample.cell), float(-least / span))
                for cell in terms.keys() & place.keys():
                    value[sample.cell == cell] = float((sign * terms[cell] - least) / span)
                yield Cap((Term(1, value, np.ones(len(value))),), float((sign * bound - least) / span))


def _cap_row(sample: Sample, cap: Cap, weights: Floats, extra: Floats) -> _Rows:
    """In cases, with the extra one at value 0. The column after the cells holds the further cases."""
    if all(map(sample.fixes, cap.terms)):
        sizes = np.array([sample.size(term, weights) + extra for term in cap.terms])
        unit = sizes.min(axis=0)
        entries = np.array([term.weight * term.value for term in cap.terms]).T @ (unit / sizes)
        high = cap.most * unit
    else:
        (term,) = cap.terms
        entries, high = np.outer(term.value - cap.most * term.given, np.ones(len(extra))), cap.most * extra
    entries = np.vstack([entries, -np.ones(len(extra))])
    used = np.flatnonzero(entries.any(axis=1))
    return _Rows(0 * used, used, entries[used], high[None])


def _bias_rows(sample: Sample, odds: Floats, slant: float) -> Iterator[_Rows]:
    """`slant * t * odds <= mass <= t * odds` at the bound cells, with a last column t for each report."""
    bound = np.flatnonzero(odds[:, 0] > 0)
    bound = bound[np.bincount(sample.report[bound])[sample.report[bound]] > 1]
    report = sample.report[bound]
    share = odds[bound] / np.maximum.reduceat(odds, sample.starts)[report]
    row, column = np.tile(np.arange(len(bound)), 2), np.append(bound, len(odds) + 1 + report)
    yield _Rows(row, column, np.vstack([np.ones(share.shape), -share]), 0 * share)
    yield _Rows(row, column, np.vstack([-np.ones(share.shape), slant * share]), 0 * share)


def constrained(
    sample: Sample, caps: Sequence[Cap], weights: Floats, extra: Floats, odds: Floats | None, slant: float
) -> Maximize:
    cells, (reports, count) = len(sample.cell), weights.shape
    unit = max(1, sample.counts.sum() / _LARGEST_MASS)
    parts = [_Rows(sample.report, np.arange(cells), np.ones((cells, count)), weights)]
    parts += [_cap_row(sample, cap, weights, extra) for cap in caps]
    parts += [] if odds is None else _bias_rows(sample, odds, slant)
    columns = cells + 1 + (0 if odds is None else reports)
    highs = _model(parts, columns, unit)
    everything = np.arange(columns * count, dtype=np.int32)

    def solve(first: int, gains: Floats) -> Floats:
        costs = np.zeros((columns, count))
        costs[first : first + len(gains)] = gains
        highs.changeColsCost(costs.size, everything, costs.ravel())
        highs.run()
        if highs.getModelStatus() != highspy.HighsModelStatus.kOptimal:
            raise UndecidedError("the linear program of a resample could not be solved")
        return np.array(highs.getSolution().col_value).reshape(columns, count)[first : first + len(gains)]

    further = solve(cells, -np.ones((1, count)))[0]
    highs.changeColsBounds(count, everything[cells * count :][:count], np.zeros(count), further + 1e-6)
    return lambda gains: unit * np.maximum(solve(0, gains), 0)


def _model(parts: Sequence[_Rows], columns: int, unit: float) -> Any:
    """HiGHS, with a copy of the rows and columns for each resample. The first part's rows are equations."""
    firsts = np.cumsum([0, *(len(part.high) for part in parts)])
    row = np.concatenate([part.row + first for part, first in zip(parts, firsts, strict=False)])
    column = np.concatenate([part.column for part in parts])
    high = np.vstack([part.high for part in parts]) / unit
    low, count = np.full(high.shape, -np.inf), high.shape[1]
    low[: firsts[1]] = high[: firsts[1]]
    places = tuple((index[:, None] * count + np.arange(count)).ravel() for index in (row, column))
    entries = np.vstack([part.entries for part in parts]).ravel()
    matrix = coo_array((entries, places), shape=(high.size, columns * count)).tocsc()
    zeros = np.zeros(columns * count)
    vectors = zeros, zeros, zeros + np.inf, low.ravel(), high.ravel()
    return maximizing(_OPTIONS, matrix.indptr[:-1], matrix.indices, matrix.data, vectors)
