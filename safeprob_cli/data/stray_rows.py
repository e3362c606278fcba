"""Rows that may be no cases.

One that is empty in every column is a case that answered nothing, or what a spreadsheet left behind. One that sums up
other rows would count them twice.
"""

import math
from collections.abc import Collection
from typing import Literal, NamedTuple

import numpy as np

from safeprob_cli.data.cells import is_blank
from safeprob_cli.data.counting import NO_NUMBER, TableCount, all_empty
from safeprob_cli.data.keys import UNMARKED, Key, is_empty
from safeprob_cli.data.plan import MARKS, ReadPlan
from safeprob_cli.data.suspects import names_rows
from safeprob_cli.data.table import DataTable
from safeprob_cli.data.tally import Tally
from safeprob_cli.errors import InputError
from safeprob_cli.numerics.ratios import Mask

_TOTAL = "this row looks like a total of other rows, which would count their cases twice"
_ROUNDING = 1e-3
"""By this share a total may miss the sum of rounded numbers."""
_LEADING_COLUMNS = 3
"""An identifier is sought among so many of the columns that are always filled."""


class EmptyRows(NamedTuple):
    number: int = 0
    are_cases: bool = True


def may_have_empty_rows(count: TableCount) -> bool:
    """Whether a row is empty in all the columns that were read. Only then are the others looked at."""
    empty = np.ones(len(count.rows), dtype=bool)
    for key, column in count.columns.items():
        if count.positions[key] != UNMARKED:
            empty &= np.array([not word.text for word in column.words])[column.code]
        if column.places is not None:
            empty &= column.places == NO_NUMBER
        if not empty.any():
            return False
    return True


def judge_empty_rows(
    table: DataTable, design_columns: Collection[int], choice: Literal["cases", "skip"] | None
) -> EmptyRows:
    """Without the spec's `choice`, they are no cases if every other row has an identifier, a count or a weight.

    Any other column that is always filled proves nothing: those who answer at all may all answer it. Raises InputError
    for empty rows at the end that nothing explains.
    """
    empty = all_empty(table)
    if not table.db.rows(f"SELECT 1 FROM {table.relation} WHERE {empty} LIMIT 1"):
        return EmptyRows()
    gaps = ", ".join(f"count_if({is_empty(f'c{column}')})" for column in range(len(table.names)))
    last = f"coalesce(max(place) FILTER (NOT ({empty})), 0)"
    rows, number, last_filled, *gaps_by_column = table.db.row(
        f"SELECT count(*), count_if({empty}), {last}, {gaps} FROM {table.numbered}"
    )
    if choice is not None:
        return EmptyRows(number, choice == "cases")
    always_filled = [column for column, own in enumerate(gaps_by_column) if own == number]
    if any(column in design_columns for column in always_filled):
        return EmptyRows(number, are_cases=False)
    if len(table.names) > 1 and any(_identifies(table, column) for column in always_filled[:_LEADING_COLUMNS]):
        return EmptyRows(number, are_cases=False)
    if rows == last_filled or not table.may_trail:
        return EmptyRows(number, are_cases=True)
    message = "an empty row at the end of the file could be a case that answered nothing, or a stray line"
    hint = "write `empty_rows: cases` or `empty_rows: skip`"
    raise InputError([table.fault(last_filled + 1, 0, message, hint)])


def _identifies(table: DataTable, column: int) -> bool:
    """Whether a column numbers the rows, or has an identifier's name and never repeats."""
    cell, number = f"c{column}", f"try_cast(c{column} AS DOUBLE)"
    rows, distinct, is_run = table.db.row(
        f"""SELECT count(*), count(DISTINCT {cell}),
            min({number}) IN (0, 1) AND max({number}) - min({number}) + 1 = count({number}) AND count({number}) > 2
        FROM {table.relation} WHERE NOT {is_empty(cell)}"""
    )
    return bool(rows == distinct and (is_run or names_rows(table.names[column])))


def refuse_totals(tally: Tally, plan: ReadPlan, among: Mask) -> None:
    """Raises InputError if the rows `among` which the cases are hold a total."""
    amounts = [key for key in (plan.count, plan.weight) if key is not None]
    variables = [key for keys in plan.variables.values() for key in keys]
    labelled = [key for key in variables if key.kind == "text"]
    measured = [key for key in variables if key.kind == "number"]

    for mark in MARKS:
        named = among & tally.where(mark, lambda cell: cell.text == "total")
        if not named.any() or named[among].all():
            continue
        has_no_labels = labelled and all(tally.where(key, is_blank)[named].all() for key in labelled)
        if has_no_labels or _is_last_row(tally, named) or any(_is_sum(tally, key, named, among) for key in amounts):
            hint = "delete it; if it is a case, declare this column as a variable, or list its values under `where`"
            raise tally.refusal(np.flatnonzero(named), mark, _TOTAL, hint)

    # A nameless total is a last row that alone leaves some column empty. In a table of counts an empty variable
    # proves nothing: half of the cases may have a gap.
    witnesses = [(mark, amounts + measured) for mark in MARKS] + [(key, measured) for key in labelled if measured]
    for witness, summed in witnesses:
        lone = tally.where(witness, lambda cell: not cell.text)
        if tally.rows[lone].sum() != 1 or not among[lone].all() or tally.rows[among].sum() < 3:
            continue
        if any(_is_sum(tally, key, lone, among) for key in summed) and _is_last_row(tally, lone):
            hint = "delete it; if it is a case, write NA in this cell"
            raise tally.refusal(np.flatnonzero(lone), witness, _TOTAL, hint)


def _is_last_row(tally: Tally, groups: Mask) -> bool:
    """Whether these groups are one row of a table, and its last."""
    count, row = tally.locate(np.flatnonzero(groups))
    return bool(row == count.first_rows.max() and row >= count.rows.sum())


def _is_sum(tally: Tally, key: Key, groups: Mask, among: Mask) -> bool:
    """Whether these groups' numbers add up to what all the others' do."""
    totals = tally.approximate_totals(key)
    own = totals[groups].sum()
    return bool(own) and math.isclose(own, totals[among & ~groups].sum(), rel_tol=_ROUNDING)
