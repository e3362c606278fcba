"""What `safeprob decide` hands to the formats."""

from functools import partial

from safeprob_cli.commands.decide.analysis import decide
from safeprob_cli.commands.decide.fields import decide_fields
from safeprob_cli.commands.decide.page import decide_page
from safeprob_cli.commands.decide.reasons import decision_reason
from safeprob_cli.model.detail import Detail, Progress
from safeprob_cli.model.problem import Problem
from safeprob_cli.report.answer import Findings


def findings(problem: Problem, detail: Detail, progress: Progress) -> Findings:
    found = decide(problem, progress)
    why = partial(decision_reason, found.solver)
    return Findings(partial(decide_page, found), partial(decide_fields, found), found.gates, why=why, result=found)
