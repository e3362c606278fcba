"""The JSON of `safeprob sweep`."""

from typing import Any

from safeprob_cli.commands.sweep.result import Sweep
from safeprob_cli.report.view import View


def sweep_fields(sweep: Sweep, view: View) -> dict[str, Any]:
    points = [
        {
            "given": view.json(point.given),
            "versus": view.json(point.versus),
            "value": view.json(point.value),
            "lower": point.limits and view.json(point.limits.lower),
            "upper": point.limits and view.json(point.limits.upper),
            "holds": point.holds,
        }
        for point in sweep.points
    ]
    return {"claim": sweep.claim.name, "shift": sweep.shift_name, "sweep": points}
