"""The ten criteria for choosing one action, before any report and given each."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from safeprob_cli.commands.decide.beliefs import belief
from safeprob_cli.commands.decide.listed import Listed, Prospects
from safeprob_cli.credal.rules.conditionals import Boxes, Search, boxes, search_box, search_cells
from safeprob_cli.credal.rules.dominance import Dominance, Estimate
from safeprob_cli.credal.solver import SLACK
from safeprob_cli.errors import UndecidedError
from safeprob_cli.numerics.indexing import distinct, pairs, starts_of
from safeprob_cli.numerics.ratios import Exact, Indices, Ratios, total

CRITERIA = (
    "maximin", "maximax", "hurwicz", "minimax_regret", "expected",
    "gamma_maximin", "gamma_maximax", "interval_dominance", "maximal", "e_admissible",
)  # fmt: skip


class Standing(NamedTuple):
    """Figures are losses, one for each action."""

    choices: dict[str, list[int]]
    """By criterion; an undecided one is left out. `expected` chooses nothing where there are no expectations."""
    lower: list[Fraction] | None = None
    upper: list[Fraction] | None = None
    expected: list[Fraction] | None = None
    expected_exact: bool = True
    reason: str | None = None


Expected = tuple[Estimate, bool] | None
"""Each action's expected loss under the reference, and whether these are exact."""


def _unbeaten(own: Estimate, rival: Estimate) -> list[int]:
    """The actions whose `own` figure is at most every `rival` figure, where each may be off by its margin."""
    least = min(value + margin if margin else value for value, margin in zip(*rival, strict=True))
    ends = (value - margin if margin else value for value, margin in zip(*own, strict=True))
    return [action for action, end in enumerate(ends) if end <= least]


def _without_probabilities(losses: Exact, optimism: Fraction) -> dict[str, list[int]]:
    worst, best = losses.max(axis=1), losses.min(axis=1)
    figures = {
        "maximin": worst,
        "maximax": best,
        "hurwicz": best * optimism.numerator + worst * (optimism.denominator - optimism.numerator),
        "minimax_regret": (losses - losses.min(axis=0)).max(axis=1),
    }
    return {name: np.flatnonzero(figure == figure.min()).tolist() for name, figure in figures.items()}


