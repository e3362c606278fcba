"""From the cells of a row to the labels that they leave possible, as a bit mask: bit `i` stands for label `i`."""

import math
import operator
import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import reduce

from safeprob_cli import numerals
from safeprob_cli.data.cells import (
    Cell,
    CellError,
    GapMarks,
    Words,
    check_no_error,
    gap_name,
    notation_error,
    read_number,
    sounds_missing,
)
from safeprob_cli.labels import Labels, cite, fold, nearest, suggest
from safeprob_cli.model.data import Reading
from safeprob_cli.numerals import Number

GAP = 0
"""What a decoder returns for a missing value."""

_SLIP_LIKENESS = 0.75
"""The share of their letters that two words have in common if one is a slip for the other, as FIAL is for FAIL."""
_TOTAL = re.compile(r"(grand |sub-? ?)?totals?:?")
_SEPARATORS = (";", "|", "\n", ",")
"""Between the items of a tick-all cell, from the likeliest to the one that items most often hold themselves."""


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def _are_opposites(first: str, second: str) -> bool:
    shorter, longer = sorted(map(fold, (first, second)), key=len)
    return longer.removesuffix(shorter).rstrip(" _-") in ("un", "in", "non", "not", "dis")


def _mask(indices: Iterable[int]) -> int:
    return sum(1 << index for index in indices)


def _first(decode: Callable[[Cell], int], spellings: Iterable[Cell]) -> int:
    """The labels of the first spelling that has any."""
    return next(filter(None, map(decode, spellings)), GAP)


