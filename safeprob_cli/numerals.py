"""Exact numbers from text, and short text from numbers."""

import math
import re
from collections.abc import Sequence
from decimal import Context
from fractions import Fraction

from safeprob_cli.errors import KeyPath, refuse
from safeprob_cli.labels import cite
from safeprob_cli.limits.spec import MAX_NUMBER_CHARACTERS, MAX_NUMBER_EXPONENT

_SHORT_NUMERATOR = 10**5
_SHORT_DENOMINATOR = 100
_WITHOUT_EXPONENT = 10**15
"""Smaller numbers are written with all the digits of their whole part."""
_DIGITS_OF_A_FLOAT = 17

Number = Fraction | float
"""A Fraction is exact. A float comes from an optimiser or from analysis, or is infinite."""

_DECIMAL = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_NUMBER = re.compile(rf"(?P<top>[-+]?{_DECIMAL})(?:\s*/\s*(?P<bottom>{_DECIMAL}))?\s*(?P<percent>%?)")
_EXPONENT = re.compile(r"[eE]([-+]?[0-9]+)")
_PLAIN_DECIMAL = re.compile(r"([0-9]+)\.([0-9]+)(?:e([-+]?[0-9]{1,2}))?")
_WITH_COMMA = re.compile(r"[-+]?[0-9.]+(,[0-9]+)+(\.[0-9]+)?\s*%?")


def parse(text: str) -> Fraction | None:
    """The value of `0.1`, `1/3`, `25%` or `2.5e-3`; None for anything else, or past the limits."""
    match = _match(text)
    if match is None or _has_huge_exponent(text):
        return None
    divisor = Fraction(match["bottom"] or 1)
    if match["percent"]:
        divisor *= 100
    return Fraction(match["top"]) / divisor if divisor else None


def parse_ratio(text: str) -> tuple[int, int] | None:
    """Like `parse`, as a numerator and a denominator. Long tables are read with this: it is much faster."""
    if len(text) <= MAX_NUMBER_CHARACTERS and text.isascii():
        if text.isdigit():
            return int(text), 1
        plain = _PLAIN_DECIMAL.fullmatch(text)
        if plain:
            whole, decimals, exponent = plain.groups()
            digits = int(whole + decimals)
            shift = int(exponent or 0) - len(decimals)
            return (digits * 10**shift, 1) if shift >= 0 else (digits, 10**-shift)
    value = parse(text)
    return None if value is None else value.as_integer_ratio()


def number(text: str, path: KeyPath) -> Fraction:
    """Like `parse`, but a miss is a fault at `path` that names its cause."""
    value = parse(text)
    if value is not None:
        return value
    if len(text) > MAX_NUMBER_CHARACTERS:
        raise refuse(f"a number may have at most {MAX_NUMBER_CHARACTERS:,} characters", path)
    if _match(text):
        if _has_huge_exponent(text):
            raise refuse(f"{cite(text)} has an exponent past {MAX_NUMBER_EXPONENT:,}", path)
        raise refuse(f"{cite(text)} divides by zero", path)
    hint = "write it like 0.1, 1/3, 25% or 2.5e-3"
    if _WITH_COMMA.fullmatch(text.strip()):
        hint = "use a decimal point, not a decimal comma, and no thousands separator"
    raise refuse(f"{cite(text)} is not a number" if text else "a number is missing here", path, hint)


def _match(text: str) -> re.Match[str] | None:
    if len(text) > MAX_NUMBER_CHARACTERS:
        return None
    return _NUMBER.fullmatch(text.strip().replace("\N{MINUS SIGN}", "-"))


def _has_huge_exponent(text: str) -> bool:
    exponents = _EXPONENT.findall(text.replace("\N{MINUS SIGN}", "-"))
    return any(abs(int(exponent)) > MAX_NUMBER_EXPONENT for exponent in exponents)


def short(value: Number, digits: int = 4, *, decimal: bool = False) -> str:
    """A fraction where that is short, else a decimal that never rounds to a whole number that it is not.

    A decimal has at least `digits` significant digits, and all those of its whole part. With `decimal`, no fraction
    is written.
    """
    if isinstance(value, float):
        if not abs(value) < _WITHOUT_EXPONENT:
            return f"{value:.3g}"
        without_negative_zero = value + 0.0
        return f"{without_negative_zero:.{max(digits, _whole_digits(value))}g}"
    if _is_short_fraction(value) and not decimal:
        return str(value)
    if abs(value) < _WITHOUT_EXPONENT:
        digits = max(digits, _whole_digits(value))
    for precision in range(digits, _DIGITS_OF_A_FLOAT + 1):
        rounded = Context(prec=precision).divide(value.numerator, value.denominator)
        looks_whole = rounded == rounded.to_integral_value()
        if rounded == value or not looks_whole:
            break
    return f"{rounded:g}"


def short_alike(values: Sequence[Number], digits: int = 4) -> list[str]:
    """Like `short`, in one format: as fractions only if all of them are short. The ends of an interval are so."""
    finite = [value for value in values if abs(value) != math.inf]
    as_decimals = not all(isinstance(value, Fraction) and _is_short_fraction(value) for value in finite)
    return [short(value, digits, decimal=as_decimals) for value in values]


def _is_short_fraction(value: Fraction) -> bool:
    return value.denominator <= _SHORT_DENOMINATOR and abs(value.numerator) < _SHORT_NUMERATOR


def _whole_digits(value: Number) -> int:
    return len(str(abs(int(value))))
