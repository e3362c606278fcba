"""What the user asked to see, and numbers written that way."""

import math
from collections.abc import Sequence
from decimal import Context, Decimal
from fractions import Fraction
from typing import NamedTuple, TypeVar

from safeprob_cli.numerals import Number, short, short_alike
from safeprob_cli.numerics.ratios import Ratios, as_float
from safeprob_cli.report.blocks import Span, Table, Tone

SHOWN_ROWS = 6

Json = float | str | None
T = TypeVar("T")

_TONES: dict[str, Tone] = {
    **dict.fromkeys(("valid", "safe", "conservative", "holds", "passed"), "good"),
    **dict.fromkeys(("unsafe", "fails", "refuted", "FAILED"), "bad"),
}


class View(NamedTuple):
    exact: bool = False
    brief: bool = False
    everything: bool = False

    def text(self, value: Number, exact: bool = True, digits: int = 4) -> str:
        """A number for people. One that is not exact is marked with `~`."""
        if isinstance(value, float) and math.isinf(value):
            return str(value)
        if not exact or isinstance(value, float):
            number = as_float(value)
            rounded = _scientific(value, digits) if math.isinf(number) else short(number, digits)
            return f"~{rounded}"
        return _ratio_text(value.numerator, value.denominator) if self.exact else short(value, digits)

    def interval(self, lower: Number, upper: Number, exact: bool = True, digits: int = 4) -> str:
        ends = [self.text(end, exact, digits) for end in (lower, upper)]
        if exact and not self.exact and isinstance(lower, Fraction) and isinstance(upper, Fraction):
            ends = short_alike([lower, upper], digits)
        return ends[0] if lower == upper else f"[{ends[0]}, {ends[1]}]"

    def json(self, value: Number | None, exact: bool = True) -> Json:
        """A number for scripts."""
        if value is None:
            return None
        if self.exact and exact and isinstance(value, Fraction):
            return _ratio_text(value.numerator, value.denominator)
        number = as_float(value)
        if not math.isinf(number):
            return number + 0.0  # Never -0.0.
        return str(number) if isinstance(value, float) else _scientific(value, 17)

    def json_all(self, values: Ratios, exact: bool = True) -> list[Json]:
        """Like `json`, for many probabilities at once."""
        if self.exact and exact:
            lowest = values.reduced()
            parts = zip(lowest.num.tolist(), lowest.denominators().tolist(), strict=True)
            return [_ratio_text(numerator, denominator) for numerator, denominator in parts]
        floats: list[Json] = values.floats().tolist()
        return floats

    def cut(self, items: Sequence[T], most: int = SHOWN_ROWS) -> Sequence[T]:
        """The first of some items that are sorted from the worst down."""
        return items if self.everything or len(items) <= most + 1 else items[:most]

    def table(self, header: Sequence[str], rows: Sequence[Sequence[str | Span]], most: int = SHOWN_ROWS) -> Table:
        shown = self.cut(rows, most)
        return Table(header, shown, len(rows) - len(shown))


def _ratio_text(numerator: int, denominator: int) -> str:
    """`3/4`, or `3`. Python refuses to write an int of over 4,300 digits, but writes any Decimal."""
    if denominator == 1:
        return str(Decimal(numerator))
    return f"{Decimal(numerator)}/{Decimal(denominator)}"


def _scientific(value: Number, digits: int) -> str:
    """For a finite number that is too large for a float."""
    context = Context(prec=digits)
    return f"{context.normalize(context.divide(*value.as_integer_ratio())):g}"


def judged(word: str, rest: str = "") -> Span:
    """A verdict in its colour."""
    return Span(f"{word}{rest}", _TONES.get(word, "warn"))


def digits_for(difference: Number) -> int:
    """Enough digits to tell apart two probabilities that differ by this much."""
    size = abs(as_float(difference))
    if not 0 < size < 1:
        return 4
    leading_zeros = -math.floor(math.log10(size)) - 1
    return min(max(4, leading_zeros + 3), 17)


def listing(
    names: Sequence[str], joint: str = "and", most: int = 3, total: int | None = None, comma: str = ", "
) -> str:
    """`a, b and c`, or `a, b, c and 5 more`. With `total`, the names need only be the first few."""
    if total is None:
        total = len(names)
    parts = list(names)
    if total > most + 1 or total != len(names):
        parts = [*names[:most], f"{total - most:,} more"]
    if len(parts) < 2:
        return "".join(parts)
    return f"{comma.join(parts[:-1])} {joint} {parts[-1]}"


def count_of(count: int, noun: str) -> str:
    """`1 gate`, or `2 gates`."""
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"
