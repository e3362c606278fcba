"""`by`: one claim for each group of cases."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from safeprob_cli.claims.cells.source import Source
from safeprob_cli.errors import refuse
from safeprob_cli.labels import assignment_text
from safeprob_cli.limits.claims import MAX_CLAIM_CELLS, MAX_GROUPS
from safeprob_cli.model.evaluation import codes_at, holds, leaves_open
from safeprob_cli.model.events import (
    EVERYTHING,
    AllOf,
    AnyOf,
    Asked,
    Event,
    HasLabel,
    Missing,
    Reported,
    conditions,
    declared_behind,
    variables_of,
)
from safeprob_cli.model.points import Points
from safeprob_cli.model.projection import every_point, row_numbers
from safeprob_cli.model.statements import Statement
from safeprob_cli.numerics.indexing import first_of
from safeprob_cli.numerics.ratios import Mask

_Codes = tuple[int, ...]


class Group(NamedTuple):
    statement: Statement
    labels: tuple[tuple[str, str], ...] = ()
    """Each variable of `by` with its label."""
    has_cases: bool = True
    """False where no case is known to be in it and among those given. Such a group cannot hold."""


def groups_of(source: Source, statement: Statement) -> list[Group]:
    """Without data, a group for each value that can occur among those given.

    With data, no group may pass by being left out. So there is one for each value that a case shows, unless `given`
    itself rules it out, and for each that a gap could hide among those given.
    """
    if not statement.by:
        return [Group(statement)]
    table = source.table(statement, ())
    points, possible = table.points, source.possible(table)
    given = possible if statement.mentions(Asked) else possible & holds(AnyOf(statement.sides), points)
    groups = with_cases = _codes_among(statement, points, given)
    if source.has_counts:
        shown = possible & ~leaves_open(statement.by, points)
        with_cases = _codes_among(statement, points, shown & given)
        not_given = _codes_among(statement, points, shown) - groups
        groups = groups | (not_given and not_given & _allowed_by_given(statement))
    path = (*statement.path, "by")
    if not groups:
        raise refuse("no case that is given shows a value of these variables", path)
    if len(groups) > MAX_GROUPS:
        message = f"this makes {len(groups):,} groups, and the limit is {MAX_GROUPS:,}"
        raise refuse(message, path, "merge labels in `derived`")
    return [_group(statement, codes, codes in with_cases) for codes in sorted(groups)]


def _codes_among(statement: Statement, points: Points, among: Mask) -> set[_Codes]:
    """The labels that the variables of `by` have together at some of these points."""
    codes = [codes_at(variable, points)[among] for variable in statement.by]
    value = row_numbers(codes, int(among.sum()))
    first = first_of(value, int(value.max(initial=-1)) + 1)
    return set(map(tuple, np.column_stack(codes)[first].tolist()))


def _allowed_by_given(statement: Statement) -> set[_Codes]:
    """The groups that some side does not rule out by its conditions on the variables behind `by`."""
    behind = {declared for variable in statement.by for declared in declared_behind(variable)}

    def bears_on_groups(part: Event) -> bool:
        named = (declared for variable in variables_of(part) for declared in declared_behind(variable))
        is_of_outcomes = not any(isinstance(leaf, Missing | Reported | Asked) for leaf in conditions(part))
        return is_of_outcomes and not behind.isdisjoint(named)

    sides = (side.parts if isinstance(side, AllOf) else (side,) for side in statement.sides)
    allowed = AnyOf(tuple(AllOf(tuple(filter(bears_on_groups, parts))) for parts in sides))
    points = every_point([*statement.by, *variables_of(allowed)], [allowed], MAX_CLAIM_CELLS)
    return _codes_among(statement, points, holds(allowed, points))


def _group(statement: Statement, codes: _Codes, has_cases: bool) -> Group:
    labels = tuple((own.name, own.labels[code]) for own, code in zip(statement.by, codes, strict=True))
    name = f"{statement.name} [{assignment_text(labels)}]"
    return Group(replace(within_group(statement, labels), name=name), labels, has_cases)


def within_group(statement: Statement, labels: tuple[tuple[str, str], ...]) -> Statement:
    """The claim among the cases that have these labels of its `by` variables, or among all if none are given."""
    if not labels:
        return statement
    members = tuple(HasLabel(own, (own.labels.exact[dict(labels)[own.name]],)) for own in statement.by)
    given, *versus = (AllOf(members if side == EVERYTHING else (side, *members)) for side in statement.sides)
    return replace(statement, given=given, versus=versus[0] if versus else None)
