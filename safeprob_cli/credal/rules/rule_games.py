"""Exact linear programs about rules, which choose an action for each report against a member of the credal set."""

from collections.abc import Collection, Iterator, Mapping
from fractions import Fraction
from functools import cached_property

import numpy as np

from safeprob_cli.credal.rules.conditionals import Boxes
from safeprob_cli.errors import UndecidedError
from safeprob_cli.numerics.indexing import starts_of
from safeprob_cli.numerics.lp.polytope import Polytope, Rational, Row, cone_of
from safeprob_cli.numerics.lp.program import InfeasibleError, LinearProgram, Optimum
from safeprob_cli.numerics.ratios import Exact, Indices, Mask, total

MAX_SIZE = 40_000
"""The rows and columns of one linear program."""
MAX_TERMS = 1_000_000
MAX_MATCHED = 3000
"""The probabilities of a forecast that one program must match, which makes it far harder than its size."""
CONE_OPERATIONS, CONE_OPERATIONS_A_TERM = 10**7, 40
"""For one program over the cone, of which a decision asks several. Where floats can guide it, it takes a small part of
this. Where skew defeats them, exact pivots could take a minute each time."""

Mixtures = dict[int, dict[int, Fraction]]
"""For each report, the positive chances of actions or values."""


def check_size(size: int, terms: int = 0) -> None:
    if size > MAX_SIZE or terms > MAX_TERMS:
        limit = f"{MAX_SIZE:,} rows and columns" if size > MAX_SIZE else f"{MAX_TERMS:,} terms"
        raise UndecidedError(f"this needs a linear program of more than {limit}, the limit")


def _maximize(columns: int, rows: list[Row], objective: Mapping[int, Rational], *, on_cone: bool = True) -> Optimum:
    check_size(columns + len(rows))
    operations = CONE_OPERATIONS + CONE_OPERATIONS_A_TERM * sum(len(row.terms) for row in rows)
    return LinearProgram(Polytope(columns, rows)).maximize(objective, operations if on_cone else None)


def spread_polytope(entries: Boxes, counts: Exact) -> Polytope:
    """The entries' masses where each report spreads its own count: far fewer columns than there are cells."""
    count, whole = len(entries.report), total(counts)
    check_size(count)
    rows, columns = [], count
    for own in np.split(np.arange(count), np.flatnonzero(np.diff(entries.report)) + 1):
        share = Fraction(counts.item(entries.report[own[0]]), whole)
        rows.append(Row(dict.fromkeys(own.tolist(), 1), share, share))
        if len(own) > 1 and (unit := entries.high[own].sum()):
            for entry in own[entries.high[own] > 0].tolist():
                rows.append(Row({entry: 1, columns: -Fraction(entries.low[entry], unit)}, 0, None))
                if not entries.free[entry]:
                    rows.append(Row({entry: 1, columns: -Fraction(entries.high[entry], unit)}, None, 0))
            columns += 1
    return Polytope(columns, rows)


