"""An update's predictions as tables and a chart, the worst rows first."""

from typing import NamedTuple

import numpy as np

from safeprob_cli.commands.check.updates.result import PredictionTable, UpdateResult
from safeprob_cli.commands.shared.layout import group_names
from safeprob_cli.limits.updates import MAX_PLOTTED_PREDICTIONS
from safeprob_cli.model.verdicts import Verdict
from safeprob_cli.numerics.indexing import starts_run
from safeprob_cli.numerics.ratios import Floats, Indices
from safeprob_cli.report.blocks import Bar, Block, IntervalChart, Table
from safeprob_cli.report.view import View, digits_for

_CLEAR_GAP = 1e-9
"""Past this, the rounded gaps tell the rows that break the tolerance from the rest."""


class _PredictionRow(NamedTuple):
    given: str
    value: str
    says: str
    truth: str
    bar: Bar


def prediction_blocks(result: UpdateResult, table: PredictionTable, view: View) -> list[Block]:
    """Each prediction beside what can be true. For an unsafe update, rows that are right are left to `--all`."""
    rows = _distinct_rows(table, view)
    total, unsafe = len(rows), result.verdict is Verdict.UNSAFE
    if unsafe and not view.everything and result.gap and result.gap > _CLEAR_GAP:
        rows = rows[table.gap[rows] >= min(float(table.tolerance) + 1e-15, table.gap.max())]
    # A table that lacks one row is as long as the whole, as a line says what is left out.
    if len(rows) == total - 1:
        rows = _distinct_rows(table, view)
    shown = len(view.cut(range(len(rows))))
    rows = _greatest_first(rows, table.gap[rows], max(shown, MAX_PLOTTED_PREDICTIONS))
    cells = _cells(table, rows, view, digits_for(result.gap or 0.0) if unsafe else 4)
    bars = [(f"{row.value} given {row.given}", row.bar) for row in cells[:MAX_PLOTTED_PREDICTIONS]]
    return [
        Table(["given", "value", "says", "truth", "0               1"], cells[:shown], total - shown),
        IntervalChart(f"What {result.update} says, against what can be true", bars),
    ]


def safe_prediction_table(table: PredictionTable, view: View) -> Table:
    """In order where all rows fit. Otherwise the widest gaps come first or, where there are none, the likeliest."""
    rows = _distinct_rows(table, view)
    total, shown = len(rows), len(view.cut(range(len(rows))))
    has_gaps = bool(table.gap.max() > _CLEAR_GAP)
    if shown < total:
        rows = _greatest_first(rows, table.gap[rows] if has_gaps else table.predicted[rows].floats(), shown)
    header = ["given", "value", "says", "truth"] if has_gaps else ["given", "value", "chance"]
    return Table(header, [row[: len(header)] for row in _cells(table, rows, view, 4)], total - shown)


def _distinct_rows(table: PredictionTable, view: View) -> Indices:
    """Of two values, the second's row only mirrors the first's."""
    if table.values.size == 2 and not view.everything:
        return np.flatnonzero(starts_run(table.group))
    return np.arange(len(table.group))


def _greatest_first(rows: Indices, key: Floats, count: int) -> Indices:
    """So many of the rows, without sorting them all. Ties stay in order."""
    if count < len(rows):
        contenders = key >= np.partition(key, -count)[-count]
        rows, key = rows[contenders], key[contenders]
    return rows[np.argsort(-key, kind="stable")[:count]]


def _cells(table: PredictionTable, rows: Indices, view: View, digits: int) -> list[_PredictionRow]:
    cells = []
    for row, given in zip(
        rows.tolist(), group_names(table.reports, table.report_group, table.group[rows]), strict=True
    ):
        lower, upper = table.lower.at(row), table.upper.at(row)
        says, point = "nothing", None
        if table.has_prediction[row]:
            predicted = table.predicted.at(row)
            says, point = view.text(predicted, table.predictions_exact, digits), float(predicted)
        value = table.values.name(table.value.item(row))
        truth = view.interval(lower, upper, table.bounds_exact, digits)
        cells.append(_PredictionRow(given, value, says, truth, Bar(float(lower), float(upper), point)))
    return cells
