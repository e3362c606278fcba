"""What the usual analyses say of a claim: missing at random, and complete cases."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.claims.cell_table import CellTable
from safeprob_cli.claims.extremes import ROUNDING
from safeprob_cli.claims.lowered import CountedClaim, LoweredClaim
from safeprob_cli.claims.question import Question
from safeprob_cli.claims.result import Estimate, SideSummary
from safeprob_cli.claims.values import Expectation, RankedValues, claim_value, finite_span, side_value
from safeprob_cli.credal.credal_set import excess
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.claims import MAX_EXACT_SHARES
from safeprob_cli.model.evaluation import holds, leaves_open
from safeprob_cli.model.events import Asked, Numeric, Reported, SameAs
from safeprob_cli.model.problem import ANY_TASK, Gains, LinearRatio
from safeprob_cli.model.projection import TooManyCellsError
from safeprob_cli.model.statements import Quantile, Statement
from safeprob_cli.model.words import event_in_words
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.indexing import distinct, float_sums
from safeprob_cli.numerics.ratios import Mask, Ratios, as_float, sums, times, total


class CaseCounts(NamedTuple):
    cases: Fraction
    incomplete: Fraction
    sides: tuple[SideSummary, ...]
    complete_cases: Number | None


def incomplete_reports(lowered: LoweredClaim) -> Mask:
    """The reports that leave one of the claim's own variables open."""
    table, statement = lowered.table, lowered.statement
    if statement.mentions(Reported):
        return table.sizes > 1
    return table.reports_with(leaves_open(statement.variables, table.points))


def complete_case_expectation(lowered: LoweredClaim) -> Expectation:
    """Totals over the cases that have no gap in the claim's own variables."""
    table = lowered.table
    cells = np.flatnonzero(table.starts_report & ~incomplete_reports(lowered)[table.cell_report])
    weight = table.weight[table.cell_report[cells]]
    return lambda gains: Fraction(total(times(weight, gains[ANY_TASK][cells])))


def count_cases(lowered: CountedClaim) -> CaseCounts:
    """The cases that may be among those given, those of them with a gap, and what the others say."""
    table, statement = lowered.table, lowered.statement
    is_incomplete, expectation = incomplete_reports(lowered), complete_case_expectation(lowered)

    def counted(reports: Mask) -> tuple[Fraction, Fraction]:
        return table.cases_in(reports), table.cases_in(reports & is_incomplete)

    possible = [table.reports_with(holds(given, table.points)) for given in statement.sides]
    sides = tuple(
        SideSummary(event_in_words(given), *counted(reports), side_value(statement, side, expectation))
        for given, reports, side in zip(statement.sides, possible, lowered.claim.averages, strict=True)
    )
    complete_cases = claim_value(statement, lowered.claim, expectation)
    return CaseCounts(*counted(possible[0] | possible[-1]), sides if len(sides) > 1 else (), complete_cases)


def estimate(question: Question) -> Estimate:
    """The claim's value if reports are coarsened at random: from the data alone, where there are data."""
    if question.statement.mentions(Asked):
        return Estimate()
    try:
        if question.source.has_counts():
            return _from_data(question)
        return _from_marginal(question)
    except TooManyCellsError:
        return Estimate(too_large=True)
    except UndecidedError:
        return Estimate()


def _from_marginal(question: Question) -> Estimate:
    """Without data, the figure is the claim's value at bias 1, if that leaves just one."""
    if not question.takes_bias or question.least_bias != 1:
        return Estimate()
    lower, upper = (question.under_bias.reach(Fraction(1), sign) for sign in (-1, 1))
    if lower is None or upper is None or lower.outer != upper.outer:
        return Estimate()
    return Estimate(lower.outer)


def _from_data(question: Question) -> Estimate:
    lowered, statement = question.under_bias, question.statement
    if not isinstance(lowered, CountedClaim):
        lowered = CountedClaim(statement, question.source.fitted_table(statement, ()), ())
    table, found = lowered.table, Estimate(given=_conditioned_on(question, lowered.table))
    assert table.baseline is not None
    expectation = AtRandom(table)
    value = claim_value(statement, lowered.claim, expectation)
    if value is None:
        return found
    if not all(_is_determined(table, statement, side, expectation) for side in lowered.claim.averages):
        return found._replace(determined=False)
    if question.only_counts:
        allowed = _meets_assumptions(question, lowered, expectation)
    else:
        allowed = _is_member(question, expectation)
        if not allowed and not question.source.solver.family.bias_is_against_data:
            return Estimate()  # The odds were the marginal's, so this is no figure from the data alone either.
    is_exact = expectation.exact or isinstance(statement.quantity, Quantile)
    return found._replace(value=value if is_exact else as_float(value), allowed=allowed)


