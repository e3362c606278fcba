"""When a member of the credal set asks a task, as plain, labelled data."""

import itertools
from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from safeprob_cli.credal.engines.protocol import Member
from safeprob_cli.limits.updates import MAX_CLAUSES
from safeprob_cli.model.mechanism import AskingHabit, FirstNames, Mechanism
from safeprob_cli.model.problem import ANY_TASK, Problem
from safeprob_cli.numerics.indexing import distinct, first_of, marks
from safeprob_cli.numerics.ratios import Floats, Indices, Mask, Ratios
from safeprob_cli.updates.case_names import SAME_CHANCE, by_chance, first_names, name_cases


def describe_asking(problem: Problem, member: Member, focus: Mask, exact: bool, task: int) -> Mechanism:
    """Only when a member asks `task`, among the cases with a report in `focus`. A `when` leaves nothing to tell."""
    if task == ANY_TASK or task in problem.task_selector.when:
        return Mechanism(exact)
    cells = np.flatnonzero(member.mass.num)
    habits = _asking_habits(problem, cells, member.asked(task)[cells], member.mass[cells], focus)
    asking = tuple(itertools.islice(habits, MAX_CLAUSES + 1))
    name = problem.tasks[task].name
    return Mechanism(exact, task=name, asking=asking[:MAX_CLAUSES], more_asking=len(asking) > MAX_CLAUSES)


def _asking_habits(problem: Problem, cells: Indices, asked: Ratios, mass: Ratios, focus: Mask) -> Iterator[AskingHabit]:
    """By outcome, by message, by report, or by outcome and message: the first that tells all.

    Only the cells in focus are told of, but each habit is true of all the cells that it names.
    """
    reports, chances = problem.reports, asked.over(mass).floats()
    outcome, report = reports.cell_outcome[cells], reports.cell_report[cells]
    message, told = reports.message[report], focus[report]
    if not told.any() or np.ptp(chances[told]) <= SAME_CHANCE:
        return

    def tells_all(item: Indices) -> bool:
        named = np.isin(item, item[told])
        return _determines(item[named], chances[named])

    def outcomes_with(chance: Fraction, chosen: Indices, among: Mask | bool = True) -> FirstNames:
        return name_cases(problem.outcomes, chosen, outcome[among & (np.abs(chances - float(chance)) > SAME_CHANCE)])

    if not _heeds_reports(problem) and tells_all(outcome):
        for chance, chosen in _items_by_chance(outcome[told], asked[told], mass[told]):
            yield AskingHabit(outcomes_with(chance, chosen), None, chance)
        return
    for seen, names in ((message, reports.messages), (report, reports.labels)):
        if tells_all(seen):
            for chance, chosen in _items_by_chance(seen[told], asked[told], mass[told]):
                yield AskingHabit(None, first_names(names.__getitem__, chosen), chance)
            return
    for chance, group in by_chance(asked[told], mass[told]):
        for one in distinct(message[told][group])[0].tolist():
            chosen = outcome[told][group][message[told][group] == one]
            yield AskingHabit(
                outcomes_with(chance, chosen, message == one), FirstNames((reports.messages[one],), 1), chance
            )


def _heeds_reports(problem: Problem) -> bool:
    """Whether the spec speaks of the choice of task in terms of what is reported."""
    selector = problem.task_selector
    if selector.tie is not None:
        return not {"message", "report"}.isdisjoint(selector.depends_on)
    return not _determines(problem.reports.cell_outcome, selector.rule.astype(float))


def _determines(item: Indices, values: Floats) -> bool:
    """Whether the values are the same wherever the item is."""
    items, place = distinct(item)
    return bool(np.abs(values - values[first_of(place, len(items))][place]).max() <= SAME_CHANCE)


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