class LabelDecoder:
    """Reads a cell that holds a label, a code, a measurement to bin, `a|b` or `3..6`."""

    def __init__(
        self, reading: Reading, labels: Labels, gaps: GapMarks, cells: Sequence[Cell] = (), *, may_be_open: bool = True
    ) -> None:
        """`cells` are the column's distinct cells, which show whether its value labels are the spec's labels."""
        self._reading = reading
        self._name = cite(reading.variable.name)
        self._labels = Words(labels)
        self._codes = Words(Labels(reading.codes))
        self._gaps = gaps
        self._may_be_open = may_be_open
        value_labels = [Cell(cell.value_label) for cell in cells if cell.value_label and cell not in gaps]
        self._value_labels_first = all(map(self.is_word, value_labels))
        self._by_value_labels = self._value_labels_first and bool(value_labels)
        self._cells = cells
        self.overruled: set[str] = set()
        """The cells that the file declares missing, but that were read as a label."""
        self.unexplained: set[str] = set()
        """The cells that were read through `otherwise`."""

    def is_word(self, cell: Cell) -> bool:
        return bool(self._labels.matches(cell) or self._codes.matches(cell))

    def __call__(self, cell: Cell) -> int:
        if self._gaps.listed(cell):
            return GAP
        if self._gaps.declared(cell):
            return self._declared_missing(cell)
        value = cell.number if self._reading.bins else None
        if value is not None:
            return self._measurement(cell, value)
        if mask := _first(self._word, reversed(cell.spellings) if self._value_labels_first else cell.spellings):
            return mask
        if cell in self._gaps:
            return GAP
        check_no_error(cell)
        parts = [cell.part(text) for text in cell.text.split("|")]
        masks = [self._word(part) or self._span(part) for part in parts]
        if not all(masks):
            fallback = self._otherwise(cell, parts[masks.index(0)])
            masks = [mask or fallback for mask in masks]
        return reduce(operator.or_, masks)

    def _declared_missing(self, cell: Cell) -> int:
        """A cell that the file declares missing is a gap, unless the spec names it as a code or a label."""
        if mask := _first(self._code, cell.spellings):
            return mask
        # A stored number is no label where the column goes by its bins or its value labels.
        names_no_label = bool(self._reading.bins) or self._by_value_labels
        if mask := _first(self._word, cell.spellings[1:] if names_no_label else cell.spellings):
            self.overruled.add(gap_name(cell))
        return mask

    def mistyped_word(self) -> tuple[str, str] | None:
        """A code that matches no cell, with a similar cell that went to `otherwise`.

        A label counts as a code for itself if nothing else gives it. Words with different digits, such as E502 and
        E202, are not similar, nor are opposites such as safe and unsafe.
        """
        if not self.unexplained:
            return None
        reading = self._reading
        given = reading.otherwise.union(*reading.codes.values(), (part.label for part in reading.bins))
        labels = [name for index, name in enumerate(self._labels.labels.names) if index not in given]
        words = Words(Labels(dict.fromkeys([*reading.codes, *labels])))
        texts = {spelling.text for cell in self._cells for spelling in cell.spellings}
        parts = texts.union(*(text.split("|") for text in texts if "|" in text))
        matched = {index for text in parts for index in words.matches(Cell(text.strip()))}
        by_digits: dict[str, list[str]] = {}
        for text in sorted(self.unexplained):
            by_digits.setdefault(_digits(text), []).append(text)
        for index, word in enumerate(words.labels.names):
            if index in matched:
                continue
            rivals = [text for text in by_digits.get(_digits(word), []) if not _are_opposites(text, word)]
            if cell := nearest(word, rivals, _SLIP_LIKENESS):
                return word, cell
        return None

    def _word(self, cell: Cell) -> int:
        label = self._labels.find(cell)
        return self._code(cell) if label is None else 1 << label

    def _code(self, cell: Cell) -> int:
        code = self._codes.find(cell)
        return 0 if code is None else _mask(self._reading.codes[self._codes.labels[code]])

    def _span(self, cell: Cell) -> int:
        low, dots, high = cell.text.partition("..")
        if not dots or high.startswith("."):
            return 0
        first, last = self._labels.find(cell.part(low)), self._labels.find(cell.part(high))
        if first is None or last is None:
            return 0
        if first > last:
            raise CellError(f"{cite(cell.text)} runs backwards", f"follow the declared order of {self._name}")
        return (2 << last) - (1 << first)

    def _otherwise(self, cell: Cell, unknown: Cell) -> int:
        error = notation_error(cell) if self._reading.bins or self._labels.by_value else None
        if error is not None:
            raise error
        if _TOTAL.fullmatch(fold(cell.text)):
            message = f"{cite(cell.text)} is not a label of {self._name}, and its row looks like a total"
            raise CellError(message, "delete the row; if this is an answer, declare it as a label or a code")
        if self._reading.otherwise and (sounds_missing(cell) or fold(cell.text) == "none"):
            message = f"{cite(gap_name(cell))} may be a gap, so `otherwise` does not take it"
            raise CellError(message, "list it under `missing` if it is a gap, or under `codes` if it is an answer")
        if self._reading.otherwise:
            self.unexplained.add(cell.value_label or cell.text)
            return _mask(self._reading.otherwise)
        kind = "a number or a label" if self._reading.bins else "a label"
        shown = cite(cell.text) if cell.value_label is None else f"{cite(cell.value_label)}, coded {cell.text},"
        hint = suggest(cell.value_label or unknown.text, self._labels.labels.names + self._codes.labels.names)
        if self._may_be_open:
            hint = f"{hint} (`missing`, `codes` and `otherwise` declare other cells)"
        raise CellError(f"{shown} is not {kind} of {self._name}", hint)

    def _measurement(self, cell: Cell, value: Fraction) -> int:
        """A number goes by its bin even where bins are named 1, 2, 3: the column holds measurements."""
        if mask := _first(self._code, cell.spellings):
            return mask
        bins = self._reading.bins
        for part in bins:
            if part.low <= value < part.high:
                return 1 << part.label
        top = max(bins, key=lambda part: part.low)
        if value == top.high:
            return 1 << top.label
        label = self._labels.find(cell)
        if label is not None and all(part.label != label for part in bins):
            return 1 << label
        hint = "widen a bin, or list the value under `missing`"
        raise CellError(f"{cite(cell.text)} is in no bin of {self._name}", hint)

    def landmarks(self) -> list[Fraction]:
        """The numbers between which all others mean the same, in a column of measurements."""
        edges = [edge for part in self._reading.bins for edge in (part.low, part.high) if isinstance(edge, Fraction)]
        return [*edges, *self._labels.by_value, *self._codes.by_value]


