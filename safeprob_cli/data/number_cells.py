"""The column of `Cases` for a numeric variable: each row's exact number or interval."""

import math
from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.data.cells import Cell, CellError, GapMarks, Interval, Words, check_no_error, notation_error
from safeprob_cli.data.counting import NO_NUMBER, CodedColumn
from safeprob_cli.data.label_cells import read_end
from safeprob_cli.data.tally import scale_for, scaled
from safeprob_cli.data.variables import ColumnSource, DecodedColumn, count_gaps
from safeprob_cli.labels import Labels, cite
from safeprob_cli.model.cases import End, NumberColumn
from safeprob_cli.model.data import Reading
from safeprob_cli.model.events import Numeric
from safeprob_cli.numerals import Number, short
from safeprob_cli.numerics.indexing import marks
from safeprob_cli.numerics.ratios import Exact, Mask


class NumberDecoder:
    """Judges single cells. Plain numbers come here only when numpy has found one to be at fault."""

    def __init__(self, reading: Reading, variable: Numeric, gaps: GapMarks) -> None:
        self._reading = reading
        self._variable = variable
        self._name = cite(variable.name)
        self._gaps = gaps
        self._codes = Words(Labels(reading.number_codes))

    def cell(self, cell: Cell) -> Interval | None:
        """A number, an interval such as `3..6`, or a code for either. None is a gap."""
        meant = self._uncoded(cell)
        if self._gaps.listed(cell) or (meant is cell and cell in self._gaps):
            return None
        interval = meant.interval() or self._point(meant)
        if interval.is_empty:
            raise CellError(f"{cite(cell.text)} runs backwards, or holds no number")
        self._check_within(interval.low, cell)
        self._check_within(interval.high, cell)
        return interval

    def end(self, cell: Cell, side: int) -> Number | None:
        end = read_end(cell, self._gaps, self._name, side)
        if end is not None:
            self._check_within(end, cell, side)
        return end

    def ends(self, left: Cell, right: Cell) -> None:
        """Raises CellError unless the two cells are the ends of an interval that holds a number."""
        low, high = self.end(left, 0), self.end(right, 1)
        if low is not None and high is not None and low > high:
            raise CellError(f"the interval that starts at {cite(left.text)} ends before that")
        if low is None or high is None:
            raise CellError(f"this interval holds no number of the range of {self._name}", "widen its `range`")

    def _point(self, cell: Cell) -> Interval:
        if cell.number is not None:
            return Interval(cell.number, cell.number)
        check_no_error(cell)
        hint = "list it under `missing` if it is a gap, or under `codes` if it stands for a number or an interval"
        raise notation_error(cell) or CellError(f"{cite(cell.text)} is not a number, as {self._name} needs", hint)

    def _uncoded(self, cell: Cell) -> Cell:
        for spelling in cell.spellings:
            code = self._codes.find(spelling)
            if code is not None:
                return Cell(self._reading.number_codes[self._codes.labels[code]])
        return cell

    def _check_within(self, value: Number, cell: Cell, side: int = 0) -> None:
        low, high = self._variable.low, self._variable.high
        if not low <= value <= high:
            message = f"{cite(cell.text)} is outside the range of {self._name}, {short(low, 12)} to {short(high, 12)}"
            raise CellError(message, "widen the `range`, or list the value under `missing` if it is a code", side)


