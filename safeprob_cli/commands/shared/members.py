"""Computing and laying out a member in one step, for the pages that still hold one."""

from collections.abc import Sequence
from typing import Any

from safeprob_cli.commands.shared.layout import joint_fields, mechanism_text, reports_text
from safeprob_cli.credal.engines.protocol import Member
from safeprob_cli.model.problem import ANY_TASK, Problem
from safeprob_cli.model.space import Variable
from safeprob_cli.numerics.ratios import Indices, Mask
from safeprob_cli.report.view import View
from safeprob_cli.updates.mechanisms import describe_mechanism, joint_table


def joint_rows(
    problem: Problem, member: Member, view: View, exact: bool, by_task: bool | None = None
) -> list[dict[str, Any]]:
    return joint_fields(joint_table(problem, member, exact, by_task), view)


def name_reports(problem: Problem, reports: Indices) -> str:
    return reports_text(problem.reports.labels, reports)


def suppose(
    problem: Problem,
    member: Member,
    focus: Mask,
    view: View,
    exact: bool,
    task: int = ANY_TASK,
    about: Sequence[Variable] = (),
) -> str:
    return mechanism_text(describe_mechanism(problem, member, focus, exact, task, about), view)
