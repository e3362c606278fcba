"""`tasks`: first as stated, which needs no grid, and then laid on the grid."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from safeprob_cli.compile.events import ABOUT_REPORTS, EventReader
from safeprob_cli.compile.gathering import need, read_entries
from safeprob_cli.compile.scope import Scope
from safeprob_cli.compile.variables import VariableTable
from safeprob_cli.errors import KeyPath, refuse
from safeprob_cli.labels import Labels, cite
from safeprob_cli.limits.spec import MAX_CELLS
from safeprob_cli.model.events import AnyVariable, Event, Labelled, Reported, conditions
from safeprob_cli.model.problem import Task
from safeprob_cli.model.space import Grid, Variable
from safeprob_cli.numerics.indexing import first_of, pairs
from safeprob_cli.numerics.ratios import Indices
from safeprob_cli.spec.nodes import Node
from safeprob_cli.spec.sections.messages import KeyedTask, TaskEntry, TasksSection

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
