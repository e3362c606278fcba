"""Turns independences into linear equations, wherever the data fix enough of their tables.

A table of rank one has proportional rows. Once some combination of its rows is known and is not 0, "every row is
proportional to that one" is linear, and says just the same. The same goes for columns. The new equations may fix a
row of another table, so this is repeated until nothing changes. What is then left is not linear, and is relaxed.
"""

from collections.abc import Mapping, Sequence

from gmpy2 import mpq

from safeprob_cli.claims.assumptions.equations import CONSTANT, Equations, Form, is_known
from safeprob_cli.claims.assumptions.tables import RankOneTable

_Rows = dict[int, dict[int, Form]]
"""The entries of a table that may be positive, by row and column, as functions of the free unknowns."""

_MARGIN = -1
_ONE = mpq(1)


def linearise(equations: Equations, tables: Sequence[RankOneTable]) -> list[RankOneTable]:
    """Adds what the tables imply to the equations, and returns those that they do not yet guarantee.

    Raises EmptyError if the equations contradict one another.
    """
    left = list(tables)
    while left:
        solved = len(equations.solved)
        equations.force_zeros()
        left = [table for table in left if not _settle(equations, table)]
        if len(equations.solved) == solved:
            for table in left:
                _tie_known_entries(equations, _with_margins(table))
                _tie_known_entries(equations, _with_margins(table).transposed())
        if len(equations.solved) == solved:
            break
    return left


def _settle(equations: Equations, table: RankOneTable) -> bool:
    """Whether the equations now make the table one of rank one."""
    rows = _rows(equations, table)
    columns: _Rows = {}
    for row, entries in rows.items():
        for column, form in entries.items():
            columns.setdefault(column, {})[row] = form
    if min(len(rows), len(columns)) <= 1:
        return True
    for lines, turned in sorted([(rows, False), (columns, True)], key=lambda way: len(way[0])):
        known = _known_combination(equations, lines)
        if known is not None:
            across = rows if turned else columns
            _tie(equations, table.transposed() if turned else table, {own: known.get(own, mpq(0)) for own in across})
            return True
    return False


def _rows(equations: Equations, table: RankOneTable) -> _Rows:
    rows: _Rows = {}
    for (row, column), cells in table.entries.items():
        form = equations.reduced((cell, _ONE) for cell in cells)
        if form:
            rows.setdefault(row, {})[column] = form
    return rows


def _known_combination(equations: Equations, rows: _Rows) -> dict[int, mpq] | None:
    """A combination of rows in which every unknown cancels and something is left, by column."""
    pivots: dict[tuple[int, int], dict[tuple[int, int], mpq]] = {}
    for entries in sorted(rows.values(), key=lambda entries: not all(map(is_known, entries.values()))):
        vector = {(unknown, column): value for column, form in entries.items() for unknown, value in form.items()}
        while vector:
            lead = max(vector)  # Constants come last.
            if lead[0] == CONSTANT:
                return {column: value for (_, column), value in vector.items()}
            if lead not in pivots:
                pivots[lead] = vector
                break
            equations.spend(len(vector))
            equations.add_multiple(vector, -vector[lead] / pivots[lead][lead], pivots[lead])
    return None


def _tie(equations: Equations, table: RankOneTable, known: Mapping[int, mpq]) -> None:
    """In the columns of `known`, each row is proportional to it.

    Short equations go first. They shorten the long ones, such as a gap's total, which would else fill in all the rest.
    """
    rows = dict.fromkeys(row for row, _ in table.entries)
    equations.spend(len(rows) * len(known))
    for row in rows:
        cells = {column: table.entries.get((row, column), ()) for column in known}
        columns = sorted(known, key=lambda column: equations.length(cells[column]))
        anchor = next(column for column in columns if known[column])
        for column in columns:
            if column != anchor:
                form = dict.fromkeys(cells[column], known[anchor])
                equations.add_multiple(form, -known[column], dict.fromkeys(cells[anchor], _ONE))
                equations.require_zero(form)


def _with_margins(table: RankOneTable) -> RankOneTable:
    """With a row and a column of totals, which leave its rank as it is."""
    entries: dict[tuple[int, int], list[int]] = {}
    for (row, column), cells in table.entries.items():
        for place in ((row, column), (row, _MARGIN), (_MARGIN, column), (_MARGIN, _MARGIN)):
            entries.setdefault(place, []).extend(cells)
    return table._replace(entries=entries)


def _tie_known_entries(equations: Equations, table: RankOneTable) -> None:
    """Where only some entries of a row are known, the other rows are proportional to it in those columns."""
    rows = _rows(equations, table)
    columns = dict.fromkeys(column for entries in rows.values() for column in entries)
    equations.spend(len(rows) * len(columns))
    tied: set[tuple[int, ...]] = set()
    for entries in rows.values():
        forms = {column: entries.get(column, {}) for column in columns}
        known = {column: form.get(CONSTANT, mpq(0)) for column, form in forms.items() if is_known(form)}
        if any(known.values()) and tuple(known) not in tied:
            tied.add(tuple(known))
            _tie(equations, table, known)
