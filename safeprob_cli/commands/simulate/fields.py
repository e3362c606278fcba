"""The JSON of `safeprob simulate`."""

from typing import Any

import numpy as np

from safeprob_cli.commands.shared.members import joint_rows
from safeprob_cli.commands.simulate.play import Simulation
from safeprob_cli.report.view import View


def simulate_fields(found: Simulation, view: View) -> dict[str, Any]:
    result = found.focus.result
    fields = {
        "update": result.update.name,
        "task": found.solver.problem.tasks[result.task].name,
        "verdict": result.verdict,
        "rounds": found.rounds,
        "seed": found.seed,
        "asked": found.asked,
        "selector": _selector(found, view),
        "losses": {
            str(score.loss): {key: view.json(getattr(score, key)) for key in score._fields[1:]}
            | {"observed": view.json(score.observed, exact=False)}
            for score in found.scores
        },
    }
    return fields if view.brief else fields | {"groups": _groups(found, view)}


def _selector(found: Simulation, view: View) -> dict[str, Any]:
    game, problem = found.game, found.solver.problem
    fields: dict[str, Any] = {
        "kind": game.kind,
        "against": game.against and game.against.update.name,
        "in_credal_set": game.inside,
        "breaks": ".".join(map(str, game.breaks)) or None,
    }
    if game.reason is not None:
        fields["reason"] = game.reason
    if not view.brief:
        by_task = not problem.task_selector.fixed or game.asked == found.focus.result.task
        fields["joint"] = joint_rows(problem, game.member, view, game.exact, by_task)
    return fields


def _groups(found: Simulation, view: View) -> list[dict[str, Any]]:
    problem, forecast, table = found.solver.problem, found.forecast, found.frequencies
    columns: dict[str, list[Any]] = {
        "predicted": view.json_all(table.predicted, forecast.exact),
        "true": view.json_all(table.true, found.game.exact),
        "count": table.hits.tolist(),
        "observed": table.observed.tolist(),
        "standard_error": table.standard_error.tolist(),
        "interval": np.column_stack(table.intervals()).tolist(),
    }
    for row in np.flatnonzero(~forecast.predicts[table.group]).tolist():
        columns["predicted"][row] = None
    for row in np.flatnonzero(table.rounds == 0).tolist():
        columns["observed"][row] = columns["standard_error"][row] = columns["interval"][row] = None
    values, groups = problem.tasks[found.focus.result.task].values, dict[int, dict[str, Any]]()
    keys = zip(table.group.tolist(), table.value.tolist(), table.rounds.tolist(), strict=True)
    for (group, value, rounds), *cells in zip(keys, *columns.values(), strict=True):
        entry = groups.setdefault(group, {"reports": [], "rounds": rounds, "values": {}})
        entry["values"][values.name(value)] = dict(zip(columns, cells, strict=True))
    for name, group in zip(problem.reports.labels.names, forecast.group.tolist(), strict=True):
        if group in groups:
            groups[group]["reports"].append(name)
    return list(groups.values())
