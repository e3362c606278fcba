"""`task_selector`."""

from collections.abc import Sequence

import numpy as np

from safeprob_cli.compile.events import ABOUT_REPORTS, EventReader
from safeprob_cli.compile.gathering import need
from safeprob_cli.compile.rules import first_rules, named_chances, read_choices
from safeprob_cli.compile.scope import Scope
from safeprob_cli.errors import Faults, KeyPath, refuse
from safeprob_cli.labels import Labels, cite
from safeprob_cli.limits.spec import MAX_TASK_CHANCES
from safeprob_cli.model.problem import TaskSelector
from safeprob_cli.numerics.indexing import marks, pairs
from safeprob_cli.numerics.ratios import Indices, filled
from safeprob_cli.spec.sections.selectors import SelectorRule, TaskSelectorSection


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
