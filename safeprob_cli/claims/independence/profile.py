"""Confidence limits under named assumptions, by profile likelihood.

A limit is the furthest value of any population that meets the assumptions and whose deviance is within a chi-square
quantile of the least (Chen, Christensen and Tamer 2018). Unlike a bootstrap, this stays wide where a shadow variable
is weak, or where a few cases make the difference between a range and a point.
"""

import contextlib
import math
from dataclasses import replace
from fractions import Fraction

import numpy as np
from scipy import special

from safeprob_cli.claims import extremes
from safeprob_cli.claims.independence.fitting import FittedData
from safeprob_cli.claims.independence.likelihood import Loss
from safeprob_cli.claims.result import Ends
from safeprob_cli.claims.values import RankedValues, extreme_contrast, has_open_end, with_infinity
from safeprob_cli.credal.engines.protocol import EmptyError
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.sampling import MAX_SAMPLED_CASES
from safeprob_cli.model.events import EVERYTHING
from safeprob_cli.model.lowering import lower_statement
from safeprob_cli.model.problem import ANY_TASK, Gains, LinearRatio, LinearStatement
from safeprob_cli.model.statements import Contrast, Probability, Quantile, Statement
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.ratios import Floats, Indices, Ratios, as_float

_STIFFNESS = 5.0
"""Of the penalty on a deviance past its quantile. The search ends a little outside, and so errs wide."""
_ASSUMPTION_STIFFNESS = 1e3
_PASSES = 8
_MOST_MAXIMA = 4
_SCOUTING_DF = 3
_FEW_CASES = 5
_NO_ANGLE = 1e-6
"""A quotient whose angle is this near to an axis may be 0 or infinite."""
_FLOAT_NOISE = 1e-12
"""A search that passes an exact value by less than this share of it, or of its span, has found that very value."""


class _SmoothValue:
    """A statement's value as a function of the terms' masses.

    A quotient is held as an angle, which stays finite. It moves the most at 45 degrees.
    """

    def __init__(self, lowered: LinearStatement, contrast: Contrast, cell: Indices) -> None:
        self._typical, self._is_centred = 1.0, False
        self._sides = [[Ratios(gains[ANY_TASK][cell]).floats() for gains in side[:2]] for side in lowered.averages]
        self._times, self._contrast = float(lowered.times), contrast
        span = as_float(lowered.quantity.most - lowered.quantity.least)
        self.span = span if span and contrast is Contrast.DIFFERENCE else 1.0
        self.noise = _FLOAT_NOISE * self.span if contrast is Contrast.DIFFERENCE else 0.0

    def __call__(self, terms: Floats) -> tuple[float, Floats]:
        values, slopes = [], []
        for numerator, denominator in self._sides:
            size = max(float(denominator @ terms), 1e-100)
            values.append(float(numerator @ terms) / size)
            slopes.append((numerator - values[-1] * denominator) / size)
        if len(values) == 1:
            return values[0], slopes[0]
        (first, second), (first_slope, second_slope) = values, slopes
        if self._contrast is Contrast.DIFFERENCE:
            return first - self._times * second, first_slope - self._times * second_slope
        top, bottom, top_slope, bottom_slope = first, second, first_slope, second_slope
        if self._contrast is Contrast.ODDS_RATIO:
            top, top_slope = first * (1 - second), first_slope * (1 - second) - first * second_slope
            bottom, bottom_slope = second * (1 - first), second_slope * (1 - first) - second * first_slope
        top, top_slope = top / self._typical, top_slope / self._typical
        size = max(math.hypot(top, bottom), 1e-100)
        return math.atan2(top, bottom), (bottom * top_slope - top * bottom_slope) / size**2

    def centre_on(self, terms: Floats) -> None:
        """Puts a quotient at about 45 degrees for these masses, so that a search can move even a huge or a tiny one."""
        if self._contrast is Contrast.DIFFERENCE:
            return
        first, second = (float(top @ terms) / max(float(size @ terms), 1e-100) for top, size in self._sides)
        if self._contrast is Contrast.ODDS_RATIO:
            first, second = first * (1 - second), second * (1 - first)
        if first > 0 and second > 0:
            self._typical, self._is_centred = first / second, True

    def stated(self, value: float, sign: int) -> float:
        """The statement's own value, for one that this function gave. It is an upper (sign 1) or a lower (-1) limit.

        One more case takes a centred quotient off the axes. A search that ends on the wrong one thus limits nothing.
        """
        if self._contrast is Contrast.DIFFERENCE:
            return value
        is_zero, is_infinite = value < _NO_ANGLE, value > math.pi / 2 - _NO_ANGLE
        is_stuck = self._is_centred and (is_zero or is_infinite)
        if sign > 0 and (is_infinite or is_stuck):
            return math.inf
        if sign < 0 and (is_zero or is_stuck):
            return 0.0
        return self._typical * math.tan(value)


