"""What any cell can mean: a number in the file's notation, one of a spec's words, or a gap."""

import math
import re
from collections.abc import Iterable
from fractions import Fraction
from functools import cached_property
from typing import Literal, NamedTuple

from safeprob_cli import numerals
from safeprob_cli.errors import InputError
from safeprob_cli.labels import Labels, cite, fold
from safeprob_cli.numerals import Number

DecimalMark = Literal["comma", "point"] | None
"""With None, a lone dot marks decimals, and a lone comma is an error."""

_INFINITE = re.compile(r"[-+]?(inf|infinity|\N{INFINITY})")
_ZERO_PADDED = re.compile(r"\s*0[0-9]")
_DOTTED = re.compile(r"(.*?)\.\.([^.].*)")
_BRACKETED = re.compile(r"([\[(])(?:(.+);(.+)|(.+), (.+)|([^,]+),([^,]+))([\])])")
_WITH_COMMA = re.compile(r"\s*[-+]?[0-9.]+(,[0-9]+)+(\.[0-9]+)?\s*%?\s*")
_GAP_WORDS = re.compile(
    r"#?n[./]?a\.?|nan|nat|<na>|null|\\n|[-.?*\u2013\u2014]+|\.[a-z_]|#[a-z/0_]+[!?]|err:[0-9]+"
    r"|missing|unknown|undecided|dk|(don['\u2019]?t|do not) know|unsure|refus(ed|al)|declined|skipped"
    r"|not (sure|stated|known|answered|recorded|asked|applicable|available|ascertained)|no (answer|response|data)"
    r"|prefer not to (say|answer)|can(['\u2019]?t|not) (choose|say|tell|remember)"
)
_THOUSANDS = {
    "point": re.compile(r"[-+]?[1-9][0-9]{0,2}([, '\u2019\xa0\u202f][0-9]{3})+(\.[0-9]*)?"),
    "comma": re.compile(r"[-+]?[1-9][0-9]{0,2}([. '\u2019\xa0\u202f][0-9]{3})+(,[0-9]*)?"),
}
_SPACED = re.compile(r"[0-9][ '\u2019\xa0\u202f][0-9]")
_EITHER_WAY = re.compile(r"[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}")
"""As in 1,234 and 1.234, where the mark may part thousands or decimals."""
CURRENCY_SIGNS = "$€£¥₹"
_CURRENCY = re.compile(rf"^([-+(]?)[{CURRENCY_SIGNS}]\s?|\s?[{CURRENCY_SIGNS}](\)?)$")
_IN_BRACKETS = re.compile(r"\(([0-9.][^()]*)\)")


class CellError(Exception):
    """A cell that cannot be read. `offset` tells which of the cells that were read together."""

    def __init__(self, message: str, hint: str | None = None, offset: int = 0) -> None:
        super().__init__(message)
        self.message, self.hint, self.offset = message, hint, offset


class Interval(NamedTuple):
    """The numbers between two ends, either of which may be infinite."""

    low: Number
    high: Number
    low_excluded: bool = False
    high_excluded: bool = False

    def holds(self, value: Number) -> bool:
        above_low = value > self.low if self.low_excluded else value >= self.low
        below_high = value < self.high if self.high_excluded else value <= self.high
        return above_low and below_high

    @property
    def is_empty(self) -> bool:
        if self.low == self.high:
            return self.low_excluded or self.high_excluded or not isinstance(self.low, Fraction)
        return self.low > self.high


class Cell(NamedTuple):
    """The text of a cell without outer spaces, and what its file declares about it."""

    text: str
    decimal: DecimalMark = None
    value_label: str | None = None
    declared_missing: bool = False
    is_error: bool = False

    def part(self, text: str) -> "Cell":
        """A piece of this cell, such as an end of `3..6`."""
        return Cell(text.strip(), self.decimal)

    @property
    def spellings(self) -> tuple["Cell", ...]:
        """The cell itself, and then its value label."""
        return (self,) if self.value_label is None else (self, Cell(self.value_label))

    @property
    def numeral(self) -> str:
        """The text without a currency sign, and with a minus for the brackets of accounts: -980 for `($980)`."""
        text = _CURRENCY.sub(r"\1\2", self.text.replace("\N{MINUS SIGN}", "-"), count=1)
        negative = _IN_BRACKETS.fullmatch(text)
        return f"-{negative[1]}" if negative else text

    @property
    def number(self) -> Fraction | None:
        """Without a decimal mark for its column, a number with commas or spaces must have only one reading."""
        if self.decimal != "comma" and (plain := numerals.parse(self.text)) is not None:
            return plain
        text, decimal = self.numeral, self.decimal
        if decimal is None and _EITHER_WAY.fullmatch(text):
            return None
        decimal = decimal or ("comma" if "," in text and _SPACED.search(text) else "point")
        if _THOUSANDS[decimal].fullmatch(text):
            text = re.sub(r"[\s'\u2019.]" if decimal == "comma" else r"[\s'\u2019,]", "", text)
        if decimal == "point":
            return numerals.parse(text)
        return None if "." in text else numerals.parse(text.replace(",", "."))

    @property
    def decimal_number(self) -> Fraction | None:
        """`1/2` and `2/4` may be different labels, so only decimals are matched by value."""
        return None if "/" in self.text or "%" in self.text else self.number

    @property
    def number_or_infinity(self) -> Number | None:
        if _INFINITE.fullmatch(fold(self.text)):
            return -math.inf if self.text.startswith("-") else math.inf
        return self.number

    def interval(self) -> Interval | None:
        """The interval in a cell such as `3..6`, `80..inf` or `[5000, 10000)`. A round bracket excludes its end."""
        if found := _DOTTED.fullmatch(self.text):
            opening, left, right, closing = "[", found[1], found[2], "]"
        elif found := _BRACKETED.fullmatch(self.text):
            opening, left, right, closing = filter(None, found.groups())
        else:
            return None
        if opening + closing == "()" and f"{left},{right}" in self.text and not right.startswith(" "):
            return None  # In accounts, (1,200) is a negative number.
        low, high = self.part(left).number_or_infinity, self.part(right).number_or_infinity
        return None if low is None or high is None else Interval(low, high, opening == "(", closing == ")")


