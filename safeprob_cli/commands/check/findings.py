"""What `safeprob check` hands to the formats."""

from functools import partial

from safeprob_cli.commands.check.analysis import check
from safeprob_cli.commands.check.fields import check_fields
from safeprob_cli.commands.check.page import check_page
from safeprob_cli.model.detail import Detail, Progress
from safeprob_cli.model.gates import Gate
from safeprob_cli.model.problem import Problem
from safeprob_cli.report.answer import Findings
from safeprob_cli.report.view import View


def findings(problem: Problem, detail: Detail, progress: Progress) -> Findings:
    checked = check(problem, detail, progress)

    def why(gate: Gate, view: View) -> str:
        from safeprob_cli.commands.check.reasons import check_reason

        return check_reason(checked, gate, view)

    return Findings(
        partial(check_page, checked), partial(check_fields, checked), checked.gates, why=why, result=checked
    )
