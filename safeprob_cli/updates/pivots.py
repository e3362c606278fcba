"""Pivotal safety, after Grünwald, "Safe probability" (2018).

Each prediction ranks the task's values by their chances. The forecast is pivotal if all predictions give the ranks
the same chances, and ties can be broken so that the rank of what happens has those chances under every member. The
reports of one group break ties alike.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction

import numpy as np

from safeprob_cli.credal.engines.protocol import Member
from safeprob_cli.credal.solver import SLACK
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.updates import MAX_TIE_BREAKING_STEPS, MAX_TIED_PREDICTIONS
from safeprob_cli.numerics.indexing import distinct, find_pairs, float_sums, marks, starts_run
from safeprob_cli.numerics.ratios import Floats, Indices, Mask
from safeprob_cli.updates.averages import AverageCheck, ForecastErrors, all_hold, indicator_error
from safeprob_cli.updates.forecast import Forecast

_FLOAT_MARGIN = 1e-9
"""The search gives a ranking up only if floats say that it misses by this much more than the tolerance."""
_TOO_MANY_TIES = "there are too many ways to break the ties between equally likely values"


def are_rearrangements(forecast: Forecast, occurs: Mask) -> bool:
    """Whether the groups that can occur all predict the same chances, in some order."""
    if occurs.sum() == 1:
        return True
    squares = float_sums(forecast.probability.floats() ** 2, forecast.row_group, forecast.groups)[occurs]
    if np.ptp(squares) > 10 * SLACK:
        return False
    rows = _ranked_rows(forecast, occurs)
    sizes = np.bincount(forecast.row_group[rows], minlength=forecast.groups)[occurs]
    if np.ptp(sizes):
        return False
    levels = np.sort(_chance_levels(forecast)[rows].reshape(len(sizes), -1))
    return bool((levels == levels[0]).all())


def ranks_are_right(errors: ForecastErrors, occurs: Mask, safe: bool | None) -> bool | None:
    """For predictions that are rearrangements of one another. Raises UndecidedError if that takes too long."""
    forecast = errors.forecast
    if occurs.sum() == 1 and not safe:
        return safe  # However ties are broken, a rank is then a value.
    rows = _ranked_rows(forecast, occurs)
    cell_row = find_pairs(forecast.row_group, forecast.row_value, errors.cell_group, errors.cell_value)
    unranked = ~marks(rows, len(forecast.row_group) + 1)[cell_row]
    only_ranked_values = errors.check(indicator_error(unranked, Fraction(0))).holds
    if safe or only_ranked_values is False:
        return only_ranked_values  # Where each group's chances are right, so are those of any ranking.
    level = _chance_levels(forecast)
    ranking = rows[np.lexsort((level[rows], forecast.row_group[rows]))].reshape(int(occurs.sum()), -1)
    ties = np.split(ranking, np.flatnonzero(starts_run(level[ranking[0]]))[1:], axis=1)
    ties.sort(key=lambda tied: tied.shape[1])  # Those that need no search may refute it first.
    check_budget = errors.solver.credal.budget()
    ranks = all_hold(_TieBreaker(errors, cell_row, tied, check_budget).succeeds() for tied in ties)
    return all_hold([only_ranked_values, ranks])


def _ranked_rows(forecast: Forecast, occurs: Mask) -> Indices:
    """The rows of the groups that can occur, but for chances that are only an optimiser's rounding of 0."""
    kept = occurs[forecast.row_group]
    if not forecast.exact:
        kept &= _rounded_chances(forecast) > 0
    return np.flatnonzero(kept)


def _rounded_chances(forecast: Forecast) -> Indices:
    return np.rint(forecast.probability.floats() / float(SLACK) * 10).astype(np.int64)


def _chance_levels(forecast: Forecast) -> Indices:
    """A number for each row, which is the same just for equal chances."""
    if not forecast.exact:
        return _rounded_chances(forecast)
    lowest = forecast.probability.reduced()
    return distinct(lowest.num)[1] * len(lowest) + distinct(lowest.denominators())[1]


