"""What `safeprob sweep` hands to the formats."""

from functools import partial

from safeprob_cli.commands.sweep.analysis import ChosenShifts, sweep
from safeprob_cli.commands.sweep.fields import sweep_fields
from safeprob_cli.commands.sweep.page import sweep_page
from safeprob_cli.model.compiled import CompiledSpec
from safeprob_cli.model.detail import Detail, Progress
from safeprob_cli.report.answer import Findings


def findings(
    spec: CompiledSpec,
    detail: Detail,
    progress: Progress,
    *,
    claim: str | None,
    given: ChosenShifts,
    versus: ChosenShifts,
) -> Findings:
    found = sweep(spec, claim, (given, versus), progress)
    return Findings(partial(sweep_page, found), partial(sweep_fields, found), result=found)
