"""Looks for a small population that meets the assumptions, and in which complete cases are wrong.

It takes two kinds of case that differ in the outcome and in a cause of some gap, and lets that gap strike half of one
kind. The gaps on the way from there to the claim copy it, and no other gap occurs, so the graph is met by construction.
All else is checked in exact arithmetic: a bad draw costs time and never gives a wrong verdict.
"""

import contextlib
import itertools
import math
import random
from collections.abc import Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.claims.complete_cases.gaps import GapModel, Selection
from safeprob_cli.claims.complete_cases.grid import ValueGrid, touching
from safeprob_cli.claims.complete_cases.populations import Population, ValueAssumptions, value_in, whole_numbers
from safeprob_cli.claims.complete_cases.proof import outcome_variables
from safeprob_cli.claims.complete_cases.result import CompleteCasesCounterexample, OpenPath, PopulationRow
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.complete_cases import MAX_PATHS_TRIED, MAX_POPULATIONS_DRAWN
from safeprob_cli.model.events import AnyVariable, Missing, Reported, variables_of
from safeprob_cli.model.lowering import lower_statement
from safeprob_cli.model.problem import ANY_TASK, LinearRatio
from safeprob_cli.model.quantities.quantile import Quantile
from safeprob_cli.model.statements import Contrast, Statement
from safeprob_cli.numerics.ratios import Mask, times

_HALF = Fraction(1, 2)
_PLAIN_DRAWS = 8
"""So many come first that keep the population easy to tell: even masses, and kinds that differ in little."""
_MASSES = (1, 1, 2, 3, 9, 19, 99)


class _Path(NamedTuple):
    causes: tuple[AnyVariable, ...]
    gaps: tuple[AnyVariable, ...]
    """The first depends on the causes, and each of the others on the one before it."""
    unlisted: bool = False


def find_counterexample(
    model: GapModel, statement: Statement, selection: Selection
) -> CompleteCasesCounterexample | None:
    """None if none was found. Raises UndecidedError for a spec whose assumptions the search cannot meet."""
    spec = model.spec
    if not (spec.named or spec.data_alone):
        raise UndecidedError("the marginal is not free")
    if any(own.by or own.mentions(Missing, Reported) for own in spec.assumptions):
        raise UndecidedError("an entry of `assume` speaks of gaps or groups")
    if spec.bias is not None and (spec.bias == 1 or selection.inferred):
        raise UndecidedError("`bias` does not say what the gaps depend on")

    for path in itertools.islice(_paths(model, statement, selection), MAX_PATHS_TRIED):
        found = _PathSearch(model, statement, selection, path).run()
        if found is None and model.in_independences:
            with contextlib.suppress(UndecidedError):
                found = _PathSearch(model, statement, selection, path, with_all=True).run()
        if found is not None:
            return found
    return None


def _paths(model: GapModel, statement: Statement, selection: Selection) -> Iterator[_Path]:
    """The likeliest to show an error come first: from the outcome, then from what the claim does not mention."""
    outcome = outcome_variables(statement)
    given = [variable for side in statement.sides for variable in variables_of(side)]
    paths = []
    for chain in model.chains(selection.gaps):
        causes = model.causes(chain[0])
        if causes is None:
            paths.append(_Path(tuple(outcome), chain, unlisted=True))
            continue
        # An odds ratio goes wrong only if a gap depends on the event and the side together.
        beside = []
        if statement.contrast is Contrast.ODDS_RATIO:
            beside = touching(causes.values, statement.variables)
        paths += [_Path(tuple(dict.fromkeys([cause, *beside])), chain) for cause in causes.values]

    def unlikeliness(path: _Path) -> tuple[bool, ...]:
        cause = path.causes[0] if path.causes else None
        return cause not in outcome, cause in given, cause in model.in_independences, path.unlisted

    yield from dict.fromkeys(sorted(paths, key=unlikeliness))
    for variable in selection.inferred:
        yield _Path((), ())
        yield from (_Path((), (gap,)) for gap in model.telling_columns(variable) if model.can_be_missing(gap))


