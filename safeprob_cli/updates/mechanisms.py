"""From a member of the credal set to plain, labelled data."""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction

import numpy as np

from safeprob_cli.credal.engines.choices import choices_by_outcome, common_values
from safeprob_cli.credal.engines.protocol import Member
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.limits.updates import MAX_CLAUSES, MAX_NAMED
from safeprob_cli.model.mechanism import (
    HiddenValues,
    JointTable,
    LargestShares,
    Leaning,
    Mechanism,
    MessageHabit,
    ValueRule,
)
from safeprob_cli.model.problem import ANY_TASK, Problem
from safeprob_cli.model.space import Grid, Variable
from safeprob_cli.numerics.indexing import distinct, float_sums, marks, starts_of
from safeprob_cli.numerics.ratios import Indices, Mask, Ratios, indicator, total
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


def describe_counterexample(solver: ProblemSolver, task: int, member: Member, focus: Mask, value: int) -> Mechanism:
    """What a member does to make the chance of a task's value wrong, given the reports in `focus`."""
    problem, credal = solver.problem, solver.credal
    told = focus[problem.reports.cell_report]
    effect = np.where(problem.task_selector.when.get(task, True), solver.values(task) == value, 2)
    each_message = common_values(effect[told], problem.reports.cell_outcome[told], problem.outcomes.size) is None
    mechanism = describe_mechanism(problem, member, focus, credal.exact, credal.key(task), each_message=each_message)
    return _by_its_rule(problem, mechanism, member, focus, task, value)


def _by_its_rule(
    problem: Problem, mechanism: Mechanism, member: Member, focus: Mask, task: int, value: int
) -> Mechanism:
    """The mechanism, with each part that it would have to cut short replaced by its rule for this task's value.

    The rule sets the cases with one value of the task apart from all others. By Bayes' rule, that value's chance
    beforehand and the chances with which the two kinds of case are reported and asked about then give its chance
    afterwards.
    """
    own, reports, mass = problem.tasks[task], problem.reports, member.mass
    if own.offset is not None:  # The outcome alone does not have the value.
        return mechanism
    hit, told = own.at_cells(reports) == value, focus[reports.cell_report]
    named = None if focus.all() else first_names(reports.labels.__getitem__, np.flatnonzero(focus))
    rule = ValueRule(own.name, own.values.name(value), named)
    if mechanism.marginal is not None and mechanism.marginal.total > len(mechanism.marginal.names):
        rule, mechanism = rule._replace(prior=mass.dot(indicator(hit))), mechanism._replace(marginal=None)
    if mechanism.cuts_messages and named is not None:
        sending = _leaning(mass * told, mass, hit)._replace(extreme=_is_extreme(problem, mass, told, hit))
        rule, mechanism = rule._replace(sending=sending), mechanism._replace(messages=(), more_messages=False)
    if mechanism.cuts_asking:
        asking = _leaning(member.asked(task) * told, mass * told, hit)
        rule, mechanism = rule._replace(asking=asking), mechanism._replace(asking=(), more_asking=False)
    return mechanism._replace(rule=rule)


def _leaning(part: Ratios, whole: Ratios, hit: Mask) -> Leaning:
    sizes = [(part.dot(indicator(cells)), whole.dot(indicator(cells))) for cells in (hit, ~hit)]
    with_value, without = (top / bottom if bottom else top for top, bottom in sizes)
    return Leaning(with_value, without)


def _is_extreme(problem: Problem, mass: Ratios, told: Mask, hit: Mask) -> int:
    """1 if the outcomes with the value send the told cells all that their rules allow, and the others the least.

    -1 for the reverse, and 0 for neither.
    """
    cells, outcome, choices = np.flatnonzero(told), problem.reports.cell_outcome, choices_by_outcome(problem)
    senders = choices.sending(cells, np.zeros_like(cells))
    weight = float_sums(mass.floats(), outcome)[senders.block]
    sent = float_sums(mass[cells].floats(), senders.of_option)
    has_value = marks(senders.of_option[hit[cells]], len(sent))
    for sign, eager in ((1, has_value), (-1, ~has_value)):
        ends = Ratios(np.where(eager, senders.most, senders.least), choices.scale).floats()
        if (np.abs(sent - ends * weight) <= SAME_CHANCE * weight).all():
            return sign
    return 0
