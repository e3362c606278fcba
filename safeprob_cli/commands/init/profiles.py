"""What each column of a table holds, from one pass over it."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from safeprob_cli.data.cells import Cell, DecimalMark
from safeprob_cli.data.counting import all_empty
from safeprob_cli.data.database import sql_text
from safeprob_cli.data.keys import decimal_mark
from safeprob_cli.data.table import DataTable, file_error
from safeprob_cli.limits.init import MAX_DRAFT_COLUMNS, MAX_DRAFT_LABELS

_CODES_OF_EITHER_SIGN = (
    *(7, 8, 9, 66, 77, 88, 95, 96, 97, 98, 99),
    *(int(digit * length) for digit in "6789" for length in range(3, 10)),  # Such as 888 and 99999.
    *(10**length - less for less in (2, 3, 4) for length in range(3, 10)),  # Such as 998 and 99996.
)
USUAL_CODES = frozenset([*range(-6, 0), *_CODES_OF_EITHER_SIGN, *(-code for code in _CODES_OF_EITHER_SIGN)])
"""Numbers that surveys use for a missing answer."""

_FEW_NUMBERS = 500
"""A column whose first rows have more distinct numbers is summed up, and not listed."""


class ColumnProfile(NamedTuple):
    name: str
    position: int
    rows: int
    cells: Mapping[Cell, int]
    """How often each cell occurs, commonest first. Of a column with many numbers, only words and usual codes."""
    listed: bool
    """Whether `cells` has them all."""
    numbers: int
    """How many cells hold a number."""
    whole: bool
    span: tuple[float, float] | None
    """The least and the greatest number, the usual codes aside."""


class TableProfile:
    """The columns of the rows that are not empty."""

    def __init__(self, table: DataTable, decimal: DecimalMark) -> None:
        if len(table.names) > MAX_DRAFT_COLUMNS:
            raise file_error(table.file, f"a draft reads at most {MAX_DRAFT_COLUMNS:,} columns")
        self.table = table
        self._filled = f"(FROM {table.relation} WHERE NOT ({all_empty(table)}))"
        first_rows = table.db.rows(f"FROM {table.sample}")
        samples = [{row[position] or "" for row in first_rows} for position in range(len(table.names))]
        self._marks = [
            decimal_mark(table, position, decimal, numeric=any("." in text or "," in text for text in sample))
            for position, sample in enumerate(samples)
        ]
        summaries = [self._summary(position, sample, len(first_rows)) for position, sample in enumerate(samples)]
        rows, *found = table.db.row(f"SELECT count(*), {', '.join(summaries)} FROM {self._filled}")
        if not rows:
            raise file_error(table.file, "the file has no rows of data")
        self.rows: int = rows
        self.columns = [self._column(position, summary) for position, summary in enumerate(found)]

    def _number(self, position: int) -> str:
        cell = f"replace(c{position}, ',', '.')" if self._marks[position] == "comma" else f"c{position}"
        return f"CASE WHEN isfinite(try_cast({cell} AS DOUBLE)) THEN try_cast({cell} AS DOUBLE) END"

    def _summary(self, position: int, sample: set[str], sampled: int) -> str:
        """SQL for a column's histogram. Only the first rows show whether its numbers, or its texts, are too many."""
        cell, number = f"coalesce(c{position}, '')", self._number(position)
        is_varied = len(sample) > _FEW_NUMBERS
        if is_varied and sum(Cell(text, self._marks[position]).number is not None for text in list(sample)[:200]) > 100:
            is_code = f"({number} = floor({number}) AND list_contains({sorted(USUAL_CODES)}::DOUBLE[], {number}))"
            plain = f"CASE WHEN NOT {is_code} THEN {number} END"
            return f"""{{'cells': histogram(CASE WHEN {plain} IS NULL THEN {cell} END), 'numbers': count({plain}),
                'least': min({plain}), 'most': max({plain}), 'whole': bool_and({number} = floor({number}))}}"""
        if is_varied and len(sample) > min(0.99 * sampled, MAX_DRAFT_LABELS):
            return "{'cells': NULL}"
        return f"{{'cells': histogram({cell})}}"

    def _column(self, position: int, summary: Mapping[str, Any]) -> ColumnProfile:
        counts: Counter[Cell] = Counter()
        for text, count in (summary["cells"] or {}).items():
            counts[self.table.cell(position, text.strip(), self._marks[position])] += count
        values = {cell: cell.decimal_number for cell in counts if not cell.declared_missing}
        numbers = {cell: value for cell, value in values.items() if value is not None and abs(value) < 1e300}
        ends = [float(value) for value in numbers.values() if value not in USUAL_CODES]
        ends += [summary[end] for end in ("least", "most") if summary.get(end) is not None]
        return ColumnProfile(
            name=self.table.names[position],
            position=position,
            rows=self.rows,
            cells=dict(counts.most_common()),
            listed=counts.total() == self.rows,
            numbers=summary.get("numbers", 0) + sum(counts[cell] for cell in numbers),
            whole=summary.get("whole", True) and all(value.denominator == 1 for value in numbers.values()),
            span=(min(ends), max(ends)) if ends else None,
        )

    def histogram(self, column: ColumnProfile, where: Mapping[str, str]) -> dict[str, int]:
        """How often each text of a column occurs in the rows that have these cells, commonest first."""
        cells = {own.name: f"trim(coalesce(c{own.position}, ''))" for own in self.columns}
        kept = " AND ".join(f"{cells[name]} = {sql_text(text)}" for name, text in where.items()) or "true"
        query = f"SELECT {cells[column.name]}, count(*) FROM {self._filled} WHERE {kept} GROUP BY 1 ORDER BY 2 DESC, 1"
        return dict(self.table.db.rows(query))

    def never_above(self, low: ColumnProfile, high: ColumnProfile) -> bool:
        """Whether no row has a greater number in one column than in the other."""
        above = f"{self._number(low.position)} > {self._number(high.position)}"
        return not self.table.db.rows(f"SELECT 1 FROM {self._filled} WHERE {above} LIMIT 1")
