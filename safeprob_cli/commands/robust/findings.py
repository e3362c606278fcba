"""What `safeprob robust` hands to the formats."""

from functools import partial

from safeprob_cli.commands.robust.analysis import advise
from safeprob_cli.commands.robust.fields import robust_fields
from safeprob_cli.commands.robust.page import robust_page
from safeprob_cli.labels import cite
from safeprob_cli.model.detail import Detail, Progress
from safeprob_cli.model.problem import Problem
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.report.answer import Findings
from safeprob_cli.report.view import listing


def findings(problem: Problem, detail: Detail, progress: Progress, *, loss: Loss, task: str | None) -> Findings:
    result = advise(problem, loss, task, detail, progress)
    failed = [cite(advice.task) for advice in result.advice if advice.best is None]
    undecided = f"no update could be certified for {listing(failed)}" if failed else None
    return Findings(partial(robust_page, result), partial(robust_fields, result), undecided=undecided, result=result)
