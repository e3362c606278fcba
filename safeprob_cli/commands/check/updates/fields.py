"""The JSON fields that tell of updates."""

from typing import Any

import numpy as np

from safeprob_cli.commands.check.updates.result import (
    CheckedUpdates,
    PredictionTable,
    SafeAnswer,
    SafeCoarsening,
    UpdateCounterexample,
    UpdateResult,
    WithinResult,
)
from safeprob_cli.commands.shared.layout import joint_fields
from safeprob_cli.labels import Labels
from safeprob_cli.numerics.indexing import distinct, starts_of
from safeprob_cli.numerics.ratios import Indices
from safeprob_cli.report.view import View


def update_fields(checked: CheckedUpdates, view: View) -> dict[str, Any]:
    return {
        "verdicts": checked.verdicts,
        "results": [result_fields(result, view) for result in checked.results],
        "repair": checked.repair and _repair_fields(checked.repair, view),
        **({} if view.brief else {"best_safe": [_answer_fields(answer, view) for answer in checked.best_safe]}),
    }


def _answer_fields(answer: SafeAnswer, view: View) -> dict[str, Any]:
    bargain = answer.bargain
    return {
        "task": answer.task,
        "found": answer.table is not None,
        "update": answer.update,
        "proved_best": answer.proved,
        "groups": _group_fields(answer.table, view) if answer.table is not None and answer.is_new else None,
        "brier_loss": answer.loss,
        "marginal_brier_loss": answer.marginal_loss,
        "with_tolerance": bargain
        and {"tolerance": view.json(bargain.tolerance), "groups": bargain.groups, "brier_loss": bargain.loss},
    }


def result_fields(result: UpdateResult, view: View) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "update": result.update,
        "task": result.task,
        "verdict": result.verdict,
        "gap": None if result.gap_is_lower_bound else view.json(result.gap, result.exact),
        "exact": result.exact,
        "levels": result.levels,
    }
    if result.gap_is_lower_bound:
        fields["gap_at_least"] = view.json(result.gap, result.exact)
    if result.proved_best is not None:
        fields["proved_best"] = result.proved_best
    if result.within:
        fields["within"] = [_within_fields(within, result.exact, view) for within in result.within]
    if result.reason is not None:
        fields["reason"] = result.reason
    if result.undecided_levels:
        fields["undecided_levels"] = result.undecided_levels
    if not view.brief:
        fields["groups"] = [] if result.table is None else _group_fields(result.table, view)
    fields["counterexample"] = result.counterexample and _counterexample_fields(result.counterexample, view)
    return fields


def _within_fields(within: WithinResult, exact: bool, view: View) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "level": within.level,
        "variables": list(within.variables),
        "holds": within.holds,
        "counterexample": None,
    }
    if within.reason is not None:
        fields["reason"] = within.reason
    example = within.counterexample
    if example is not None:
        fields["counterexample"] = {
            "given": example.given,
            "value": example.value,
            "predicted": view.json(example.predicted, exact),
            "actual": view.json(example.actual, exact),
        }
        if example.joint is not None and not view.brief:
            fields["counterexample"]["joint"] = joint_fields(example.joint, view)
    return fields


def _repair_fields(repair: SafeCoarsening, view: View) -> dict[str, Any]:
    fields: dict[str, Any] = {"tasks": list(repair.tasks)}
    if not view.brief:
        fields["coarsen"] = [names for names in _names_by_group(repair.reports.labels, repair.group) if len(names) > 1]
    return fields


def _names_by_group(reports: Labels, group: Indices) -> list[list[str]]:
    names: list[list[str]] = [[] for _ in range(int(group.max()) + 1)]
    for name, own in zip(reports.names, group.tolist(), strict=True):
        names[own].append(name)
    return names


def _group_fields(table: PredictionTable, view: View) -> list[dict[str, Any]]:
    values, place = distinct(table.value)
    names = np.array([table.values.name(value) for value in values.tolist()], dtype=object)[place].tolist()
    predictions = view.json_all(table.predicted, table.predictions_exact)
    for row in np.flatnonzero(~table.has_prediction).tolist():
        predictions[row] = None
    lowers = view.json_all(table.lower, table.bounds_exact)
    uppers = view.json_all(table.upper, table.bounds_exact)
    rows = [
        {"predicted": predicted, "lower": lower, "upper": upper}
        for predicted, lower, upper in zip(predictions, lowers, uppers, strict=True)
    ]
    groups = _names_by_group(table.reports, table.report_group)
    starts = starts_of(table.group, len(groups)).tolist()
    return [
        {"reports": reports, "values": dict(zip(names[start:end], rows[start:end], strict=True))}
        for reports, start, end in zip(groups, starts[:-1], starts[1:], strict=True)
        if start < end
    ]


def _counterexample_fields(example: UpdateCounterexample, view: View) -> dict[str, Any]:
    fields: dict[str, Any] = {
        "reports": [example.report_labels[report] for report in example.reports.tolist()],
        "value": example.value,
        "predicted": view.json(example.predicted, example.predicted_exact),
        "actual": view.json(example.actual, example.actual_exact),
    }
    if example.joint is not None and not view.brief:
        fields["joint"] = joint_fields(example.joint, view)
    return fields