class TickBoxDecoder:
    """Reads a cell that lists the ticked items, as in `Bus; Bike` or `["Bus", "Bike"]`."""

    def __init__(self, reading: Reading, gaps: GapMarks, cells: Sequence[Cell]) -> None:
        assert reading.tick_box is not None
        self._box = reading.tick_box
        self._doubts_gaps = reading.missing is None
        self._gaps = gaps
        used = [mark for mark in _SEPARATORS if any(mark in cell.text for cell in cells)]
        used = [mark for mark in used if mark not in self._box.item] or used[:1]
        self._separator, *self._rivals = [self._box.separator] if self._box.separator else used or [";", " "]
        self.items: set[str] = set()
        """Those of the cells that have been read."""
        self.seen = False

    def __call__(self, cell: Cell) -> int:
        if cell in self._gaps:
            return GAP
        check_no_error(cell)
        if self._doubts_gaps and sounds_missing(cell) and fold(cell.text) != fold(self._box.item):
            hint = "give this column a `missing` of its own: with it if it is a gap, and without if it is an answer"
            raise CellError(f"{cite(gap_name(cell))} may be a gap, or a list without {cite(self._box.item)}", hint)
        self.items.update(item.strip(" \"'[]{}") for item in cell.text.split(self._separator))
        if self._holds_item(cell, [self._separator]):
            self.seen = True
            return 1 << self._box.ticked
        if self._holds_item(cell, [self._separator, *self._rivals]):
            message = f"{cite(self._box.item)} could be an item of {cite(cell.text)}, or only part of one"
            raise CellError(message, "name the text between items as this column's `separator`")
        return 1 << self._box.unticked

    def _holds_item(self, cell: Cell, separators: Sequence[str]) -> bool:
        wanted = fold(self._box.item)
        between = "|".join(re.escape(fold(mark) or mark) for mark in separators)
        pattern = rf"(^[\[{{]?|{between}) {{0,9}}[\"']?{re.escape(wanted)}[\"']? {{0,9}}([\]}}]?$|{between})"
        if any(re.search(pattern, fold(spelling.text)) for spelling in cell.spellings):
            return True
        return cell.decimal_number is not None and cell.decimal_number == Cell(wanted).decimal_number


class IntervalDecoder:
    """Reads two cells as the ends of a run of numeric labels. Labels that are not numbers lie above every number."""

    def __init__(self, reading: Reading, labels: Labels, gaps: GapMarks) -> None:
        assert reading.ends is not None
        self._closed = reading.ends.closed
        self._name = cite(reading.variable.name)
        self._gaps = gaps
        values = [numerals.parse(name) for name in labels.names]
        numeric = sorted((value, index) for index, value in enumerate(values) if value is not None)
        self._values = [value for value, _ in numeric]
        self._order = [index for _, index in numeric] + [index for index, value in enumerate(values) if value is None]

    def __call__(self, left: Cell, right: Cell) -> int:
        low, high = read_end(left, self._gaps, self._name, 0), read_end(right, self._gaps, self._name, 1)
        if low is None and high is None:
            return GAP
        if low is not None and high is not None and low > high:
            raise CellError(f"the interval that starts at {cite(left.text)} ends before that")
        low_excluded = self._closed == "right" and low != high
        high_excluded = self._closed == "left" and low != high
        start, stop = 0, len(self._order)
        if low is not None:
            self._check_fits(low, left, low_excluded, 0)
            start = (bisect_right if low_excluded else bisect_left)(self._values, low)
        if high is not None:
            self._check_fits(high, right, high_excluded, 1)
            if not self._is_beyond(high) or (high_excluded and self._is_just_outside(high, 1)):
                stop = (bisect_left if high_excluded else bisect_right)(self._values, high)
        if start >= stop:
            message = f"the interval that starts at {cite(left.text)} holds no label of {self._name}"
            raise CellError(message, "declare more labels under `outcomes`")
        return _mask(self._order[start:stop])

    def _is_beyond(self, end: Number) -> bool:
        """Whether it lies past the numbers, and a label such as `later` is there for it."""
        return len(self._order) > len(self._values) and (not self._values or end > self._values[-1])

    def _is_just_outside(self, end: Number, side: int) -> bool:
        """Whether it lies outside the numeric labels by no more than the step between the two nearest."""
        if not self._values:
            return False
        outer = self._values[-2:] if side else self._values[:2]
        step = outer[-1] - outer[0] or 1
        distance = end - self._values[-1] if side else self._values[0] - end
        return 0 < distance <= step

    def _check_fits(self, end: Number, cell: Cell, excluded: bool, side: int) -> None:
        """Cutting an interval to fit the labels would rule out values that the row allows."""
        place = bisect_left(self._values, end)
        is_label = self._values[place : place + 1] == [end]
        if is_label or self._is_beyond(end) or (excluded and self._is_just_outside(end, side)):
            return
        hint = f"declare {self._name} as a number, with `range`"
        if 0 < place < len(self._values):
            raise CellError(f"the end {cite(cell.text)} lies between two labels of {self._name}", hint, side)
        other = "add a label such as `later` for what lies beyond" if place else "declare lower labels"
        raise CellError(f"the end {cite(cell.text)} lies past all labels of {self._name}", f"{hint}, or {other}", side)


def read_end(cell: Cell, gaps: GapMarks, name: str, side: int) -> Number | None:
    """The lower (`side` 0) or upper end of an interval; None where it is missing."""
    if cell in gaps:
        return None
    end = cell.number_or_infinity
    if end == (math.inf if side else -math.inf):
        return end
    return read_number(cell, f"an end of {name}", side)
