"""The JSON of `safeprob robust`."""

from typing import Any

from safeprob_cli.commands.robust.result import RobustResult, TaskAdvice
from safeprob_cli.commands.shared.layout import chances_by_report, joint_fields
from safeprob_cli.report.view import View


def robust_fields(result: RobustResult, view: View) -> dict[str, Any]:
    return {"robust": [_entry(result, advice, view) for advice in result.advice]}


def _entry(result: RobustResult, advice: TaskAdvice, view: View) -> dict[str, Any]:
    best = advice.best
    fields: dict[str, Any] = {
        "task": advice.task,
        "loss": result.loss,
        "value": None if best is None else view.json(best.value),
        "duality_gap": None if best is None else view.json(best.duality_gap),
        "structure": result.structure,
        "given_asked": advice.selective,
    }
    if best is None:
        return fields | {"reason": advice.reason}
    reports = best.worst.joint.reports
    fields |= {
        "exact": best.predictions.exact,
        "compared": {rival.update: view.json(rival.value) for rival in best.rivals},
        "predictions": chances_by_report(best.predictions, reports, range(len(reports)), view),
    }
    if best.may_be_dominated:
        fields["may_be_dominated"] = True
    if best.rcar is not None:
        values = map(advice.values.name, advice.values.of(best.rcar.outcome).tolist())
        fields["rcar"] = dict(zip(values, view.json_all(best.rcar.chance, best.rcar.exact), strict=True))
    if best.brier_shortfall is not None:
        fields["brier_shortfall"] = best.brier_shortfall
    if not view.brief:
        fields["joint"] = joint_fields(best.worst.joint, view)
    return fields
