"""Assumptions, rules and the marginal as float rows over the cells of a table."""

import itertools
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.claims.lowered import LoweredClaim, WholeClaim
from safeprob_cli.claims.sampling.averages import Average, average_of
from safeprob_cli.claims.sampling.estimands import Estimand
from safeprob_cli.claims.sampling.gaps import Gaps
from safeprob_cli.credal.constraints import ALWAYS
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.sampling import MAX_SAMPLED_CONSTRAINTS
from safeprob_cli.model.problem import ANY_TASK, LinearStatement
from safeprob_cli.numerics.ratios import Floats


class Term(NamedTuple):
    """One side of an assumption, with its factor in the row."""

    factor: float
    average: Average
    is_sampled: bool
    """Whether the row divides by the side's share of the sample, so that the error of this share counts."""


class Constraint(NamedTuple):
    """The mean of `function` over all cases lies between `low` and `high`."""

    function: Floats
    low: float
    high: float
    terms: tuple[Term, ...] = ()


def constraints_of(estimand: Estimand, gaps: Gaps) -> list[Constraint]:
    """All but `bias`. An assumption about tasks is left out, which only widens the limits."""
    found = list(itertools.islice(_constraints(estimand, gaps), MAX_SAMPLED_CONSTRAINTS + 1))
    if len(found) > MAX_SAMPLED_CONSTRAINTS:
        raise UndecidedError(f"confidence limits take at most {MAX_SAMPLED_CONSTRAINTS:,} constraints")
    return found


def _constraints(estimand: Estimand, gaps: Gaps) -> Iterator[Constraint]:
    lowered = estimand.exact
    assert lowered is not None
    for index, (statement, assumption) in enumerate(estimand.assumptions):
        if assumption.mentions_task:
            continue
        averages = [average_of(statement, side, gaps) for side in assumption.averages]
        if len(averages) == 1:
            terms: tuple[Term, ...] = (Term(1.0, averages[0], False),)
        else:
            terms = tuple(_difference_terms(lowered, index, assumption, averages, gaps))
        for relation, bound in assumption.bounds.items():
            function = sum((term.factor * term.average.numerator for term in terms), np.zeros(1))
            # A bound on a ratio is linear once multiplied out.
            function = function - float(bound) * (averages[0].denominator if len(terms) == 1 else 1)
            yield Constraint(
                function, -np.inf if relation == "at_most" else 0, np.inf if relation == "at_least" else 0, terms
            )
    if isinstance(lowered, WholeClaim):
        yield from _marginal_and_rules(lowered, gaps)


def _difference_terms(
    lowered: LoweredClaim, index: int, assumption: LinearStatement, averages: list[Average], gaps: Gaps
) -> Iterator[Term]:
    """Each side's share of the cases is fixed: by the reports, or else by the rest of the spec."""
    weight = gaps.sample.weight
    for place, (factor, average) in enumerate(zip((Fraction(1), -assumption.times), averages, strict=True)):
        given = assumption.averages[place].denominator[ANY_TASK]
        is_sampled = not (gaps.table.varies(given) & (weight > 0)).any()
        if is_sampled:
            share = float(weight @ average.denominator[: len(weight)] / weight.sum())
        else:
            on_family = lowered.family.assumptions[index].averages[place].denominator
            share = float(Fraction(lowered.credal(None).greatest(on_family), int(given.max())))
        yield Term(float(factor) / share, average, is_sampled)


def _marginal_and_rules(lowered: WholeClaim, gaps: Gaps) -> Iterator[Constraint]:
    cells = lowered.table.points.size
    for path, row in lowered.family.constraints.known_rows():
        if path in (ALWAYS, ("observed",)) or max(row.terms, default=0) >= cells:
            continue
        at_cells = np.zeros(cells)
        at_cells[list(row.terms)] = [float(Fraction(factor)) for factor in row.terms.values()]
        low = -np.inf if row.low is None else float(row.low)
        yield Constraint(at_cells[gaps.slot_cell], low, np.inf if row.high is None else float(row.high))
