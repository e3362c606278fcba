"""The numbers of a statistical model's page, with as many digits as mean something."""

import math
from fractions import Fraction

from safeprob_cli.commands.inference.methods.results import Belief, Coverage, Side
from safeprob_cli.commands.inference.methods.rounding import RELATIVE_ERROR
from safeprob_cli.model.inference import Binomial, Study
from safeprob_cli.model.verdicts import Verdict
from safeprob_cli.numerals import Number, short
from safeprob_cli.report.view import View, digits_for

_MOST_DIGITS = 15
_NEAR_ONE = 1e-7


def typed(value: Number) -> str:
    """A number from the spec, as a decimal where that is exact."""
    decimal = short(float(value), _MOST_DIGITS)
    return decimal if isinstance(value, float) or Fraction(decimal) == value else short(value, _MOST_DIGITS)


def theta_text(study: Study, theta: float, view: View) -> str:
    """With enough digits to tell it from 1, or to resolve a standard error."""
    if isinstance(study.model, Binomial):
        if 0 < 1 - theta < _NEAR_ONE:
            return f"~1-{1 - theta:.2g}"
        return view.text(theta, digits=digits_for(1 - theta))
    error = float(study.model.sd) / math.sqrt(study.model.n)
    return view.text(theta, digits=digits_for(error / (10 * max(abs(theta), error))))


def where_text(study: Study, part: Coverage | Belief, view: View, name: str = "") -> str:
    if part.at is None:
        return "everywhere"
    return f"{'at' if part.side is Side.AT else f'just {part.side}'} {name}{theta_text(study, part.at, view)}"


def coverage_text(study: Study, coverage: Coverage, view: View) -> str:
    unsafe = coverage.verdict is Verdict.UNSAFE
    text = _beside(coverage.worst, study.level, study, view, may_meet=not unsafe)
    return text or (f"just below {typed(study.level)}" if unsafe else f"~{typed(study.level)}")


def false_confidence_text(study: Study, belief: Belief, view: View) -> str:
    unsafe, limit = belief.verdict is Verdict.UNSAFE, 1 - study.level
    text = _beside(belief.false_confidence, limit, study, view, may_meet=not unsafe)
    return text or (f"just above {typed(limit)}" if unsafe else f"~{typed(limit)}")


def belief_text(study: Study, belief: float, view: View) -> str:
    return _beside(belief, study.level, study, view, may_meet=belief > study.level) or f"~{typed(study.level)}"


def _beside(value: float, limit: Fraction, study: Study, view: View, *, may_meet: bool) -> str | None:
    """With enough digits to stay on its own side of `limit`; None where only rounding sets the two apart."""
    if abs(value - limit) <= RELATIVE_ERROR * min(study.level, 1 - study.level):
        return None
    for digits in range(max(4, digits_for(1 - limit) - 1), _MOST_DIGITS + 1):
        shown = Fraction(short(value, digits))
        if may_meet if shown == limit else (shown > limit) == (value > limit):
            return view.text(value, digits=digits)
    return None