class _PathSearch:
    """The draws along one path."""

    def __init__(
        self, model: GapModel, statement: Statement, selection: Selection, path: _Path, *, with_all: bool = False
    ) -> None:
        self.model, self.statement, self.selection, self.path = model, statement, selection, path
        self.grid = self._grid(with_all)
        self.lowered = lower_statement(statement, self.grid.points)
        self.assumed = ValueAssumptions(self.grid, model.named.independences, model.spec.assumptions)
        self.draw = random.Random(0)
        self.attempt = 0

    def _grid(self, with_all: bool) -> ValueGrid:
        """Each variable of an independence is wholly on the grid, or else wholly constant.

        `with_all` puts all of them on it, and keeps the cases that are not given, which may be needed to balance them.
        """
        model, statement = self.model, self.statement
        whole = [column for own in self.selection.inferred for column in (own, *model.telling_columns(own))]
        whole += [variable for own in model.spec.assumptions for variable in own.variables]
        if with_all:
            whole += [*model.in_independences, *statement.variables]
        variables = [*statement.variables, *self.path.causes, *whole]
        for _ in model.in_independences:  # Each round may draw in one more of them.
            whole += touching(model.in_independences, variables)
            variables = list(dict.fromkeys([*variables, *whole]))
        events = [event for own in (statement, *model.spec.assumptions) for event in own.events]
        return ValueGrid(variables, events, statement.sides, whole)

    def run(self) -> CompleteCasesCounterexample | None:
        if not all(self._inside(side).any() for side in self.lowered.averages):
            return None
        for attempt in range(MAX_POPULATIONS_DRAWN):
            self.attempt = attempt
            struck, population = self._seed()
            member = self.assumed.member_near(population, self.draw)
            found = member and self._with_gaps(member, struck)
            if found:
                return found
        return None

    def _inside(self, side: LinearRatio) -> Mask:
        return np.asarray((side.denominator[ANY_TASK] > 0) & self.assumed.possible)

    def _pick(self, among: Mask, near: int | None = None) -> int:
        """One of these points. The plain draws take one that differs from `near` in the fewest variables."""
        points = np.flatnonzero(among)
        if near is not None and self.attempt < _PLAIN_DRAWS:
            codes = map(self.grid.codes, self.grid.declared)
            distance = np.sum([own[points] != own[near] for own in codes], axis=0)
            points = points[distance == distance.min()]
        return int(points.item(self.draw.randrange(len(points)) if self.attempt else 0))

    def _unlike(self, point: int, side: LinearRatio) -> Mask:
        """The points of the side at which the quantity has another value."""
        top, bottom = side.numerator[ANY_TASK], side.denominator[ANY_TASK]
        return np.asarray(self._inside(side) & (times(top, bottom.item(point)) != times(bottom, top.item(point))))

    def _seed(self) -> tuple[int, Population]:
        """The kind of case that the gap strikes, and a population with it, its opposite, and some on the other side."""
        sides = self.lowered.averages
        side, *others = reversed(sides) if self.attempt % 2 else sides
        struck = self._pick(self._inside(side))
        unlike = self._unlike(struck, side)
        spared = unlike & ~self.grid.agrees_with(struck, self.path.causes)
        opposites = spared if spared.any() else unlike
        points = [struck]
        if opposites.any():
            points.append(self._pick(opposites, struck))
        for other in others:
            points.append(self._pick(self._inside(other), struck))
            unlike = self._unlike(points[-1], other)
            if self.statement.contrast is not Contrast.DIFFERENCE and unlike.any():
                points.append(self._pick(unlike, points[-1]))
        if self.attempt >= _PLAIN_DRAWS:
            points += [self._pick(self.assumed.possible) for _ in range(self.draw.randrange(3))]

        choices = _MASSES if self.attempt >= _PLAIN_DRAWS else _MASSES[: 1 + self.attempt // 2]
        masses = [Fraction(self.draw.choice(choices)) for _ in points]
        if isinstance(self.statement.quantity, Quantile) and 0 < self.statement.quantity.level < 1:
            level = self.statement.quantity.level
            masses[:2] = [level, 1 - level][: len(masses)]  # The slightest loss of the lower value then moves it.
        return struck, dict(zip(points, masses, strict=True))

    def _with_gaps(self, population: Population, struck: int) -> CompleteCasesCounterexample | None:
        """The population once the gap has struck, if its complete cases give another value."""
        is_struck = self.grid.agrees_with(struck, self.grid.declared if self.path.unlisted else self.path.causes)
        masses: dict[tuple[int, tuple[AnyVariable, ...]], Fraction] = {}
        for point, mass in population.items():
            chance = self._chance_of_gap(is_struck[point])
            masses[point, ()] = mass * (1 - chance)
            if chance:
                masses[point, self.path.gaps] = mass * chance
        complete: dict[int, Fraction] = dict.fromkeys(population, Fraction(0))
        for (point, gaps), mass in masses.items():
            if self._is_complete(point, gaps):
                complete[point] += mass

        true, naive = (value_in(own, self.statement, self.lowered) for own in (population, complete))
        if true is None or naive is None or true == naive or math.inf in (abs(true), abs(naive)):
            return None
        rows = [
            PopulationRow(self._values(point), _names(gaps), cases)
            for (point, gaps), cases in zip(masses, whole_numbers(masses.values()), strict=True)
        ]
        path = OpenPath(_names(self.path.causes), _names(self.path.gaps), self.path.unlisted)
        return CompleteCasesCounterexample(tuple(rows), true, naive, path)

    def _chance_of_gap(self, is_struck: bool) -> Fraction:
        """Under `bias`, the odds of the struck cases are at most that many times those of the others."""
        bias = self.model.spec.bias
        if not self.path.gaps:
            return Fraction(0)
        if bias is None:
            return _HALF if is_struck else Fraction(0)
        odds = min(bias, Fraction(2))
        return odds / (1 + odds) if is_struck else _HALF

    def _is_complete(self, point: int, gaps: tuple[AnyVariable, ...]) -> bool:
        """Whether the columns that are left settle every variable of the claim."""
        for variable in self.selection.inferred:
            seen = [column for column in self.model.telling_columns(variable) if column not in gaps]
            if not self.grid.agrees_with(point, [variable])[self.grid.agrees_with(point, seen)].all():
                return False
        return not any(gap in self.selection.required for gap in gaps)

    def _values(self, point: int) -> tuple[tuple[str, str], ...]:
        return tuple((variable.name, self.grid.label(variable, point)) for variable in self.grid.declared)


def _names(variables: tuple[AnyVariable, ...]) -> tuple[str, ...]:
    return tuple(variable.name for variable in variables)
