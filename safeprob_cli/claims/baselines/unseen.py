"""Which outcomes a claim leaves out under `bias`, because no case showed them.

Without this, every label that was declared but never seen would be free to take a whole gap, and `bias` would bind
less the finer the labels were.
"""

from collections.abc import Sequence

import numpy as np

from safeprob_cli.claims.baselines.baseline import SETTLED
from safeprob_cli.claims.cells.table import CellTable
from safeprob_cli.credal.reduction import kinds_of
from safeprob_cli.model.evaluation import codes_at
from safeprob_cli.model.events import Numeric
from safeprob_cli.model.problem import ANY_TASK, LinearStatement
from safeprob_cli.model.statements import Statement
from safeprob_cli.numerics.indexing import marks, pairs
from safeprob_cli.numerics.ratios import Exact, Mask


def left_out(table: CellTable, statement: Statement, lowered: Sequence[LinearStatement]) -> Mask:
    """The cells that get no mass. `lowered` is the claim and then the assumptions, on the table's cells.

    The at-random fit gives such a cell nothing. That is enough where confidence limits allow for one more case, which
    may show it. Otherwise its report must also leave open a seen outcome that the statements treat alike or, under a
    mean or a quantile, two different seen values.
    """
    baseline, points = table.baseline, table.points
    assert baseline is not None
    unfit: Mask = baseline.fit == 0 if baseline.is_free is None else (baseline.fit == 0) & ~baseline.is_free
    if baseline.binds_unseen or not unfit.any():
        return unfit & table.reports_with(~unfit)[table.cell_report]
    elsewhere = unfit & (baseline.open_group != SETTLED)
    has_two_values = np.zeros(table.reports, dtype=np.bool_)
    for variable in statement.quantity.measured:
        values = points.positions[variable].key if isinstance(variable, Numeric) else codes_at(variable, points)
        has_two_values |= table.varies(values, among=baseline.seen)

    # Seen values say nothing of a side of the claim on which the report has none.
    sides = [side.denominator[ANY_TASK] for side in lowered[0].averages]
    is_outside = ~np.any(sides, axis=0).astype(np.bool_)
    dropped = unfit & has_two_values[table.cell_report]
    if dropped.any() and any(table.varies(side).any() for side in sides):
        dropped &= is_outside | _has_seen_twin(table, sides, table.reports_with(dropped))

    rest = unfit & ~dropped
    functions = [gains for own in lowered for gains in own.coefficients]
    return np.asarray(elsewhere | dropped | (rest & _has_seen_twin(table, functions, table.reports_with(rest))))


def _has_seen_twin(table: CellTable, functions: Sequence[Exact], reports: Mask) -> Mask:
    """The cells of these reports that agree in every function with a seen cell of their report."""
    assert table.baseline is not None
    cells = np.flatnonzero(reports[table.cell_report])
    found = np.zeros(table.points.size, dtype=np.bool_)
    if len(cells):
        report, _, twins = pairs(table.cell_report[cells], kinds_of([function[cells] for function in functions]))
        found[cells] = marks(twins[table.baseline.seen[cells]], len(report))[twins]
    return found