class _Side(NamedTuple):
    """The lower or the upper ends of all rows."""

    column: CodedColumn
    words: Mapping[int, Number | None]
    """The end that each word gives, by its code. None is a missing end."""
    excluded: Sequence[int] = ()
    """The codes of the words that exclude their end, as `[0, 5)` does its upper one."""

    @property
    def finite(self) -> dict[int, Fraction]:
        return {code: end for code, end in self.words.items() if isinstance(end, Fraction)}

    def rows_with(self, codes: Sequence[int]) -> Mask:
        if not codes:
            return np.zeros(len(self.column.code), dtype=bool)
        is_listed = marks(np.array(codes), len(self.column.words))
        return np.asarray(is_listed[self.column.code] & (self.column.places == NO_NUMBER))

    def end_kinds(self, excluded: Mask) -> Exact:
        """An `End` for each row. The rows `excluded` exclude their end, whatever their word."""
        kinds = np.full(len(excluded), End.INCLUDED, dtype=np.int8)
        kinds[excluded | self.rows_with(self.excluded)] = End.EXCLUDED
        kinds[self.open] = End.OPEN
        return kinds

    @property
    def open(self) -> Mask:
        return self.rows_with([code for code, end in self.words.items() if not isinstance(end, Fraction)])

    @property
    def missing(self) -> Mask:
        return self.rows_with([code for code, end in self.words.items() if end is None])


def read_numbers(source: ColumnSource, reading: Reading, variable: Numeric) -> DecodedColumn:
    """Raises InputError for a cell that is no number, or lies outside the variable's range."""
    decoder = NumberDecoder(reading, variable, source.gaps)
    lower, upper = _sides(source, decoder)
    scale = scale_for([lower.column, upper.column], [*lower.finite.values(), *upper.finite.values()])
    low = scaled(lower.column, lower.finite, scale)
    high = low if reading.ends is None and lower.finite == upper.finite else scaled(upper.column, upper.finite, scale)
    low_open, high_open = lower.open, upper.open

    closed = "both" if reading.ends is None else reading.ends.closed
    exact = (low == high) & ~low_open & ~high_open
    low_end, high_end = lower.end_kinds(~exact & (closed == "right")), upper.end_kinds(~exact & (closed == "left"))

    least_down, least_up = _rounded(variable.low, scale)
    most_down, most_up = _rounded(variable.high, scale)
    faulty = (low > high) & ~low_open & ~high_open
    faulty |= ~low_open & ((low < least_up) | (low > most_down))
    faulty |= ~high_open & ((high < least_up) | (high > most_down))
    faulty |= (low_end == End.EXCLUDED) & (low >= most_up)
    faulty |= (high_end == End.EXCLUDED) & (high <= least_down)
    if faulty.any():
        check = decoder.cell if reading.ends is None else decoder.ends
        raise source.tally.explain(source.tally.chosen(source.groups, faulty), source.keys, check)

    is_gap = lower.missing & upper.missing
    gap_cells = {code: lower.column.words[code] for code, end in lower.words.items() if end is None}
    gaps = count_gaps(gap_cells, lower.column.code[is_gap], source.size[is_gap])
    return DecodedColumn(NumberColumn(low, high, scale, low_end, high_end), gaps)


def _sides(source: ColumnSource, decoder: NumberDecoder) -> tuple[_Side, _Side]:
    tally, keys, groups = source[:3]
    if len(keys) == 1:
        decoded, _ = tally.decoded(groups, keys, decoder.cell)
        column = tally.column(keys[0], groups)
        intervals = {code: interval for code, interval in decoded.items() if interval is not None}
        gaps = dict.fromkeys(decoded.keys() - intervals.keys())
        lows = {code: interval.low for code, interval in intervals.items()}
        highs = {code: interval.high for code, interval in intervals.items()}
        return (
            _Side(column, gaps | lows, [code for code, interval in intervals.items() if interval.low_excluded]),
            _Side(column, gaps | highs, [code for code, interval in intervals.items() if interval.high_excluded]),
        )

    def read_side(side: int) -> _Side:
        ends, _ = tally.decoded(groups, [keys[side]], lambda cell: decoder.end(cell, side))
        return _Side(tally.column(keys[side], groups), ends)

    return read_side(0), read_side(1)


def _rounded(end: Number, scale: int) -> tuple[float, float]:
    """An end of the range times `scale`, rounded down and up."""
    return (end, end) if isinstance(end, float) else (math.floor(end * scale), math.ceil(end * scale))
