"""`by`: one claim for each group of cases."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from safeprob_cli.claims.sources import CellSource
from safeprob_cli.errors import refuse
from safeprob_cli.labels import assignment_text
from safeprob_cli.limits.claims import MAX_GROUPS
from safeprob_cli.model.evaluation import codes_at, holds, leaves_open
from safeprob_cli.model.events import EVERYTHING, AllOf, Asked, Event, HasLabel
from safeprob_cli.model.points import Points
from safeprob_cli.model.projection import row_numbers
from safeprob_cli.model.statements import Statement
from safeprob_cli.numerics.indexing import first_of, marks
from safeprob_cli.numerics.ratios import Mask


class Group(NamedTuple):
    statement: Statement
    labels: tuple[tuple[str, str], ...] = ()
    """Each variable of `by` with its label."""
    remarks: tuple[str, ...] = ()


def groups_of(source: CellSource, statement: Statement) -> list[Group]:
    """With data, a group for each value that a case shows which may be on either side. Else, for each that can occur.

    A group that is seen on one side alone is kept: its claim is unproven, and must not pass by being left out.
    """
    if not statement.by:
        return [Group(statement)]
    table = source.table(statement, ())
    points = table.points
    has_counts = source.has_counts()
    possible = (table.weight > 0)[table.cell_report] if has_counts else source.solver.credal.engine.possible
    if not statement.mentions(Asked):
        possible = possible & np.any([holds(side, points) for side in statement.sides], axis=0)
    occurs = possible & ~leaves_open(statement.by, points) if has_counts else possible

    codes = [codes_at(variable, points)[occurs] for variable in statement.by]
    path = (*statement.path, "by")
    if not occurs.any():
        raise refuse("no case that is given shows a value of these variables", path)
    value = row_numbers(codes, int(occurs.sum()))
    count = int(value.max()) + 1
    if count > MAX_GROUPS:
        raise refuse(f"this makes {count:,} groups, and the limit is {MAX_GROUPS:,}", path, "merge labels in `derived`")
    remarks = _unshown_groups(statement, points, possible, occurs)
    groups = [_group(statement, [own.item(cell) for own in codes]) for cell in first_of(value, count).tolist()]
    return [group._replace(remarks=remarks) for group in groups]


def _unshown_groups(statement: Statement, points: Points, possible: Mask, occurs: Mask) -> tuple[str, ...]:
    """A sentence on the groups that only a gap could hold, if there are any."""
    codes = [codes_at(variable, points)[possible] for variable in statement.by]
    value = row_numbers(codes, int(possible.sum()))
    count = int(value.max()) + 1
    unshown = first_of(value, count)[~marks(value[occurs[possible]], count)]
    if not len(unshown):
        return ()
    first = assignment_text(_group(statement, [own.item(unshown[0]) for own in codes]).labels)
    others = f" or {len(unshown) - 1:,} more" if len(unshown) > 1 else ""
    return (f"No case shows the group {first}{others}, so nothing is claimed of it, though a gap could hide it.",)


def _group(statement: Statement, codes: list[int]) -> Group:
    """The claim among the cases that have these labels of its `by` variables."""
    members = tuple(HasLabel(variable, (code,)) for variable, code in zip(statement.by, codes, strict=True))
    labels = tuple((own.variable.name, own.variable.labels[own.codes[0]]) for own in members)

    def within(side: Event) -> Event:
        return AllOf(members if side == EVERYTHING else (side, *members))

    name = f"{statement.name} [{assignment_text(labels)}]"
    versus = None if statement.versus is None else within(statement.versus)
    return Group(replace(statement, name=name, given=within(statement.given), versus=versus), labels)
