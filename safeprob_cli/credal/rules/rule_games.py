"""Exact linear programs about rules, which act or forecast for each report against a member of the credal set."""

from collections.abc import Collection, Iterator, Mapping
from fractions import Fraction

import numpy as np

from safeprob_cli.credal.rules.conditionals import ReportBoxes
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.decide import (
    MAX_CONE_OPERATIONS,
    MAX_CONE_OPERATIONS_A_TERM,
    MAX_MATCHED_PROBABILITIES,
    MAX_RULE_PROGRAM_SIZE,
    MAX_RULE_PROGRAM_TERMS,
)
from safeprob_cli.numerics.indexing import starts_of
from safeprob_cli.numerics.lp.polytope import Polytope, Rational, Row, cone_of
from safeprob_cli.numerics.lp.program import InfeasibleError, LinearProgram, Optimum
from safeprob_cli.numerics.ratios import Exact, Indices, Mask, over_common, total

Mixtures = dict[int, dict[int, Fraction]]
"""For each report, the positive chances of actions or values."""


def check_program_size(size: int = 0, terms: int = 0) -> None:
    """Raises UndecidedError for a program with too many rows and columns, or too many coefficients."""
    if size > MAX_RULE_PROGRAM_SIZE:
        limit = f"{MAX_RULE_PROGRAM_SIZE:,} rows and columns"
    elif terms > MAX_RULE_PROGRAM_TERMS:
        limit = f"{MAX_RULE_PROGRAM_TERMS:,} terms"
    else:
        return
    raise UndecidedError(f"this needs a linear program of more than {limit}, the limit")


def maximize_on_cone(columns: int, rows: list[Row], objective: Mapping[int, Rational]) -> Optimum:
    """Solve a program about admissibility, which has a smaller budget than other programs."""
    check_program_size(columns + len(rows))
    operations = MAX_CONE_OPERATIONS + MAX_CONE_OPERATIONS_A_TERM * sum(len(row.terms) for row in rows)
    return LinearProgram(Polytope(columns, rows)).maximize(objective, operations)


def spread_polytope(boxes: ReportBoxes, counts: Exact) -> Polytope:
    """The entries' masses where each report spreads its own count: far fewer columns than there are cells."""
    entries, whole = len(boxes.report), total(counts)
    check_program_size(entries)
    rows, columns = [], entries
    for own in np.split(np.arange(entries), np.flatnonzero(np.diff(boxes.report)) + 1):
        share = Fraction(counts.item(boxes.report[own[0]]), whole)
        rows.append(Row(dict.fromkeys(own.tolist(), 1), share, share))
        unit = boxes.high[own].sum()
        if len(own) == 1 or not unit:
            continue
        factor = columns  # A new column, for the factor by which this report's box is scaled.
        columns += 1
        for entry in own[boxes.high[own] > 0].tolist():
            rows.append(Row({entry: 1, factor: -Fraction(boxes.low[entry], unit)}, 0, None))
            if not boxes.free[entry]:
                rows.append(Row({entry: 1, factor: -Fraction(boxes.high[entry], unit)}, None, 0))
    return Polytope(columns, rows)


