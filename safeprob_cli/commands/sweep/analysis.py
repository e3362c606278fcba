"""The two-way tipping-point grid of one claim."""

import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache, partial

import numpy as np

from safeprob_cli.claims.answer import described
from safeprob_cli.claims.estimates import estimate
from safeprob_cli.claims.groups import Group
from safeprob_cli.claims.question import Question
from safeprob_cli.claims.result import Interval
from safeprob_cli.claims.routes import Routes
from safeprob_cli.claims.search import last_positive
from safeprob_cli.claims.shifts import AtRandomQuestion, ShiftedQuestion, Shifts, shifted_cells
from safeprob_cli.claims.thresholds import all_meet, room_within
from safeprob_cli.commands.sweep.grid import default_deltas, default_odds_ratios, keep_monotone
from safeprob_cli.commands.sweep.result import Sweep, SweepPoint, SweptSide
from safeprob_cli.errors import Fault, InputError, UndecidedError, refuse
from safeprob_cli.labels import Labels, cite
from safeprob_cli.limits.claims import MAX_SWEPT_SHIFTS
from safeprob_cli.model.compiled import CompiledSpec
from safeprob_cli.model.events import EVERYTHING, Asked
from safeprob_cli.model.problem import ANY_TASK
from safeprob_cli.model.statements import Statement
from safeprob_cli.model.words import event_in_words
from safeprob_cli.numerics.progress import announce
from safeprob_cli.numerics.ratios import Ratios
from safeprob_cli.numerics.threshold import simplest_between

ChosenShifts = Sequence[Fraction] | None
"""None for the default grid."""
_OPTIONS = ("--given", "--versus")
_STEPS, _STEPS_OF_LIMITS = 10**9, 10**4
"""Between two shifts of the grid, in the search for the one that tips the bounds, or the slower limits."""


def sweep(spec: CompiledSpec, name: str | None, chosen: tuple[ChosenShifts, ChosenShifts]) -> Sweep:
    """The value and verdict of the claim with this name, at each pair of the shifts for `given` and for `versus`."""
    group, stated = _find_claim(spec, name)
    statement, question = group.statement, AtRandomQuestion(stated.relaxed or stated)
    at_random = estimate(question)
    if at_random.value is None:
        raise UndecidedError("the data do not determine the at-random values that a sweep starts from")
    by_odds_ratio = statement.quantity.shifted_event is not None
    origin = (Fraction(int(by_odds_ratio)),) * len(statement.sides)
    _check_shifts(statement, chosen)

    @cache
    def point(shifts: Shifts) -> SweepPoint:
        announce(f"shifts {', '.join(map(str, shifts))}")
        shifted = ShiftedQuestion(question, shifts)
        value = shifted.value()
        interval = None if value is None else shifted.deciding_interval()
        return _judged(SweepPoint(shifts[0], shifts[1] if len(shifts) > 1 else None, value, interval), statement)

    def along(side: int, shift: Fraction) -> SweepPoint:
        return point((*origin[:side], shift, *origin[side + 1 :]))

    table, sides = question.under_bias.claims[0].table, []
    for side, (given, cells) in enumerate(zip(statement.sides, shifted_cells(statement, table), strict=True)):
        shifts = chosen[side] or (_default_shifts(question, partial(along, side)) if cells.any() else origin[:1])
        tipping = _tipping_shift(partial(along, side), sorted({origin[0], *shifts}), question)
        words = "" if given == EVERYTHING else event_in_words(given)
        sides.append(SweptSide(words, table.cases_in(table.reports_with(cells)), tuple(sorted(set(shifts))), tipping))

    axes = [sorted({origin[0], *side.shifts}) for side in sides]
    grid = keep_monotone({shifts: point(shifts) for shifts in itertools.product(*axes)}, axes, origin[0])
    points = tuple(_judged(grid[shifts], statement) for shifts in itertools.product(*(side.shifts for side in sides)))
    sets_aside = spec.bias is not None or bool(spec.assumptions) or not stated.only_counts or bool(stated.relaxed)
    claim = replace(described(group), at_random=at_random)
    return Sweep(claim, by_odds_ratio, tuple(sides), points, spec.confidence, sets_aside)


def _judged(point: SweepPoint, statement: Statement) -> SweepPoint:
    if point.interval is None or not statement.thresholds:
        return point
    return point._replace(holds=all_meet(statement.thresholds, point.interval))