def profile_limits(data: FittedData, statement: Statement, risk: float) -> Ends:
    """Limits that miss some value within the population's bounds with a chance of about `risk`.

    Raises UndecidedError for a claim that they do not apply to.
    """
    if data.likelihood.cases > MAX_SAMPLED_CASES:
        raise UndecidedError(f"confidence limits take at most {MAX_SAMPLED_CASES:,} cases")
    lowered = lower_statement(statement, data.recording.table.points)
    if isinstance(statement.quantity, Quantile):
        return _quantile_limits(data, statement, lowered, risk)
    if has_open_end(statement):
        raise UndecidedError("under these assumptions, confidence limits for a mean need a `range` with finite ends")
    if statement.contrast is not Contrast.DIFFERENCE and lowered.quantity.least < 0:
        raise UndecidedError("under these assumptions, confidence limits for a ratio need values that are not negative")
    return Ends(_limit(data, statement, lowered, -1, risk), _limit(data, statement, lowered, 1, risk))


def _quantile_limits(data: FittedData, statement: Statement, lowered: LinearStatement, risk: float) -> Ends:
    """A quantile is greatest where the cumulative chances are least. Two sides share the risk."""
    assert isinstance(statement.quantity, Quantile)
    level = statement.quantity.level
    chance = replace(statement, quantity=Probability(EVERYTHING), versus=None, contrast=Contrast.DIFFERENCE)

    def end(side: LinearRatio, sign: int) -> Number:
        def cumulative(up_to: Gains) -> Fraction:
            ratio = LinearRatio(up_to, side.denominator, Fraction(0), Fraction(1))
            own = lowered._replace(quantity=ratio, versus=None)
            return Fraction(_limit(data, chance, own, -sign, risk / len(lowered.averages)))

        ranked = RankedValues(side)
        return with_infinity(statement, side, ranked[ranked.first_to_reach(level, cumulative)])

    sides = [Ends(end(side, -1), end(side, 1)) for side in lowered.averages]
    if len(sides) == 1:
        return sides[0]
    return Ends(*(extreme_contrast(statement, sides[0], sides[1], sign).value for sign in (-1, 1)))


