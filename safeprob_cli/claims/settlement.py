"""What would settle an unproven claim: how many of the incomplete cases must go which way."""

import bisect
from collections.abc import Callable
from fractions import Fraction
from functools import partial
from typing import NamedTuple

import numpy as np

from safeprob_cli.claims.bounds.counted import CountedClaim, counted_claim
from safeprob_cli.claims.estimates import complete_case_claim, settled_totals
from safeprob_cli.claims.question import Question
from safeprob_cli.claims.result import CasesToSettle, MeanToSettle, Settlement
from safeprob_cli.claims.thresholds import allows, threshold_on
from safeprob_cli.credal.credal_set import combine, excess
from safeprob_cli.limits.claims import MAX_SETTLED_PATTERNS
from safeprob_cli.model.evaluation import holds
from safeprob_cli.model.events import EVERYTHING, Relation
from safeprob_cli.model.problem import ANY_TASK, Gains
from safeprob_cli.model.quantities.probability import Probability
from safeprob_cli.model.quantities.quantile import Quantile
from safeprob_cli.model.statements import Contrast
from safeprob_cli.model.words import event_in_words
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.indexing import starts_of
from safeprob_cli.numerics.ratios import Exact, Indices, times, total

_WEIGHT_STEPS = 100
"""Weighted cases are settled in per cent of their weight."""


def find_settlement(question: Question) -> Settlement | MeanToSettle | None:
    """For the data alone. None where the claim fails on both sides, or no simple rule is sure to settle it."""
    statement, worst_case = question.statement, question.worst_case
    if worst_case is None or not worst_case.sharp or not question.only_counts or statement.standardise:
        return None
    ends = dict(zip((-1, 1), worst_case.interval, strict=True))
    failing = [sign for sign, end in ends.items() if not allows(statement.thresholds, sign, end)]
    lowered = counted_claim(statement, question.source.table(statement, (), least=True))
    is_linear = lowered.estimand.is_linear
    if len(failing) != 1 or (statement.versus is not None and not (is_linear and lowered.has_closed_form)):
        return None
    if statement.quantity.measured and is_linear:
        return _mean_to_settle(lowered, failing[0]) if lowered.has_closed_form else None
    return _cases_to_settle(question, lowered, failing[0])


def _mean_to_settle(lowered: CountedClaim, sign: int) -> MeanToSettle | None:
    """The mean that one side's missing values need, with any other side at its complete-case value.

    The claim fails at its upper (sign 1) or lower (-1) end.
    """
    statement, table, sides = lowered.statement, lowered.table, lowered.claim.averages
    goal = threshold_on(statement.thresholds, sign)
    assert goal is not None
    is_open = [table.open_reports(side.numerator[ANY_TASK]) for side in sides]
    own = 0 if is_open[0].any() else len(sides) - 1
    side, gaps = sides[own], is_open[own]
    if not gaps.any():
        return None

    needed, direction = goal, sign
    if statement.versus is not None:
        other = complete_case_claim(lowered).estimand.sides[1 - own].value(settled_totals(table))
        solved = _solve_for_side(statement.contrast, statement.times, goal, other, own)
        if solved is None:
            return None
        needed, slope = solved
        direction = sign * slope

    gained = times(table.weight, side.numerator[ANY_TASK][table.starts_report])
    size = times(table.weight, side.denominator[ANY_TASK][table.starts_report])
    mean = (needed * total(size) - total(gained[~gaps])) / total(size[gaps])
    if not side.least <= mean <= side.most:
        return None
    is_strict = not allows(statement.thresholds, sign, goal)
    words = ["" if given == EVERYTHING else event_in_words(given) for given in statement.sides]
    other_side = words[1 - own] if len(sides) > 1 and is_open[1 - own].any() else None
    return MeanToSettle(table.cases_in(gaps), words[own], _relation(direction, is_strict), mean, other_side)


def _relation(sign: int, is_strict: bool) -> Relation:
    """The relation of a threshold from above (sign 1) or from below (-1)."""
    if sign > 0:
        return "below" if is_strict else "at_most"
    return "above" if is_strict else "at_least"


