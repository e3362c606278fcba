"""A roster lists every case that should be there, so that a case which was never logged counts as a gap.

It is read as one more part of a long table, in which each case has a row that is empty but for what the roster gives.
"""

import copy
from collections.abc import Sequence

from safeprob_cli.data.database import Database
from safeprob_cli.data.headers import Sought
from safeprob_cli.data.plan import ReadPlan
from safeprob_cli.data.sources import open_tables
from safeprob_cli.data.table import DataTable
from safeprob_cli.errors import InputError, refuse
from safeprob_cli.model.data import FileForm, Request


def open_roster(db: Database, request: Request, sought: Sought) -> DataTable | None:
    if request.roster is None:
        return None
    form, path = FileForm(request.form.encoding, request.form.decimal), (*request.path, "roster")
    try:
        _, (roster, *others) = open_tables(db, request.roster, form, sought, request.path)
    except InputError as error:
        raise InputError(fault._replace(path=path) if fault.path else fault for fault in error.faults) from None
    if others:
        raise refuse("the roster must be one table", path)
    return roster


def left_to_roster(plan: ReadPlan, table: DataTable, roster: DataTable) -> set[str]:
    """The columns that a table of the data lacks and the roster gives. Those of single rows must be in the data."""
    request = plan.request
    of_rows = {name for own in request.readings if own.at for name in (*own.columns, *own.at, *own.censored)}
    lacking = {name for name in plan.columns if not table.columns_called(name) and roster.columns_called(name)}
    return lacking - of_rows - set(request.case)


def left_to_data(plan: ReadPlan, tables: Sequence[DataTable], roster: DataTable) -> set[str]:
    """The columns that are not read from the roster. Both give `where` and the design, as no case can go without."""
    in_data = {name for name in plan.columns if any(table.columns_called(name) for table in tables)}
    in_both = {name for name in (*plan.request.where, *plan.design) if roster.columns_called(name)}
    return in_data - in_both - set(plan.request.case)


def with_empty_column(table: DataTable) -> DataTable:
    """A copy of the table with an empty last column, which stands in for those that are read elsewhere."""
    padded = copy.copy(table)
    padded.names = (*table.names, "")
    padded.stored = f"(SELECT *, '' AS c{len(table.names)} FROM {table.stored})"
    padded.skip_rows(table.skip)
    return padded
