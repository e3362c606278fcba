"""The problem over the grid of all declared variables: its sections, in the order in which they need one another."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from safeprob_cli.compile.derived import lay_derived
from safeprob_cli.compile.gathering import need
from safeprob_cli.compile.marginal import read_marginal
from safeprob_cli.compile.messages import read_messages
from safeprob_cli.compile.outcomes import VariableTable, check_size, grid_of
from safeprob_cli.compile.scope import Scope
from safeprob_cli.compile.selectors import read_message_selector
from safeprob_cli.compile.tasks import read_task_selector, read_tasks
from safeprob_cli.compile.updates import (
    built_in_updates,
    check_expectations,
    read_expectations,
    read_updates,
    update_names,
)
from safeprob_cli.errors import Faults, KeyPath, refuse
from safeprob_cli.labels import cite
from safeprob_cli.model.cases import Cases
from safeprob_cli.model.events import Asked, Numeric
from safeprob_cli.model.lowering import lower_statement
from safeprob_cli.model.problem import Decision, LinearStatement, Marginal, Observed, Problem
from safeprob_cli.model.statements import Statement
from safeprob_cli.spec.reading import ValidParts
from safeprob_cli.spec.sections.observed import ObservedCounts, ObservedFile


class Ingredients(NamedTuple):
    """What is read before any grid is needed."""

    name: str
    parts: ValidParts
    folder: Path
    variables: VariableTable
    cases: Cases | None
    """Of `observed.file`."""
    network_marginal: Marginal | None


def open_scope(ingredients: Ingredients, needed_by: KeyPath | None) -> Scope:
    """Raises InputError if there is no grid. `needed_by` is the key that asks for one beside a data file, if any."""
    labelled = []
    for variable in ingredients.variables.declared:
        if isinstance(variable, Numeric):
            asker = "this command" if needed_by is None else "this"
            message = f"{asker} needs every variable to have labels, and {cite(variable.name)} is a number"
            hint = "numbers serve claims alone; for the rest, declare labels and read the column through `bins`"
            path = needed_by or ("outcomes", variable.name)
            raise refuse(message, path, hint, on_key=True)
        labelled.append(variable)
    size_hint = None
    if ingredients.cases is not None and ingredients.parts.spec.marginal == "unknown":
        size_hint = "only a check of claims takes any number of columns; for the rest, leave some out or merge labels"
    check_size([len(variable.labels) for variable in labelled], hint=size_hint)
    return Scope(ingredients.variables, grid_of(labelled))


def lay_out(ingredients: Ingredients, scope: Scope, faults: Faults) -> Problem | None:
    """The problem without its statements, or None if there are faults. The scope gets all that could be read."""
    parts = ingredients.parts
    spec = parts.spec
    with faults.catch():
        parts.need("marginal")
        marginal = ingredients.network_marginal or read_marginal(scope, spec.marginal, ingredients.folder)
        scope.live = marginal.high > 0
    with faults.catch():
        lay_derived(scope)
    with faults.catch():
        observed = _read_reports(ingredients, scope)
    with faults.catch():
        parts.need("tasks")
        scope.tasks = read_tasks(scope, spec.tasks)
    with faults.catch():
        message_selector = read_message_selector(scope, spec.message_selector)
    with faults.catch():
        task_selector = read_task_selector(scope, spec.task_selector)
    with faults.catch():
        updates = read_updates(scope, spec.updates)
    with faults.catch():
        parts.need("updates")
        is_idle = parts.has_forecasts and not (spec.expect or spec.updates)
        expectations = () if is_idle else read_expectations(scope, spec)
    decisions: tuple[Decision, ...] = ()
    if spec.decisions:
        from safeprob_cli.compile.decisions import read_decisions

        with faults.catch():
            parts.need("updates")
            decisions = read_decisions(scope, spec.decisions, update_names(spec.updates))
    if faults.failed:
        return None
    reports = need(scope.reports)
    return Problem(
        name=ingredients.name,
        outcomes=scope.outcomes,
        marginal=marginal,
        reports=reports,
        message_selector=message_selector,
        tasks=need(scope.tasks),
        task_selector=task_selector,
        updates=(*built_in_updates(reports), *updates),
        observed=observed,
        assumptions=(),
        claim_names=(),
        decisions=decisions,
        tolerance=spec.tolerance,
        expectations=expectations,
        derived=tuple(map(scope.laid, scope.variables.derived)),
    )


def _read_reports(ingredients: Ingredients, scope: Scope) -> Observed | None:
    """Put the reports into the scope, and return how often each was seen."""
    ingredients.parts.need("messages", "observed")
    spec = ingredients.parts.spec
    if isinstance(spec.observed, ObservedFile):
        from safeprob_cli.compile.observed import lay_cases

        scope.from_file = True
        scope.reports, observed = lay_cases(scope, spec.observed, need(ingredients.cases))
        scope.messages = scope.reports.messages
        return observed
    scope.reports = read_messages(scope, spec.messages)
    if isinstance(spec.observed, ObservedCounts):
        from safeprob_cli.compile.observed import read_counts

        return read_counts(scope, spec.observed)
    return None


def with_statements(
    problem: Problem, scope: Scope, assumptions: Sequence[Statement], claims: Sequence[Statement]
) -> Problem:
    """The finished problem. Raises InputError where its sections, each valid, do not go together."""
    with Faults() as faults:
        with faults.catch():
            _check_message_selector(problem)
        with faults.catch():
            _check_assumptions_on_tasks(problem, assumptions)
        check_expectations(problem.expectations, problem.updates, problem.tasks)
    return problem._replace(
        assumptions=lower_all(scope, assumptions), claim_names=tuple(claim.name for claim in claims)
    )


def lower_all(scope: Scope, statements: Sequence[Statement]) -> tuple[LinearStatement, ...]:
    """The statements as functions of the masses of the cells."""
    tasks = len(need(scope.named_tasks))
    return tuple(lower_statement(own, scope.cells_for(own.events, own.variables), tasks) for own in statements)


def _check_message_selector(problem: Problem) -> None:
    selector = problem.message_selector
    if selector.tied and not problem.marginal.known:
        message = "`depends_on` needs a known marginal: with an uncertain one it is not linear"
        raise refuse(message, ("message_selector", "depends_on"), "use `rules` or `bias`", on_key=True)
    if selector.bias is not None and not problem.takes_bias:
        message = "`bias` needs a known marginal, or `observed`, to give the odds that it bounds"
        if problem.reports.false is not None:
            message = "beside `wrong`, `bias` needs a known marginal: counts of messages that can be false fix no odds"
        raise refuse(message, ("message_selector", "bias"), on_key=True)


def _check_assumptions_on_tasks(problem: Problem, assumptions: Sequence[Statement]) -> None:
    if problem.task_selector.tie is None:
        return
    for statement in assumptions:
        if statement.mentions(Asked):
            selector = "is `fixed`" if problem.task_selector.fixed else "has `depends_on`"
            message = f"an assumption cannot mention `task` while the task selector {selector}: it is not linear"
            raise refuse(message, statement.path, "write `task_selector: unknown`, or give it only `rules`")
