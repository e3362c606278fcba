"""The numbers of a statistical model's page, with as many digits as mean something."""

import math
from fractions import Fraction

from safeprob_cli.commands.inference.result import Approach, Belief, Coverage, ErrorRate
from safeprob_cli.limits.inference import CHANCE_RELATIVE_ERROR
from safeprob_cli.model.inference import Binomial, Study
from safeprob_cli.model.verdicts import Verdict
from safeprob_cli.numerals import Number, short
from safeprob_cli.report.view import View, digits_for

_FLOAT_DIGITS = 15
_NEAR_ONE = 1e-7


def typed(value: Number) -> str:
    """A number from the spec, as a decimal where that is exact."""
    decimal = short(float(value), _FLOAT_DIGITS)
    if isinstance(value, float) or Fraction(decimal) == value:
        return decimal
    return short(value, _FLOAT_DIGITS)


def percent(level: Fraction) -> str:
    return f"{short(float(100 * level), _FLOAT_DIGITS - 1)}%"


def theta_text(study: Study, theta: float, view: View) -> str:
    """A parameter value, with enough digits to tell it from 1, or to resolve a standard error."""
    if isinstance(study.model, Binomial):
        if 0 < 1 - theta < _NEAR_ONE:
            return f"~1-{1 - theta:.2g}"
        return view.text(theta, digits=digits_for(1 - theta))
    error = study.model.standard_error
    return view.text(theta, digits=digits_for(error / (10 * max(abs(theta), error))))


def where_text(study: Study, extreme: Coverage | Belief | ErrorRate, view: View, prefix: str = "") -> str:
    """Where a worst case lies, as in `just below ~0.31`. The `prefix` goes before the number."""
    if extreme.at is None:
        return "everywhere"
    side = "at" if extreme.side is Approach.AT else f"just {extreme.side}"
    return f"{side} {prefix}{theta_text(study, extreme.at, view)}"


def coverage_text(study: Study, coverage: Coverage, view: View) -> str:
    unsafe = coverage.verdict is Verdict.UNSAFE
    too_close = f"just below {typed(study.level)}" if unsafe else f"~{typed(study.level)}"
    return _beside_limit(coverage.worst, study.level, view, may_show_limit=not unsafe) or too_close


def error_rate_text(study: Study, chance: float, verdict: Verdict, view: View) -> str:
    """A chance that was judged against 1 - level, such as a false confidence."""
    unsafe, limit = verdict is Verdict.UNSAFE, 1 - study.level
    too_close = f"just above {typed(limit)}" if unsafe else f"~{typed(limit)}"
    return _beside_limit(chance, limit, view, may_show_limit=not unsafe) or too_close


def belief_text(study: Study, belief: float, view: View) -> str:
    too_close = f"~{typed(study.level)}"
    return _beside_limit(belief, study.level, view, may_show_limit=belief > study.level) or too_close


def capital_text(capital: float | None, log_capital: float | None, view: View) -> str:
    """As a power of e where it is past a float's range."""
    if capital is None or log_capital is None:
        return "-"
    return view.text(capital) if 1e-300 < capital < math.inf else f"exp({view.text(log_capital)})"


def _beside_limit(chance: float, limit: Fraction, view: View, *, may_show_limit: bool) -> str | None:
    """A chance with enough digits to stay on its own side of `limit`; None where only rounding sets the two apart."""
    if abs(chance - limit) <= CHANCE_RELATIVE_ERROR * min(limit, 1 - limit):
        return None
    fewest_digits = max(4, digits_for(1 - limit) - 1)
    for digits in range(fewest_digits, _FLOAT_DIGITS + 1):
        shown = Fraction(short(chance, digits))
        on_its_side = shown != limit and (shown > limit) == (chance > limit)
        if on_its_side or (shown == limit and may_show_limit):
            return view.text(chance, digits=digits)
    return None
