"""A document in, a Problem out: the sections in the order in which they depend on one another."""

from fractions import Fraction
from pathlib import Path

from safeprob_cli.compile.expectations import check_expectations, read_expectations
from safeprob_cli.compile.marginal import check_no_clash, read_marginal, read_network
from safeprob_cli.compile.messages import read_messages
from safeprob_cli.compile.outcomes import read_derived, read_outcomes
from safeprob_cli.compile.scope import Scope
from safeprob_cli.compile.selectors import read_message_selector, read_task_selector
from safeprob_cli.compile.tasks import read_tasks
from safeprob_cli.compile.updates import BUILT_IN, built_in_updates, read_updates
from safeprob_cli.errors import Faults, each, refuse, skip
from safeprob_cli.labels import Labels
from safeprob_cli.model.problem import DEFAULT_TOLERANCE, Decision, LinearStatement, Marginal, Observed, Problem
from safeprob_cli.spec import shapes
from safeprob_cli.spec.document import Node

_MAY_BE_EMPTY = ("derived", "updates", "assume", "claims", "decisions", "expect")


def compile_problem(root: dict[str, Node], name: str, folder: Path, faults: Faults) -> Problem:
    root = {key: node for key, node in root.items() if node != "" or key not in _MAY_BE_EMPTY}
    tolerance = faults.attempt(lambda: _tolerance(root.get("tolerance")), Fraction(0))
    scope, marginal = _space(root, folder, faults)
    with faults.catch():
        read_derived(scope, root.get("derived", {}))
    observed = faults.attempt(lambda: _reports(scope, root), None)
    tasks = faults.attempt(lambda: read_tasks(scope, root.get("tasks")), None)
    with faults.catch():
        message_selector = read_message_selector(scope, root.get("message_selector", "unknown"))
    with faults.catch():
        task_selector = read_task_selector(scope, root.get("task_selector", "fixed"))
    with faults.catch():
        declared = read_updates(scope, root.get("updates", {}), tasks)
    listed = root.get("updates", {})
    update_names = Labels(dict.fromkeys([*BUILT_IN, *(listed if isinstance(listed, dict) else ())]))
    with faults.catch():
        gates = read_expectations(scope, root, update_names)
    assumptions, claims = _statements(scope, root, faults)
    decisions: tuple[Decision, ...] = ()
    if "decisions" in root:
        from safeprob_cli.compile.decisions import read_decisions

        decisions = faults.attempt(lambda: read_decisions(scope, root["decisions"], tasks, update_names), ())
    faults.settle()
    assert marginal is not None and tasks is not None
    reports = scope.need_reports()
    updates = (*built_in_updates(reports), *declared)
    derived = tuple(v for v in scope.variables.values() if v is not None and v.derived is not None)
    problem = Problem(
        name, scope.outcomes, marginal, reports, message_selector, tasks, task_selector, updates,
        observed, assumptions, claims, decisions, tolerance, gates, derived,
    )  # fmt: skip
    each(lambda check: check(problem), zip([_check_ties, _check_bias, _check_assumptions, _check_gates]))
    return problem


def _tolerance(node: Node | None) -> Fraction:
    if node is None:
        return DEFAULT_TOLERANCE
    tolerance = shapes.probability(node, ("tolerance",))
    if tolerance == 1:
        raise refuse("a tolerance of 1 would pass every update", ("tolerance",), "for a percentage, write 1%")
    return tolerance


def _space(root: dict[str, Node], folder: Path, faults: Faults) -> tuple[Scope, Marginal | None]:
    """Nothing else can be read without the outcomes, so a fault in them ends the reading."""
    node = root.get("marginal", "unknown" if root.get("observed") or root.get("assume") else None)
    scope, marginal = None, None
    if node is None and not any("'marginal'" in (fault.hint or "") for fault in faults.found):
        faults.add(refuse("the key 'marginal' is missing", (), "write `marginal: uniform`, or give a table"))
    with faults.catch():
        if "outcomes" not in root:
            raise skip()
        if isinstance(node, dict):
            check_no_clash(root["outcomes"], node)
        if isinstance(node, dict) and "network" in node:
            grid, marginal = read_network(root["outcomes"], node, folder)
            scope = Scope(grid, folder)
        else:
            scope = Scope(read_outcomes(root["outcomes"]), folder)
            marginal = None if node is None else read_marginal(scope, node)
    if scope is None:
        faults.settle()
    assert scope is not None
    scope.live = None if marginal is None else marginal.high > 0
    return scope, marginal


def _reports(scope: Scope, root: dict[str, Node]) -> Observed | None:
    node = root.get("observed")
    scope.from_file = isinstance(node, dict) and "file" in node
    if not scope.from_file:
        scope.reports = read_messages(scope, root.get("messages", {"nothing": {}}))
    if node is None:
        return None
    from safeprob_cli.compile.observed import read_counts, read_file

    if not scope.from_file:
        return read_counts(scope, node)
    if "messages" in root:
        hint = "the file's distinct rows are the reports"
        raise refuse("`messages` cannot stand beside a data file", ("messages",), hint, on_key=True)
    scope.reports, observed = read_file(scope, node)
    scope.messages = scope.reports.messages
    return observed


def _statements(scope: Scope, root: dict[str, Node], faults: Faults) -> list[tuple[LinearStatement, ...]]:
    if "assume" not in root and "claims" not in root:
        return [(), ()]
    from safeprob_cli.compile.statements import read_assumptions, read_claims

    return [
        faults.attempt(lambda: read_assumptions(scope, root.get("assume", [])), ()),
        faults.attempt(lambda: read_claims(scope, root.get("claims", {})), ()),
    ]


def _check_ties(problem: Problem) -> None:
    if problem.message_selector.tie is not None and not problem.marginal.known:
        message = "`depends_on` needs a known marginal: with an uncertain one it is not linear"
        raise refuse(message, ("message_selector", "depends_on"), "use `rules` or `bias`", on_key=True)


def _check_bias(problem: Problem) -> None:
    if problem.message_selector.bias is not None and not problem.takes_bias:
        message = "`bias` needs a known marginal, or `observed`, to give the odds that it bounds"
        raise refuse(message, ("message_selector", "bias"), on_key=True)


def _check_assumptions(problem: Problem) -> None:
    for statement in problem.assumptions:
        if statement.mentions_task and problem.task_selector.tie is not None:
            selector = "is `fixed`" if problem.task_selector.fixed else "has `depends_on`"
            message = f"an assumption cannot mention `task` while the task selector {selector}: it is not linear"
            raise refuse(message, statement.path, "write `task_selector: unknown`, or give it only `rules`")


def _check_gates(problem: Problem) -> None:
    check_expectations(problem.expectations, problem.updates, problem.tasks)
