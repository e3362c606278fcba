"""A claim's numbers as decimals, all with the same precision."""

import math
from decimal import Decimal
from fractions import Fraction

from safeprob_cli.claims.result import ClaimResult, Interval
from safeprob_cli.model.words import number_in_words
from safeprob_cli.numerals import Number, short
from safeprob_cli.numerics.ratios import as_float
from safeprob_cli.report.view import View, digits_for

_SIGNS = {"equals": "=", "at_least": ">=", "at_most": "<=", "above": ">", "below": "<"}
_OPENING, _CLOSING = {"at_least": "[", "above": "("}, {"at_most": "]", "below": ")"}
_MOST_PLACES = 17
_LARGEST_DECIMAL = 10**15


class ClaimFigures:
    """Writes one claim's values with four digits or so, and more where a threshold would otherwise seem met."""

    def __init__(self, claim: ClaimResult, view: View) -> None:
        self.claim, self.view = claim, view
        ends = [*(claim.deciding_interval or ()), *(claim.bounds or ())]
        finite = [end for end in ends if abs(end) != math.inf]
        others = (claim.at_random.value, claim.complete_cases, *(claim.without_assumptions or ()))
        shown = [Fraction(value) for value in (*finite, *others) if value is not None and abs(value) != math.inf]
        self.places = _places_for(max(map(abs, shown), default=Fraction(0)))
        if claim.kind == "quantile" and all(value.denominator == 1 for value in shown):
            self.places = 0
        while self.places < _MOST_PLACES and any(map(self._misleads, finite)):
            self.places += 1

    def _misleads(self, end: Number) -> bool:
        """Whether rounding puts an end on a threshold, or on its other side. A threshold's own float is on it."""
        rounded = round(Fraction(end), self.places)
        apart = [own for own in self.claim.thresholds.values() if isinstance(end, Fraction) or end != as_float(own)]
        return any((end > own, end < own) != (rounded > own, rounded < own) for own in apart)

    def number(self, value: Number | None, *, marked: bool = True) -> str:
        """`~` marks a value that is not exact."""
        if value is None:
            return "-"
        stated = self.claim.as_stated(value)
        if isinstance(stated, str) or abs(value) == math.inf:
            return str(stated)
        if (self.view.exact and isinstance(value, Fraction)) or abs(Fraction(value)) >= _LARGEST_DECIMAL:
            return self.view.text(value)
        digits = Decimal(round(Fraction(value) * 10**self.places)).as_tuple()
        text = f"{Decimal((digits.sign, digits.digits, -self.places)):f}"
        return f"~{text}" if marked and isinstance(value, float) else text

    def interval(self, ends: Interval | None, *, marked: bool = True) -> str:
        if ends is None:
            return "-"
        if ends.lower == ends.upper:
            return self.number(ends.lower, marked=marked)
        is_rounded = marked and any(isinstance(end, float) and math.isfinite(end) for end in ends)
        lower, upper = (self.number(end, marked=False) for end in ends)
        return f"{'~' if is_rounded else ''}[{lower}, {upper}]"

    def told_apart(self, first: Number, second: Number) -> tuple[str, str]:
        """Two values that are not from the data, and so have a precision of their own."""
        if self.claim.labels is not None:
            return self.number(first), self.number(second)
        digits = digits_for(as_float(first - second) / (abs(as_float(first)) or 1))
        return self.view.text(first, digits=digits), self.view.text(second, digits=digits)

    def thresholds(self) -> str:
        """Such as `>= 0.8`, or `(-0.1, 0.1]` for one on each side."""
        thresholds = self.claim.thresholds
        lower, upper = ([relation for relation in thresholds if relation in side] for side in (_OPENING, _CLOSING))
        if len(lower) == len(upper) == 1 and len(thresholds) == 2:
            ends = f"{self.threshold(thresholds[lower[0]])}, {self.threshold(thresholds[upper[0]])}"
            return f"{_OPENING[lower[0]]}{ends}{_CLOSING[upper[0]]}"
        parts = [f"{_SIGNS[relation]} {self.threshold(number)}" for relation, number in self.claim.thresholds.items()]
        return ", ".join(parts) or "-"

    def threshold(self, number: Fraction) -> str:
        stated = self.claim.as_stated(number)
        return stated if isinstance(stated, str) else number_in_words(number)


def _places_for(size: Fraction) -> int:
    if not 0 < size < _LARGEST_DECIMAL or not as_float(size):
        return 4
    magnitude = math.floor(math.log10(size))
    if magnitude < -1:
        return min(2 - magnitude, _MOST_PLACES)
    return 4 if size <= 1 else max(3 - magnitude, 0)


def bias_text(bias: float) -> str:
    """Rounded down, so that the claim holds up to the figure shown."""
    unit = 10.0 ** (math.floor(math.log10(bias)) - 3)
    return short(math.floor(bias / unit * (1 + 1e-12)) * unit)


def tipping_text(claim: ClaimResult) -> str:
    """A claim's cell under "max bias". `fails` is under every bias, even 1."""
    tipping = claim.deciding.tipping
    if tipping is None:
        return "-"
    if claim.incomplete == 0:
        return "no gaps"
    if tipping.bias is None:
        return {"always": "any", "never": "fails"}.get(tipping.status, "?")
    return "finite" if tipping.bias == math.inf else bias_text(tipping.bias)


def count_text(cases: Fraction) -> str:
    return f"{int(cases):,}" if cases.denominator == 1 else short(float(cases), 6)
