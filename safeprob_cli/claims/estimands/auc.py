"""One side of an AUC, on cases whose scores are seen and whose labels may not be.

A case's *lead* is the weight of the cases that it outscores, less that of those which outscore it. With the weights P
and N of the positives and the negatives, AUC = 1/2 + (the positives' total lead) / 2PN. The leads do not depend on the
labels, so for each P the extreme turns the gaps with the greatest or the least leads positive: one sort and one scan.
A difference of two AUCs is the same with the difference of the leads, and without the 1/2.
"""

import weakref
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple, NoReturn

import numpy as np

from safeprob_cli.claims.bounds.closed_form import OpenReports
from safeprob_cli.claims.estimands.side import Expectation, Side, SideEnd
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.claims import ROUNDING
from safeprob_cli.limits.sampling import MAX_TIPPING_BIAS
from safeprob_cli.model.evaluation import leaves_open
from safeprob_cli.model.problem import ANY_TASK, Gains
from safeprob_cli.model.quantities.mean import Mean
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.indexing import distinct
from safeprob_cli.numerics.ratios import Exact, Floats, Indices, Ratios, as_float, quotients, sums, times, total

if TYPE_CHECKING:
    from safeprob_cli.claims.bounds.lowered import LoweredClaim
    from safeprob_cli.claims.cells.table import CellTable
    from safeprob_cli.claims.intervals.completions import Completions
    from safeprob_cli.claims.intervals.gaps import Gaps
    from safeprob_cli.claims.intervals.limit import Limit

DELONG = "DeLong's placements"
_FINE_ENOUGH = 4
"""A standard error that is so many times what one case can do is that of a nearly normal estimate."""
_NEEDS = "an AUC takes no assumption but `bias`, and needs each case's score and side to be seen"


class _Filling(NamedTuple):
    value: float
    completion: Floats
    """Each cell's share of its gap."""


def _undecided(*_: object, **__: object) -> NoReturn:
    raise UndecidedError(_NEEDS)


