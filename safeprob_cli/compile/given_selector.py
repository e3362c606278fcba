"""What `--selector` says, read against a finished problem. Keys that it leaves out stay as in the spec."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from safeprob_cli.compile.events import ABOUT_REPORTS_AND_TASKS, EventReader
from safeprob_cli.compile.gathering import need
from safeprob_cli.compile.marginal import read_marginal
from safeprob_cli.compile.outcomes import VariableTable
from safeprob_cli.compile.problem import lower_all
from safeprob_cli.compile.scope import Scope
from safeprob_cli.compile.selectors import read_message_selector
from safeprob_cli.compile.statements import StatementReader
from safeprob_cli.compile.tasks import read_task_selector
from safeprob_cli.errors import Fault, InputError, refuse
from safeprob_cli.labels import Labels
from safeprob_cli.model.events import Derived, Labelled
from safeprob_cli.model.problem import Marginal, MessageSelector, Problem
from safeprob_cli.numerics.indexing import marks
from safeprob_cli.spec.document import parse_document
from safeprob_cli.spec.positions import place_faults
from safeprob_cli.spec.sections.selectors import MessageConstraints, MessageSelectorSection, check_takes_rows
from safeprob_cli.spec.sections.statements import IndependenceEntry
from safeprob_cli.spec.sections.top import MemberKeys
from safeprob_cli.spec.validation import validate

_NARROW = "to narrow the credal set and play its counterexample, use --set"


@contextmanager
def read_selector(problem: Problem, source: str, data: bytes) -> Iterator[Problem]:
    """The problem with the selector's keys. Faults that are raised while it is in use point into the selector too.

    The keys of a message selector may also stand alone, without `message_selector` above them.
    """
    added_steps = 0
    try:
        root, faults = parse_document(data)
        if faults:
            raise InputError(faults)
        if isinstance(root, str):
            hint = "give `uniform`, a file, or YAML as `safeprob explain` prints it"
            raise InputError([Fault("this is neither a selector nor the name of a file", hint=hint, file=source)])
        if isinstance(root, dict) and not root.keys().isdisjoint(MessageConstraints.model_fields):
            root, added_steps = {"message_selector": root}, 1
        yield _replaced(problem, validate(MemberKeys, root))
    except InputError as error:
        faults = [fault._replace(path=fault.path[added_steps:]) for fault in error.faults]
        raise InputError(place_faults(faults, source, data)) from None


def without_selector(problem: Problem) -> Problem:
    """With nothing said of how a message is chosen."""
    return _replaced(problem, validate(MemberKeys, {"message_selector": "unknown"}))


def _scope_of(problem: Problem) -> Scope:
    variables = VariableTable([Labelled(variable.name, variable.labels) for variable in problem.outcomes.variables])
    scope = Scope(variables, problem.outcomes)
    for variable in problem.derived:  # Its label at each outcome is known, so its events are not needed.
        variables.by_name[variable.name] = Derived(variable.name, variable.labels, events=())
        scope.on_grid[variable.name] = variable
    scope.reports = problem.reports
    scope.messages = problem.reports.messages
    scope.live = marks(problem.reports.cell_outcome, problem.outcomes.size)
    scope.named_tasks = Labels(task.name for task in problem.tasks)
    scope.tasks = problem.tasks
    scope.from_file = problem.observed is not None and problem.observed.accounting is not None
    return scope


def _replaced(problem: Problem, keys: MemberKeys) -> Problem:
    scope = _scope_of(problem)
    if keys.has("marginal"):
        problem = problem._replace(marginal=_one_marginal(scope, keys))
        scope.live = problem.live
    if keys.has("message_selector"):
        problem = problem._replace(message_selector=_one_selector(scope, keys.message_selector))
    if keys.has("task_selector"):
        problem = problem._replace(task_selector=read_task_selector(scope, keys.task_selector))
    for index, entry in enumerate(keys.assume):
        if isinstance(entry, IndependenceEntry):
            raise refuse("only `check` can use `independent`", ("assume", index, "independent"), on_key=True)
    reader = StatementReader(EventReader(scope.variables, ABOUT_REPORTS_AND_TASKS, scope))
    return problem._replace(assumptions=lower_all(scope, reader.assumptions(keys.assume)))


def _one_marginal(scope: Scope, keys: MemberKeys) -> Marginal:
    marginal = read_marginal(scope, keys.marginal, Path())
    if not marginal.known:
        raise refuse("a game needs one marginal, without ranges", ("marginal",), _NARROW)
    has_report = marks(need(scope.reports).cell_outcome, scope.outcomes.size)
    unreported = np.flatnonzero((marginal.low > 0) & ~has_report)
    if len(unreported):
        raise refuse(f"the spec has no report for {scope.name_outcomes(unreported)}", ("marginal",), on_key=True)
    return marginal


def _one_selector(scope: Scope, section: MessageSelectorSection) -> MessageSelector:
    if scope.from_file:
        check_takes_rows(section)
    selector = read_message_selector(scope, section)
    if selector.bias is not None or selector.tied:
        key = "depends_on" if selector.bias is None else "bias"
        raise refuse(f"`{key}` describes many selectors, not one", ("message_selector", key), _NARROW, on_key=True)
    return selector
