"""What the usual analyses say of a claim: missing at random, and complete cases."""

import contextlib
from dataclasses import replace
from fractions import Fraction

import numpy as np

from safeprob_cli.claims.bounds.counted import CountedClaim, counted_claim
from safeprob_cli.claims.bounds.lowered import LoweredClaim
from safeprob_cli.claims.cells.table import CellTable
from safeprob_cli.claims.estimands.estimand import Estimand
from safeprob_cli.claims.estimands.side import Expectation, Side
from safeprob_cli.claims.question import Question
from safeprob_cli.claims.result import ClaimResult, Estimate, SideSummary
from safeprob_cli.claims.thresholds import allows
from safeprob_cli.credal.credal_set import excess
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.claims import MAX_EXACT_SHARES, ROUNDING
from safeprob_cli.model.evaluation import holds, leaves_open
from safeprob_cli.model.events import Asked, Reported
from safeprob_cli.model.problem import ANY_TASK, Gains
from safeprob_cli.model.projection import TooManyCellsError
from safeprob_cli.model.words import event_in_words
from safeprob_cli.numerics.indexing import distinct
from safeprob_cli.numerics.ratios import Mask, Ratios, as_float, sums, times, total


def _incomplete_reports(claim: CountedClaim) -> Mask:
    """The reports that leave one of the claim's own variables open."""
    table, statement = claim.table, claim.statement
    if statement.mentions(Reported):
        return table.sizes > 1
    return table.reports_with(leaves_open(statement.variables, table.points))


def complete_case_claim(claim: CountedClaim) -> CountedClaim:
    """The claim among the cases that have no gap in its own variables."""
    is_complete = ~_incomplete_reports(claim)[claim.table.cell_report]
    restricted = claim.estimand.changed(lambda side: side.mapped(lambda gains: times(gains, is_complete)))
    return CountedClaim(claim.table, restricted)


def settled_totals(table: CellTable) -> Expectation:
    """For functions that no report leaves open."""
    return lambda gains: Fraction(table.fixed_total(gains[ANY_TASK]))


def with_case_counts(claim: CountedClaim, result: ClaimResult) -> ClaimResult:
    """Adds the cases that may be among those given, those of them with a gap, and what the others say."""
    table, statement = claim.table, claim.statement
    is_incomplete, totals = _incomplete_reports(claim), settled_totals(table)
    crude = complete_case_claim(counted_claim(statement, table) if statement.standardise else claim).estimand

    def counted(reports: Mask) -> tuple[Fraction, Fraction]:
        return table.cases_in(reports), table.cases_in(reports & is_incomplete)

    possible = [table.reports_with(holds(given, table.points)) for given in statement.sides]
    sides = tuple(
        SideSummary(event_in_words(given), *counted(reports), side.value(totals))
        for given, reports, side in zip(statement.sides, possible, crude.sides, strict=True)
        if len(possible) > 1
    )
    value = None
    with contextlib.suppress(UndecidedError):
        complete = complete_case_claim(claim).estimand if statement.standardise else crude
        value = complete.value(totals) if complete.is_determined else None
        value = value if value is None or complete.exact else as_float(value)
    cases, incomplete = counted(possible[0] | possible[-1])
    return replace(result, cases=cases, incomplete=incomplete, sides=sides, complete_cases=value)


def at_random_claim(claim: CountedClaim) -> CountedClaim:
    """The claim with every gap filled as its baseline says, so that its bounds at a bias of 1 meet at the figure."""
    baseline = claim.table.baseline
    assert baseline is not None
    bound = replace(baseline, seen=baseline.fit > 0, binds_unseen=True, is_free=None)
    return CountedClaim(replace(claim.table, baseline=bound), claim.estimand)


