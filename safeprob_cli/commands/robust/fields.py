"""The JSON of `safeprob robust`."""

from functools import cache
from typing import Any

from safeprob_cli.commands.robust.analysis import Advice, Advised
from safeprob_cli.commands.shared.assumptions import TAKEN_AS_FIXED, sets_task_selector_aside
from safeprob_cli.commands.shared.members import joint_rows
from safeprob_cli.credal.engines.protocol import Member
from safeprob_cli.numerics.indexing import starts_of
from safeprob_cli.report.view import View


def robust_fields(advised: Advised, view: View) -> dict[str, Any]:
    fields = {"robust": [_entry(advised, advice, view) for advice in advised.advice]}
    return fields | ({"warning": TAKEN_AS_FIXED} if sets_task_selector_aside(advised.solver.problem) else {})


def _entry(advised: Advised, advice: Advice, view: View) -> dict[str, Any]:
    problem, best, name = advised.solver.problem, advice.best, cache(advice.task.values.name)
    fields: dict[str, Any] = {
        "task": advice.task.name,
        "loss": advised.loss,
        "value": best and view.json(best.value),
        "duality_gap": best and view.json(best.duality_gap),
        "structure": advised.structure,
    }
    if best is None:
        return fields | {"reason": advice.reason}
    said, reports = best.forecast, problem.reports.labels.names
    rows = list(zip(map(name, said.row_value.tolist()), view.json_all(said.probability, said.exact), strict=True))
    starts = starts_of(said.row_group, len(reports)).tolist()
    fields |= {
        "exact": said.exact,
        "compared": {rival.name: view.json(rival.value) for rival in advice.rivals},
        "predictions": {report: dict(rows[a:b]) for report, a, b in zip(reports, starts, starts[1:], strict=False)},
    }
    if best.may_be_dominated:
        fields["may_be_dominated"] = True
    if (rcar := advice.rcar) is not None:
        values = map(name, advice.task.values.of(rcar.outcome).tolist())
        fields["rcar"] = dict(zip(values, view.json_all(rcar.chance, rcar.exact), strict=True))
    if not view.brief:
        fields["joint"] = joint_rows(problem, Member.of(best.joint), view, said.exact, by_task=False)
    return fields
