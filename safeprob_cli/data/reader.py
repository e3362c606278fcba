"""From a request to the cases of its table. Import this lazily, as it loads DuckDB."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from safeprob_cli.data.counting import TableCount
from safeprob_cli.data.database import open_database
from safeprob_cli.data.headers import extra_header_rows, marked_header_rows, skip_hint
from safeprob_cli.data.keys import Key
from safeprob_cli.data.number_cells import read_numbers
from safeprob_cli.data.plan import ReadPlan
from safeprob_cli.data.questions import Questioner
from safeprob_cli.data.roster import left_to_data, left_to_roster, open_roster, with_empty_column
from safeprob_cli.data.sampling import read_amounts, read_design
from safeprob_cli.data.sources import open_tables
from safeprob_cli.data.stray_rows import EmptyRows, judge_empty_rows, may_have_empty_rows, refuse_totals
from safeprob_cli.data.table import DataTable
from safeprob_cli.data.tally import Tally
from safeprob_cli.data.units import CaseUnits, RowUnits, matching, matching_cells
from safeprob_cli.data.variables import ColumnSource, DecodedColumn, censored, only_rows, read_labels
from safeprob_cli.errors import Fault, InputError, refuse
from safeprob_cli.labels import cite
from safeprob_cli.limits.data import MAX_DATA_FAULTS
from safeprob_cli.model.cases import Cases
from safeprob_cli.model.data import Accounting, Reading, Request
from safeprob_cli.model.events import Labelled
from safeprob_cli.numerics.indexing import marks
from safeprob_cli.numerics.ratios import Exact, Mask


class _CountedTable(NamedTuple):
    groups: TableCount
    skipped: int
    empty_rows: EmptyRows


def read_cases(request: Request) -> Cases:
    """The cases of the table that a request names. Raises InputError with the place of each fault."""
    with open_database() as db:
        sought = ReadPlan(request).sought
        files, tables = open_tables(db, request.source, request.form, sought, request.path)
        roster = open_roster(db, request, sought)
        with_roster = [*tables, roster] if roster else tables
        plan = ReadPlan(request, with_roster)
        counted = [_count(table, plan, left_to_roster(plan, table, roster) if roster else ()) for table in tables]
        listed = [_count(roster, plan, left_to_data(plan, tables, roster))] if roster else []
        tally = Tally([table.groups for table in (*counted, *listed)], plan.keys)
        if not len(tally):
            raise refuse(f"{cite(files[0])} has no rows of data", (*request.path, "file"))
        logged = np.arange(len(tally)) < tally.starts[len(counted)]
        units = RowUnits(tally)
        if request.case:
            units = CaseUnits(tally, {Key(column): plan.gaps_in(column) for column in request.case}, logged)
            if roster:
                units.check_on_roster()

        kept, unsure = _filter(units, plan)
        amounts = read_amounts(units, plan, kept)
        positive = amounts.weight > 0
        if not positive.any():
            word = "weight" if amounts.size.any() else "count"
            raise refuse(f"every row has {word} 0", (*request.path, word))
        decoded = _read_variables(units, plan, kept, np.where(positive, amounts.size, 0))
        design = read_design(units, plan, kept, amounts)
        questions = _questions(with_roster, tally, plan)

    skipped = sum(table.skipped for table in counted)
    filtered, doubtful = (int(tally.rows[rows[units.of_group] & logged].sum()) for rows in (~kept, unsure))
    dropped = doubtful if request.unsure == "drop" else 0
    remarks = list(_remarks(request, counted, doubtful))
    if roster:
        unlogged = kept & ~marks(np.asarray(units.of_group)[logged], len(kept))
        remarks.append(f"Cases on the roster that have no row in the data count as gaps: {unlogged.sum():,}.")
    if design is not None and request.strata and (lone := (design.units == 1).sum()):
        unit = "cluster" if request.cluster else "case"
        remarks.append(f"Strata with only one {unit} are centred on the grand mean, which errs wide: {lone:,}.")
    for own in decoded.values():
        remarks += own.remarks
    return Cases(
        columns={name: only_rows(own.column, positive) for name, own in decoded.items()},
        weight=amounts.weight[positive],
        scale=amounts.scale,
        size=amounts.size[positive],
        design=design,
        gaps={name: own.gaps for name, own in decoded.items()},
        accounting=Accounting(files, int(tally.rows[logged].sum()) + skipped, filtered, skipped, dropped),
        remarks=tuple(remarks),
        questions=questions,
    )


def _count(table: DataTable, plan: ReadPlan, elsewhere: Collection[str]) -> _CountedTable:
    """The columns that are read `elsewhere` count as empty."""
    request = plan.request
    positions = plan.positions(table, elsewhere)
    padded = with_empty_column(table) if elsewhere else table
    with table.blamed():
        _refuse_more_header(table, request)
        count = TableCount(padded, positions, request.form.decimal, drop_empty=False)
        skipped = table.title_lines + table.footer_lines + table.skip + table.blank_lines(int(count.rows.sum()))
        empty = EmptyRows()
        if may_have_empty_rows(count):
            empty = judge_empty_rows(table, plan.design_columns(table), request.empty_rows)
        if not empty.are_cases:
            count = TableCount(padded, positions, request.form.decimal, drop_empty=True)
            skipped += empty.number
    return _CountedTable(count, skipped, empty)


def _refuse_more_header(table: DataTable, request: Request) -> None:
    """Most columns stumble over a second header row by themselves. With `otherwise` or `contains`, none need."""
    marked = marked_header_rows(table)
    if marked:
        hint = f"write `skip: {table.skip + marked}`"
        raise InputError([table.fault(marked, 0, "this row ends a survey tool's header", hint)])
    takes_any_cell = any(reading.otherwise or reading.tick_box for reading in request.readings)
    extra = extra_header_rows(table) if takes_any_cell and request.form.skip is None else 0
    if extra:
        hint = f"{skip_hint(table, extra)}; if not, `skip: 0`"
        raise InputError([table.fault(1, 0, "this row is unlike the rows of data below it", hint)])


def _filter(units: RowUnits, plan: ReadPlan) -> tuple[Mask, Mask]:
    """The units that are kept, and those that `where` cannot place because a cell is missing."""
    request, tally = plan.request, units.tally
    everyone = np.ones(len(units.repeats), dtype=bool)
    placed, possible = everyone.copy(), everyone.copy()
    lacking = {}
    for column, values in request.where.items():
        gaps = plan.gaps_in(column)
        groups = units.groups([Key(column)], gaps, everyone)
        matched = matching(tally, column, values, (*request.path, "where", column))[groups]
        lacking[column] = tally.where(Key(column), gaps.__contains__)[groups] & ~matched
        placed &= matched
        possible &= matched | lacking[column]
    unsure = possible & ~placed
    kept = possible if request.unsure == "keep" else placed
    refuse_totals(tally, plan, (placed if request.unsure == "drop" else possible)[units.of_group])
    if unsure.any() and request.unsure is None:
        column = next(column for column, own in lacking.items() if (own & unsure).any())
        rows = int(tally.rows[unsure[units.of_group]].sum())
        message = f"`where` cannot place this row, as its {cite(column)} is missing"
        if rows > 1:
            message += f"; there are {rows:,} such rows"
        hint = (
            f"for bounds that allow for both, declare {cite(column)} as a variable and use `given` in the claims; "
            "or write `unsure: keep` or `unsure: drop`"
        )
        raise tally.refusal(np.flatnonzero((lacking[column] & unsure)[units.of_group]), Key(column), message, hint)
    if not kept.any():
        raise refuse("this filter leaves no rows", (*request.path, "where"), on_key=True)
    return kept, unsure


def _read_variables(units: RowUnits, plan: ReadPlan, kept: Mask, size: Exact) -> dict[str, DecodedColumn]:
    """Raises the faults of all variables together, in the order of the file."""
    decoded = {}
    faults: list[Fault] = []
    for reading in plan.request.readings:
        try:
            decoded[reading.variable.name] = _read_variable(units, plan, reading, kept, size)
        except InputError as error:
            faults += error.faults
        if len(faults) >= MAX_DATA_FAULTS:
            break
    if faults:
        faults.sort(key=lambda fault: (fault.file or "", fault.line or 0, fault.column or 0))
        raise InputError(list(dict.fromkeys(faults))[:MAX_DATA_FAULTS])
    return decoded


def _read_variable(units: RowUnits, plan: ReadPlan, reading: Reading, kept: Mask, size: Exact) -> DecodedColumn:
    variable = reading.variable
    path = (*plan.request.path, "columns", variable.name)
    keys, gaps = plan.variables[variable.name], plan.gaps(reading)
    if isinstance(units, CaseUnits) and reading.at:
        source = ColumnSource(units.tally, keys, units.groups_at(reading.at, kept, (*path, "at")), gaps, size)
    else:
        source = ColumnSource(units.tally, keys, units.groups(keys, gaps, kept), gaps, size)
    if isinstance(variable, Labelled):
        decoded = read_labels(source, reading, variable.labels, path, plan.request.complete)
    else:
        decoded = read_numbers(source, reading, variable)
    for column in reading.censored:
        flag, no_flag = Key(column), plan.gaps_in(column)
        groups = source.groups if reading.at else units.groups([flag], no_flag, kept)
        decoded = censored(decoded, source._replace(keys=[flag], groups=groups, gaps=no_flag), reading, path)
    return decoded


def _questions(tables: Sequence[DataTable], tally: Tally, plan: ReadPlan) -> tuple[str, ...]:
    request = plan.request

    def texts(selection: Mapping[str, Sequence[str]]) -> dict[str, set[str]]:
        return {name: {cell.text for cell in matching_cells(tally, name, own, ())} for name, own in selection.items()}

    where = texts(request.where)
    if request.case or request.unsure == "keep":  # Rows without the cell may then be kept too.
        for name, kept in where.items():
            kept.update(cell.text for cell in tally.column(Key(name)).words if cell in plan.gaps_in(name))
    at = [texts(reading.at) for reading in request.readings if reading.at]
    return tuple(question.text for question in Questioner(tables, request, plan.used).questions(where, at))


def _remarks(request: Request, counted: Sequence[_CountedTable], unsure: int) -> Iterator[str]:
    tables = [own.groups.table for own in counted]
    yield from dict.fromkeys(remark for table in tables for remark in table.remarks)
    if notes := sum(table.footer_lines for table in tables):
        yield f"Lines of notes below the table were skipped: {notes:,}."
    if request.count is None and request.weight is None and not request.case:
        yield "Each row is one case, as no `count` is given."
    if request.empty_rows is None:
        as_cases = sum(table.empty_rows.number for table in counted if table.empty_rows.are_cases)
        skipped = sum(table.empty_rows.number for table in counted) - as_cases
        if as_cases:
            yield f"Rows that are empty in every column count as cases that answered nothing: {as_cases:,}."
        if skipped:
            yield f"Rows that are empty in every column were skipped: {skipped:,}. `empty_rows: cases` counts them."
    if unsure and request.unsure == "keep":
        yield f"Rows that `where` cannot place were kept, as `unsure` says: {unsure:,}."
