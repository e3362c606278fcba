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

from safeprob_cli.claims.assumptions.claim import NamedClaim
from safeprob_cli.claims.assumptions.likelihood import Loss
from safeprob_cli.claims.assumptions.tables import OddsBox
from safeprob_cli.claims.estimands.estimand import Estimand
from safeprob_cli.claims.estimands.kinds import estimand_of
from safeprob_cli.claims.intervals.limit import ClaimLimit, Limit
from safeprob_cli.claims.intervals.smooth_value import FLOAT_NOISE, SmoothValue
from safeprob_cli.claims.intervals.spread import spread_of
from safeprob_cli.credal.engines.protocol import EmptyError
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.independence import MAX_PROFILE_STEPS
from safeprob_cli.model.events import EVERYTHING
from safeprob_cli.model.lowering import lower_statement
from safeprob_cli.model.problem import LinearRatio
from safeprob_cli.model.quantities.probability import Probability
from safeprob_cli.model.statements import Contrast
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.indexing import float_sums
from safeprob_cli.numerics.ratios import Floats, as_float

PROFILE = "profile likelihood"

_STIFFNESS = 5.0
"""Of the penalty on a deviance past its quantile. The search ends a little outside, and so errs wide."""
_ASSUMPTION_STIFFNESS = 1e3
_PASSES = 8
_MOST_MAXIMA = 4
_SCOUTING_DF = 3
_FEW_CASES = 5


