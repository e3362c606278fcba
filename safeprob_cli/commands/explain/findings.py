"""What `safeprob explain` hands to the formats."""

from safeprob_cli.commands.explain.analysis import explain
from safeprob_cli.commands.explain.fields import explain_fields
from safeprob_cli.commands.explain.page import explain_page
from safeprob_cli.commands.shared.ungated import ungated_findings
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.model.detail import Detail, Progress
from safeprob_cli.model.problem import Problem
from safeprob_cli.report.answer import Findings
from safeprob_cli.updates.focus import request


def findings(problem: Problem, detail: Detail, progress: Progress, *, update: str | None, task: str | None) -> Findings:
    wanted = request(problem, update, task)
    return ungated_findings(
        "explain", lambda: explain(ProblemSolver(problem), wanted, detail, progress), explain_page, explain_fields
    )
