"""`by`: one claim for each group of cases."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from safeprob_cli.claims.sources import CellSource
from safeprob_cli.errors import refuse
from safeprob_cli.labels import quote
from safeprob_cli.limits.claims import MAX_GROUPS
from safeprob_cli.model.evaluation import codes_at, holds, leaves_open
from safeprob_cli.model.events import EVERYTHING, AllOf, Asked, Event, HasLabel
from safeprob_cli.model.projection import row_numbers
from safeprob_cli.model.statements import Statement
from safeprob_cli.numerics.indexing import first_of


class Group(NamedTuple):
    statement: Statement
    labels: tuple[tuple[str, str], ...] = ()
    """Each variable of `by` with its label."""


def groups_of(source: CellSource, statement: Statement) -> list[Group]:
    """With data, a group for each value that a case shows which may be on either side. Else, for each that can occur.

    A group that is seen on one side alone is kept: its claim is unproven, and must not pass by being left out.
    """
    if not statement.by:
        return [Group(statement)]
    table = source.table(statement, ())
    points = table.points
    if source.has_counts():
        occurs = (table.weight > 0)[table.cell_report] & ~leaves_open(statement.by, points)
    else:
        occurs = source.solver.credal.engine.possible
    if not statement.mentions(Asked):
        occurs = occurs & np.any([holds(side, points) for side in statement.sides], axis=0)
    codes = [codes_at(variable, points)[occurs] for variable in statement.by]
    path = (*statement.path, "by")
    if not occurs.any():
        raise refuse("no case that is given shows a value of these variables", path)
    value = row_numbers(codes, int(occurs.sum()))
    count = int(value.max()) + 1
    if count > MAX_GROUPS:
        raise refuse(f"this makes {count:,} groups, and the limit is {MAX_GROUPS:,}", path, "merge labels in `derived`")
    return [_group(statement, [own.item(cell) for own in codes]) for cell in first_of(value, count).tolist()]


def _group(statement: Statement, codes: list[int]) -> Group:
    members = tuple(HasLabel(variable, (code,)) for variable, code in zip(statement.by, codes, strict=True))
    labels = tuple((own.variable.name, own.variable.labels[own.codes[0]]) for own in members)

    def within(side: Event) -> Event:
        return AllOf(members if side == EVERYTHING else (side, *members))

    name = f"{statement.name} [{', '.join(f'{quote(variable)}={quote(label)}' for variable, label in labels)}]"
    versus = None if statement.versus is None else within(statement.versus)
    return Group(replace(statement, name=name, given=within(statement.given), versus=versus), labels)
