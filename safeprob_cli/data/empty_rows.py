"""Rows that are empty in every column: cases that answered nothing, or what a spreadsheet left behind."""

from collections.abc import Collection
from typing import Literal, NamedTuple

import numpy as np

from safeprob_cli.data.counting import NO_NUMBER, TableCount, all_empty
from safeprob_cli.data.keys import UNMARKED, is_empty
from safeprob_cli.data.suspects import names_rows
from safeprob_cli.data.table import DataTable
from safeprob_cli.errors import InputError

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
