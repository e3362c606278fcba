"""The JSON of a rule that predicts or acts for each report."""

from collections.abc import Iterable
from functools import cache

from safeprob_cli.labels import Labels
from safeprob_cli.model.report_rule import ReportRule
from safeprob_cli.report.view import Json, View


def chances_by_report(
    rule: ReportRule, labels: Labels, reports: Iterable[int], view: View
) -> dict[str, dict[str, Json]]:
    """Report, then choice, then chance, for those of the reports that have a prediction."""
    starts, groups = rule.starts.tolist(), rule.group.tolist()
    names = map(cache(rule.choices.name), rule.choice.tolist())
    rows = list(zip(names, view.json_all(rule.chance, rule.exact), strict=True))

    @cache
    def of_group(group: int) -> dict[str, Json]:
        return dict(rows[starts[group] : starts[group + 1]])

    return {labels[report]: of_group(groups[report]) for report in reports if of_group(groups[report])}
