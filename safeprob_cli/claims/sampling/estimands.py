"""What limits are wanted for: a claim's bounds, its at-random figure, or its complete-case figure."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from safeprob_cli.claims.cell_table import Baseline, CellTable
from safeprob_cli.claims.estimates import incomplete_reports
from safeprob_cli.claims.lowered import CountedClaim, LoweredClaim, WholeClaim
from safeprob_cli.claims.question import Question
from safeprob_cli.claims.sampling.design import ComplexSample, SimpleSample
from safeprob_cli.model.points import Points
from safeprob_cli.model.problem import ANY_TASK, LinearRatio, LinearStatement
from safeprob_cli.model.statements import Statement
from safeprob_cli.numerics.ratios import Exact, Mask, Ratios, sums, times

_SAMPLES: WeakKeyDictionary[CellTable, SimpleSample] = WeakKeyDictionary()
"""The groups of a `by` share a table, and summing a design over it is a pass through the whole file."""


class Estimand(NamedTuple):
    statement: Statement
    table: CellTable
    claim: LinearStatement
    """On the table's cells."""
    sample: SimpleSample
    exact: LoweredClaim | None = None
    """What gives the exact bounds. None for a figure, which has one filling of the gaps."""
    odds: Exact | None = None
    kept: Mask | None = None
    baseline: Baseline | None = None
    """The fit that gave the odds; None where they are known."""
    assumptions: Sequence[tuple[Statement, LinearStatement]] = ()
    unseen_tilt: float = 1.0
    """Where `odds` are a shifted fit: the most that the shift would multiply those of an outcome not yet seen."""

    @property
    def is_constrained(self) -> bool:
        return bool(self.assumptions) or isinstance(self.exact, WholeClaim)


def bounds_estimand(question: Question, under_bias: bool) -> Estimand:
    lowered, stated = question.under_bias if under_bias else question.without_bias, question.spec.assumptions
    table = lowered.table
    found = Estimand(question.statement, table, lowered.claim, _sample_of(question, table), lowered)
    if isinstance(lowered, CountedClaim):
        found = found._replace(assumptions=list(zip(stated, lowered.assumptions, strict=True)))
        if under_bias:
            return found._replace(odds=lowered.odds, kept=lowered.kept, baseline=table.baseline)
        return _on_merged_cells(question, found, lowered) if stated else found

    family = question.source.solver.family
    found = found._replace(assumptions=list(zip(stated, family.assumptions, strict=True)))
    if not under_bias:
        return found
    fitted = question.source.fitted_table(question.statement, ()) if family.bias_is_against_data else table
    return found._replace(odds=family.cell_odds, baseline=fitted.baseline)


def at_random_estimand(question: Question, lowered: LoweredClaim) -> Estimand:
    if not isinstance(lowered, CountedClaim):
        lowered = CountedClaim(question.statement, question.source.fitted_table(question.statement, ()), ())
    table, baseline = lowered.table, lowered.table.baseline
    assert baseline is not None
    sample = _sample_of(question, table)
    return Estimand(question.statement, table, lowered.claim, sample, None, baseline.fit, baseline.fit > 0, baseline)


def complete_case_estimand(question: Question) -> Estimand:
    lowered = question.data_alone
    assert lowered is not None
    table, claim = lowered.table, lowered.claim
    is_complete = ~incomplete_reports(lowered)[table.cell_report]

    def restricted(side: LinearRatio) -> LinearRatio:
        numerator, denominator = ({ANY_TASK: times(gains[ANY_TASK], is_complete)} for gains in side.functions)
        return side._replace(numerator=numerator, denominator=denominator)

    claim = claim._replace(quantity=restricted(claim.quantity), versus=claim.versus and restricted(claim.versus))
    return Estimand(question.statement, table, claim, _sample_of(question, table))


def _sample_of(question: Question, table: CellTable) -> SimpleSample:
    cases = question.spec.cases
    if table not in _SAMPLES:
        if cases is None or cases.design is None:
            _SAMPLES[table] = SimpleSample(Ratios(table.cases, table.case_scale).floats())
        else:
            assert table.patterns is not None
            _SAMPLES[table] = ComplexSample(cases, table.patterns.of_row, table.reports)
    return _SAMPLES[table]


def _on_merged_cells(question: Question, estimand: Estimand, lowered: CountedClaim) -> Estimand:
    """A program can have several best fillings. On merged cells, no unused column decides which is found."""
    reduction, whole, reports = lowered.reduction, lowered.table, len(lowered.reduction.counts)
    merged, drawn = reduction.merged_report, reduction.merged_report >= 0
    table = replace(
        whole,
        points=Points(len(reduction.cell_report), report=reduction.cell_report),
        weight=reduction.counts,
        cases=sums(whole.cases[drawn], merged[drawn], reports),
        patterns=whole.patterns and whole.patterns._replace(of_row=np.asarray(merged[whole.patterns.of_row])),
    )
    assumptions = list(zip(question.spec.assumptions, lowered.family.assumptions, strict=True))
    sample = _sample_of(question, table)
    return estimand._replace(table=table, claim=lowered.reduced, sample=sample, assumptions=assumptions)