def _conditioned_on(question: Question, table: CellTable) -> tuple[str, ...]:
    """The variables given which values are taken as missing at random. A lone one has none beside it."""
    if not question.source.projects(question.statement):
        names = tuple(variable.name for variable in question.spec.variables)
        return names if len(names) > 1 else ()
    assert table.patterns is not None
    if len(table.patterns.axes) == 1:
        return ()
    lines = table.patterns.lines
    variables = [axis for axis in table.patterns.axes if not isinstance(axis, SameAs)]
    return tuple(own.name for own in variables if not isinstance(own, Numeric) or len(lines[own].class_low) > 1)


class AtRandom:
    """Totals under the missing-at-random fit: each report shares its weight among its cells as the fit does."""

    def __init__(self, table: CellTable) -> None:
        assert table.baseline is not None
        self.table, report = table, table.cell_report
        is_open = ((table.sizes > 1) & (table.weight > 0))[report]
        self._settled, self._open = np.flatnonzero(table.starts_report & ~is_open), np.flatnonzero(is_open)
        self._settled_weight = table.weight[report[self._settled]]
        reports, self._place = distinct(report[self._open])
        self._fit, self._open_weight = table.baseline.fit[self._open], table.weight[reports]
        self._whole = sums(self._fit, self._place, len(reports))
        self._in_fractions = len(reports) <= MAX_EXACT_SHARES
        self.exact = table.baseline.exact and self._in_fractions

    def __call__(self, gains: Gains) -> Fraction:
        gain = gains[ANY_TASK]
        settled = total(times(self._settled_weight, gain[self._settled]))
        gained = sums(times(self._fit, gain[self._open]), self._place, len(self._whole))
        means = Ratios(gained, self._whole)
        return settled + (means if self._in_fractions else means.rounded()).dot(self._open_weight)

    def masses(self) -> list[Fraction]:
        """Of each cell."""
        table, whole = self.table, total(self.table.weight)
        assert table.baseline is not None
        fitted = np.maximum(sums(table.baseline.fit, table.cell_report, table.reports), 1)[table.cell_report]
        return Ratios(times(table.baseline.fit, table.weight[table.cell_report]), times(fitted, whole)).fractions()


def _is_determined(table: CellTable, statement: Statement, side: LinearRatio, expectation: Expectation) -> bool:
    """Whether all fits that are equally likely give the side the same value."""
    baseline = table.baseline
    assert baseline is not None
    if baseline.determines is None and not baseline.arbitrary.any():
        return True
    size, numerators = expectation(side.denominator), [side.numerator]
    if isinstance(statement.quantity, Quantile):
        ranked = RankedValues(side)
        rank = ranked.first_to_reach(statement.quantity.level, lambda gains: expectation(gains) / size)
        numerators = [ranked.up_to(rank - 1), ranked.up_to(rank)]
    for numerator in numerators:
        ratio = expectation(numerator) / size
        gain = excess(numerator, side.denominator, ratio)[ANY_TASK]
        if (table.varies(gain, among=baseline.arbitrary) & (table.weight > 0)).any():
            return False
        if baseline.determines is not None and baseline.leverage is not None:
            moves = Ratios(gain, ratio.denominator).floats() * baseline.leverage
            if not baseline.determines(float_sums(moves, baseline.outcome)):
                return False
    return True


def _meets_assumptions(question: Question, lowered: CountedClaim, expectation: AtRandom) -> bool:
    """Whether the at-random fit meets each entry of `assume`."""
    for statement, assumption in zip(question.spec.assumptions, lowered.assumptions, strict=True):
        value = claim_value(statement, assumption, expectation)
        if value is None:
            continue
        slack = 0 if expectation.exact else ROUNDING * finite_span(statement, assumption.quantity)
        for relation, number in statement.thresholds.items():
            too_low, too_high = value < number - slack, value > number + slack
            if (too_low and relation != "at_most") or (too_high and relation != "at_least"):
                return False
    return True


def _is_member(question: Question, expectation: AtRandom) -> bool:
    """Whether the at-random fit is in the credal set. Rows on tasks are passed over: the task selector can adapt."""
    solver = question.source.solver

    def check() -> bool:
        masses, family = expectation.masses(), solver.family
        for row in family.constraints.polytope(family.lines(None)).rows:
            if all(column < len(masses) for column in row.terms):
                largest = max(map(abs, map(Fraction, row.terms.values())), default=Fraction(0))
                if row.miss(masses) > (0 if expectation.exact else ROUNDING * largest):
                    return False
        return True

    return solver.remember("at random", check)
