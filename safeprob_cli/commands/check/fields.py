"""The JSON of `safeprob check`."""

from typing import TYPE_CHECKING, Any

import numpy as np

from safeprob_cli.commands.check.analysis import Checked
from safeprob_cli.commands.shared.assumptions import assumptions
from safeprob_cli.commands.shared.members import joint_rows
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.model.data import Accounting
from safeprob_cli.model.problem import Problem
from safeprob_cli.numerics.indexing import distinct, starts_of
from safeprob_cli.numerics.ratios import Indices
from safeprob_cli.report.view import View
from safeprob_cli.updates.safety import Result

if TYPE_CHECKING:
    from safeprob_cli.claims.answer import Claim

MAX_FREE_NAMES = 1000


def check_fields(checked: Checked, view: View) -> dict[str, Any]:
    solver, problem = checked.solver, checked.solver.problem
    fields: dict[str, Any] = {
        "verdicts": checked.verdicts,
        "results": [result_fields(solver, result, view) for result in checked.results],
        "claims": [_claim(solver, claim, view) for claim in checked.claims],
        "repair": None,
        "assumptions": assumptions(solver),
    }
    if (repair := checked.repair) is not None:
        fields["repair"] = {"tasks": [problem.tasks[task].name for task in repair.tasks]}
        if not view.brief:
            fields["repair"]["coarsen"] = [names for names in _report_names(problem, repair.group) if len(names) > 1]
    if problem.marginal.accounting is not None:
        fields["marginal"] = {"rows": _rows(problem.marginal.accounting)}
    if problem.observed is not None:
        free = solver.family.free
        fields["observed"] = {
            "rows": _rows(problem.observed.accounting),
            "free_outcomes": [problem.outcomes.name(outcome) for outcome in free[:MAX_FREE_NAMES].tolist()],
            "free_count": len(free),
        }
    return fields


def _rows(accounting: Accounting | None) -> dict[str, Any] | None:
    if accounting is None:
        return None
    return accounting._asdict() | {"used": accounting.used}


def _report_names(problem: Problem, group: Indices) -> list[list[str]]:
    names: list[list[str]] = [[] for _ in range(int(group.max()) + 1)]
    for name, own in zip(problem.reports.labels.names, group.tolist(), strict=True):
        names[own].append(name)
    return names


def result_fields(solver: ProblemSolver, result: Result, view: View) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "update": result.update.name,
        "task": solver.problem.tasks[result.task].name,
        "verdict": result.verdict,
        "gap": view.json(result.gap, result.exact),
        "exact": result.exact,
        "levels": result.levels.holds,
    }
    if result.reason is not None:
        fields["reason"] = result.reason
    if result.levels.undecided:
        fields["undecided_levels"] = result.levels.undecided
    if not view.brief:
        fields["groups"] = _groups(solver, result, view)
    return fields | {"counterexample": _counterexample(solver, result, view)}


def _groups(solver: ProblemSolver, result: Result, view: View) -> list[dict[str, Any]]:
    table, forecast, grid = result.comparison, result.forecast, solver.problem.tasks[result.task].values
    if table is None or forecast is None:
        return []
    values, place = distinct(table.value)
    names = np.array([grid.name(value) for value in values.tolist()], dtype=object)[place].tolist()
    predicted = view.json_all(table.predicted, forecast.exact)
    for row in np.flatnonzero(~forecast.predicts[table.group]).tolist():
        predicted[row] = None
    ends = (view.json_all(end, solver.credal.exact) for end in (table.lower, table.upper))
    rows = [{"predicted": p, "lower": low, "upper": high} for p, low, high in zip(predicted, *ends, strict=True)]
    starts = starts_of(table.group, forecast.groups).tolist()
    return [
        {"reports": reports, "values": dict(zip(names[start:end], rows[start:end], strict=True))}
        for reports, start, end in zip(_report_names(solver.problem, forecast.group), starts, starts[1:], strict=False)
        if start < end
    ]


def _counterexample(solver: ProblemSolver, result: Result, view: View) -> dict[str, Any] | None:
    problem, found, exact = solver.problem, result.counterexample, solver.credal.exact
    if found is None or result.forecast is None:
        return None
    reports = np.flatnonzero(result.forecast.group == found.group).tolist()
    fields: dict[str, Any] = {
        "reports": [problem.reports.labels[report] for report in reports],
        "value": problem.tasks[result.task].values.name(found.value),
        "predicted": view.json(found.predicted, result.forecast.exact),
        "actual": view.json(found.actual, exact),
    }
    return fields if view.brief else fields | {"joint": joint_rows(problem, found.member, view, exact)}


def _claim(solver: ProblemSolver, claim: "Claim", view: View) -> dict[str, Any]:
    estimates, tipping, limits, exact = claim.estimates, claim.tipping, claim.confidence, solver.credal.exact
    fields: dict[str, Any] = {
        "name": claim.statement.name,
        "lower": view.json(claim.lower),
        "upper": view.json(claim.upper),
        "exact": claim.exact,
        "estimate": view.json(estimates.at_random if estimates.allowed else None),
        "estimate_unique": estimates.unique,
        "complete_cases": view.json(estimates.complete_cases),
        "holds": claim.holds,
        "given_may_be_empty": claim.may_be_empty,
        "tipping": tipping and {"status": tipping.status, "bias": view.json(tipping.bias)},
        "confidence": limits
        and {
            "level": view.json(limits.level),
            "lower": view.json(limits.lower),
            "upper": view.json(limits.upper),
            "method": limits.method,
        },
        "counterexample": claim.breach and {"actual": view.json(claim.breach.value, exact)},
    }
    if not estimates.allowed:
        fields["estimate_from_data_alone"] = view.json(estimates.at_random)
    if claim.breach is not None and not view.brief:
        fields["counterexample"]["joint"] = joint_rows(solver.problem, claim.breach.member, view, exact)
    if tipping is not None and tipping.reason is not None:
        fields["tipping"]["reason"] = tipping.reason
    return fields if claim.reason is None else fields | {"reason": claim.reason}
