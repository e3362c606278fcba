"""What `--selector` says, read against a finished problem. Keys that it leaves out stay as in the spec."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypedDict

import numpy as np

from safeprob_cli.compile.marginal import read_marginal
from safeprob_cli.compile.outcomes import name_outcomes
from safeprob_cli.compile.scope import Scope
from safeprob_cli.compile.selectors import read_message_selector, read_task_selector
from safeprob_cli.compile.statements import read_assumptions
from safeprob_cli.errors import Fault, InputError, refuse
from safeprob_cli.labels import Labels
from safeprob_cli.model.problem import Problem
from safeprob_cli.numerics.indexing import marks
from safeprob_cli.spec import shapes
from safeprob_cli.spec.document import Node, parse_document
from safeprob_cli.spec.positions import place_faults

_NARROW = "to narrow the credal set and play its counterexample, use --set"


class _Keys(TypedDict, total=False):
    message_selector: Node
    task_selector: Node
    marginal: Node
    assume: Node


@contextmanager
def read_selector(problem: Problem, source: str, data: bytes) -> Iterator[Problem]:
    """The problem with the selector's keys. Faults that are raised while it is in use point into the selector too."""
    bare = False
    try:
        root, faults = parse_document(data)
        if faults:
            raise InputError(faults)
        if bare := isinstance(root, dict) and not root.keys().isdisjoint(("rules", "depends_on", "bias")):
            root = {"message_selector": root}
        if isinstance(root, str):
            hint = "give `uniform`, a file, or YAML as `safeprob explain` prints it"
            raise InputError([Fault("this is neither a selector nor the name of a file", hint=hint, file=source)])
        yield _replaced(problem, shapes.fields(root, (), _Keys))
    except InputError as error:
        faults = [fault._replace(path=fault.path[bare:]) for fault in error.faults]
        raise InputError(place_faults(faults, source, data)) from None


def without_selector(problem: Problem) -> Problem:
    """With nothing said of how a message is chosen."""
    return _replaced(problem, {"message_selector": "unknown"})


def _scope(problem: Problem) -> Scope:
    scope, observed = Scope(problem.outcomes, Path()), problem.observed
    scope.variables |= {variable.name: variable for variable in problem.derived}
    scope.reports, scope.messages = problem.reports, problem.reports.messages
    scope.live = marks(problem.reports.cell_outcome, problem.outcomes.size)
    scope.tasks = Labels(task.name for task in problem.tasks)
    scope.from_file = observed is not None and observed.accounting is not None
    return scope


def _replaced(problem: Problem, keys: dict[str, Node]) -> Problem:
    scope = _scope(problem)
    if "marginal" in keys:
        marginal = read_marginal(scope, keys["marginal"])
        if not marginal.known:
            raise refuse("a game needs one marginal, without ranges", ("marginal",), _NARROW)
        if len(left := np.flatnonzero((marginal.low > 0) & ~marks(problem.reports.cell_outcome, len(marginal.low)))):
            raise refuse(f"the spec has no report for {name_outcomes(scope, left)}", ("marginal",), on_key=True)
        problem, scope.live = problem._replace(marginal=marginal), marginal.low > 0
    if "message_selector" in keys:
        selector = read_message_selector(scope, keys["message_selector"])
        if selector.bias is not None or selector.tie is not None:
            key = "depends_on" if selector.bias is None else "bias"
            raise refuse(f"`{key}` describes many selectors, not one", ("message_selector", key), _NARROW, on_key=True)
        problem = problem._replace(message_selector=selector)
    if "task_selector" in keys:
        problem = problem._replace(task_selector=read_task_selector(scope, keys["task_selector"]))
    return problem._replace(assumptions=read_assumptions(scope, keys.get("assume") or []))
