"""What `safeprob check` hands to the formats for a statistical model."""

from functools import partial

from safeprob_cli.commands.inference.analysis import analyse
from safeprob_cli.commands.inference.fields import inference_fields
from safeprob_cli.commands.inference.page import inference_page
from safeprob_cli.commands.inference.reasons import gate_reason
from safeprob_cli.model.detail import Detail, Progress
from safeprob_cli.model.inference import Inference
from safeprob_cli.report.answer import Findings


def findings(inference: Inference, detail: Detail, progress: Progress) -> Findings:
    result = analyse(inference, detail)
    return Findings(
        page=partial(inference_page, result),
        fields=partial(inference_fields, result),
        gates=result.gates,
        why=partial(gate_reason, result),
        result=result,
    )
