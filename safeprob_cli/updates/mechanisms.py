"""From a member of the credal set to plain, labelled data."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

import numpy as np

from safeprob_cli.credal.engines.protocol import Member
from safeprob_cli.limits.updates import MAX_CLAUSES, MAX_NAMED
from safeprob_cli.model.mechanism import (
    HiddenValues,
    JointTable,
    LargestShares,
    Mechanism,
    MessageHabit,
)
from safeprob_cli.model.problem import ANY_TASK, Problem
from safeprob_cli.model.space import Grid, Variable
from safeprob_cli.numerics.indexing import distinct, float_sums, marks, starts_of
from safeprob_cli.numerics.ratios import Indices, Mask, Ratios, total
from safeprob_cli.updates.asking import describe_asking, most_asked_reports
from safeprob_cli.updates.case_names import SAME_CHANCE, by_chance, first_names, name_cases, short_part


def joint_table(problem: Problem, member: Member, exact: bool, by_task: bool | None = None) -> JointTable:
    """The cells with mass. By default they are split by the task chosen, unless the task selector is `fixed`."""
    if by_task is None:
        by_task = not problem.task_selector.fixed
    chosen = problem.task_selector.options if by_task else []
    tasks = chosen or [ANY_TASK]
    masses = [member.asked(task) for task in tasks]
    used = [np.flatnonzero(mass.num) for mass in masses]
    cell = np.concatenate(used)
    task = np.repeat(np.arange(len(used)), [len(cells) for cells in used])
    probability = Ratios.joined([mass[cells] for mass, cells in zip(masses, used, strict=True)])
    outcome, report = problem.reports.cell_outcome[cell], problem.reports.cell_report[cell]
    order = np.argsort(outcome * len(problem.reports.labels) + report, kind="stable")
    names = tuple(problem.tasks[own].name for own in chosen)
    labels = problem.outcomes, problem.reports.labels, names
    return JointTable(*labels, outcome[order], report[order], task[order], probability[order], exact)


def describe_mechanism(
    problem: Problem,
    member: Member,
    focus: Mask,
    exact: bool,
    task: int = ANY_TASK,
    about: Sequence[Variable] = (),
    each_message: bool = False,
) -> Mechanism:
    """What a member does about the reports in `focus`, and about asking `task`.

    With data, it tells what those reports hide of the variables `about`, which by default are all. With
    `each_message`, it matters which of those reports an outcome sends, and not only whether it sends one.
    """
    mechanism = describe_asking(problem, member, focus, exact, task)
    if problem.observed is not None:
        hidden, more = _hidden_values(problem, member.mass, focus, about or problem.outcomes.variables)
        return mechanism._replace(hidden=hidden, more_hidden=more)
    if any(habit.outcomes is None for habit in mechanism.asking):
        # Being asked then tells of the outcome only through the reports, so tell who sends those that lead to it.
        focus = most_asked_reports(problem, member, focus, task)
    message, parts = problem.reports.message, [focus]
    if each_message or any(habit.outcomes and habit.after for habit in mechanism.asking):
        parts = [focus & (message == own) for own in distinct(message[focus])[0][: MAX_CLAUSES + 1].tolist()]
    habits = tuple(dict.fromkeys(habit for part in parts for habit in _message_habits(problem, member.mass, part)))
    return mechanism._replace(
        marginal=None if problem.marginal.known else _marginal(problem, member.mass),
        messages=habits[:MAX_CLAUSES],
        more_messages=len(habits) > MAX_CLAUSES,
    )


def _largest_shares(name: Callable[[int], str], values: Indices, chances: Ratios) -> LargestShares:
    order = np.argsort(-chances.floats(), kind="stable")[:MAX_NAMED].tolist()
    names = tuple(name(values.item(index)) for index in order)
    return LargestShares(names, tuple(chances.at(index) for index in order), len(values))


def _marginal(problem: Problem, mass: Ratios) -> LargestShares:
    sent = mass.num > 0
    outcomes, place = distinct(problem.reports.cell_outcome[sent])
    return _largest_shares(problem.outcomes.name, outcomes, mass[sent].sums(place, len(outcomes)))


def _hidden_values(
    problem: Problem, mass: Ratios, focus: Mask, about: Sequence[Variable]
) -> tuple[tuple[HiddenValues, ...], int]:
    """For the commonest reports that leave some of these variables open, and how many more there are."""
    observed, reports = problem.observed, problem.reports
    assert observed is not None
    incomplete = _incomplete_reports(problem, focus, about)
    groups = [(name, grid, cells[mass.num[cells] > 0]) for name, grid, cells in incomplete]
    groups.sort(key=lambda group: -round(float(mass[group[2]].floats().sum()), 12))
    hidden = []
    for name, grid, cells in groups[:MAX_CLAUSES]:
        count = total(observed.counts[distinct(reports.cell_report[cells])[0]])
        values, place = distinct(grid.of(reports.cell_outcome[cells]))
        chances = mass[cells].sums(place, len(values)) * Fraction(total(observed.counts), count)
        value_name = grid.assignment if len(problem.outcomes.variables) > 1 else grid.name
        hidden.append(HiddenValues(name, Fraction(count, observed.scale), _largest_shares(value_name, values, chances)))
    return tuple(hidden), len(groups) - len(hidden)


def _incomplete_reports(problem: Problem, focus: Mask, about: Sequence[Variable]) -> list[tuple[str, Grid, Indices]]:
    """The name, open variables and cells of each. A file's rows that agree on the variables `about` count as one."""
    observed, reports = problem.observed, problem.reports
    assert observed is not None
    starts = starts_of(reports.cell_report, len(reports.labels))
    alike: dict[str, tuple[Grid, list[Indices]]] = {}
    for report in np.flatnonzero(focus & (reports.sizes > 1) & (observed.counts > 0)).tolist():
        cells = np.arange(starts[report], starts[report + 1])
        codes = [distinct(variable.of(reports.cell_outcome[cells]))[0].tolist() for variable in about]
        name = ", ".join(map(short_part, about, codes)) if observed.accounting else reports.labels[report]
        left_open = tuple(variable for variable, own in zip(about, codes, strict=True) if len(own) > 1)
        if left_open:
            alike.setdefault(name, (Grid(left_open), []))[1].append(cells)
    return [(name, grid, np.concatenate(parts)) for name, (grid, parts) in alike.items()]