def _solve_for_side(
    contrast: Contrast, factor: Fraction, goal: Fraction, other: Number | None, own: int
) -> tuple[Fraction, int] | None:
    """The value of side `own` at which the contrast is the goal, and 1 if the contrast rises with it or else -1."""
    if not isinstance(other, Fraction):
        return None
    if contrast is Contrast.RATIO:
        return (goal * other, 1) if own == 0 and other > 0 else None
    if own == 0:
        return goal + factor * other, 1
    if factor == 0:
        return None
    return (other - goal) / factor, -1 if factor > 0 else 1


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

        value = lowered.estimand.value(expectation)
        return value is not None and allows(statement.thresholds, sign, value)

    cases = question.spec.cases
    weighted = table.case_scale > 1 or (cases is not None and cases.design is not None and cases.design.weighted)
    steps = []
    for move in moves:
        parts = _WEIGHT_STEPS if weighted else table.cases.item(move.report)
        needed = _fewest_parts(partial(holds_with, move), parts)
        amount = Fraction(min(needed, parts), parts if weighted else 1)
        steps.append(_step(question, lowered, move, amount))
        if needed <= parts:
            return Settlement(tuple(steps), weighted)
        cell[move.report] = move.best
    return None


def _fewest_parts(is_enough: Callable[[Fraction], bool], parts: int) -> int:
    """How many of so many equal parts make a share that is enough; `parts + 1` if the whole is not."""
    return bisect.bisect_left(range(parts + 1), True, key=lambda count: is_enough(Fraction(count, parts)))


def _benefit(lowered: CountedClaim, sign: int) -> Exact:
    """How much a unit of weight at each cell helps the claim's failing end."""
    statement, claim = lowered.statement, lowered.claim
    goal = threshold_on(statement.thresholds, sign)
    assert goal is not None
    past_goal = excess(claim.quantity.numerator, claim.quantity.denominator, goal, sign)[ANY_TASK]
    if isinstance(statement.quantity, Quantile):
        # A quantile meets its threshold while the share of the values that fail it stays within `room`.
        fails = past_goal > 0 if allows(statement.thresholds, sign, goal) else past_goal >= 0
        room = 1 - statement.quantity.level if sign > 0 else statement.quantity.level
        inside = (claim.quantity.denominator[ANY_TASK] > 0).astype(np.int64)
        return -excess({ANY_TASK: np.where(fails, inside, 0)}, {ANY_TASK: inside}, room)[ANY_TASK]
    if claim.versus is None:
        return -past_goal
    # Both denominators are fixed, so `first - factor * second` is linear.
    first_size, second_size = (lowered.table.fixed_total(side.denominator[ANY_TASK]) for side in claim.averages)
    factor = {Contrast.DIFFERENCE: statement.times, Contrast.RATIO: goal}.get(statement.contrast, Fraction(1))
    first = (second_size * factor.denominator, claim.quantity.numerator)
    second = (-first_size * factor.numerator, claim.versus.numerator)
    return -sign * combine(first, second)[ANY_TASK]


def _moves(lowered: CountedClaim, benefit: Exact) -> list[_Move] | None:
    """From the most helpful down. None if there are too many kinds of gap to tell."""
    table = lowered.table
    reports = np.flatnonzero(table.open_reports(benefit)).tolist()
    if len(reports) > MAX_SETTLED_PATTERNS:
        return None
    starts, moves = starts_of(table.cell_report, table.reports), []
    for report in reports:
        cells: Indices = np.arange(starts[report], starts[report + 1])
        worst, best = cells.item(benefit[cells].argmin()), cells.item(benefit[cells].argmax())
        moves.append(_Move(report, worst, best, benefit.item(best) - benefit.item(worst)))
    return sorted(moves, key=lambda move: (-move.benefit, -table.weight.item(move.report)))


def _step(question: Question, lowered: CountedClaim, move: _Move, needed: Fraction) -> CasesToSettle:
    """A move in words. Where its cases are sure to stay on their sides, the claim's own event names the way."""
    table, quantity = lowered.table, lowered.statement.quantity
    cases = Fraction(table.cases.item(move.report), table.case_scale)
    pattern, way = question.source.names(lowered, move.best)
    step = CasesToSettle(pattern, cases, needed, way)
    if any(table.varies(holds(side, table.points))[move.report] for side in lowered.statement.sides):
        return step
    if isinstance(quantity, Probability):
        negated = not holds(quantity.event, table.points)[move.best]
        return step._replace(way=event_in_words(quantity.event), negated=negated)
    if isinstance(quantity, Quantile):
        return step._replace(way=f"{quantity.variable.name} within the threshold")
    return step