class AucSide(Side):
    """Its ratio is the share of the positives. It answers nothing until it is put on a table of counts."""

    is_linear = False
    extreme = profile_limit = _undecided
    _table: "CellTable | None" = None
    _claim: "LoweredClaim"

    def on(self, claim: "LoweredClaim", table: "CellTable") -> "AucSide":
        side = AucSide(self.quantity, self.ratio)
        side._table, side._claim = table, weakref.proxy(claim)  # A cycle would keep arrays as long as the file alive.
        return side

    @property
    def table(self) -> "CellTable":
        return self._table or _undecided()

    @cached_property
    def _weight(self) -> Exact:
        """Of each report among the side's cases."""
        table, inside = self.table, self.ratio.denominator[ANY_TASK]
        if table.open_reports(inside).any() or inside[leaves_open(self.quantity.measured, table.points)].any():
            _undecided()
        return times(table.weight, inside[table.starts_report])

    @cached_property
    def _ranks(self) -> list[Indices]:
        """For each score, the place of each report's value among the distinct ones."""
        table = self.table
        values = (Mean(score).values(table.points).numerator for score in self.quantity.measured)
        return [distinct(own[table.starts_report])[1] for own in values]

    def _leads(self, weight: Exact) -> Exact:
        """Of each report, over cases with these weights."""
        leads = []
        for rank in self._ranks:
            tied = sums(weight, rank, int(rank.max()) + 1)
            leads.append((2 * np.cumsum(tied) - tied - tied.sum())[rank])
        return np.asarray(leads[0] if len(leads) == 1 else leads[0] - leads[1])

    @cached_property
    def _lead(self) -> Exact:
        return self._leads(self._weight)

    @property
    def _by_chance(self) -> Fraction:
        """The value for scores that tell nothing."""
        return (self.ratio.least + self.ratio.most) / 2

    def deciding_numerators(self, expectation: Expectation) -> list[Gains]:
        lead = self._lead[self.table.cell_report]
        return [self.ratio.numerator, {ANY_TASK: times(self.ratio.numerator[ANY_TASK], lead)}]

    def value(self, expectation: Expectation) -> Number | None:
        positives, lead = map(expectation, self.deciding_numerators(expectation))
        return self._auc(lead, positives)

    def _auc(self, lead: Fraction, positives: Fraction) -> Fraction | None:
        pairs = positives * (total(self._weight) - positives)
        return self._by_chance + lead / (2 * pairs) if pairs else None

    @cached_property
    def _gaps(self) -> "Gaps":
        from safeprob_cli.claims.intervals.gaps import Gaps

        return Gaps(self._claim, self.table.varies(self.ratio.numerator[ANY_TASK]))

    @cached_property
    def _positive(self) -> Floats:
        """1 where a case is positive, as a function in the layout of `Gaps`."""
        return np.asarray(self.ratio.numerator[ANY_TASK][self._gaps.slot_cell], dtype=np.float64)

    @cached_property
    def _scan(self) -> tuple[Floats, Floats, Indices]:
        """Each report's weight and lead as shares of the whole weight, and the gaps from the least lead up."""
        weight, lead = (Ratios(own, total(self._weight)).floats() for own in (self._weight, self._lead))
        return weight, lead, np.argsort(lead[self._gaps.reports])

    def _filling(self, bias: float, sign: int, *, whole_cases: bool = False) -> _Filling | None:
        """The completion with the greatest (sign 1) or least (-1) value. None if one kind of case may be absent."""
        gaps, positive, (weight, lead, rising) = self._gaps, self._positive, self._scan
        fewest, most = (gaps.best_completion(end * positive, bias) for end in (-1, 1))
        low, high = (gaps.by_report(positive, completion) for completion in (fewest, most))
        if not weight @ low > 0 or not weight @ (1 - high) > 0:
            return None

        # The gaps turn positive one after another. Each step starts from these totals, and has room for so much.
        order = rising[::-sign]
        turning = gaps.reports[order]
        room, slope = np.append((weight * (high - low))[turning], 0), np.append(sign * lead[turning], 0)
        positives = weight @ low + np.cumsum(room) - room
        negatives = weight @ (1 - high) + np.cumsum(room[::-1])[::-1]
        gained = sign * (weight * low) @ lead + np.cumsum(room * slope) - room * slope

        # Within a step the value is (a + slope * P) / (P (1 - P)), which can peak inside it only if it is negative.
        at_none, at_all = (np.sqrt(np.maximum(-gained - slope * way, 0)) for way in (-positives, negatives))
        peak = np.clip(quotients(at_none, at_none + at_all) - positives, 0, room)
        tried = [np.zeros_like(room), peak]
        if whole_cases:
            case = 1 / total(self._weight)
            tried = [np.floor(peak / case) * case, np.minimum(np.ceil(peak / case) * case, room), tried[0]]
        taken = np.array(tried)
        values = (gained + slope * taken) / (2 * (positives + taken) * (negatives - taken))
        kind, step = np.unravel_index(values.argmax(), values.shape)
        turned = np.empty(len(order))
        turned[order] = np.where(np.arange(len(order)) == step, taken[kind, step] / (room[step] or 1), 0)
        turned[order[:step]] = 1
        completion = fewest + gaps.at_cells(turned) * (most - fewest)
        return _Filling(float(self._by_chance) + sign * values.item(kind, step), completion)

    def closed_extreme(self, reports: OpenReports, bias: Fraction, sign: int) -> SideEnd:
        """Exact where each case has a whole label. Weights and `bias` let a case be split, and give a rounded bound."""
        table, gaps = self.table, self._gaps
        is_counted = table.case_scale == 1 and np.array_equal(table.weight, table.cases)
        is_exact = not len(gaps.reports) or (is_counted and not gaps.is_bound.any())
        found = self._filling(min(as_float(bias), MAX_TIPPING_BIAS), sign, whole_cases=is_exact)
        if found is None:
            return SideEnd(self.end(sign), _undecided)
        if not is_exact:
            outer = found.value + sign * float(ROUNDING)
            return SideEnd(min(max(outer, float(self.ratio.least)), 1.0), _undecided)
        positive = times(self._weight, self.ratio.numerator[ANY_TASK][table.starts_report])
        positive[gaps.reports] = np.rint(gaps.weight * gaps.total(found.completion * gaps.in_gaps(self._positive)))
        value = self._auc(Fraction(total(times(positive, self._lead))), Fraction(total(positive)))
        return SideEnd(self.end(sign) if value is None else value, _undecided)

    def limit(self, completions: "Completions", sign: int, tail: float) -> "Limit":
        """The influence values are the placements of DeLong, DeLong and Clarke-Pearson (1988).

        Their variance fails near 1, where it vanishes. There the limit allows for one more case at the worst score.
        """
        from safeprob_cli.claims.intervals.completions import Gradient, Optimum, allowing_for_classes
        from safeprob_cli.claims.intervals.limit import Limit
        from safeprob_cli.claims.intervals.methods import mean_limit, student_limit

        found, gaps = self._filling(completions.bias, sign), self._gaps
        if found is None:
            return Limit(self.end(sign), DELONG)
        report = self.table.cell_report[gaps.slot_cell]
        inside = self.ratio.denominator[ANY_TASK][gaps.slot_cell].astype(np.float64)
        weight = gaps.design.weight * inside[: gaps.table.reports]
        positives = weight * gaps.by_report(self._positive, found.completion)
        negatives, excess = weight - positives, found.value - float(self._by_chance)
        if_positive = (self._leads(negatives) / (2 * negatives.sum()) - excess) / positives.sum()
        if_negative = (-self._leads(positives) / (2 * positives.sum()) - excess) / negatives.sum()
        gain = sign * inside * np.where(self._positive > 0, if_positive[report], if_negative[report])
        reach = abs(float(self.end(sign)) - found.value) / min(positives.sum(), negatives.sum())
        optimum = Optimum(gain, found.completion, np.zeros(0))
        bound = completions.linearise(Gradient(gain, inside, reach), optimum)._replace(value=found.value, sign=sign)
        limit = student_limit(bound, tail) if bound.is_plain else None
        if limit is None or limit.variance < (_FINE_ENOUGH * bound.extra_case) ** 2:
            limit = mean_limit(bound, tail, light_tails=False)
        limit = limit._replace(method=DELONG, is_student=False)
        return allowing_for_classes(limit, self, gaps, (if_positive - if_negative) * weight.sum(), tail)
