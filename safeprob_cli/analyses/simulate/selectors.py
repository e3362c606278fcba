"""The selector that `--selector` describes, read against a finished problem."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple, TypedDict

import numpy as np

from safeprob_cli.analyses.setting import Setting
from safeprob_cli.analyses.simulate.membership import is_single
from safeprob_cli.errors import Fault, InputError, refuse
from safeprob_cli.indexing import marks
from safeprob_cli.labels import Labels
from safeprob_cli.model.problem import ANY_TASK, Problem
from safeprob_cli.ratios import Exact, Indices, Ratios, filled, plus, sums, times, total
from safeprob_cli.solve.asking import Asking
from safeprob_cli.solve.joint import Member
from safeprob_cli.sources.document import Node, parse_document
from safeprob_cli.sources.positions import place_faults
from safeprob_cli.spec import shapes
from safeprob_cli.spec.marginal import read_marginal
from safeprob_cli.spec.outcomes import name_outcomes
from safeprob_cli.spec.scope import Scope
from safeprob_cli.spec.selectors import read_message_selector, read_task_selector
from safeprob_cli.spec.statements import read_assumptions

_NARROW = "to narrow the credal set and play its counterexample, use --set"


class _Keys(TypedDict, total=False):
    message_selector: Node
    task_selector: Node
    marginal: Node
    assume: Node


class Given(NamedTuple):
    member: Member
    by_task: bool
    """Whether it says in which rounds each task is asked."""
    from_reference: bool
    """Whether an uncertain marginal was filled in."""


def read_selector(setting: Setting, source: str, data: bytes) -> Given:
    """Keys that are left out stay as in the spec, and whatever is still open is shared as evenly as it can be."""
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
        return _given(setting, shapes.fields(root, (), _Keys))
    except InputError as error:
        faults = [fault._replace(path=fault.path[bare:]) for fault in error.faults]
        raise InputError(place_faults(faults, source, data)) from None


def uniform_selector(setting: Setting) -> Given:
    """Each outcome picks evenly among its true reports."""
    return _given(setting, {"message_selector": "unknown"})


def _scope(problem: Problem) -> Scope:
    scope, observed = Scope(problem.outcomes, Path()), problem.observed
    scope.variables |= {variable.name: variable for variable in problem.derived}
    scope.reports, scope.messages = problem.reports, problem.reports.messages
    scope.live = marks(problem.reports.cell_outcome, problem.outcomes.size)
    scope.tasks = Labels(task.name for task in problem.tasks)
    scope.from_file = observed is not None and observed.accounting is not None
    return scope


def _given(setting: Setting, keys: dict[str, Node]) -> Given:
    problem = _replaced(setting.problem, keys)
    if assumed := bool(keys.get("assume")):
        mass = _assumed_mass(problem)
    else:
        weights = problem.marginal.low if problem.marginal.known else setting.family.reference.weights
        selector, outcome = problem.message_selector, problem.reports.cell_outcome
        whole = total(weights[marks(outcome, len(weights))])
        mass = _evenly(selector.low, selector.high, selector.scale, outcome) * Ratios(weights[outcome], whole)
    by_task = len(problem.tasks) > 1 and not (problem.task_selector.fixed and setting.problem.task_selector.fixed)
    return Given(Member(mass, _asked(setting, problem, mass)), by_task, not assumed and not problem.marginal.known)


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


def _assumed_mass(problem: Problem) -> Ratios:
    for statement in problem.assumptions:
        if statement.mentions_task:
            raise refuse("say how tasks are chosen under `task_selector`", statement.path)
    credal = Setting(problem).credal
    if not is_single(credal):
        raise refuse("these assumptions leave more than one selector", ("assume",), _NARROW, on_key=True)
    return credal.maximize({ANY_TASK: filled(problem.reports.cells, 0)}).mass


def _asked(setting: Setting, problem: Problem, mass: Ratios) -> Callable[[int], Ratios]:
    asking = Asking(problem.task_selector, setting.credal.joint)
    rules, tasks = asking.low.shape
    chances = _evenly(asking.low.ravel(), asking.high.ravel(), asking.scale, np.repeat(np.arange(rules), tasks))
    return lambda task: mass if task == ANY_TASK else mass * chances[asking.row * tasks + task]


def _evenly(low: Exact, high: Exact, scale: int, block: Indices) -> Ratios:
    """The most even chances that sum to 1 in each block: one level, cut to each range.

    By pegging (Bitran and Hax, 1981). Of the chances that an even share would put below or above their ranges, the
    side that misses by more stays at its ends, and the rest share again.
    """
    size, free = int(block.max()) + 1, low < high
    pegged = times(low, ~free)
    while True:
        count = np.maximum(np.bincount(block[free], minlength=size), 1)[block]
        left = plus(-sums(pegged, block, size), scale)[block]
        under = times(np.maximum(plus(times(low, count), -left), 0), free)
        over = times(np.maximum(plus(left, -times(high, count)), 0), free)
        excess = sums(plus(under, -over), block, size)[block]
        raised, lowered = (under > 0) & (excess >= 0), (over > 0) & (excess <= 0)
        if not (raised | lowered).any():
            return Ratios(plus(times(pegged, count), times(left, free)), times(count, scale)).reduced()
        pegged = plus(pegged, plus(times(low, raised), times(high, lowered)))
        free &= ~(raised | lowered)
