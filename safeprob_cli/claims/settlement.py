"""What would settle an unproven claim: how many of the incomplete cases must go which way."""

import bisect
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.claims.closed_form import has_fixed_sides
from safeprob_cli.claims.estimates import complete_case_expectation
from safeprob_cli.claims.lowered import CountedClaim
from safeprob_cli.claims.naming import cell_name, pattern_name
from safeprob_cli.claims.question import Question
from safeprob_cli.claims.result import CasesToSettle, MeanToSettle, Settlement
from safeprob_cli.claims.thresholds import allows, threshold_on
from safeprob_cli.claims.values import claim_value, side_value
from safeprob_cli.credal.credal_set import combine, excess
from safeprob_cli.limits.claims import MAX_SETTLED_PATTERNS
from safeprob_cli.model.evaluation import holds
from safeprob_cli.model.events import EVERYTHING, Relation
from safeprob_cli.model.problem import ANY_TASK, Gains
from safeprob_cli.model.statements import Contrast, Probability, Quantile, measured_in
from safeprob_cli.model.words import event_in_words
from safeprob_cli.numerics.indexing import starts_of
from safeprob_cli.numerics.ratios import Exact, Indices, times, total

_WEIGHT_STEPS = 100
"""Weighted cases are settled in per cent of their weight."""


def find_settlement(question: Question) -> Settlement | MeanToSettle | None:
    """For the data alone. None where the claim fails on both sides, or no simple rule is sure to settle it."""
    statement, worst_case = question.statement, question.worst_case
    if worst_case is None or not worst_case.sharp or not question.only_counts:
        return None
    failing = [
        sign for sign, end in zip((-1, 1), worst_case.ends, strict=True) if not allows(statement.thresholds, sign, end)
    ]
    lowered = CountedClaim(statement, question.source.table(statement, (), least=True), ())
    is_fixed = has_fixed_sides(lowered.table, lowered.claim)
    is_quantile = isinstance(statement.quantity, Quantile)
    if len(failing) != 1 or (statement.versus is not None and (is_quantile or not is_fixed)):
        return None
    if any(measured_in(statement.quantity)) and not is_quantile:
        return _mean_to_settle(lowered, failing[0]) if is_fixed else None
    return _cases_to_settle(question, lowered, failing[0])


def _mean_to_settle(lowered: CountedClaim, sign: int) -> MeanToSettle | None:
    statement, table, sides = lowered.statement, lowered.table, lowered.claim.averages
    goal = threshold_on(statement.thresholds, sign)
    assert goal is not None
    is_open = [table.varies(side.numerator[ANY_TASK]) & (table.weight > 0) for side in sides]
    own = 0 if is_open[0].any() else len(sides) - 1
    needed, direction = goal, sign
    if statement.versus is not None:
        other = side_value(statement, sides[1 - own], complete_case_expectation(lowered))
        solved = _solve_for_side(statement.contrast, statement.times, goal, other, own)
        if solved is None:
            return None
        needed, direction = solved[0], sign * solved[1]

    first = np.flatnonzero(table.starts_report)
    gained, size = (times(table.weight, gains[ANY_TASK][first]) for gains in sides[own][:2])
    if not is_open[own].any():
        return None
    mean = (needed * total(size) - total(gained[~is_open[own]])) / total(size[is_open[own]])
    if not sides[own].least <= mean <= sides[own].most:
        return None
    is_strict = not allows(statement.thresholds, sign, goal)
    relations: dict[int, tuple[Relation, Relation]] = {1: ("at_most", "below"), -1: ("at_least", "above")}
    words = ["" if side == EVERYTHING else event_in_words(side) for side in statement.sides]
    other_side = words[1 - own] if len(sides) > 1 and is_open[1 - own].any() else None
    cases = Fraction(total(table.cases[is_open[own]]), table.case_scale)
    return MeanToSettle(cases, words[own], relations[direction][is_strict], mean, other_side)


def _solve_for_side(
    contrast: Contrast, factor: Fraction, goal: Fraction, other: Fraction | float | None, own: int
) -> tuple[Fraction, int] | None:
    """The value of side `own` at which the contrast is the goal, and 1 if the contrast rises with it or else -1."""
    if not isinstance(other, Fraction):
        return None
    if contrast is Contrast.RATIO:
        return (goal * other, 1) if own == 0 and other > 0 else None
    if own == 0:
        return goal + factor * other, 1
    return ((other - goal) / factor, -1 if factor > 0 else 1) if factor else None


class _Move(NamedTuple):
    """A report's cases, going from the cell that is worst for the claim to the one that is best."""

    report: int
    worst: int
    best: int
    benefit: int
    """For each unit of weight."""


