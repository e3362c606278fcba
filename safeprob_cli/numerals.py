"""Exact numbers from text, and short text from numbers."""

import re
from fractions import Fraction

from safeprob_cli.errors import KeyPath, refuse
from safeprob_cli.labels import cite

MAX_CHARACTERS = 1000
MAX_EXPONENT = 1000
MAX_DENOMINATOR_DIGITS = 4000
"""Of the common denominator of a table, as a spec is read and as a counterexample is written."""
_SHORT_DENOMINATOR = 100

Number = Fraction | float
"""A Fraction is exact. A float comes from an optimiser or from analysis, or is infinite."""

_DECIMAL = r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE]([-+]?[0-9]+))?"
_NUMBER = re.compile(rf"([-+]?{_DECIMAL})(?:\s*/\s*({_DECIMAL}))?\s*(%?)")
_PLAIN = re.compile(r"([0-9]+)\.([0-9]+)(?:e([-+]?[0-9]{1,2}))?")
_COMMA = re.compile(r"[-+]?[0-9.]+(,[0-9]+)+(\.[0-9]+)?\s*%?")


def parse(text: str) -> Fraction | None:
    """The value of `0.1`, `1/3`, `25%` or `2.5e-3`; None for anything else, or past the limits."""
    match = _match(text)
    if match is None or _past_exponent(match):
        return None
    divisor = Fraction(match[3] or 1) * (100 if match[5] else 1)
    return Fraction(match[1]) / divisor if divisor else None


def parse_ratio(text: str) -> tuple[int, int] | None:
    """Like `parse`, as a numerator and a denominator. Long tables are read with this: it is much faster."""
    if len(text) <= MAX_CHARACTERS and text.isascii():
        if text.isdigit():
            return int(text), 1
        if plain := _PLAIN.fullmatch(text):
            digits, shift = int(plain[1] + plain[2]), int(plain[3] or 0) - len(plain[2])
            return (digits * 10**shift, 1) if shift >= 0 else (digits, 10**-shift)
    value = parse(text)
    return None if value is None else (value.numerator, value.denominator)


def number(text: str, path: KeyPath) -> Fraction:
    """Like `parse`, but a miss is a fault at `path` that names its cause."""
    value = parse(text)
    if value is not None:
        return value
    if len(text) > MAX_CHARACTERS:
        raise refuse(f"a number may have at most {MAX_CHARACTERS:,} characters", path)
    if match := _match(text):
        cause = f"has an exponent past {MAX_EXPONENT:,}" if _past_exponent(match) else "divides by zero"
        raise refuse(f"{cite(text)} {cause}", path)
    hint = "write it like 0.1, 1/3, 25% or 2.5e-3"
    if _COMMA.fullmatch(text.strip()):
        hint = "use a decimal point, not a decimal comma, and no thousands separator"
    raise refuse(f"{cite(text)} is not a number" if text else "a number is missing here", path, hint)


def _match(text: str) -> re.Match[str] | None:
    if len(text) > MAX_CHARACTERS:
        return None
    return _NUMBER.fullmatch(text.strip().replace("\N{MINUS SIGN}", "-"))


def _past_exponent(match: re.Match[str]) -> bool:
    return any(abs(int(exponent)) > MAX_EXPONENT for exponent in (match[2], match[4]) if exponent)


def short(value: Number, digits: int = 4) -> str:
    """A fraction where that is short, else a decimal that never rounds to a whole number that it is not."""
    if isinstance(value, float):
        return f"{value + 0.0:.{max(digits, len(str(int(abs(value)))))}g}" if abs(value) < 1e15 else f"{value:.3g}"
    if value.denominator <= _SHORT_DENOMINATOR and abs(value.numerator) < 10**5:
        return str(value)
    from decimal import Context

    whole = len(str(abs(int(value)))) if abs(value) < 10**15 else 0
    for precision in range(max(digits, whole), 18):
        rounded = Context(prec=precision).divide(value.numerator, value.denominator)
        if rounded == value or rounded != rounded.to_integral_value():
            break
    return f"{rounded:g}"
