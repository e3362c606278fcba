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
            "lower": view.json(point.interval.lower) if point.interval and sweep.has_intervals else None,
            "upper": view.json(point.interval.upper) if point.interval and sweep.has_intervals else None,
            "holds": point.holds,
        }
        for point in sweep.points
    ]
    tipping = {key: view.json(side.tipping) for key, side in zip(("given", "versus"), sweep.sides, strict=False)}
    return {"claim": sweep.claim.name, "shift": sweep.shift_name, "sweep": points, "tipping": tipping}
