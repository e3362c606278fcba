"""The two-way tipping-point grid of one claim."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache

import numpy as np

from safeprob_cli.claims.answer import described
from safeprob_cli.claims.groups import Group, groups_of
from safeprob_cli.claims.question import Question
from safeprob_cli.claims.result import Ends
from safeprob_cli.claims.shifts import ShiftedClaim, Shifts
from safeprob_cli.claims.sources import CellSource
from safeprob_cli.claims.thresholds import all_meet
from safeprob_cli.commands.sweep.grid import default_deltas, default_odds_ratios
from safeprob_cli.commands.sweep.result import Sweep, SweepPoint, SweptSide
from safeprob_cli.errors import Fault, InputError, refuse
from safeprob_cli.labels import Labels, cite
from safeprob_cli.limits.claims import MAX_SWEPT_SHIFTS
from safeprob_cli.model.compiled import CompiledSpec
from safeprob_cli.model.detail import Progress
from safeprob_cli.model.events import EVERYTHING
from safeprob_cli.model.problem import ANY_TASK
from safeprob_cli.model.words import event_in_words
from safeprob_cli.numerics.ratios import Ratios

ChosenShifts = Sequence[Fraction] | None
"""None for the default grid."""
_OPTIONS = ("--given", "--versus")


def sweep(spec: CompiledSpec, name: str | None, chosen: tuple[ChosenShifts, ChosenShifts], progress: Progress) -> Sweep:
    """The value and verdict of the claim with this name, at each pair of the shifts for `given` and for `versus`."""
    source = CellSource(spec)
    group, groups = _find_claim(source, name)
    question = Question(source, group.statement, groups)
    shifted = ShiftedClaim(question)
    _check_shifts(shifted, chosen)

    @cache
    def point(shifts: Shifts) -> SweepPoint:
        progress(f"shifts {', '.join(map(str, shifts))}")
        return _point(question, shifted, shifts)

    def default_shifts(side: int) -> Sequence[Fraction]:
        def holds(shift: Fraction) -> bool | None:
            shifts = [shifted.no_shift] * len(group.statement.sides)
            shifts[side] = shift
            return point(tuple(shifts)).holds

        if not shifted.shifted[side].any():
            return [shifted.no_shift]
        return default_odds_ratios(holds) if shifted.is_event else default_deltas(holds, _spread(shifted))

    table, sides = shifted.lowered.table, []
    for side, (given, cells) in enumerate(zip(group.statement.sides, shifted.shifted, strict=True)):
        missing = table.cases_in(table.reports_with(cells))
        shifts = tuple(sorted(set(chosen[side] or default_shifts(side))))
        sides.append(SweptSide("" if given == EVERYTHING else event_in_words(given), missing, shifts))
    points = tuple(map(point, itertools.product(*(side.shifts for side in sides))))
    claim = replace(described(group), at_random=shifted.at_random)
    sets_aside = spec.bias is not None or bool(spec.assumptions) or not question.only_counts
    return Sweep(claim, shifted.is_event, tuple(sides), points, spec.confidence, sets_aside)


def _point(question: Question, shifted: ShiftedClaim, shifts: Shifts) -> SweepPoint:
    value, limits, thresholds = shifted.value(shifts), None, question.statement.thresholds
    if question.spec.confidence is not None and value is not None:
        from safeprob_cli.claims.sampling.shifts import shifted_limits

        limits = shifted_limits(question, shifted, shifts)
    holds = None
    if thresholds and value is not None:
        holds = all_meet(thresholds, limits or Ends(value, value))
    return SweepPoint(shifts[0], shifts[1] if len(shifts) > 1 else None, value, limits, holds)


def _find_claim(source: CellSource, name: str | None) -> tuple[Group, int]:
    """The claim, or the one of its groups, that has this name; and how many groups it has."""
    claims = source.spec.claims
    if not claims:
        raise refuse("this spec has no claim to sweep", (), "add one under `claims`")
    found = []
    for claim in claims:
        if not claim.by or name is None or name.startswith(claim.name):  # A group's name starts with its claim's.
            groups = groups_of(source, claim)
            found += [(group, len(groups)) for group in groups]
    names = Labels(group.statement.name for group, _ in found)
    if name is None and len(found) == 1:
        return found[0]
    if name is None or (names.find(name) is None and any(claim.by and claim.name == name for claim in claims)):
        choices = [own for own in names.names if name is None or own.startswith(name)]
        hint = f'such as --claim "{choices[0]}"'
        raise InputError([Fault(f"name one of the {len(choices):,} claims or groups", hint=hint, file="--claim")])
    try:
        return found[names.index(name, "claim", ())]
    except InputError as error:
        raise InputError(fault._replace(file="--claim") for fault in error.faults) from None


def _check_shifts(shifted: ShiftedClaim, chosen: tuple[ChosenShifts, ChosenShifts]) -> None:
    if chosen[1] is not None and shifted.statement.versus is None:
        raise InputError([Fault(f"{cite(shifted.statement.name)} has no `versus`", file="--versus")])
    for option, shifts in zip(_OPTIONS, chosen, strict=True):
        if shifts is not None and not 0 < len(shifts) <= MAX_SWEPT_SHIFTS:
            raise InputError([Fault(f"give from 1 to {MAX_SWEPT_SHIFTS} shifts", file=option)])
        if shifts is not None and shifted.is_event and min(shifts) <= 0:
            hint = "an event is shifted by odds ratios, where 1 is missing at random"
            raise InputError([Fault("an odds ratio must be above 0", hint=hint, file=option)])


def _spread(shifted: ShiftedClaim) -> Fraction:
    """The standard deviation of the distinct values that were seen, or 1."""
    table, side = shifted.lowered.table, shifted.lowered.claim.quantity
    seen = (table.sizes == 1)[table.cell_report] & (side.denominator[ANY_TASK] > 0)
    values = Ratios(side.numerator[ANY_TASK][seen], side.denominator[ANY_TASK][seen]).floats()
    spread = float(np.std(values)) if len(values) else 0.0
    return Fraction(spread) if 0 < spread < math.inf else Fraction(1)
