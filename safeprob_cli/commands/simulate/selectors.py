"""The one distribution that a given selector describes."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from safeprob_cli.commands.simulate.membership import is_single
from safeprob_cli.commands.simulate.result import Selector
from safeprob_cli.compile.given_selector import read_selector, without_selector
from safeprob_cli.credal.engines.choices import fill_evenly
from safeprob_cli.credal.engines.protocol import Member
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.credal.task_selection import TaskSelection
from safeprob_cli.errors import refuse
from safeprob_cli.model.problem import ANY_TASK, Problem
from safeprob_cli.numerics.indexing import marks
from safeprob_cli.numerics.ratios import Ratios, filled, total


class GivenMember(NamedTuple):
    member: Member
    by_task: bool
    """Whether it says in which rounds each task is asked."""
    from_reference: bool
    """Whether an uncertain marginal was filled in."""
    uniform: bool
    """Whether it is `--selector uniform`."""


def given_member(solver: ProblemSolver, selector: Selector) -> GivenMember:
    if selector == "uniform":
        return _most_even_member(solver, without_selector(solver.problem), uniform=True)
    with read_selector(solver.problem, *selector) as problem:
        return _most_even_member(solver, problem, uniform=False)


def _most_even_member(solver: ProblemSolver, problem: Problem, *, uniform: bool) -> GivenMember:
    """`problem` is the solver's, with the selector's keys. Whatever is still open is shared as evenly as it can be."""
    assumed = bool(problem.assumptions)
    if assumed:
        mass = _assumed_mass(problem)
    else:
        weights = problem.marginal.low if problem.marginal.known else solver.family.reference.weights
        selector, outcome = problem.message_selector, problem.reports.cell_outcome
        whole = total(weights[marks(outcome, len(weights))])
        mass = fill_evenly(selector.low, selector.high, selector.scale, outcome).reduced() * Ratios(
            weights[outcome], whole
        )
    by_task = not (problem.task_selector.idle and solver.problem.task_selector.idle)
    from_reference = not assumed and not problem.marginal.known
    return GivenMember(Member(mass, _asked(solver, problem, mass)), by_task, from_reference, uniform)


def _assumed_mass(problem: Problem) -> Ratios:
    for statement in problem.assumptions:
        if statement.mentions_task:
            raise refuse("say how tasks are chosen under `task_selector`", statement.path)
    credal = ProblemSolver(problem).credal
    if not is_single(credal):
        hint = "to narrow the credal set and play its counterexample, use --set"
        raise refuse("these assumptions leave more than one selector", ("assume",), hint, on_key=True)
    return credal.maximize({ANY_TASK: filled(problem.reports.cells, 0)}).mass


def _asked(solver: ProblemSolver, problem: Problem, mass: Ratios) -> Callable[[int], Ratios]:
    asking = TaskSelection(problem.task_selector, solver.credal.engine)
    rules, tasks = asking.low.shape
    chances = fill_evenly(asking.low.ravel(), asking.high.ravel(), asking.scale, np.repeat(np.arange(rules), tasks))

    def asked(task: int) -> Ratios:
        if task in asking.when:
            return mass * asking.when[task]
        return mass if task == ANY_TASK else mass * chances[asking.row * tasks + task]

    return asked
