"""Observed counts and statements, cut down to the small float arrays that a bootstrap works on."""

from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.model.problem import ANY_TASK, LinearStatement, Problem, Reports
from safeprob_cli.numerics.indexing import distinct, first_of, marks, pairs, starts_run
from safeprob_cli.numerics.ratios import Exact, Floats, Indices, Mask, Ratios


class Term(NamedTuple):
    """`weight` times the mean of `value`, from 0 to 1, over the cells where `given` is 1. Elsewhere both are 0."""

    weight: float
    value: Floats
    given: Floats


class Side(NamedTuple):
    """A statement or its negative, as `offset + scale * (the sum of the terms)`, whose weights add up to 1."""

    terms: tuple[Term, ...]
    offset: Fraction
    scale: Fraction


class Sample(NamedTuple):
    """The reports that were seen, in an order that does not depend on the order of the rows."""

    counts: Floats
    """Of each report."""
    report: Indices
    """Of each cell, in order."""
    cell: Indices
    """The problem's cell for which each cell stands."""

    @property
    def starts(self) -> Indices:
        return np.flatnonzero(starts_run(self.report))

    def fixes(self, term: Term) -> bool:
        """Whether the report alone says if a case is among those given."""
        return bool((term.given == term.given[self.starts][self.report]).all())

    def size(self, term: Term, weights: Floats) -> Floats:
        """The weight of what is given in each resample, for a term that the reports fix."""
        return np.asarray(term.given[self.starts] @ weights)


def side_of(statement: LinearStatement, sign: int, cell: Indices) -> Side:
    """The statement times `sign`, on these cells. Floats hold only shares of 1, so no label is too large for them."""
    least, most = statement.quantity.least, statement.quantity.most
    factors = [Fraction(sign), -sign * statement.times][: len(statement.averages)]
    whole, terms, offset = sum(map(abs, factors), Fraction(0)), [], Fraction(0)
    for average, factor in zip(statement.averages, factors, strict=True):
        given, worst = average.denominator[ANY_TASK][cell], least if factor > 0 else most
        value = (Ratios(average.numerator[ANY_TASK][cell], int(given.max()) or 1) - worst) * (
            1 / Fraction(most - least or 1)
        )
        inside = (given > 0).astype(np.float64)
        terms.append(Term(float(abs(factor) / whole), np.where(inside, np.abs(value.floats()), 0), inside))
        offset += factor * worst
    return Side(tuple(terms), offset, whole * (most - least))


def merged(reports: Reports, counts: Exact, keys: Iterable[Exact]) -> Sample:
    """Merge the cells of a report that agree in every key, and then the reports that have the same cells."""
    seen = np.flatnonzero(counts[reports.cell_report] > 0)
    kind = np.zeros(len(seen), dtype=np.int64)
    for key in keys:
        kind = pairs(kind, distinct(key[seen])[1])[2]
    example = seen[first_of(kind, int(kind.max()) + 1)]
    report, kinds, _ = pairs(reports.cell_report[seen], kind)
    starts, listed = np.flatnonzero(starts_run(report)).tolist(), kinds.tolist()
    tally: dict[tuple[int, ...], int] = {}
    for start, end in zip(starts, [*starts[1:], len(listed)], strict=True):
        own = tuple(listed[start:end])
        tally[own] = tally.get(own, 0) + counts.item(report[start])
    order = sorted(tally)
    return Sample(
        np.array([tally[own] for own in order], dtype=np.float64),
        np.repeat(np.arange(len(order)), list(map(len, order))),
        example[np.concatenate(order)],
    )


def bound_outcomes(problem: Problem, counts: Exact) -> Mask:
    """Those that `bias` ties to another in a report. `smoothing` is no evidence of odds, so it binds none."""
    reports = problem.reports
    report, bound = reports.cell_report, counts[reports.cell_report] > 0
    if not problem.marginal.known:
        bound &= problem.seen_alone(counts)[reports.cell_outcome]
    bound &= np.bincount(report[bound], minlength=len(counts))[report] > 1
    return marks(reports.cell_outcome[bound], problem.outcomes.size)