class ProfileLimits:
    """Each limit misses some value within the population's bounds with a chance of about `tail`.

    Raises UndecidedError for a claim that they do not apply to.
    """

    def __init__(self, claim: NamedClaim, tail: float) -> None:
        self._claim, self._tail, self._populations = claim, tail, claim.populations
        self._whole, self._likelihood = estimand_of(claim.statement, claim.whole), claim.populations.likelihood
        if self._whole.is_linear and claim.statement.quantity.has_open_end:
            raise UndecidedError("under them, confidence limits for a mean need a `range` with finite ends")
        if self._whole.is_linear and self._whole.directions is None:
            raise UndecidedError("under them, confidence limits for a ratio need values that are not negative")
        recording, cell = claim.populations.recording, self._likelihood.model.cell
        assumed = (lower_statement(own, recording.table.points) for own in claim.populations.spec.assumptions)
        self._assumed = [(SmoothValue(own, Contrast.DIFFERENCE, cell), own.bounds) for own in assumed]
        self._box = claim.stated_bias and OddsBox(recording, claim.stated_bias)
        self._steps = 0

    def limit(self, bias: Fraction | None, sign: int) -> ClaimLimit:
        """The sides of a quantile share the chance to err."""
        whole = self._whole
        if whole.is_linear:
            value = self._search(whole, sign, self._tail)
        else:
            tail = self._tail / len(whole.sides)
            value = whole.corner(lambda place, end: self.side_limit(None, place, end, tail).value, sign).value
        return ClaimLimit(value, [Limit(value, PROFILE)])

    def side_limit(self, bias: Fraction | None, place: int, sign: int, tail: float) -> Limit:
        alone = replace(
            self._claim.statement, quantity=Probability(EVERYTHING), versus=None, contrast=Contrast.DIFFERENCE
        )

        def ratio_limit(ratio: LinearRatio, direction: int) -> Number:
            return self._search(
                estimand_of(alone, self._claim.whole._replace(quantity=ratio, versus=None)), direction, tail
            )

        return Limit(self._whole.sides[place].profile_limit(ratio_limit, sign), PROFILE)

    def _search(self, whole: Estimand, sign: int, tail: float) -> Number:
        """The upper (sign 1) or lower (-1) limit of an estimand on all the cells of the recording."""
        likelihood, model, family = self._likelihood, self._likelihood.model, self._claim.family
        at_fit = estimand_of(whole.statement, family.restricted(whole.lowered)).reach(family.without_bias, sign)
        assert at_fit is not None
        if sign * at_fit.outer == math.inf or (
            whole.statement.versus is None and at_fit.outer == whole.sides[0].end(sign)
        ):
            return at_fit.outer
        value, mass = SmoothValue(whole.lowered, whole.statement.contrast, model.cell), np.zeros(model.cells)
        mass[family.cells] = at_fit.witness().mass.floats()
        extreme = likelihood.shares_of(mass, model.cell, model.normalised(np.ones(len(model.group))))
        value.centre_on(model.terms(likelihood.with_extra_case(extreme)))
        bound = value(model.terms(extreme))[0]

        # The constraints are counted further out than the limit, so that those which nearly bind count too.
        starts = [extreme, *(optimum.shares for optimum in self._populations.maxima[:_MOST_MAXIMA])]
        df, effect, unit, is_counted = _SCOUTING_DF, 1.0, value.span / math.sqrt(likelihood.cases), False
        for attempt in range(_PASSES):
            loss = self._loss(value, sign / unit, effect, _quantile(df, tail))
            best = min((likelihood.minimise(loss, start) for start in starts), key=lambda found: found.loss)
            reached, slope = value(model.terms(best.shares))
            error = max(abs(reached - bound) / 2, value.span / likelihood.cases / 10)
            if is_counted and unit / 3 < error < 3 * unit:
                break
            unit, starts = error, [best.shares]
            effect = effect if attempt else self._design_effect(best.shares, tail)
            if not is_counted:
                counted = self._degrees_of_freedom(best.shares, slope)
                df, is_counted = counted, counted <= df

        # At the table that the search ends on, the linear program finds the extreme for certain.
        found = [at_fit.outer]
        with contextlib.suppress(EmptyError):
            family = self._populations.family_at(best.shares, self._claim.stated_bias)
            there = estimand_of(whole.statement, family.restricted(whole.lowered)).reach(family.without_bias, sign)
            found += [] if there is None else [there.outer]
        exact, searched = sign * max(sign * own for own in found), value.stated(reached, sign)
        is_noise = math.isclose(searched, as_float(exact), rel_tol=FLOAT_NOISE, abs_tol=value.noise)
        return as_float(exact if is_noise else sign * max(sign * exact, sign * searched))

    def _expected(self, shares: Floats) -> tuple[Floats, Floats]:
        """The reports' expected counts at these shares, and at the best fit."""
        likelihood, best = self._likelihood, self._populations.maxima[0].shares
        return likelihood.expected(likelihood.model.terms(shares)), likelihood.expected(likelihood.model.terms(best))

    def _design_effect(self, shares: Floats, tail: float) -> float:
        """What the deviance is divided by (Rao and Scott 1984), at least 1.

        The way in which the table moves from the best fit to the limit is the limit's influence function.
        """
        design = self._populations.recording.table.design
        if not design.is_complex:
            return 1.0
        here, at_fit = self._expected(shares)
        influence = 1 - at_fit / np.maximum(here, 1e-50)
        influence -= design.weight @ influence / design.weight.sum()
        domain = design.domain(design.weight > 0)
        spread, alike = (
            spread_of(design, influence, domain, tail),
            domain.typical_weight * float(design.weight @ influence**2),
        )
        return max(spread.design_effect * (spread.independent / alike if alike else 1.0), 1.0)

    def _degrees_of_freedom(self, shares: Floats, slope: Floats) -> int:
        """How many constraints on the reports it takes to hold the value at a limit.

        A bound that is the least of several takes one for each that is about as tight (Cox and Shi 2023). A limit that
        rests on a few cases takes at least two, which for no case at all gives Clopper and Pearson's limit.
        """
        df = self._likelihood.constraints_at(shares, held=slope) - self._populations.degrees_of_freedom
        here, at_fit = self._expected(shares)
        moved = special.kl_div(at_fit, here)
        rests_on_few = moved[self._likelihood.counts < _FEW_CASES].sum() > moved.sum() / 4
        return max(df, 2 if rests_on_few else 1)

    def _loss(self, value: SmoothValue, weight: float, effect: float, quantile: float) -> Loss:
        """Minus a multiple of the value, with penalties for too much deviance and for breaking a linear assumption."""
        likelihood, least = self._likelihood, self._populations.maxima[0].loss

        def loss(terms: Floats) -> tuple[float, Floats]:
            self._steps += 1
            if self._steps > MAX_PROFILE_STEPS:
                raise UndecidedError(f"the search for its limits takes more than {MAX_PROFILE_STEPS:,} steps")
            (deviance, deviance_slope), (breach, breach_slope) = likelihood.deviance(terms), self._breach(terms)
            stiffness = _ASSUMPTION_STIFFNESS * likelihood.cases
            excess = max((deviance - least + stiffness * breach) / effect - quantile, 0.0)
            excess_slope = (deviance_slope + stiffness * breach_slope) / effect
            # The penalty is a parabola near the quantile and a line far from it, which keeps the first steps in hand.
            penalty, (found, slope) = math.hypot(1, excess), value(terms)
            return _STIFFNESS * penalty - weight * found, _STIFFNESS * excess / penalty * excess_slope - weight * slope

        return loss

    def _breach(self, terms: Floats) -> tuple[float, Floats]:
        """The sum of squares by which the entries of `assume` and `bias` are broken, and its slope."""
        model, squares, slope = self._likelihood.model, 0.0, np.zeros(len(terms))
        if self._box is not None:
            squares, of_cells = self._box.breach(float_sums(terms, model.cell, model.cells))
            slope = of_cells[model.cell]
        for function, bounds in self._assumed:
            value, value_slope = function(terms)
            low = float(bounds.get("equals", bounds.get("at_least", -math.inf)))
            high = float(bounds.get("equals", bounds.get("at_most", math.inf)))
            miss = (value - min(max(value, low), high)) / function.span
            squares, slope = squares + miss**2, slope + 2 * miss * value_slope / function.span
        return squares, slope


def _quantile(df: int, tail: float) -> float:
    """Of the deviance. On one degree of freedom, it exceeds this on either side."""
    return float(special.chdtri(df, 2 * tail if df == 1 else tail))
