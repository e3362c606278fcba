"""What `safeprob check` hands to the formats for a statistical model."""

from functools import partial

from safeprob_cli.commands.inference.analysis import judge
from safeprob_cli.commands.inference.fields import method_fields
from safeprob_cli.commands.inference.page import method_reason, methods_page
from safeprob_cli.model.detail import Detail, Progress
from safeprob_cli.model.inference import Inference
from safeprob_cli.report.answer import Findings


def findings(inference: Inference, detail: Detail, progress: Progress) -> Findings:
    judged = judge(inference)
    page, fields, why = partial(methods_page, judged), partial(method_fields, judged), partial(method_reason, judged)
    return Findings(page, fields, judged.gates, why=why, result=judged)