class Game:
    """A polytope whose first columns each have a report and a state. Only reports that `occur` take part."""

    def __init__(self, polytope: Polytope, report: Indices, state: Indices, occurs: Mask) -> None:
        self.polytope, self.state = polytope, state
        starts = starts_of(report, len(occurs)).tolist()
        self.columns = {own: range(starts[own], starts[own + 1]) for own in np.flatnonzero(occurs).tolist()}
        self.scale = polytope.columns
        """The column that the cone adds."""

    @cached_property
    def cone(self) -> list[Row]:
        return cone_of(self.polytope)

    @cached_property
    def _inner(self) -> dict[int, Fraction] | UndecidedError:
        """A limit is remembered too, as every rule's admissibility would run into it again."""
        try:
            return self._find_inner()
        except UndecidedError as error:
            return error

    def _find_inner(self) -> dict[int, Fraction]:
        """A point in the cone's relative interior: at least 1 in every column and slack that can be positive."""
        first = count = self.scale + 1
        count += self.scale
        rows = []
        for terms, low, high in self.cone:
            doubled = {**terms, **{first + j: c for j, c in terms.items() if j != self.scale}}
            if low != high:
                doubled[count], count = 1 if low is None else -1, count + 1
            rows.append(Row(doubled, low, high))
        capped = range(first, count)
        point = _maximize(count, rows + [Row({j: 1}, None, 1) for j in capped], dict.fromkeys(capped, 1)).point
        return {j: point.get(j, Fraction(0)) + point.get(first + j, 0) for j in range(self.scale)}

    def _terms(self, report: int, values: Exact) -> dict[int, Rational]:
        columns = self.columns[report]
        own = values[self.state[columns.start : columns.stop]].tolist()
        return {j: value for j, value in zip(columns, own, strict=True) if value}

    def _inner_value(self, terms: Mapping[int, Rational]) -> Fraction:
        if isinstance(inner := self._inner, UndecidedError):
            raise inner
        return sum((inner[j] * c for j, c in terms.items()), Fraction(0))

    def _check(self, losses: Exact) -> None:
        check_size(self.scale + len(losses) * len(self.columns), len(losses) * len(self.state))

    def minimax(self, losses: Exact) -> tuple[Fraction, Mixtures]:
        """The least worst-case loss, and a rule that attains it. Losses must be positive.

        The member maximises the sum of each report's least loss, and the rule is the multipliers (von Neumann 1928).
        """
        return self._bayes_risk(losses, list(self.polytope.rows), None)

    def admissible_minimax(self, losses: Exact, value: Fraction) -> Mixtures:
        """Of the rules that attain `value`, the best against the inner point. No rule dominates it."""
        return self._bayes_risk(losses, self.cone, value)[1]

    def _bayes_risk(self, losses: Exact, base: list[Row], price: Fraction | None) -> tuple[Fraction, Mixtures]:
        self._check(losses)
        rows, objective = [], dict[int, Rational]()
        for least, report in enumerate(self.columns, self.scale + 1):
            objective[least] = 1
            for row in losses:
                terms = self._terms(report, -row)
                rows.append(Row(terms | {least: 1}, None, 0 if price is None else -self._inner_value(terms)))
        columns = self.scale + 1 + len(objective)
        optimum = _maximize(columns, rows + base, objective | {self.scale: -(price or 0)}, on_cone=price is not None)
        reports, rule = list(self.columns), Mixtures()
        for index, weight in sorted(optimum.duals.items()):
            if index < len(rows) and weight:
                rule.setdefault(reports[index // len(losses)], {})[index % len(losses)] = weight
        return optimum.value, {r: {a: w / sum(rule[r].values()) for a, w in rule[r].items()} for r in reports}

    def is_admissible(self, losses: Exact, rule: Mapping[int, Collection[int]]) -> bool:
        """On a polytope, a rule is admissible just if it is best against some member of the relative interior (Arrow,
        Barankin and Blackwell 1953). Those members are the multiples of the inner point plus a point of the cone."""
        self._check(losses)
        rows = []
        for report in self.columns:
            own = losses[next(iter(rule[report]))]
            for action, row in enumerate(losses):
                if terms := self._terms(report, row - own):
                    least = -self._inner_value(terms)
                    rows.append(Row(terms, least, least if action in rule[report] else None))
        try:
            _maximize(self.scale + 1, rows + self.cone, {})
        except InfeasibleError:
            return False
        return True

    def is_admissible_forecast(self, forecast: Mixtures, slack: Fraction, infinite: bool) -> bool:
        """The same for a strictly proper score of the state; `infinite` if a value with no chance costs infinitely.

        Where some member has the forecast as its conditionals, a rival must copy it on that member's reports. The
        others then form a smaller game. Where no member has, the minimax theorem gives a better forecast.
        """
        rest, base = set(self.columns), list[Row]()
        while rest:
            matched = self._matched(rest, base, forecast, slack)
            if not matched:
                return bool(base) and not self._occurring(rest, base, None, slack)
            rest -= matched
            for report in sorted(matched) if infinite else ():
                # A member that meets an infinite loss here cannot tell the forecast from its rivals.
                base += [Row({j: 1}, 0, 0) for j in self.columns[report] if self.state[j] not in forecast[report]]
        return True

    def _matched(self, reports: set[int], base: list[Row], forecast: Mixtures, slack: Fraction) -> set[int]:
        """A report whose forecast has a value that it rules out can only be matched by never being sent."""
        hopeful = set()
        for report in reports:
            values = set(self.state[self.columns[report]].tolist())
            if all(value in values or chance <= slack for value, chance in forecast[report].items()):
                hopeful.add(report)
        if sum(len(forecast[report]) for report in hopeful) > MAX_MATCHED:
            raise UndecidedError(f"this needs a linear program over more than {MAX_MATCHED:,} predictions, the limit")
        silenced = [Row(dict.fromkeys(self.columns[report], 1), 0, 0) for report in sorted(reports - hopeful)]
        return self._occurring(hopeful, base + silenced, forecast, slack) if hopeful else set()

    def _occurring(self, reports: set[int], base: list[Row], forecast: Mixtures | None, slack: Fraction) -> set[int]:
        """The reports that can occur while none of them departs from the forecast. A mass is the sum of two columns,
        one of them capped at 1."""
        capped = {report: self.scale + 1 + 2 * index for index, report in enumerate(sorted(reports))}
        rows = []
        for report, column in capped.items():
            rows += [Row({column: 1}, None, 1), _share(self.columns[report], column, Fraction(1), 0, 0)]
            rows += self._matching(report, column, forecast[report], slack) if forecast else ()
        point = _maximize(
            self.scale + 1 + 2 * len(capped), rows + self.cone + base, dict.fromkeys(capped.values(), 1)
        ).point
        return {report for report, column in capped.items() if column in point}

    def _matching(self, report: int, column: int, chances: dict[int, Fraction], slack: Fraction) -> Iterator[Row]:
        by_value: dict[int, list[int]] = {value: [] for value in chances}
        for j in self.columns[report]:
            by_value.setdefault(self.state.item(j), []).append(j)
        for value, columns in by_value.items():
            chance = chances.get(value, Fraction(0))
            yield _share(columns, column, chance + slack, None if slack else 0, 0)
            if 0 < slack < chance:
                yield _share(columns, column, chance - slack, 0, None)


def _share(columns: Collection[int], mass: int, share: Fraction, low: int | None, high: int | None) -> Row:
    """The sum of some columns, less a share of the mass that is held in two columns from `mass`."""
    terms: dict[int, Rational] = dict.fromkeys(columns, 1)
    return Row(terms | dict.fromkeys((mass, mass + 1) if share else (), -share), low, high)
