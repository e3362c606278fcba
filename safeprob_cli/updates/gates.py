"""Judging the gates that `expect` puts on updates."""

from typing import NamedTuple

from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.model.problem import gated_tasks
from safeprob_cli.model.verdicts import Expectation, Level, Verdict, meets, worst
from safeprob_cli.updates.averages import all_hold
from safeprob_cli.updates.safety import Assessment, assess
from safeprob_cli.updates.within import WithinCheck, check_within


class GateOutcome(NamedTuple):
    passed: bool | None
    """None where it is undecided."""
    found: str
    """The word to set beside the expected one."""
    suspects: list[Assessment]
    """If it did not pass, those that are the cause."""


def covered_assessments(solver: ProblemSolver, gate: Expectation) -> list[Assessment]:
    """One for each task that the gate speaks of."""
    update = next(update for update in solver.problem.updates if update.name == gate.subject)
    return [assess(solver, update, task) for task in gated_tasks(gate, update, solver.problem.tasks)]


def judge_gate(solver: ProblemSolver, gate: Expectation, covered: list[Assessment]) -> GateOutcome:
    verdict = worst(own.verdict for own in covered)
    if gate.expected in (Verdict.SAFE, Verdict.UNSAFE):
        passed = meets(verdict, Verdict(gate.expected))
        return GateOutcome(passed, str(verdict), [own for own in covered if not passed and own.verdict is verdict])
    level = Level(gate.expected)
    if gate.within is None:
        answers = [own.levels.holds[level] for own in covered]
    else:
        answers = [within_check(solver, gate, own).holds for own in covered]
    passed = all_hold(answers)
    if passed:
        return GateOutcome(True, str(level), [])
    suspects = [own for own, holds in zip(covered, answers, strict=True) if holds is passed]
    if passed is None:
        return GateOutcome(None, str(Verdict.UNDECIDED), suspects)
    if solver.problem.sampled is not None and verdict is not Verdict.UNSAFE:
        return GateOutcome(False, str(Verdict.UNPROVEN), suspects)
    return GateOutcome(False, str(verdict) if level is Level.VALID else f"not {level}", suspects)


def within_check(solver: ProblemSolver, gate: Expectation, found: Assessment) -> WithinCheck:
    """For a gate with `within` and one of its tasks, worked out once."""
    variables = gate.within
    assert variables is not None
    key = ("within", gate.path, found.key)
    return solver.remember(key, lambda: check_within(solver, found, Level(gate.expected), variables))
