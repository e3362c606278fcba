"""A decision's amounts and actions as text, and why an update is not safe to act on."""

import math
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction

from safeprob_cli.commands.decide.result import DecisionGate, DecisionSafety, ExpectedRange
from safeprob_cli.commands.shared.layout import mechanism_text
from safeprob_cli.numerals import Number, short
from safeprob_cli.report.view import View, digits_for

NAMED_CHOICES = 5
"""A cell of a table names this many actions, or one fewer and counts the rest."""

_SHORT_DENOMINATOR = 20
_NOISE = 1e-9
"""Inexact figures that agree to this share of their size are shown as one."""


def amount(view: View, value: Number, exact: bool = True, digits: int = 4) -> str:
    """Like `View.text`, but amounts are easier to compare as 50.1 and 2.313 than as 501/10 and 1006/435."""
    if exact and not view.exact and isinstance(value, Fraction) and 1 < abs(value) < 10**9:
        if value * 1000 % 1 == 0:
            return str(Decimal(value.numerator) / value.denominator)
        if _SHORT_DENOMINATOR < value.denominator <= 1000:
            return f"{float(value):.{digits - 1}f}"
    return view.text(value, exact, digits)


def amounts_apart(view: View, one: Number, other: Number, exact: bool) -> tuple[str, str]:
    """Two amounts in one format, with enough digits to tell them apart."""
    size, digits = max(one, -one, other, -other), 4
    if 0 < size < math.inf:
        share = max(one - other, other - one) / size
        if isinstance(share, Fraction) or share > _NOISE:
            digits = digits_for(share)
    first, second = amount(view, one, exact, digits), amount(view, other, exact, digits)
    if "." in first + second and not view.exact:  # A fraction beside a decimal is hard to compare.
        first = short(one, digits, decimal=True) if "/" in first else first
        second = short(other, digits, decimal=True) if "/" in second else second
    return first, second


def range_text(view: View, ends: ExpectedRange | None, exact: bool) -> str:
    if ends is None:
        return "-"
    lower, upper = amounts_apart(view, ends.lower, ends.upper, exact)
    return lower if lower == upper else f"[{lower}, {upper}]"


def choices_text(view: View, names: Sequence[str], count: int) -> str:
    """Some of `count` choices, of which `names` are at least the first `NAMED_CHOICES`."""
    if view.everything or count <= NAMED_CHOICES:
        return ", ".join(names)
    shown = names[: NAMED_CHOICES - 1]
    return ", ".join([*shown, f"{count - len(shown):,} more"])


def decision_reason(found: DecisionGate, view: View) -> str:
    """What a gate on a decision ran into. It is empty where the verdict says it all."""
    reason = found.safety.reason
    sentences = [f"{reason[0].upper()}{reason[1:]}."] if reason else []
    return " ".join(sentences + miss_sentences(found.safety, view))


def miss_sentences(safety: DecisionSafety, view: View) -> list[str]:
    """The member under which the promise is broken, if it was described, or the miss that was let pass."""
    breach = safety.breach
    if breach is not None and breach.mechanism is not None:
        promised, actual = amounts_apart(view, breach.promised, breach.actual, safety.exact)
        task = breach.mechanism.task
        then = "Then" if task is None else "Then, when asked,"
        return [mechanism_text(breach.mechanism, view), f"{then} it promises {promised} and yields {actual}."]
    if safety.tolerated:
        miss = amount(view, safety.tolerated, safety.exact)
        return [f"It misses its promise by up to {miss}, which the tolerance allows."]
    return []