def _default_shifts(question: Question, point: Callable[[Fraction], SweepPoint]) -> Sequence[Fraction]:
    quantity = question.statement.quantity
    if quantity.shifted_event is not None:
        return default_odds_ratios(lambda shift: point(shift).holds)
    if quantity.labels is not None:
        return tuple(map(Fraction, range(-3, 4)))
    return default_deltas(lambda shift: point(shift).holds, _spread(question))


def _tipping_shift(
    point: Callable[[Fraction], SweepPoint], shifts: Sequence[Fraction], question: Question
) -> Fraction | None:
    """Where the verdict changes between two neighbouring shifts; None if it changes between none."""
    changes = (pair for pair in itertools.pairwise(shifts) if {point(own).holds for own in pair} == {True, False})
    holding, failing = sorted(next(changes, (None, None)), key=lambda own: own is not None and not point(own).holds)
    if holding is None or failing is None:
        return None
    steps = _STEPS if question.spec.confidence is None else _STEPS_OF_LIMITS

    def shift_at(step: int) -> Fraction:
        return holding + (failing - holding) * step / steps

    def room(step: int) -> float:
        interval = point(shift_at(step)).interval or Interval(-math.inf, math.inf)
        return room_within(question.statement.thresholds, lambda sign: interval[sign > 0])

    step = last_positive(room, 0, steps)
    return simplest_between(*sorted((shift_at(step), shift_at(step + 1))))


def _find_claim(spec: CompiledSpec, name: str | None) -> tuple[Group, Question]:
    """The claim, or the one of its groups, that has this name."""
    claims, routes = spec.claims, Routes(spec)
    if not claims:
        raise refuse("this spec has no claim to sweep", (), "add one under `claims`")
    if spec.cases is None and spec.named is not None:
        raise refuse("a sweep needs `observed`", spec.named.path, on_key=True)
    wanted = (claim for claim in claims if not claim.by or name is None or name.startswith(claim.name))
    found = [entry for claim in wanted for entry in routes.questions(claim)]  # A group's name starts with its claim's.
    names = Labels(group.statement.name for group, _ in found)
    is_of_groups = name is not None and names.find(name) is None and any(own.by and own.name == name for own in claims)
    if (name is None and len(found) > 1) or is_of_groups:
        choices = [own for own in names.names if name is None or own.startswith(name)]
        hint = f'such as --claim "{choices[0]}"'
        raise InputError([Fault(f"name one of the {len(choices):,} claims or groups", hint=hint, file="--claim")])
    try:
        group, question = found[0 if name is None else names.index(name, "claim", ())]
    except InputError as error:
        raise InputError(fault._replace(file="--claim") for fault in error.faults) from None
    if not question.source.has_counts or group.statement.mentions(Asked):
        raise refuse("a sweep needs `observed`, and a claim about what it holds", group.statement.path, on_key=True)
    return group, question


def _check_shifts(statement: Statement, chosen: tuple[ChosenShifts, ChosenShifts]) -> None:
    if chosen[1] is not None and statement.versus is None:
        raise InputError([Fault(f"{cite(statement.name)} has no `versus`", file="--versus")])
    for option, shifts in zip(_OPTIONS, chosen, strict=True):
        if shifts is not None and not 0 < len(shifts) <= MAX_SWEPT_SHIFTS:
            raise InputError([Fault(f"give from 1 to {MAX_SWEPT_SHIFTS} shifts", file=option)])
        if shifts is not None and statement.quantity.shifted_event is not None and min(shifts) <= 0:
            hint = "an event is shifted by odds ratios, where 1 is missing at random"
            raise InputError([Fault("an odds ratio must be above 0", hint=hint, file=option)])


def _spread(question: Question) -> Fraction:
    """The standard deviation of the distinct values that were seen, or 1."""
    claim = question.without_bias.claims[0]
    table, side = claim.table, claim.claim.quantity
    seen = (table.sizes == 1)[table.cell_report] & (side.denominator[ANY_TASK] > 0)
    values = Ratios(side.numerator[ANY_TASK][seen], side.denominator[ANY_TASK][seen]).floats()
    spread = float(np.std(values)) if len(values) else 0.0
    return Fraction(spread) if 0 < spread < math.inf else Fraction(1)