class RuleGame:
    """A polytope whose first columns each have a report and a state. Only the reports that occur take part.

    `losses` always has a row for each action and a column for each state. Each method may raise UndecidedError.
    """

    def __init__(self, polytope: Polytope, report: Indices, state: Indices, occurs: Mask) -> None:
        self.polytope, self.state = polytope, state
        starts = starts_of(report, len(occurs)).tolist()
        self.columns = {own: range(starts[own], starts[own + 1]) for own in np.flatnonzero(occurs).tolist()}
        """Of each report that occurs."""
        self.cone = cone_of(polytope)
        self.scale = polytope.columns
        """The column that the cone adds."""
        self._inner: tuple[list[int], int] | UndecidedError | None = None

    def minimax(self, losses: Exact) -> tuple[Fraction, Mixtures]:
        """The least worst-case loss, and a rule that attains it. Losses must be positive.

        The member maximises the sum of each report's least loss, and the rule is the multipliers (von Neumann 1928).
        """
        columns, rows, objective = self._least_loss_program(losses)
        check_program_size(columns + len(rows) + len(self.polytope.rows))
        optimum = LinearProgram(Polytope(columns, [*rows, *self.polytope.rows])).maximize(objective)
        return optimum.value, self._rule_of(optimum, len(losses))

    def admissible_minimax(self, losses: Exact, value: Fraction) -> Mixtures:
        """Of the rules whose worst case is `value`, the best against the inner point. No rule dominates it."""
        columns, rows, objective = self._least_loss_program(losses)
        rows = [row._replace(high=-self._at_inner_point(row.terms)) for row in rows]
        optimum = maximize_on_cone(columns, rows + self.cone, objective | {self.scale: -value})
        return self._rule_of(optimum, len(losses))

    def is_admissible(self, losses: Exact, rule: Mapping[int, Collection[int]]) -> bool:
        """Whether no rule dominates one that mixes these actions for each report.

        On a polytope, a rule is admissible just if it is best against some member of the relative interior (Arrow,
        Barankin and Blackwell 1953). Those members are the multiples of the inner point plus a point of the cone.
        """
        self._check_size(losses)
        rows = []
        for report in self.columns:
            own = losses[next(iter(rule[report]))]
            for action, other in enumerate(losses):
                terms = self._terms(report, other - own)
                if terms:
                    least = -self._at_inner_point(terms)
                    rows.append(Row(terms, least, least if action in rule[report] else None))
        try:
            maximize_on_cone(self.scale + 1, rows + self.cone, {})
        except InfeasibleError:
            return False
        return True

    def _least_loss_program(self, losses: Exact) -> tuple[int, list[Row], dict[int, Rational]]:
        """The columns, rows and objective that add up each report's least loss. A row is a report and an action."""
        self._check_size(losses)
        rows: list[Row] = []
        objective: dict[int, Rational] = {}
        for least, report in enumerate(self.columns, self.scale + 1):
            objective[least] = 1
            rows += [Row(self._terms(report, -action) | {least: 1}, None, 0) for action in losses]
        return self.scale + 1 + len(objective), rows, objective

    def _rule_of(self, optimum: Optimum, actions: int) -> Mixtures:
        """The multipliers of `_least_loss_program`'s rows, as chances."""
        reports = list(self.columns)
        weights: Mixtures = {report: {} for report in reports}
        for row, weight in sorted(optimum.duals.items()):
            place, action = divmod(row, actions)
            if place < len(reports) and weight:
                weights[reports[place]][action] = weight
        return {
            report: {action: weight / sum(own.values()) for action, weight in own.items()}
            for report, own in weights.items()
        }

    def _terms(self, report: int, by_state: Exact) -> dict[int, Rational]:
        columns = self.columns[report]
        values = by_state[self.state[columns.start : columns.stop]].tolist()
        return {column: value for column, value in zip(columns, values, strict=True) if value}

    def _check_size(self, losses: Exact) -> None:
        check_program_size(self.scale + len(losses) * len(self.columns), len(losses) * len(self.state))

    def _at_inner_point(self, terms: Mapping[int, Rational]) -> Fraction:
        """The value of a linear function there. Columns past the polytope's own count as 0."""
        if self._inner is None:
            try:
                self._inner = self._inner_point()
            except UndecidedError as error:  # Remembered, as every rule's admissibility would run into it again.
                self._inner = error
        if isinstance(self._inner, UndecidedError):
            raise self._inner
        numerators, denominator = self._inner
        value = sum(numerators[column] * factor for column, factor in terms.items() if column < self.scale)
        return Fraction(value, denominator)

    def _inner_point(self) -> tuple[list[int], int]:
        """A point in the cone's relative interior: at least 1 in every column and slack that can be positive.

        Each column and slack is split into a part capped at 1 and the rest, and the capped parts are maximised.
        Returns the numerators, and their common denominator.
        """
        first_capped = self.scale + 1
        columns = first_capped + self.scale
        rows = []
        for terms, low, high in self.cone:
            capped_terms = {first_capped + column: factor for column, factor in terms.items() if column != self.scale}
            if low != high:
                capped_terms[columns] = 1 if low is None else -1
                columns += 1
            rows.append(Row({**terms, **capped_terms}, low, high))
        capped = range(first_capped, columns)
        rows += [Row({column: 1}, None, 1) for column in capped]
        point = maximize_on_cone(columns, rows, dict.fromkeys(capped, 1)).point
        whole = (point.get(j, Fraction(0)) + point.get(first_capped + j, 0) for j in range(self.scale))
        numerators, denominator = over_common(whole)
        return numerators.tolist(), denominator