def _limit(data: FittedData, statement: Statement, lowered: LinearStatement, sign: int, risk: float) -> Number:
    """The upper (sign 1) or lower (-1) limit of a statement that is lowered on all the cells of the recording."""
    likelihood, model = data.likelihood, data.likelihood.model
    at_fit = extremes.reach(data.family.without_bias, statement, _on_cells(lowered, data.cells), sign)
    assert at_fit is not None
    if sign * at_fit.outer == math.inf:
        return at_fit.outer
    value = _SmoothValue(lowered, statement.contrast, model.cell)
    mass = np.zeros(model.cells)
    mass[data.cells] = at_fit.witness().mass.floats()
    extreme = likelihood.shares_of(mass, model.cell, model.normalised(np.ones(len(model.group))))
    value.centre_on(model.terms(likelihood.with_extra_case(extreme)))
    bound = value(model.terms(extreme))[0]

    # The constraints are counted further out than the limit, so that those which nearly bind count too.
    starts = [extreme, *(optimum.shares for optimum in data.maxima[:_MOST_MAXIMA])]
    df, unit, is_counted = _SCOUTING_DF, value.span / math.sqrt(likelihood.cases), False
    for _ in range(_PASSES):
        most_deviance = data.maxima[0].loss + _quantile(df, risk)
        loss = _loss(data, value, sign / unit, most_deviance)
        best = min((likelihood.minimise(loss, start) for start in starts), key=lambda found: found.loss)
        reached, slope = value(model.terms(best.shares))
        error = max(abs(reached - bound) / 2, value.span / likelihood.cases / 10)
        if is_counted and unit / 3 < error < 3 * unit:
            break
        unit, starts = error, [best.shares]
        if not is_counted:
            counted = _degrees_of_freedom(data, best.shares, slope)
            df, is_counted = counted, counted <= df

    # At the table that the search ends on, the linear program finds the extreme for certain.
    found = [at_fit.outer]
    with contextlib.suppress(EmptyError):
        family, cells = data.family_at(best.shares)
        there = extremes.reach(family.without_bias, statement, _on_cells(lowered, cells), sign)
        found += [] if there is None else [there.outer]
    exact, searched = sign * max(sign * own for own in found), value.stated(reached, sign)
    is_noise = math.isclose(searched, as_float(exact), rel_tol=_FLOAT_NOISE, abs_tol=value.noise)
    return exact if is_noise else sign * max(sign * exact, sign * searched)


def _quantile(df: int, risk: float) -> float:
    """Each end gets half of the risk. On one degree of freedom, a deviance exceeds this on either side."""
    return float(special.chdtri(df, risk if df == 1 else risk / 2))


def _degrees_of_freedom(data: FittedData, shares: Floats, slope: Floats) -> int:
    """How many constraints on the reports it takes to hold the value at a limit.

    A bound that is the least of several takes one for each that is about as tight (Cox and Shi 2023). A limit that
    rests on a few cases takes at least two, which for no case at all gives Clopper and Pearson's limit.
    """
    likelihood = data.likelihood
    df = likelihood.constraints_at(shares, held=slope) - data.fit.df
    here, at_fit = (likelihood.expected(likelihood.model.terms(own)) for own in (shares, data.maxima[0].shares))
    moved = special.kl_div(at_fit, here)
    rests_on_few = moved[likelihood.counts < _FEW_CASES].sum() > moved.sum() / 4
    return max(df, 2 if rests_on_few else 1)


def _loss(data: FittedData, value: _SmoothValue, weight: float, most_deviance: float) -> Loss:
    """Minus a multiple of the value, with penalties for too much deviance and for breaking a linear assumption."""
    likelihood = data.likelihood
    assumed = [(_SmoothValue(own, Contrast.DIFFERENCE, likelihood.model.cell), own.bounds) for own in data.assumed]

    def loss(terms: Floats) -> tuple[float, Floats]:
        deviance, deviance_slope = likelihood.deviance(terms)
        for function, bounds in assumed:
            own, own_slope = function(terms)
            low = float(bounds.get("equals", bounds.get("at_least", -math.inf)))
            high = float(bounds.get("equals", bounds.get("at_most", math.inf)))
            miss, stiffness = (
                own - min(max(own, low), high),
                _ASSUMPTION_STIFFNESS * likelihood.cases / function.span**2,
            )
            deviance += stiffness * miss**2
            deviance_slope = deviance_slope + 2 * stiffness * miss * own_slope
        # The penalty is a parabola near the quantile and a line far from it, which keeps the first steps in hand.
        excess = max(deviance - most_deviance, 0.0)
        penalty = math.hypot(1, excess)
        found, slope = value(terms)
        return _STIFFNESS * penalty - weight * found, _STIFFNESS * excess / penalty * deviance_slope - weight * slope

    return loss


def _on_cells(lowered: LinearStatement, cells: Indices) -> LinearStatement:
    def taken(side: LinearRatio) -> LinearRatio:
        numerator, denominator = ({ANY_TASK: gains[ANY_TASK][cells]} for gains in side[:2])
        return side._replace(numerator=numerator, denominator=denominator)

    return lowered._replace(quantity=taken(lowered.quantity), versus=lowered.versus and taken(lowered.versus))
