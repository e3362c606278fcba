"""`standardise`: each side's mean within strata, averaged with the shares of both sides together.

Numbers enter with a common slope, as in ANCOVA, or with splines for each side. Either way a side is linear in the
outcomes, sum(weight * c * y), with a coefficient c for each report. So its bounds are found like any other's.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from safeprob_cli.claims.cells.table import CellTable
from safeprob_cli.claims.estimands.estimand import Estimand
from safeprob_cli.claims.estimands.kinds import estimand_of
from safeprob_cli.claims.estimands.side import Side
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.claims import CASES_A_COEFFICIENT
from safeprob_cli.model.evaluation import codes_at
from safeprob_cli.model.events import Numeric
from safeprob_cli.model.problem import ANY_TASK, LinearRatio, LinearStatement
from safeprob_cli.model.projection import row_numbers
from safeprob_cli.model.statements import Contrast, Statement
from safeprob_cli.numerics.indexing import float_sums
from safeprob_cli.numerics.ratios import (
    Exact,
    Floats,
    as_float,
    indicator,
    over_common,
    plus,
    quotients,
    sums,
    times,
    total,
)
from safeprob_cli.numerics.splines import natural_splines, standard_scores, stratum_means, whitening

if TYPE_CHECKING:
    from safeprob_cli.claims.intervals.completions import Completions
    from safeprob_cli.claims.intervals.limit import Limit

_UNIT = 2**36
"""A coefficient that is not exact is rounded to this fraction of the mean one."""
_MOST_EXACT_STRATA = 100


class Standardisation:
    """The weighted least squares of the outcome on the reports of both sides. A *group* is a side within a stratum.

    Raises UndecidedError where the sides overlap, or the numbers cannot be told from them.
    """

    def __init__(self, statement: Statement, table: CellTable, plain: LinearStatement, *, flexible: bool) -> None:
        self.statement, self.table, self.plain, self.is_flexible = statement, table, plain, flexible
        first, numbers = table.starts_report, [own for own in statement.standardise if isinstance(own, Numeric)]
        self.inside = [side.denominator[ANY_TASK][first] > 0 for side in plain.averages]
        if (self.inside[0] & self.inside[1]).any():
            raise UndecidedError("`standardise` needs sides that share no case")
        labels = (codes_at(own, table.points)[first] for own in statement.standardise if not isinstance(own, Numeric))
        self._stratum = row_numbers(labels, table.reports)
        self._strata, is_used = int(self._stratum.max()) + 1, self.inside[0] | self.inside[1]
        self._group, self.weight = self._stratum + self._strata * self.inside[1], table.design.weight * is_used
        self._sizes = [sums(times(table.weight, own), self._stratum, self._strata) for own in self.inside]
        self._share = quotients(float_sums(self.weight, self._stratum), self.weight.sum())

        x = standard_scores(
            np.array([table.line(own).floats() for own in numbers]).reshape(len(numbers), table.reports).T
        )[0]
        self._x = natural_splines(x, table.design.cases * is_used) if flexible and is_used.any() else x
        self._x_means = stratum_means(self._x, self._group, self.weight, 2 * self._strata)
        self._centred = self._x - self._x_means[self._group]
        self._sharing = self.inside if flexible else [is_used, is_used]
        """For each side, the reports that its slopes are fitted to."""
        self._whitening = [whitening(self._centred, self.weight * own) for own in self._sharing]

    @property
    def has_enough_cases(self) -> bool:
        """Whether each side has about five cases for each coefficient of its own."""
        needed = (CASES_A_COEFFICIENT * (self._x.shape[1] + np.count_nonzero(sizes)) for sizes in self._sizes)
        return all(self.table.design.cases @ own >= least for own, least in zip(self.inside, needed, strict=True))

    def lacking(self, place: int) -> Fraction:
        """The share of the strata in which a side has no case."""
        other = self._sizes[1 - place]
        return Fraction(total(other[self._sizes[place] == 0]), total(other) + total(self._sizes[place]) or 1)

    def estimand(self, sign: int) -> Estimand:
        """For one end of the claim, at which a side takes an end of its range in the strata that it lacks."""
        statement, plain = self.statement, estimand_of(self.statement, self.plain)
        coefficients = [self._coefficients(place) for place in (0, 1)]
        factor = float(statement.times) if statement.contrast is Contrast.DIFFERENCE else 0.0
        if factor:  # Each side takes all that its own cases add to the difference, so that no gap matters to both.
            both = coefficients[0] - factor * coefficients[1]
            coefficients = [both * self.inside[0], both * self.inside[1] / -factor]
        signs = [sign * direction for direction in plain.directions or (1, -1)]
        sides: list[Side] = []
        sides += (
            StandardisedSide(self, plain.sides, place, coefficients[place], signs, factor, sides) for place in (0, 1)
        )
        lowered = self.plain._replace(quantity=sides[0].ratio, versus=sides[1].ratio)

        def changed(plain: LinearStatement) -> Estimand:
            return Standardisation(statement, self.table, plain, flexible=self.is_flexible).estimand(sign)

        return type(plain)(statement, lowered, sides, lambda change: changed(self.plain.with_sides(change)))

    def exact_coefficients(self, place: int) -> tuple[Exact, int] | None:
        """Each report's c times the side's weight, over a common denominator. None with numbers or many strata."""
        if self._x.shape[1] or self._strata > _MOST_EXACT_STRATA:
            return None
        own, both = self._sizes[place].tolist(), plus(*self._sizes).tolist()
        numerators, unit = over_common(
            Fraction(all_ * sum(own), (size * sum(both)) or 1) for size, all_ in zip(own, both, strict=True)
        )
        return times(numerators[self._stratum], self.inside[place]), unit

    def _coefficients(self, place: int) -> Floats:
        """share / weight of the report's group, plus d' (X'WX)^-1 x, where d leads from the side's means to all's."""
        weight = float_sums(self.weight * self.inside[place], self._stratum)
        own_means = self._x_means[place * self._strata :][: self._strata]
        distance = (self._share * (weight > 0)) @ (
            stratum_means(self._x, self._stratum, self.weight, self._strata) - own_means
        )
        axes = self._whitening[place]
        through_slopes = self._sharing[place] * (self._centred @ (axes @ (distance @ axes)))
        if np.abs((self.weight * through_slopes) @ self._centred - distance).max(initial=0) > 1e-6:
            raise UndecidedError(
                "a number under `standardise` does not vary within the sides, so it cannot be held equal"
            )
        return np.asarray(self.inside[place] * quotients(self._share, weight)[self._stratum] + through_slopes)

    def fitted(self, outcome: Floats) -> tuple[list[Floats], Floats]:
        """Each report's fitted outcome on either side, NaN in a stratum that the side lacks, and a case's leverage."""
        sizes = float_sums(self.weight, self._group, 2 * self._strata)
        means = np.where(sizes > 0, stratum_means(outcome[:, None], self._group, self.weight, len(sizes))[:, 0], np.nan)
        fitted, leverage = [], quotients(np.ones(len(outcome)), sizes[self._group])
        for place, (axes, sharing) in enumerate(zip(self._whitening, self._sharing, strict=True)):
            scores, group = self._centred @ axes, self._stratum + place * self._strata
            fitted.append(
                means[group] + (self._x - self._x_means[group]) @ (axes @ (self.weight * sharing * outcome @ scores))
            )
            leverage += self.inside[place] * (scores**2).sum(axis=1)
        return fitted, leverage * self.table.design.typical_weight


class StandardisedSide(Side):
    """`signs` are the ends that the sides take in a stratum they lack. `factor` is the difference's `times`, or 0."""

    def __init__(
        self,
        model: Standardisation,
        plain: Sequence[Side],
        place: int,
        coefficients: Floats,
        signs: Sequence[int],
        factor: float,
        both: Sequence[Side],
    ) -> None:
        self._model, self._plain, self._both = model, plain, both
        self._place, self._signs, self._factor = place, signs, factor
        ratio, report = plain[place].ratio, model.table.cell_report
        self._is_used = model.inside[place] | (coefficients != 0)
        self._factors = coefficients * (model.weight @ self._is_used)
        """Each report's coefficient over the mean one."""
        exact = model.exact_coefficients(place)
        whole, unit = exact or (np.round(self._factors * _UNIT).astype(np.int64), _UNIT)
        self.exact, self.is_determined = exact is not None, not model.lacking(place)

        # Both sides' values, over one denominator. A stratum that the side lacks adds a constant.
        scales = [int(side.ratio.denominator[ANY_TASK].max()) or 1 for side in plain]
        values = plus(
            *(times(side.ratio.numerator[ANY_TASK], scale) for side, scale in zip(plain, scales[::-1], strict=True))
        )
        added = model.lacking(place) * (ratio.most if signs[place] > 0 else ratio.least)
        size = times(indicator(self._is_used[report]), math.prod(scales) * unit)
        numerator = plus(times(times(values, whole[report]), added.denominator), times(size, added.numerator))
        overhang = Fraction(-float(model.weight @ np.minimum(coefficients, 0))) * (ratio.most - ratio.least)
        lowered = LinearRatio(
            {ANY_TASK: numerator},
            {ANY_TASK: times(size, added.denominator)},
            ratio.least - overhang,
            ratio.most + overhang,
        )
        super().__init__(plain[place].quantity, lowered)

    @property
    def is_share(self) -> bool:
        return False

    def limit(self, completions: "Completions", sign: int, tail: float) -> "Limit":
        """A case moves the side by c times its residual, and by its fitted value through the shares of the strata."""
        from safeprob_cli.claims.intervals.completions import Gradient
        from safeprob_cli.claims.intervals.limit import Limit
        from safeprob_cli.claims.intervals.methods import LINEARISED, mean_limit

        model, gaps, place = self._model, completions.gaps, self._place
        ends = [as_float(side.end(own)) for side, own in zip(self._plain, self._signs, strict=True)]
        if any(model.lacking(own) and math.isinf(ends[own]) for own in (0, 1)):
            return Limit(self.end(sign), LINEARISED)
        own, other = (completions.average(self._both[side]).numerator for side in (place, 1 - place))
        optimum = completions.best(sign * (own - 1e-6 * other))
        size = float(model.weight @ self._is_used)
        outcome = np.add(*(completions.average(side).numerator for side in self._plain))
        by_report = gaps.by_report(outcome, optimum.completion)
        fitted, leverage = model.fitted(by_report)
        fitted = [np.where(np.isnan(values), end, values) for values, end in zip(fitted, ends, strict=True)]

        # A case that is alone in its group has no residual, so its distance from the side's mean stands in.
        centre = np.where(model.inside[1], fitted[1], fitted[0])
        is_alone = leverage > 0.99
        centre = np.where(is_alone, (model.weight * self._is_used) @ by_report / size, centre)
        factors = self._factors / np.sqrt(np.where(is_alone, 1, 1 - leverage))
        effect = (
            (fitted[0] - self._factor * fitted[1]) / (-self._factor if place else 1) if self._factor else fitted[place]
        )
        effect = np.where(model.weight > 0, effect, 0)
        through_shares = (effect - model.weight @ effect / model.weight.sum()) * size / model.weight.sum()
        through_shares *= model.inside[place] if self._factor else model.weight > 0

        slot = model.table.cell_report[gaps.slot_cell]
        centre = np.where(self._is_used, centre, 0)
        gain = sign * (factors[slot] * (outcome - centre[slot]) + through_shares[slot])
        gain -= self._is_used[slot] * gaps.weighted_sum(gain, optimum.completion) / size
        outward, plain = (sign * self._factors)[self._factors != 0], self._plain[place]
        worst = np.where(outward > 0, as_float(plain.end(1)), as_float(plain.end(-1)))
        reach = float((outward * (worst - centre[self._factors != 0])).max())
        bound = completions.linearise(Gradient(gain, sign * factors[slot], reach), optimum)
        bound = bound._replace(sign=sign, is_plain=False).rescaled(
            gaps.weighted_sum(own, optimum.completion) / size, 1 / size
        )
        return mean_limit(bound, tail, light_tails=completions.light_tails)
