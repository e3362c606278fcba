"""When a member of the credal set asks a task, as plain, labelled data."""

import itertools
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from safeprob_cli.credal.engines.protocol import Member
from safeprob_cli.limits.updates import MAX_CLAUSES
from safeprob_cli.model.mechanism import (
    AskingHabit,
    FirstNames,
    Mechanism,
)
from safeprob_cli.model.problem import ANY_TASK, Problem
from safeprob_cli.model.space import Grid
from safeprob_cli.numerics.indexing import distinct, first_of, marks
from safeprob_cli.numerics.ratios import Floats, Indices, Mask, Ratios
from safeprob_cli.updates.case_names import by_chance, first_names, name_cases

_SAME_CHANCE = 1e-12
"""Chances whose floats are this close are told as one."""


def describe_asking(problem: Problem, member: Member, focus: Mask, exact: bool, task: int) -> Mechanism:
    """Only when a member asks `task`, among the cases with a report in `focus`."""
    if task == ANY_TASK:
        return Mechanism(exact)
    cells = np.flatnonzero(focus[problem.reports.cell_report] & (member.mass.num > 0))
    habits = _asking_habits(problem, cells, member.asked(task)[cells], member.mass[cells])
    asking = tuple(itertools.islice(habits, MAX_CLAUSES + 1))
    name = problem.tasks[task].name
    return Mechanism(exact, task=name, asking=asking[:MAX_CLAUSES], more_asking=len(asking) > MAX_CLAUSES)


def _asking_habits(problem: Problem, cells: Indices, asked: Ratios, mass: Ratios) -> Iterator[AskingHabit]:
    """By outcome, by message or report, or by both: the first that the task selector may heed and that tells all."""
    reports, chances = problem.reports, asked.over(mass).floats()
    if not len(cells) or np.ptp(chances) <= _SAME_CHANCE:
        return
    outcome, report = reports.cell_outcome[cells], reports.cell_report[cells]
    if not _heeds_reports(problem) and _determines(outcome, chances):
        for chance, chosen in _items_by_chance(outcome, asked, mass):
            yield AskingHabit(_name_among(problem.outcomes, outcome, chosen), None, chance)
        return
    seen, names = reports.message[report], reports.messages
    if "report" in problem.task_selector.depends_on:
        seen, names = report, reports.labels
    if _determines(seen, chances):
        for chance, chosen in _items_by_chance(seen, asked, mass):
            yield AskingHabit(None, first_names(names.__getitem__, chosen), chance)
        return
    for chance, group in by_chance(asked, mass):
        for one in distinct(seen[group])[0].tolist():
            cases = _name_among(problem.outcomes, outcome[seen == one], outcome[group][seen[group] == one])
            yield AskingHabit(cases, FirstNames((names[one],), 1), chance)


def _heeds_reports(problem: Problem) -> bool:
    """Whether the spec speaks of the choice of task in terms of what is reported."""
    selector = problem.task_selector
    if selector.tie is not None:
        return not {"message", "report"}.isdisjoint(selector.depends_on)
    return not _determines(problem.reports.cell_outcome, selector.rule.astype(float))


def _determines(item: Indices, values: Floats) -> bool:
    """Whether the values are the same wherever the item is."""
    items, place = distinct(item)
    return bool(np.abs(values - values[first_of(place, len(items))][place]).max() <= _SAME_CHANCE)


def _items_by_chance(item: Indices, asked: Ratios, mass: Ratios) -> list[tuple[Fraction, Indices]]:
    """The greatest chances of being asked, each with the items that have it. All three are given by cell."""
    items, place = distinct(item)
    groups = by_chance(asked.sums(place, len(items)), mass.sums(place, len(items)))
    return [(chance, items[group]) for chance, group in groups]


def most_asked_reports(problem: Problem, member: Member, focus: Mask, task: int) -> Mask:
    """Of the reports in `focus`, those after which the member is likeliest to ask the task."""
    report = problem.reports.cell_report
    cells = np.flatnonzero(focus[report] & (member.mass.num > 0))
    _, most_asked = _items_by_chance(report[cells], member.asked(task)[cells], member.mass[cells])[0]
    return marks(most_asked, len(focus))


def _name_among(grid: Grid, outcomes: Indices, chosen: Indices) -> FirstNames:
    """Some of these outcomes, which may repeat."""
    outcomes = distinct(outcomes)[0]
    return name_cases(grid, outcomes, np.flatnonzero(np.isin(outcomes, chosen)))