def is_admissible_forecast(game: RuleGame, forecast: Mixtures, slack: Fraction, infinite: bool) -> bool:
    """Whether no forecast of the state dominates one within `slack` of this one.

    `infinite` says that a value with no chance costs infinitely, as under log loss.

    Where some member has the forecast as its conditionals, a rival must copy it on that member's reports. The
    others then form a smaller game. Where no member has, the minimax theorem gives a better forecast.
    """
    remaining = set(game.columns)
    finite_loss: list[Row] = []
    while remaining:
        matched = _matched(game, remaining, finite_loss, forecast, slack)
        if not matched:
            return bool(finite_loss) and not _occurring(game, remaining, finite_loss, None, slack)
        remaining -= matched
        if infinite:
            # A member that meets an infinite loss here cannot tell the forecast from its rivals.
            for report in sorted(matched):
                ruinous = [column for column in game.columns[report] if game.state[column] not in forecast[report]]
                finite_loss += [Row({column: 1}, 0, 0) for column in ruinous]
    return True


def _matched(game: RuleGame, reports: set[int], rows: list[Row], forecast: Mixtures, slack: Fraction) -> set[int]:
    """Those of the reports that occur under a member which meets `rows` and agrees with the forecast on them all."""
    hopeful = set()
    for report in reports:
        values = set(game.state[game.columns[report]].tolist())
        if all(value in values or chance <= slack for value, chance in forecast[report].items()):
            hopeful.add(report)
    if not hopeful:
        return set()
    if sum(len(forecast[report]) for report in hopeful) > MAX_MATCHED_PROBABILITIES:
        limit = f"{MAX_MATCHED_PROBABILITIES:,} predictions"
        raise UndecidedError(f"this needs a linear program over more than {limit}, the limit")
    # A report whose forecast has a value that it rules out can only be matched by never being sent.
    unsent = [Row(dict.fromkeys(game.columns[report], 1), 0, 0) for report in sorted(reports - hopeful)]
    return _occurring(game, hopeful, rows + unsent, forecast, slack)


def _occurring(
    game: RuleGame, reports: set[int], rows: list[Row], forecast: Mixtures | None, slack: Fraction
) -> set[int]:
    """The reports that can occur while `rows` hold and none of the reports departs from the forecast, if one is given.

    A report's mass is the sum of two new columns, of which the first is capped at 1 and maximised.
    """
    capped = {report: game.scale + 1 + 2 * index for index, report in enumerate(sorted(reports))}
    own_rows = []
    for report, mass in capped.items():
        own_rows += [Row({mass: 1}, None, 1), _less_share(game.columns[report], mass, Fraction(1), 0, 0)]
        if forecast:
            own_rows += _agreement(game, report, mass, forecast[report], slack)
    columns = game.scale + 1 + 2 * len(capped)
    point = maximize_on_cone(columns, own_rows + game.cone + rows, dict.fromkeys(capped.values(), 1)).point
    return {report for report, mass in capped.items() if mass in point}


def _agreement(game: RuleGame, report: int, mass: int, chances: dict[int, Fraction], slack: Fraction) -> Iterator[Row]:
    """Given the report, each value has its predicted chance, to within `slack`."""
    by_value: dict[int, list[int]] = {value: [] for value in chances}
    for column in game.columns[report]:
        by_value.setdefault(game.state.item(column), []).append(column)
    for value, columns in by_value.items():
        chance = chances.get(value, Fraction(0))
        yield _less_share(columns, mass, chance + slack, None if slack else 0, 0)
        if 0 < slack < chance:
            yield _less_share(columns, mass, chance - slack, 0, None)


def _less_share(columns: Collection[int], mass: int, share: Fraction, low: int | None, high: int | None) -> Row:
    """Bounds on the sum of some columns, less a share of the mass that is held in the two columns from `mass`."""
    terms: dict[int, Rational] = dict.fromkeys(columns, 1)
    if share:
        terms |= {mass: -share, mass + 1: -share}
    return Row(terms, low, high)