class _TieBreaker:
    """Orders each group's values of one chance, so that every rank has that chance under every member.

    `tied` has the forecast's rows: a line for each group, and a column for each rank. The search is guided by
    counterexamples. It backtracks to a ranking that fits the members met so far, tests that ranking exactly, and
    keeps the member that breaks it.
    """

    def __init__(
        self, errors: ForecastErrors, cell_row: Indices, tied: Indices, check_budget: Callable[[], None]
    ) -> None:
        self.errors, self.cell_row, self.tied, self.check_budget = errors, cell_row, tied, check_budget
        self.chance = errors.forecast.probability.at(tied.item(0))
        self.margin = float(errors.solver.limits(errors.exact)[1]) + _FLOAT_MARGIN
        self.masses: list[Floats] = []
        """Of the tied rows, under each member met so far."""
        self.tested: set[bytes] = set()
        self.steps = 0

    def succeeds(self) -> bool | None:
        order: Indices | None = np.tile(np.arange(self.tied.shape[1]), (len(self.tied), 1))
        while order is not None:
            holds, member = self._check(np.take_along_axis(self.tied, order, axis=1))
            if member is None or self.tied.shape[1] == 1:
                return holds
            self.masses.append(self._tied_masses(member))
            self.tested.add(order.tobytes())
            order = self._next_order()
        return False

    def _check(self, ranking: Indices) -> AverageCheck:
        verdict = AverageCheck(True)
        for rows in ranking.T:
            self.check_budget()
            hit = marks(rows, len(self.errors.forecast.row_group) + 1)[self.cell_row]
            found = self.errors.check(indicator_error(hit, self.chance))
            if found.holds is False:
                return found
            if found.holds is None:
                verdict = found
        return verdict

    def _tied_masses(self, member: Member) -> Floats:
        mass = member.asked(self.errors.solver.credal.key(self.errors.task))
        chances, predicted = (mass * (1 / mass.total())).floats(), self.cell_row >= 0
        return float_sums(chances[predicted], self.cell_row[predicted], len(self.errors.forecast.row_group))[self.tied]

    def _next_order(self) -> Indices | None:
        """An order that has not been tested, and that no member met so far rules out."""
        masses, chance = np.array(self.masses), float(self.chance)
        if self._rules_out_all(masses[-1]):
            return None
        if self.tied.size > MAX_TIED_PREDICTIONS:
            raise UndecidedError(_TOO_MANY_TIES)
        # A rank's chance is also the same under any two members, which often rules an order out after a few groups.
        weights = np.concatenate([masses, masses[1:] - masses[:-1]])
        targets = np.where(np.arange(len(weights)) < len(masses), chance, 0)
        for order in self._orders(weights, targets):
            if order.tobytes() not in self.tested:
                return order
        return None

    def _rules_out_all(self, masses: Floats) -> bool:
        """Whether the ranks' mean chance is off, or some value is too likely or too rare for any rank."""
        least, most, chance = masses.min(axis=1), masses.max(axis=1), float(self.chance)
        spread = (most - least).max()
        misses = abs(masses.mean(axis=1).sum() - chance), least.sum() + spread - chance, chance - most.sum() + spread
        return bool(max(misses) > self.margin)

    def _orders(self, weights: Floats, targets: Floats) -> Iterator[Indices]:
        """Those under which every rank's weights sum to the targets. `weights` is by target, group and value."""
        groups, ranks = self.tied.shape
        least, most = weights.min(axis=2), weights.max(axis=2)
        # What a rank must have gathered after each group, for the later groups to be able to make up the rest.
        floor = (targets - most.sum(axis=1))[:, None] + most.cumsum(axis=1) - 2 * self.margin
        ceiling = (targets - least.sum(axis=1))[:, None] + least.cumsum(axis=1) + 2 * self.margin
        order = np.tile(np.arange(ranks), (groups, 1))  # The first group's order only names the ranks.
        gathered = weights.copy()

        def place(position: int) -> Iterator[Indices]:
            group, rank = divmod(position, ranks)
            if group == groups:
                yield order.copy()
                return
            for value in sorted(set(range(ranks)) - set(order[group, :rank].tolist())):
                self.steps += 1
                if self.steps > MAX_TIE_BREAKING_STEPS:
                    raise UndecidedError(_TOO_MANY_TIES)
                total = gathered[:, group - 1, rank] + weights[:, group, value]
                if ((floor[:, group] <= total) & (total <= ceiling[:, group])).all():
                    order[group, rank], gathered[:, group, rank] = value, total
                    yield from place(position + 1)

        return place(ranks)