def has_free_gap(claim: LoweredClaim) -> bool:
    """Whether a gap that matters to the claim can hide an outcome that `bias` leaves free."""
    table = claim.table
    has_free_cell = table.reports_with(claim.kept & (claim.odds == 0)) & (table.weight > 0)
    if not has_free_cell.any():
        return False
    return any((table.varies(gains, among=claim.kept) & has_free_cell).any() for gains in claim.claim.coefficients)


def estimate(question: Question) -> Estimate:
    """The claim's value if reports are coarsened at random: from the data alone, where there are data."""
    try:
        if question.at_random is not None:
            return _from_data(question, question.at_random)
        if question.statement.mentions(Asked) or not question.takes_bias or question.under_bias.least_bias != 1:
            return Estimate()
        found = question.under_bias.bounds(Fraction(1))
    except UndecidedError as error:
        return Estimate(too_large=isinstance(error, TooManyCellsError))
    return Estimate(found.interval.lower) if found and found.interval.lower == found.interval.upper else Estimate()


def _from_data(question: Question, claim: CountedClaim) -> Estimate:
    baseline, expectation = claim.table.baseline, AtRandom(claim.table)
    assert baseline is not None
    models = (own.table.baseline.model for own in question.under_bias.claims if own.table.baseline is not None)
    found = Estimate(given=baseline.given, models=tuple(filter(None, dict.fromkeys(models))))
    found = found._replace(censored=baseline.at_risk is not None)
    value = claim.estimand.value(expectation)
    if value is None:
        return found
    if not all(side.is_determined and _is_determined(claim.table, side, expectation) for side in claim.estimand.sides):
        return found._replace(determined=False)
    if question.only_counts:
        allowed: bool | None = all(_meets(assumption, expectation) for assumption in claim.assumptions)
    else:
        allowed = question.source.allows(expectation.masses(), expectation.exact)
    if allowed is None:
        return Estimate()
    value = question.under_bias.clipped(value)
    is_a_seen_value = claim.statement.quantity.kind == "quantile" and not baseline.extrapolates
    is_exact = (expectation.exact and claim.estimand.exact) or is_a_seen_value
    return found._replace(value=value if is_exact else as_float(value), allowed=allowed)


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
        self.exact = table.baseline.exact and len(reports) <= MAX_EXACT_SHARES

    def __call__(self, gains: Gains) -> Fraction:
        gain = gains[ANY_TASK]
        settled = total(times(self._settled_weight, gain[self._settled]))
        gained = sums(times(self._fit, gain[self._open]), self._place, len(self._whole))
        means = Ratios(gained, self._whole)
        return settled + (means if self.exact else means.rounded()).dot(self._open_weight)

    def masses(self) -> list[Fraction]:
        """Of each cell."""
        table, whole = self.table, total(self.table.weight)
        assert table.baseline is not None
        fitted = np.maximum(sums(table.baseline.fit, table.cell_report, table.reports), 1)[table.cell_report]
        return Ratios(times(table.baseline.fit, table.weight[table.cell_report]), times(fitted, whole)).fractions()


def _is_determined(table: CellTable, side: Side, expectation: Expectation) -> bool:
    """Whether all fits that are equally likely give the side the same value."""
    baseline, denominator = table.baseline, side.ratio.denominator
    assert baseline is not None
    if baseline.is_unique:
        return True
    for numerator in side.deciding_numerators(expectation):
        ratio = expectation(numerator) / expectation(denominator)
        gain = excess(numerator, denominator, ratio)[ANY_TASK]
        if baseline.undetermined(gain).any() or not baseline.determines_total(Ratios(gain, ratio.denominator).floats()):
            return False
    return True


def _meets(assumption: Estimand, expectation: AtRandom) -> bool:
    """Whether the at-random fit meets an entry of `assume`."""
    value = assumption.value(expectation)
    slack = 0 if expectation.exact else ROUNDING * assumption.sides[0].span
    return value is None or all(allows(assumption.statement.thresholds, sign, value - sign * slack) for sign in (-1, 1))
