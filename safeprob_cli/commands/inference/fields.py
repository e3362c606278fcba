"""The JSON of `safeprob check` for a statistical model."""

from typing import Any

from safeprob_cli.commands.inference.result import InferenceResult, MethodAssessment
from safeprob_cli.report.view import View


def inference_fields(result: InferenceResult, view: View) -> dict[str, Any]:
    methods = [_method_fields(assessment, view) for assessment in result.assessments]
    return {"verdicts": result.verdicts, "inference": methods}


def _method_fields(assessment: MethodAssessment, view: View) -> dict[str, Any]:
    action, expected_loss = assessment.action or (None, None)
    fields = {
        "method": assessment.method.name,
        "coverage": assessment.coverage,
        "interval": assessment.interval,
        "action": action,
        "hypothesis": assessment.hypothesis,
        "gambling": assessment.gambling,
        "contour": assessment.contour,
        "expected_loss": expected_loss,
        "bet": assessment.bet,
        "pivot": assessment.pivot,
        "overrun": assessment.overrun,
        "exact": False,
    }
    return {key: _as_json(part, view) for key, part in fields.items()}


def _as_json(part: Any, view: View) -> Any:
    """A named tuple becomes an object with the same field names, and any other tuple a list."""
    if hasattr(part, "_asdict"):
        return {key: _as_json(value, view) for key, value in part._asdict().items()}
    if isinstance(part, tuple):
        return [_as_json(value, view) for value in part]
    return view.json(part) if isinstance(part, float) else part
