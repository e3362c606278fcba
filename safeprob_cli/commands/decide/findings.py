"""What `safeprob decide` hands to the formats."""

from functools import partial

from safeprob_cli.commands.decide.analysis import decide
from safeprob_cli.commands.decide.fields import decide_fields
from safeprob_cli.commands.decide.page import decide_page
from safeprob_cli.commands.decide.reasons import decision_reason
from safeprob_cli.model.detail import Detail, Progress
from safeprob_cli.model.gates import Gate
from safeprob_cli.model.problem import Problem
from safeprob_cli.report.answer import Findings
from safeprob_cli.report.view import View


def findings(problem: Problem, detail: Detail, progress: Progress) -> Findings:
    result = decide(problem, detail, progress)
    gates = [found.gate for found in result.decision_gates]

    def why(gate: Gate, view: View) -> str:
        return decision_reason(result.decision_gates[gates.index(gate)], view)

    return Findings(partial(decide_page, result), partial(decide_fields, result), gates, why=why, result=result)
