"""Assumptions, rules and the marginal as float rows over the gaps of a table."""

import itertools
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.claims.bounds.lowered import LoweredClaim
from safeprob_cli.claims.intervals.gaps import Gaps
from safeprob_cli.claims.intervals.limit import Average
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.sampling import MAX_SAMPLED_CONSTRAINTS
from safeprob_cli.model.problem import ANY_TASK
from safeprob_cli.numerics.ratios import Floats


class Term(NamedTuple):
    """One side of an assumption, with its factor in the row."""

    factor: float
    average: Average
    is_sampled: bool
    """Whether the row divides by the side's share of the sample, so that the error of this share counts."""

    def mean(self, gaps: Gaps, completion: Floats) -> float:
        size = gaps.weighted_sum(self.average.denominator, completion)
        return gaps.weighted_sum(self.average.numerator, completion) / size if size else 0.0


class Constraint(NamedTuple):
    """The mean of `function` over all cases lies between `low` and `high`."""

    function: Floats
    low: float
    high: float
    terms: tuple[Term, ...] = ()

    def slope(self, gaps: Gaps, completion: Floats) -> Floats:
        """What a case in each cell does to the constraint. Cases like those of the sample do nothing on average."""
        slope = self.function
        for term in self.terms:
            if term.is_sampled:
                slope = slope - term.factor * term.mean(gaps, completion) * term.average.denominator
        return np.asarray(slope - gaps.weighted_sum(slope, completion) / gaps.design.weight.sum())

    def unseen_reach(self, gaps: Gaps, completion: Floats, multiplier: float) -> float:
        """The most that a case gains by loosening the constraint, if it has a value that its side has not shown."""
        reach = 0.0
        for term in self.terms if multiplier else ():
            average = term.average
            end = average.end(1 if multiplier * term.factor < 0 else -1)
            if end not in average.numerator[average.denominator > 0]:
                reach = max(reach, abs(multiplier * term.factor * (end - term.mean(gaps, completion))))
        return reach


def constraints_of(claim: LoweredClaim, gaps: Gaps) -> list[Constraint]:
    """All but `bias`. An assumption about tasks is left out, which only widens the limits."""
    found = list(itertools.islice(_constraints(claim, gaps), MAX_SAMPLED_CONSTRAINTS + 1))
    if len(found) > MAX_SAMPLED_CONSTRAINTS:
        raise UndecidedError(f"confidence limits take at most {MAX_SAMPLED_CONSTRAINTS:,} constraints")
    return found


def _constraints(claim: LoweredClaim, gaps: Gaps) -> Iterator[Constraint]:
    for index, assumption in enumerate(claim.assumptions):
        if assumption.lowered.mentions_task:
            continue
        averages = list(map(gaps.average, assumption.sides))
        if len(averages) == 1:
            terms: tuple[Term, ...] = (Term(1.0, averages[0], is_sampled=False),)
        else:
            terms = tuple(_difference_terms(claim, index, averages, gaps))
        for relation, bound in assumption.lowered.bounds.items():
            function = sum((term.factor * term.average.numerator for term in terms), np.zeros(1))
            # A bound on a ratio is linear once multiplied out.
            function = function - float(bound) * (averages[0].denominator if len(terms) == 1 else 1)
            low, high = -np.inf if relation == "at_most" else 0, np.inf if relation == "at_least" else 0
            yield Constraint(function, low, high, terms)
    for row in claim.known_rows():
        at_cells = np.zeros(claim.table.points.size)
        at_cells[list(row.terms)] = [float(Fraction(factor)) for factor in row.terms.values()]
        low = -np.inf if row.low is None else float(row.low)
        yield Constraint(at_cells[gaps.slot_cell], low, np.inf if row.high is None else float(row.high))


def _difference_terms(claim: LoweredClaim, index: int, averages: list[Average], gaps: Gaps) -> Iterator[Term]:
    """Each side's share of the cases is fixed: by the reports, or else by the rest of the spec."""
    weight, assumption = gaps.design.weight, claim.assumptions[index].lowered
    for place, (factor, average) in enumerate(zip((Fraction(1), -assumption.times), averages, strict=True)):
        given = assumption.averages[place].denominator[ANY_TASK]
        is_sampled = not gaps.table.open_reports(given).any()
        if is_sampled:
            share = float(weight @ average.denominator[: len(weight)] / weight.sum())
        else:
            on_family = claim.family.assumptions[index].averages[place].denominator
            share = float(Fraction(claim.credal(None).greatest(on_family), int(given.max())))
        yield Term(float(factor) / share, average, is_sampled)
