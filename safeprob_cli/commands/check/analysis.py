"""Everything that `safeprob check` finds out about a problem."""

from typing import TYPE_CHECKING, NamedTuple

from safeprob_cli.commands.check.updates.analysis import check_updates
from safeprob_cli.commands.check.updates.result import CheckedUpdates
from safeprob_cli.commands.shared.assumptions import assumptions
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.errors import each
from safeprob_cli.model.detail import Detail, Progress
from safeprob_cli.model.gates import Gate
from safeprob_cli.model.problem import Problem

if TYPE_CHECKING:
    from safeprob_cli.claims.answer import Claim


class Checked(NamedTuple):
    solver: ProblemSolver
    updates: CheckedUpdates
    claims: list["Claim"]
    gates: list[Gate]
    assumptions: list[str]


def check(problem: Problem, detail: Detail, progress: Progress) -> Checked:
    solver = ProblemSolver(problem)
    claims = _claims(solver, progress)
    updates = check_updates(solver, detail, progress, only_gated=bool(claims))
    gates = [claim.gate() for claim in claims if claim.statement.bounds]
    gates += updates.gates
    if any(decision.expectations for decision in problem.decisions):
        from safeprob_cli.commands.decide.analysis import decision_gates

        progress("decisions")
        gates += decision_gates(solver)
    return Checked(solver, updates, claims, gates, assumptions(solver))


def _claims(solver: ProblemSolver, progress: Progress) -> list["Claim"]:
    if not solver.problem.claims:
        return []
    from safeprob_cli.claims.answer import answer

    def one(index: int) -> "Claim":
        progress(solver.problem.claims[index].name)
        return answer(solver, solver.problem.claims[index])

    return each(one, zip(range(len(solver.problem.claims))))
