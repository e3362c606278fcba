"""The JSON of `safeprob simulate`."""

from typing import Any

import numpy as np

from safeprob_cli.commands.shared.layout import joint_fields
from safeprob_cli.commands.simulate.result import Frequencies, MeanLosses, PlayedSelector, Simulation
from safeprob_cli.report.view import View


def simulate_fields(found: Simulation, view: View) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "update": found.update,
        "task": found.task,
        "verdict": found.verdict,
        "rounds": found.rounds,
        "seed": found.seed,
        "asked": found.asked,
        "selector": _selector(found.selector, view),
        "losses": {str(losses.loss): _losses(losses, view) for losses in found.losses},
    }
    if not view.brief:
        fields["groups"] = _groups(found.frequencies, view)
    return fields


def _losses(losses: MeanLosses, view: View) -> dict[str, Any]:
    return {
        "promised": view.json(losses.promised),
        "real": view.json(losses.real),
        "observed": view.json(losses.observed, exact=False),
        "standard_error": view.json(losses.standard_error),
        "best": view.json(losses.best),
    }


def _selector(selector: PlayedSelector, view: View) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "kind": selector.kind,
        "against": selector.against,
        "in_credal_set": selector.in_credal_set,
        "breaks": selector.breaks,
    }
    if selector.reason is not None:
        fields["reason"] = selector.reason
    if selector.joint is not None and not view.brief:
        fields["joint"] = joint_fields(selector.joint, view)
    return fields


def _groups(table: Frequencies, view: View) -> list[dict[str, Any]]:
    columns: dict[str, list[Any]] = {
        "predicted": view.json_all(table.predicted, table.predictions_exact),
        "true": view.json_all(table.true, table.truth_exact),
        "count": table.hits.tolist(),
        "observed": table.observed.tolist(),
        "standard_error": table.standard_error.tolist(),
        "interval": np.column_stack([table.lower, table.upper]).tolist(),
    }
    for row in np.flatnonzero(~table.has_prediction).tolist():
        columns["predicted"][row] = None
    for row in np.flatnonzero(table.rounds == 0).tolist():
        columns["observed"][row] = columns["standard_error"][row] = columns["interval"][row] = None
    groups: dict[int, dict[str, Any]] = {}
    for row, (group, value) in enumerate(zip(table.group.tolist(), table.value.tolist(), strict=True)):
        entry = groups.setdefault(group, {"reports": [], "rounds": table.rounds.item(row), "values": {}})
        entry["values"][table.values.name(value)] = {key: column[row] for key, column in columns.items()}
    for name, group in zip(table.reports.names, table.report_group.tolist(), strict=True):
        if group in groups:
            groups[group]["reports"].append(name)
    return list(groups.values())
