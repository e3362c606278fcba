"""What `safeprob check` hands to the formats."""

from functools import partial

from safeprob_cli.commands.check.analysis import check
from safeprob_cli.commands.check.fields import check_fields
from safeprob_cli.commands.check.page import check_page
from safeprob_cli.commands.check.reasons import check_reason, check_rests_on
from safeprob_cli.model.compiled import CompiledSpec
from safeprob_cli.model.detail import Detail, Progress
from safeprob_cli.report.answer import Findings


def findings(spec: CompiledSpec, detail: Detail, progress: Progress) -> Findings:
    result = check(spec, detail, progress)
    return Findings(
        page=partial(check_page, result),
        fields=partial(check_fields, result),
        gates=result.gates,
        why=partial(check_reason, result),
        result=result,
        rests_on=partial(check_rests_on, result),
        shows_gate=lambda gate, view: gate.kind in ("claim", "fit") and bool(result.claims),
    )