def check_no_error(cell: Cell, offset: int = 0) -> None:
    if cell.is_error:
        hint = "mend the formula, or list this under `missing` if the value is unknown"
        raise CellError(f"the cell holds the spreadsheet error {cell.text}", hint, offset)


def notation_error(cell: Cell, offset: int = 0) -> CellError | None:
    """The error for a cell that would be a number with another decimal mark."""
    if cell.number is not None:
        return None
    if cell.decimal == "comma" and numerals.parse(cell.numeral) is not None:
        message = f"{cite(cell.text)} has a decimal point, but this column is read with decimal commas"
        return CellError(message, "write all its numbers with one mark", offset)
    if not _WITH_COMMA.fullmatch(cell.numeral) and not _EITHER_WAY.fullmatch(cell.numeral):
        return None
    if cell.decimal is None:
        hint = "write `decimal: comma` or `decimal: point` for the mark of decimals (for `init`, --decimal)"
        mark = "dot" if "." in cell.text else "comma"
        return CellError(f"the {mark} in {cite(cell.text)} could mark decimals or thousands", hint, offset)
    return CellError(f"{cite(cell.text)} is not a number with a decimal {cell.decimal}", None, offset)


def read_number(cell: Cell, what: str, offset: int = 0) -> Fraction:
    """The exact number in a cell. `what` names it in the error."""
    value = cell.number
    if value is not None:
        return value
    check_no_error(cell, offset)
    error = notation_error(cell, offset)
    if error is not None:
        raise error
    try:
        return numerals.number(cell.text, ())
    except InputError as refusal:
        fault = refusal.faults[0]
        raise CellError(f"{what}: {fault.message}", fault.hint, offset) from None


class Words:
    """Texts from a spec that a cell matches like labels, or else by value, as `1.0` does `1`."""

    def __init__(self, labels: Labels) -> None:
        self.labels = labels

    @cached_property
    def by_value(self) -> dict[Fraction, list[int]]:
        table: dict[Fraction, list[int]] = {}
        for index, name in enumerate(self.labels.names):
            value = Cell(name).decimal_number
            if value is not None and not _CURRENCY.search(name):
                table.setdefault(value, []).append(index)
        return table

    def matches(self, cell: Cell) -> list[int]:
        found = self.labels.matches(cell.text)
        if found:
            return found
        value = cell.decimal_number
        return [] if value is None else self.by_value.get(value, [])

    def find(self, cell: Cell) -> int | None:
        """The one word that a cell stands for."""
        found = self.matches(cell)
        if len(found) > 1:
            rivals = " or ".join(cite(self.labels[index]) for index in found[:2])
            raise CellError(f"{cite(cell.text)} could be {rivals}", "write it exactly as the spec does")
        return found[0] if found else None


class GapMarks:
    """The cells that stand for a missing value, given the entries of `missing`."""

    def __init__(self, entries: Iterable[str], *, frees_numbers: bool = False) -> None:
        """With `frees_numbers`, a number that the file declares missing is a number all the same."""
        self._words = Words(Labels(dict.fromkeys(entries)))
        self._frees_numbers = frees_numbers
        self._intervals = list(filter(None, (Cell(entry).interval() for entry in self._words.labels.names)))
        self._intervals += [Interval(value, value) for value in self._words.by_value]
        self.spans: list[tuple[Number, Number]] = [(interval.low, interval.high) for interval in self._intervals]
        """Closed intervals that hold all the numbers among the entries."""

    def listed(self, cell: Cell) -> bool:
        """Whether `missing` lists the cell. That wins over a label and a code."""
        if any(self._words.matches(spelling) for spelling in cell.spellings):
            return True
        value = cell.decimal_number if self._intervals else None
        return value is not None and any(interval.holds(value) for interval in self._intervals)

    def declared(self, cell: Cell) -> bool:
        """Whether the file declares the cell missing. A label or a code wins over that."""
        return cell.declared_missing and not (self._frees_numbers and cell.number is not None)

    def __contains__(self, cell: Cell) -> bool:
        return is_blank(cell) or self.listed(cell) or self.declared(cell)


def is_blank(cell: Cell) -> bool:
    """Whether it is a gap in any file: empty, NA or NaN. `Nan` may be a name."""
    return fold(cell.text) in ("", "na") or cell.text in ("NaN", "nan", "NAN")


def sounds_missing(cell: Cell) -> bool:
    """Whether it is one of the words that people and programs write for a gap. Only the spec can make it one."""
    return any(_GAP_WORDS.fullmatch(fold(spelling.text)) for spelling in cell.spellings)


def group_key(cell: Cell) -> str | Fraction:
    """Equal for cells that name the same group, as in `where`. `01` stays text: `1` may be another group."""
    value = None if _ZERO_PADDED.match(cell.text) else cell.decimal_number
    return fold(cell.text) if value is None else value


def gap_name(cell: Cell) -> str:
    """How a report names this kind of gap."""
    return cell.value_label or cell.text
