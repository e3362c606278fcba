"""`tasks`, first as stated and then laid on the grid, and the `task_selector` that chooses among them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from safeprob_cli.compile.events import ABOUT_REPORTS, EventReader
from safeprob_cli.compile.gathering import need, read_entries
from safeprob_cli.compile.outcomes import VariableTable
from safeprob_cli.compile.scope import Scope
from safeprob_cli.compile.selectors import first_rules, named_chances, read_choices
from safeprob_cli.errors import Faults, KeyPath, refuse
from safeprob_cli.labels import Labels, cite
from safeprob_cli.limits.spec import MAX_CELLS, MAX_TASK_CHANCES
from safeprob_cli.model.events import AnyVariable, Event, Labelled, Reported, conditions
from safeprob_cli.model.problem import Task, TaskSelector
from safeprob_cli.model.space import Grid, Variable
from safeprob_cli.numerics.indexing import first_of, marks, pairs
from safeprob_cli.numerics.ratios import Indices, filled
from safeprob_cli.spec.nodes import Node
from safeprob_cli.spec.sections.selectors import KeyedTask, SelectorRule, TaskEntry, TaskSelectorSection, TasksSection

YES_NO = Labels(("yes", "no"))


class StatedTask(NamedTuple):
    name: str
    predict: Event | tuple[AnyVariable, ...]
    """An event, whose values are yes and no, or the variables to predict jointly."""
    when: Event | None = None
    """The task is asked exactly when this holds. With None, the task selector decides."""


def read_stated_tasks(variables: VariableTable, section: TasksSection, scope: Scope | None = None) -> list[StatedTask]:
    """The tasks as symbolic events and variables. Only with a scope may they speak of messages and reports."""
    predicted = EventReader(variables, frozenset({"message", "report"} if scope else ()), scope)
    asked = EventReader(variables, ABOUT_REPORTS if scope else frozenset({"missing"}), scope)

    def read(name: str, entry: TaskEntry, path: KeyPath) -> StatedTask:
        if isinstance(entry, KeyedTask):
            when = None if entry.when is None else asked.read(entry.when, (*path, "when"))
            return StatedTask(name, _variables_or_event(predicted, entry.predict, (*path, "predict")), when)
        if not isinstance(entry, str):
            return StatedTask(name, predicted.read(entry, path))
        if _is_label(variables, entry):
            raise refuse(f"{cite(entry)} is a label, not a variable", path, f"for the event, write [{entry}]")
        return StatedTask(name, tuple(variables.find_all([entry], path)))

    return read_entries(section, ("tasks",), read)


def _is_label(variables: VariableTable, name: str) -> bool:
    """Whether this is a label of the first variable, and not itself a variable."""
    first = variables.declared[0]
    is_variable = Labels(variables.by_name).matches(name)
    return not is_variable and isinstance(first, Labelled) and bool(first.labels.matches(name) or ".." in name)


def _variables_or_event(reader: EventReader, node: Node, path: KeyPath) -> Event | tuple[AnyVariable, ...]:
    """Names are variables, unless they are labels."""
    items = node if isinstance(node, list) else [node]
    names = [item for item in items if isinstance(item, str)]
    if len(names) < len(items) or _is_label(reader.variables, names[0]):
        return reader.read(node, path)
    return tuple(reader.variables.find_all(names, path))


def read_tasks(scope: Scope, section: TasksSection | None) -> tuple[Task, ...]:
    """Without the section there is one task, to predict the outcome."""
    if section is None:
        scope.named_tasks = Labels(["outcome"])
        return (Task("outcome", scope.outcomes),)
    scope.named_tasks = Labels(section)
    stated = {task.name: task for task in read_stated_tasks(scope.variables, section, scope)}
    return tuple(read_entries(stated, ("tasks",), lambda _, task, path: _laid(scope, task, path)))


def _laid(scope: Scope, task: StatedTask, path: KeyPath) -> Task:
    if isinstance(task.predict, tuple):
        return Task(task.name, scope.grid([variable.name for variable in task.predict], path), task.when)
    about_reports = [condition for condition in conditions(task.predict) if isinstance(condition, Reported)]
    if about_reports:
        wording = _wordings(scope, about_reports, path)
        codes = np.where(scope.holds_after(task.predict, first_of(wording, int(wording.max()) + 1)), 0, 1)
        offset = wording * scope.outcomes.size
    else:
        codes, offset = np.full(scope.outcomes.size, YES_NO.exact["no"]), None
        codes[scope.outcomes_in(task.predict)] = YES_NO.exact["yes"]
    return Task(task.name, Grid((Variable(task.name, YES_NO, derived=codes.astype(np.int8)),)), task.when, offset)


def _wordings(scope: Scope, about_reports: Sequence[Reported], path: KeyPath) -> Indices:
    """A number for each report. After reports with the same number, the task asks the same thing of the outcome."""
    reports = np.arange(len(need(scope.reports).labels))
    wording = np.zeros_like(reports)
    for condition in about_reports:
        _, _, wording = pairs(wording, np.isin(reports, condition.reports).astype(np.int64))
    if (int(wording.max()) + 1) * scope.outcomes.size > MAX_CELLS:
        raise refuse(f"outcomes times the reports that this task tells apart may be at most {MAX_CELLS:,}", path)
    return wording


def read_task_selector(scope: Scope, section: TaskSelectorSection) -> TaskSelector:
    """`fixed` is a blind choice without rules."""
    path = ("task_selector", "rules")
    fixed = section == "fixed"
    rules: Sequence[SelectorRule] = []
    depends_on: Sequence[str] | None = [] if fixed else None
    if not isinstance(section, str):
        rules, depends_on = section.rules, section.depends_on
    reader = EventReader(scope.variables, ABOUT_REPORTS, scope)
    with Faults() as faults:
        with faults.catch():
            tie = None if depends_on is None else _task_classes(scope, depends_on)
        with faults.catch():
            cells = need(scope.reports).cells
            rule = first_rules(rules, path, reader, cells, lambda event: np.flatnonzero(scope.holds_at_cells(event)))
        options = _selectable_tasks(scope, rules, path, fixed)
        if len(options) == 1 and (rules or depends_on != []):
            hint = "add a task for the cases in which it is not asked, or say under its `when` where it is asked"
            raise refuse("with one task to choose, the task selector always asks it", path[:1], hint, on_key=True)
        choices = read_choices(rules, path, Labels(need(scope.named_tasks)[task] for task in options), "task")
    rows, tasks = len(rules) + 1, len(need(scope.named_tasks))
    if rows * tasks > MAX_TASK_CHANCES:
        raise refuse(f"rules times tasks may be at most {MAX_TASK_CHANCES:,}", path, on_key=True)
    named = named_chances(choices, path)
    high = filled(rows * tasks, named.scale).reshape(rows, tasks) * marks(options, tasks)
    low = high * 0
    low[named.rule, options[named.option]] = named.low
    high[named.rule, options[named.option]] = named.high
    stated = enumerate(need(scope.tasks))
    when = {index: scope.holds_at_cells(task.when) for index, task in stated if task.when is not None}
    row = np.where(rule < 0, rows - 1, rule)
    return TaskSelector(low, high, named.scale, row, tie, tuple(depends_on or ()), fixed, when)


def _selectable_tasks(scope: Scope, rules: Sequence[SelectorRule], path: KeyPath, fixed: bool) -> Indices:
    """The tasks without `when`. Raises InputError if the task selector speaks of any other."""
    tasks = scope.tasks or ()
    outside = [index for index, task in enumerate(tasks) if task.when is not None]
    hint = "a task with `when` is asked exactly when that holds; leave `when` out to let the task selector decide"
    if tasks and len(outside) == len(tasks) and not fixed:
        raise refuse("the task selector has no task to choose", path[:1], hint, on_key=True)
    for index, rule in enumerate(rules):
        for name in rule.choose:
            if need(scope.named_tasks).find(name) in outside:
                message = f"the task selector cannot choose {cite(name)}"
                raise refuse(message, (*path, index, "choose", name), hint, on_key=True)
    return np.flatnonzero(~marks(np.array(outside, dtype=np.int64), len(need(scope.named_tasks))))


def _task_classes(scope: Scope, depends_on: Sequence[str]) -> Indices:
    """A number for each cell, which is the same where the task selector must choose alike."""
    grid = scope.grid(depends_on, ("task_selector", "depends_on"), beside=("message", "report"))
    reports = need(scope.reports)
    if "report" in depends_on:
        seen = reports.cell_report
    elif "message" in depends_on:
        seen = reports.message[reports.cell_report]
    else:
        seen = np.zeros(reports.cells, dtype=np.int64)
    _, _, classes = pairs(seen, grid.of(reports.cell_outcome))
    return classes