class Criteria:
    def __init__(self, listed: Listed, optimism: Fraction) -> None:
        self.listed, self.optimism, self.solver = listed, optimism, listed.solver
        self.credal, self.reports = listed.solver.credal, listed.solver.problem.reports

    @cached_property
    def boxes(self) -> Boxes | None:
        return boxes(self.solver.family, self.credal, self.listed.state)

    def before(self) -> Standing:
        state = self.listed.state
        search = search_cells(self.credal, state, state >= 0)
        return self._with_expected(self._standing(distinct(state)[0], lambda: search, self._spender()), self._prior)

    def given(self, reports: Sequence[int]) -> list[Standing]:
        """For reports that can occur. They share one work limit, and those with the same box are worked out once."""
        entries, state, cell_report = self.boxes, self.listed.state, self.reports.cell_report
        entry_report, entry_state = pairs(cell_report, state)[:2] if entries is None else entries[:2]
        starts = starts_of(entry_report, len(self.reports.labels)).tolist()
        spend, known, found = self._spender(), dict[object, Standing](), []

        shapes = [] if entries is None else entries.shapes()

        def search(report: int, own: slice) -> Search:
            if own.stop - own.start == 1:
                return lambda gains: 0 * gains + 1
            if entries is None:
                return search_cells(self.credal, state, cell_report == report)
            return partial(search_box, entries.low[own], entries.high[own], entries.free[own])

        for report in reports:
            own = slice(starts[report], starts[report + 1])
            key: object = report
            if own.stop - own.start == 1:
                key = (entry_state.item(own.start),)
            elif entries is not None:
                key = shapes[report]
            if key not in known:
                known[key] = self._standing(entry_state[own], partial(search, report, own), spend)
            found.append(self._with_expected(known[key], partial(self._posterior, report)))
        return found

    def _spender(self) -> Callable[[int], None]:
        check = self.credal.budget()

        def spend(work: int) -> None:
            self.credal.work += work
            check()

        return spend

    def _standing(self, states: Indices, search: Callable[[], Search], spend: Callable[[int], None]) -> Standing:
        """Actions that lose alike at these states, as all wrong guesses do, are worked out once."""
        rows: dict[tuple[int, ...], int] = {}
        kinds = [rows.setdefault(tuple(row), len(rows)) for row in self.listed.losses[:, states].tolist()]
        losses, scale = np.array(list(rows), dtype=object), self.listed.actions.scale
        choices, found = _without_probabilities(losses, self.optimism), Standing({})
        try:
            spend(0)
            dominance = Dominance(losses, SLACK * (not self.credal.exact), search(), spend)
            lower, upper = dominance.ends(-1), dominance.ends(1)
            low, high = ([end / scale for end in ends.values] for ends in (lower, upper))
            found = found._replace(lower=[low[kind] for kind in kinds], upper=[high[kind] for kind in kinds])
            choices["gamma_maximin"] = _unbeaten(upper, upper)
            choices["gamma_maximax"] = _unbeaten(lower, lower)
            choices["interval_dominance"] = _unbeaten(lower, upper)
            choices["maximal"] = list(filter(dominance.is_maximal, choices["interval_dominance"]))
            choices["e_admissible"] = list(filter(dominance.is_e_admissible, choices["maximal"]))
        except UndecidedError as error:
            found = found._replace(reason=str(error))
        for name, chosen in zip(choices, map(set, choices.values()), strict=True):
            found.choices[name] = [action for action, kind in enumerate(kinds) if kind in chosen]
        return found

    def _with_expected(self, standing: Standing, reference: Callable[[], Expected]) -> Standing:
        """Where all members agree on every action's expectation, the reference has nothing to add."""
        if standing.lower is not None and standing.lower == standing.upper:
            values, exact, best = standing.lower, self.credal.exact, standing.choices["gamma_maximin"]
        else:
            try:
                found = reference()
            except UndecidedError as error:
                return standing._replace(reason=standing.reason or str(error))
            if found is None:
                return standing._replace(choices=standing.choices | {"expected": []})
            values, exact, best = found[0].values, found[1], _unbeaten(found[0], found[0])
        return standing._replace(choices=standing.choices | {"expected": best}, expected=values, expected_exact=exact)

    def _prospects(self, update: int) -> tuple[Prospects, bool]:
        """Under one of the two updates that every problem begins with: naive, then marginal."""

        def compute() -> tuple[Prospects, bool]:
            said = belief(self.solver, self.solver.problem.updates[update], self.listed.task)
            return self.listed.prospects(said), said.exact

        return self.solver.remember(("prospects", self.listed, update), compute)

    def _values(self, prospects: Prospects, case: int) -> Estimate:
        size = prospects.size[case] * self.listed.actions.scale
        margins = [apart and SLACK * apart / size for apart in prospects.apart[:, case].tolist()]
        return Estimate([Fraction(loss, size) for loss in prospects.losses[:, case]], margins)

    def _posterior(self, report: int) -> Expected:
        prospects, exact = self._prospects(0)
        case = prospects.case.item(report)
        return (self._values(prospects, case), exact) if prospects.predicts[case] else None

    def _prior(self) -> Expected:
        """A loss that depends on the message also needs its chances, which only data or the outcome itself give."""
        if not self.listed.message.any():
            prospects, exact = self._prospects(1)
            return self._values(prospects, 0), exact
        observed, reference = self.solver.problem.observed, self.solver.family.reference
        if np.bincount(self.reports.cell_outcome).max() == 1:
            weights = reference.weights[self.reports.cell_outcome]
            mass = Ratios(weights, total(weights) * self.listed.actions.scale)
            values = [mass.dot(row[self.listed.state]) for row in self.listed.losses]
            apart = abs(self.listed.losses - self.listed.losses[values.index(min(values))]) * (not reference.exact)
            return Estimate(values, [SLACK * mass.dot(row[self.listed.state]) for row in apart]), reference.exact
        if observed is None:
            return None
        prospects, exact = self._prospects(0)
        if not prospects.predicts[prospects.case[observed.counts > 0]].all():
            return None
        shares = Ratios(observed.counts, prospects.size[prospects.case] * total(observed.counts))
        values, distances = (
            [shares.dot(row[prospects.case]) / self.listed.actions.scale for row in table]
            for table in (prospects.losses, prospects.apart)
        )
        return Estimate(values, [SLACK * distance for distance in distances]), exact
