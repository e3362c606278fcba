"""What `safeprob simulate` hands to the formats."""

from typing import Literal

from safeprob_cli.commands.shared.ungated import ungated_findings
from safeprob_cli.commands.simulate.analysis import simulate
from safeprob_cli.commands.simulate.fields import simulate_fields
from safeprob_cli.commands.simulate.page import simulate_page
from safeprob_cli.commands.simulate.result import Simulation
from safeprob_cli.commands.simulate.selectors import GivenMember, given_member
from safeprob_cli.compile.given_selector import read_selector, without_selector
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.model.detail import Detail, Progress
from safeprob_cli.model.problem import Problem
from safeprob_cli.report.answer import Findings
from safeprob_cli.updates.focus import request

Selector = Literal["uniform"] | tuple[str, bytes]
"""The selector to play: the even one, or YAML with the name of its source."""


def findings(
    problem: Problem,
    detail: Detail,
    progress: Progress,
    *,
    update: str | None,
    task: str | None,
    rounds: int,
    seed: int,
    selector: Selector | None,
) -> Findings:
    wanted = request(problem, update, task)

    def play() -> Simulation:
        solver = ProblemSolver(problem)
        given = None if selector is None else _given(solver, selector)
        return simulate(solver, wanted, given, rounds, seed, detail)

    return ungated_findings("simulate", play, simulate_page, simulate_fields)


def _given(solver: ProblemSolver, selector: Selector) -> GivenMember:
    if selector == "uniform":
        return given_member(solver, without_selector(solver.problem), uniform=True)
    with read_selector(solver.problem, *selector) as problem:
        return given_member(solver, problem)
