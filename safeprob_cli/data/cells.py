"""What the text of a cell means: a set of labels as a bit mask, an end of an interval, or a weight."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property

from safeprob_cli import numerals
from safeprob_cli.errors import InputError
from safeprob_cli.labels import Labels, cite, fold, suggest
from safeprob_cli.model.data import Reading

_INFINITE = re.compile(r"[-+]?(inf|infinity|\N{INFINITY})")
_PADDED = re.compile(r"\s*0[0-9]")
_COMMA = re.compile(r"\s*[-+]?[0-9.]+(,[0-9]+)+(\.[0-9]+)?\s*")


class CellError(Exception):
    """A cell that cannot be read. `offset` tells which of the cells that were read together."""

    def __init__(self, message: str, hint: str | None = None, offset: int = 0) -> None:
        super().__init__(message)
        self.message, self.hint, self.offset = message, hint, offset


def _decimal(text: str) -> Fraction | None:
    """`1/2` and `2/4` may be different labels, so only decimals are matched by value."""
    return None if "/" in text or "%" in text else numerals.parse(text)


class Words:
    """Texts from the spec that a cell matches like labels, or else by value, as `1.0` does `1`."""

    def __init__(self, labels: Labels) -> None:
        self.labels = labels

    @cached_property
    def by_value(self) -> dict[Fraction, list[int]]:
        table: dict[Fraction, list[int]] = {}
        for index, name in enumerate(self.labels.names):
            if (value := _decimal(name)) is not None:
                table.setdefault(value, []).append(index)
        return table

    def matches(self, text: str) -> list[int]:
        found = self.labels.matches(text if text in self.labels.exact else text.strip())
        if found or (value := _decimal(text)) is None:
            return found
        return self.by_value.get(value, [])

    def find(self, text: str) -> int | None:
        found = self.matches(text)
        if len(found) > 1:
            rivals = " or ".join(cite(self.labels[index]) for index in found[:2])
            raise CellError(f"{cite(text)} could be {rivals}", "write it exactly as the spec does")
        return found[0] if found else None


def filter_key(text: str) -> str | Fraction:
    """Equal for a cell and a value of `where` that match. `01` stays text: `1` may be another group."""
    value = None if _PADDED.match(text) else _decimal(text)
    return fold(text) if value is None else value


def _number(text: str, what: str, offset: int = 0) -> Fraction:
    try:
        return numerals.number(text, ())
    except InputError as error:
        fault = error.faults[0]
        raise CellError(f"{what}: {fault.message}", fault.hint, offset) from None


def weight(text: str) -> Fraction:
    """The exact weight in a cell."""
    if not text.strip():
        raise CellError("the weight is empty", "write 0 if this row should not count")
    value = _number(text, "the weight")
    if value < 0:
        raise CellError(f"the weight {cite(text)} is negative")
    return value


def _mask(indices: Iterable[int]) -> int:
    return sum(1 << index for index in indices)


class Decoder:
    """Reads one variable from its cell, or from the two cells of its interval."""

    def __init__(self, reading: Reading, missing: Iterable[str], complete: bool) -> None:
        self.reading = reading
        self.columns = (reading.ends.left, reading.ends.right) if reading.ends else (reading.column,)
        self._complete = complete
        self._name = cite(reading.variable)
        self._labels = Words(reading.labels)
        self._codes = Words(Labels(reading.codes))
        self._missing = Words(Labels(dict.fromkeys(("", "NA", *missing))))
        self._everything = (1 << len(reading.labels)) - 1

    def __call__(self, *cells: str) -> int:
        mask = self._interval(*cells) if self.reading.ends else self._cell(cells[0])
        if self._complete and mask.bit_count() > 1:
            subject = "this interval" if self.reading.ends else cite(cells[0]) if cells[0] else "an empty cell"
            raise CellError(
                f"{subject} leaves {self._name} open, but a marginal needs one label in every cell",
                "read a file with missing or coarse values under `observed`",
            )
        return mask

    def landmarks(self) -> list[Fraction]:
        """The numbers between which all others mean the same; none unless the column holds measurements."""
        if not (self.reading.bins or self.reading.ends):
            return []
        edges = [edge for part in self.reading.bins for edge in (part.low, part.high) if edge is not None]
        return [*edges, *self._scale[0], *self._codes.by_value, *self._missing.by_value]

    def is_label(self, text: str) -> bool:
        return bool(self._labels.matches(text) or self._codes.matches(text))

    def _cell(self, text: str) -> int:
        if self.reading.bins and (value := numerals.parse(text)) is not None:
            return self._measurement(text, value)
        if mask := self._word(text):
            return mask
        if self._missing.matches(text):
            return self._everything
        mask = 0
        for part in text.split("|"):
            found = self._word(part) or self._span(part)
            if not found:
                raise self._unknown(text, part)
            mask |= found
        return mask

    def _word(self, text: str) -> int:
        label = self._labels.find(text)
        return self._code(text) if label is None else 1 << label

    def _code(self, text: str) -> int:
        code = self._codes.find(text)
        return 0 if code is None else _mask(self.reading.codes[self._codes.labels[code]])

    def _span(self, text: str) -> int:
        low, dots, high = text.partition("..")
        if not dots or high.startswith("."):
            return 0
        first, last = self._labels.find(low), self._labels.find(high)
        if first is None or last is None:
            return 0
        if first > last:
            raise CellError(f"{cite(text)} runs backwards", f"follow the declared order of {self._name}")
        return (2 << last) - (1 << first)

    def _unknown(self, text: str, part: str) -> CellError:
        if _COMMA.fullmatch(text) and (self.reading.bins or self._labels.by_value):
            return CellError(
                f"the comma in {cite(text)} could mark decimals, thousands or a list",
                "use a decimal point, no thousands separator, and `|` between labels",
            )
        kind = "a number or a label" if self.reading.bins else "a label"
        hint = suggest(part, self.reading.labels.names + self._codes.labels.names)
        return CellError(
            f"{cite(text)} is not {kind} of {self._name}",
            hint if self._complete else f"{hint} (`missing` and `codes` declare other cells)",
        )

    def _measurement(self, text: str, value: Fraction) -> int:
        """A number goes by its bin even where bins are named 1, 2, 3: the column holds measurements."""
        if mask := self._code(text):
            return mask
        if self._missing.matches(text):
            return self._everything
        bins = self.reading.bins
        for part in bins:
            if (part.low is None or part.low <= value) and (part.high is None or value < part.high):
                return 1 << part.label
        top = max(bins, key=lambda part: (part.low is not None, part.low or 0))
        if value == top.high:
            return 1 << top.label
        label = self._labels.find(text)
        if label is not None and all(part.label != label for part in bins):
            return 1 << label
        raise CellError(f"{cite(text)} is in no bin of {self._name}", "widen a bin, or list the value under `missing`")

    @cached_property
    def _scale(self) -> tuple[list[Fraction], list[int]]:
        """The numeric labels' values in rising order, and the indices of those labels, then of the others."""
        values = [numerals.parse(name) for name in self.reading.labels.names]
        numbers = sorted((value, index) for index, value in enumerate(values) if value is not None)
        others = [index for index, value in enumerate(values) if value is None]
        return [value for value, _ in numbers], [index for _, index in numbers] + others

    def _interval(self, left: str, right: str) -> int:
        assert self.reading.ends
        closed = self.reading.ends.closed
        values, order = self._scale
        low, high = self._end(left, 0), self._end(right, 1)
        start = 0 if low is None else (bisect_right if closed == "right" else bisect_left)(values, low)
        stop = len(order) if high is None else (bisect_left if closed == "left" else bisect_right)(values, high)
        if start < stop:
            return _mask(order[start:stop])
        subject = f"the interval that starts at {cite(left)}"
        if low is not None and high is not None and low > high:
            raise CellError(f"{subject} ends before that")
        if low is not None and low == high and closed != "both":
            raise CellError(f"{subject} is empty", "equal ends need `closed: both`")
        raise CellError(f"{subject} holds no label of {self._name}", "declare more labels under `outcomes`")

    def _end(self, text: str, offset: int) -> Fraction | None:
        word = fold(text)
        if self._missing.matches(text) or (_INFINITE.fullmatch(word) and not (offset and word[0] == "-")):
            return None
        return _number(text, f"an end of {self._name}", offset)
