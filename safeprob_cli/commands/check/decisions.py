"""The gates of decisions, each with what its reason needs."""

from typing import NamedTuple

from safeprob_cli.commands.decide import analysis, reasons
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.model.gates import Gate
from safeprob_cli.report.view import View


class DecisionGate(NamedTuple):
    gate: Gate
    solver: ProblemSolver


def decision_gates(solver: ProblemSolver) -> list[DecisionGate]:
    return [DecisionGate(gate, solver) for gate in analysis.decision_gates(solver)]


def decision_reason(decision: DecisionGate, view: View) -> str:
    return reasons.decision_reason(decision.solver, decision.gate, view)
