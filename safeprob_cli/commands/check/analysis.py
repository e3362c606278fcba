"""Everything that `safeprob check` finds out about a problem."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.errors import each, refuse
from safeprob_cli.model.detail import Progress
from safeprob_cli.model.gates import Gate
from safeprob_cli.model.problem import Problem, gated_tasks
from safeprob_cli.model.verdicts import Expectation, Level, Verdict, meets, worst
from safeprob_cli.updates.repair import Repair, find_repair
from safeprob_cli.updates.safety import Result, assess

if TYPE_CHECKING:
    from safeprob_cli.claims.answer import Claim


class Checked(NamedTuple):
    solver: ProblemSolver
    results: list[Result]
    verdicts: dict[str, Verdict]
    claims: list["Claim"]
    repair: Repair | None
    gates: list[Gate]


def check(problem: Problem, progress: Progress) -> Checked:
    solver = ProblemSolver(problem)
    claims = _claims(solver, progress)
    results = []
    for update in problem.updates:
        for task in filter(update.covers, range(len(problem.tasks))):
            progress(f"{update.name}, {problem.tasks[task].name}")
            results.append(assess(solver, update, task))
    verdicts = {u.name: worst(r.verdict for r in results if r.update is u) for u in problem.updates}
    gates = [claim.gate() for claim in claims if claim.statement.bounds]
    gates += each(lambda expectation: _gate(problem, expectation, results), zip(problem.expectations))
    if any(decision.expectations for decision in problem.decisions):
        from safeprob_cli.commands.decide.analysis import decision_gates

        progress("decisions")
        gates += decision_gates(solver)
    return Checked(solver, results, verdicts, claims, find_repair(solver, results), gates)


def _claims(solver: ProblemSolver, progress: Progress) -> list["Claim"]:
    if not solver.problem.claims:
        return []
    from safeprob_cli.claims.answer import answer

    def one(index: int) -> "Claim":
        progress(solver.problem.claims[index].name)
        return answer(solver, solver.problem.claims[index])

    return each(one, zip(range(len(solver.problem.claims))))


def _gate(problem: Problem, expectation: Expectation, results: Sequence[Result]) -> Gate:
    name, task, expected, path = expectation
    own = [result for result in results if result.update.name == name]
    tasks = gated_tasks(expectation, own[0].update, problem.tasks)
    own = [result for result in own if result.task in tasks]
    if all(result.never_asked for result in own):
        raise refuse("this gate would test nothing: the task selector never asks its task", path, on_key=True)
    verdict = worst(result.verdict for result in own)
    if expected in (Verdict.SAFE, Verdict.UNSAFE):
        found, passed = str(verdict), meets(verdict, Verdict(expected))
    else:
        levels = [result.levels.holds[Level(expected)] for result in own]
        passed = False if False in levels else None if None in levels else True
        failed = verdict if expected == Verdict.VALID else f"not {expected}"
        found = str({True: expected, False: failed, None: Verdict.UNDECIDED}[passed])
    return Gate("update", name, str(expected), found, passed, path, {} if task is None else {"task": task})
