"""The charts of a statistical model's page. There are none unless the analysis worked out the curves."""

from safeprob_cli.commands.inference.figures import coverage_text, typed
from safeprob_cli.commands.inference.result import Curves, InferenceResult, MethodAssessment
from safeprob_cli.model.inference import Normal, Study
from safeprob_cli.report.blocks import LineChart
from safeprob_cli.report.view import View, listing


def coverage_charts(result: InferenceResult, view: View) -> list[LineChart]:
    study = result.study
    named = [(found.method.name, found) for found in result.assessments]
    if isinstance(study.model, Normal) and len(named) > 1:
        # The normal's methods share one interval, so one chart stands for all.
        named = [("every method", result.assessments[0])]
    return [_coverage_chart(study, name, found, found.curves, view) for name, found in named if found.curves]


def _coverage_chart(study: Study, name: str, assessment: MethodAssessment, curves: Curves, view: View) -> LineChart:
    coverage, floor = assessment.coverage, curves.coverage_floor
    levels = [(f"level {typed(study.level)}", float(study.level))]
    if coverage.worst < floor:
        levels.append(("cut off here", floor))
    marks = [] if coverage.at is None else [(f"worst {coverage_text(study, coverage, view)}", coverage.at)]
    line = [(theta, max(value, floor)) for theta, value in curves.coverage]
    return LineChart(f"Coverage of {name}", "θ", "coverage", [(name, line)], levels, marks)


def contour_charts(result: InferenceResult) -> list[LineChart]:
    lines = [(name, curves.contour) for name, curves in _curves(result).items() if curves.contour]
    if not lines:
        return []
    alpha = 1 - result.study.level
    levels = [(f"1 - level = {typed(alpha)}", float(alpha))]
    return [LineChart("The possibility contour at the data", "θ", "possibility", lines, levels)]


def redundancy_charts(result: InferenceResult) -> list[LineChart]:
    lines = [(name, curves.redundancy) for name, curves in _curves(result).items() if curves.redundancy]
    if not lines:
        return []
    return [LineChart(f"Redundancy of {listing([name for name, _ in lines])}", "θ", "nats", lines)]


def _curves(result: InferenceResult) -> dict[str, Curves]:
    return {found.method.name: found.curves for found in result.assessments if found.curves}
