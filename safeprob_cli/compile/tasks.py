"""`tasks`."""

import numpy as np

from safeprob_cli.compile.events import EventReader
from safeprob_cli.compile.gathering import read_entries
from safeprob_cli.compile.scope import Scope
from safeprob_cli.errors import KeyPath, refuse
from safeprob_cli.labels import Labels, cite
from safeprob_cli.model.problem import Task
from safeprob_cli.model.space import Grid, Variable
from safeprob_cli.spec.sections.messages import JointTask, TaskEntry, TasksSection

YES_NO = Labels(("yes", "no"))


def read_tasks(scope: Scope, section: TasksSection | None) -> tuple[Task, ...]:
    """Without the section there is one task, to predict the outcome."""
    if section is None:
        scope.named_tasks = Labels(["outcome"])
        return (Task("outcome", scope.outcomes),)
    scope.named_tasks = Labels(section)

    def read(name: str, entry: TaskEntry, path: KeyPath) -> Task:
        return Task(name, _values(scope, name, entry, path))

    return tuple(read_entries(section, ("tasks",), read))


def _values(scope: Scope, name: str, entry: TaskEntry, path: KeyPath) -> Grid:
    if isinstance(entry, JointTask):
        return scope.grid(entry.predict, (*path, "predict"))
    if isinstance(entry, str):
        is_variable = Labels(scope.variables.by_name).matches(entry)
        if not is_variable and scope.outcomes.variables[0].labels.matches(entry):
            raise refuse(f"{cite(entry)} is a label, not a variable", path, f"for the event, write [{entry}]")
        return scope.grid([entry], path)
    event = EventReader(scope.variables).read(entry, path)
    codes = np.full(scope.outcomes.size, YES_NO.exact["no"], dtype=np.int8)
    codes[scope.outcomes_in(event)] = YES_NO.exact["yes"]
    return Grid((Variable(name, YES_NO, derived=codes),))  # type: ignore[arg-type]