def _cases_to_settle(question: Question, lowered: CountedClaim, sign: int) -> Settlement | None:
    """Starts from the worst filling, and turns the cases that help most until the claim holds."""
    statement, table = lowered.statement, lowered.table
    moves = _moves(lowered, _benefit(lowered, sign))
    if moves is None:
        return None
    cell = np.flatnonzero(table.starts_report)
    cell[[move.report for move in moves]] = [move.worst for move in moves]

    def holds_with(move: _Move, share: Fraction) -> bool:
        def expectation(gains: Gains) -> Fraction:
            gain = gains[ANY_TASK]
            change = table.weight.item(move.report) * (gain.item(move.best) - gain.item(move.worst))
            return Fraction(total(times(table.weight, gain[cell])) + share * change)

        value = claim_value(statement, lowered.claim, expectation)
        return value is not None and allows(statement.thresholds, sign, value)

    cases = question.spec.cases
    weighted = table.case_scale > 1 or (cases is not None and cases.design is not None and cases.design.weighted)
    steps = []
    for move in moves:
        parts = _WEIGHT_STEPS if weighted else table.cases.item(move.report)
        needed = bisect.bisect_left(range(parts + 1), True, key=lambda part: holds_with(move, Fraction(part, parts)))
        amount = Fraction(min(needed, parts), parts if weighted else 1)
        steps.append(_step(question, lowered, move, amount))
        if needed <= parts:
            return Settlement(tuple(steps), weighted)
        cell[move.report] = move.best
    return None


def _benefit(lowered: CountedClaim, sign: int) -> Exact:
    """How much a unit of weight at each cell helps the claim's failing end."""
    statement, claim = lowered.statement, lowered.claim
    goal = threshold_on(statement.thresholds, sign)
    assert goal is not None
    past_goal = excess(claim.quantity.numerator, claim.quantity.denominator, goal, sign)[ANY_TASK]
    if isinstance(statement.quantity, Quantile):
        fails = past_goal > 0 if allows(statement.thresholds, sign, goal) else past_goal >= 0
        room = 1 - statement.quantity.level if sign > 0 else statement.quantity.level
        inside = (claim.quantity.denominator[ANY_TASK] > 0).astype(np.int64)
        return -excess({ANY_TASK: inside * fails}, {ANY_TASK: inside}, room)[ANY_TASK]
    if claim.versus is None:
        return -past_goal
    first = lowered.table.starts_report
    one, other = (total(times(lowered.table.weight, side.denominator[ANY_TASK][first])) for side in claim.averages)
    factor = {Contrast.DIFFERENCE: statement.times, Contrast.RATIO: goal}.get(statement.contrast, Fraction(1))
    terms = (other * factor.denominator, claim.quantity.numerator), (-one * factor.numerator, claim.versus.numerator)
    return -sign * combine(*terms)[ANY_TASK]


def _moves(lowered: CountedClaim, benefit: Exact) -> list[_Move] | None:
    """From the most helpful down. None if there are too many kinds of gap to tell."""
    table = lowered.table
    reports = np.flatnonzero(table.varies(benefit) & (table.weight > 0)).tolist()
    if len(reports) > MAX_SETTLED_PATTERNS:
        return None
    starts, moves = starts_of(table.cell_report, table.reports), []
    for report in reports:
        cells: Indices = np.arange(starts[report], starts[report + 1])
        worst, best = cells.item(benefit[cells].argmin()), cells.item(benefit[cells].argmax())
        moves.append(_Move(report, worst, best, benefit.item(best) - benefit.item(worst)))
    return sorted(moves, key=lambda move: (-move.benefit, -table.weight.item(move.report)))


def _step(question: Question, lowered: CountedClaim, move: _Move, needed: Fraction) -> CasesToSettle:
    table, quantity = lowered.table, lowered.statement.quantity
    cases = Fraction(table.cases.item(move.report), table.case_scale)
    if question.source.projects(lowered.statement):
        assert table.patterns is not None
        axes, measured = list(table.patterns.axes), list(measured_in(quantity))
        pattern, way = (
            pattern_name(table.patterns, move.report, axes, measured),
            cell_name(table, move.best, axes, measured),
        )
    else:
        problem = question.source.solver.problem
        pattern, way = (
            problem.reports.labels[move.report],
            problem.outcomes.name(problem.reports.cell_outcome.item(move.best)),
        )
    step = CasesToSettle(pattern, cases, needed, way)
    if any(table.varies(holds(side, table.points))[move.report] for side in lowered.statement.sides):
        return step
    if isinstance(quantity, Probability):
        return step._replace(
            way=event_in_words(quantity.event), negated=not holds(quantity.event, table.points)[move.best]
        )
    if isinstance(quantity, Quantile):
        return step._replace(way=f"{quantity.variable.name} within the threshold")
    return step