def _message_habits(problem: Problem, mass: Ratios, focus: Mask) -> Iterator[MessageHabit]:
    """How often the outcomes that have a choice send a report in focus."""
    reports, size = problem.reports, problem.outcomes.size
    outcome, in_focus, sent = reports.cell_outcome, focus[reports.cell_report], mass.num > 0
    has_choice = marks(outcome[in_focus], size) & marks(outcome[~in_focus], size) & marks(outcome[sent], size)
    cells = np.flatnonzero(has_choice[outcome])
    outcomes, place = distinct(outcome[cells])
    in_all = mass[cells].sums(place, len(outcomes))
    for chance, group in by_chance((mass[cells] * in_focus[cells]).sums(place, len(outcomes)), in_all):
        chosen = outcomes[group]
        own = marks(chosen, size)[outcome]
        if chance > 0:
            yield _habit(problem, mass, chosen, own & sent & in_focus, chance)
        elif not np.ptp(reports.message[reports.cell_report[own & sent]]):
            yield _habit(problem, mass, chosen, own & sent, Fraction(1))
        else:
            yield _habit(problem, mass, chosen, own & in_focus, chance)


def _habit(problem: Problem, mass: Ratios, chosen: Indices, cells: Mask, chance: Fraction) -> MessageHabit:
    """The chosen outcomes send the messages of these cells with this chance. Where that takes it, reports are named."""
    reports = problem.reports
    rough = mass.floats()
    whole = float_sums(rough, reports.cell_outcome)
    for kind, labels in (
        (reports.message[reports.cell_report], reports.messages),
        (reports.cell_report, reports.labels),
    ):
        named, _ = distinct(kind[cells])
        sent = float_sums(rough * marks(named, len(labels))[kind], reports.cell_outcome)
        differs = np.abs(sent - float(chance) * whole) > SAME_CHANCE * whole
        if not differs[chosen].any():
            break
    differs[chosen] = False
    cases = name_cases(problem.outcomes, chosen, np.flatnonzero(differs))
    return MessageHabit(cases, first_names(labels.__getitem__, named), chance)
