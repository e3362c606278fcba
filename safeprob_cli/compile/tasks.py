"""`tasks`."""

import numpy as np

from safeprob_cli.compile.events import outcomes_in
from safeprob_cli.compile.scope import Scope
from safeprob_cli.errors import KeyPath, each, refuse
from safeprob_cli.labels import Labels, cite
from safeprob_cli.model.problem import Task
from safeprob_cli.model.space import Grid, Variable
from safeprob_cli.spec import models
from safeprob_cli.spec.document import Node
from safeprob_cli.spec.shapes import entries, fields

YES_NO = Labels(("yes", "no"))


def read_tasks(scope: Scope, node: Node | None) -> tuple[Task, ...]:
    if node is None:
        scope.tasks = Labels(["outcome"])
        return (Task("outcome", scope.outcomes),)
    declared = list(entries(node, ("tasks",), "a mapping of names to variables or events"))
    if not declared:
        raise refuse("there must be at least one task", ("tasks",))
    scope.tasks = Labels(name for name, _, _ in declared)
    return tuple(each(lambda name, item, path: Task(name, _values(scope, name, item, path)), declared))


def _values(scope: Scope, name: str, node: Node, path: KeyPath) -> Grid:
    if isinstance(node, str):
        if not Labels(scope.variables).matches(node) and scope.outcomes.variables[0].labels.matches(node):
            raise refuse(f"{cite(node)} is a label, not a variable", path, f"for the event, write [{node}]")
        return scope.grid(node, path)
    if isinstance(node, dict) and "predict" in node:
        grid = scope.grid(fields(node, path, models.Predict)["predict"], (*path, "predict"))
        if not grid.variables:
            raise refuse("there must be at least one variable to predict", (*path, "predict"))
        return grid
    codes = np.ones(scope.outcomes.size, dtype=np.int8)
    codes[outcomes_in(scope, node, path)] = 0
    return Grid((Variable(name, YES_NO, derived=codes),))  # type: ignore[arg-type]
