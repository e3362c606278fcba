"""Rows that are empty in every column: cases that answered nothing, or what a spreadsheet left behind."""

from collections.abc import Collection
from typing import Literal, NamedTuple

import numpy as np

from safeprob_cli.data.counting import NO_NUMBER, TableCount, all_empty
from safeprob_cli.data.keys import UNMARKED, is_empty
from safeprob_cli.data.table import DataTable
from safeprob_cli.errors import InputError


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
    table: DataTable, variables: Collection[int], choice: Literal["cases", "skip"] | None
) -> EmptyRows:
    """Without the spec's `choice`, they are no cases if some column is filled in every other row.

    A variable shows that less well than an identifier does, since those who answer at all may all answer it. It
    counts only for empty rows at the end of a file. Raises InputError for such rows where no column tells.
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
    always_filled = {column for column, own in enumerate(gaps_by_column) if own == number}
    trailing = rows - last_filled if table.may_trail else 0
    if always_filled.difference(variables) or (always_filled and trailing == number and len(table.names) > 1):
        return EmptyRows(number, are_cases=False)
    if trailing:
        message = "an empty row at the end of the file could be a case that answered nothing, or a stray line"
        hint = "write `empty_rows: cases` or `empty_rows: skip`"
        raise InputError([table.fault(last_filled + 1, 0, message, hint)])
    return EmptyRows(number, are_cases=True)
