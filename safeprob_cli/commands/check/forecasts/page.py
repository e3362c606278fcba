"""The table of each forecast's bands, its reliability diagram, and the decisions that follow it."""

from collections.abc import Sequence
from fractions import Fraction

from safeprob_cli.claims.forecasts.result import CheckedForecasts, ForecastResult, verdict_of
from safeprob_cli.claims.result import ClaimResult, Interval
from safeprob_cli.commands.check.forecasts.reasons import decision_text, error_text, settled_by, verdict_text
from safeprob_cli.commands.shared.claim_figures import ClaimFigures, count_text
from safeprob_cli.model.verdicts import Level, Verdict
from safeprob_cli.model.words import number_in_words
from safeprob_cli.report.blocks import Block, Heading, Reliability, ReliabilityRow, Span, Table, filled_table, say
from safeprob_cli.report.view import View, judged, listing


def forecast_blocks(checked: CheckedForecasts, confidence: Fraction | None, view: View) -> list[Block]:
    scope = "these cases only" if confidence is None else f"at {number_in_words(100 * confidence)}% confidence"
    blocks: list[Block] = []
    for result in checked.results:
        aside = f"tolerance {number_in_words(result.tolerance)}, {scope}"
        blocks.append(Heading(f"{result.update} is {result.verdict} for {result.task}", aside=aside))
        means = ["-" if band.forecast is None else f"{band.forecast:.4f}" for band in result.bands]
        blocks.append(_error_table("band", result.errors, means, view))
        if result.verdict is Verdict.SAFE and any(band.high - band.low > Fraction(1, 10) for band in result.bands):
            blocks.append(say(Span("Within a wide band, errors can cancel. More cases allow finer `bands`.", "dim")))
        if view.brief:
            continue
        if result.verdict is not Verdict.SAFE:
            blocks.append(say(verdict_text(result, view)))
        blocks.append(_diagram(result))
        for variables, groups in result.within.items():
            verb = {Verdict.SAFE: "is", Verdict.UNSAFE: "is not"}.get(verdict_of(*groups), "may not be")
            level = f"{Level.RIGHT_ON_AVERAGE} within {listing(variables)}"
            blocks.append(Heading(f"{result.update} {verb} {level} for {result.task}"))
            shown = view.cut(sorted(groups, key=lambda group: bool(group.holds)))
            table = _error_table(", ".join(variables), shown, ["-"] * len(shown), view)
            blocks.append(table._replace(hidden=len(groups) - len(shown)))
            blocks += [] if verb == "is" else [say(error_text(result, groups, view))]
    for decision in checked.decisions:
        blocks += [Heading(f"{decision.update} is {decision.verdict} for {decision.name}")]
        blocks += [say(decision_text(decision, view))]
    return blocks


def _error_table(title: str, claims: Sequence[ClaimResult], means: Sequence[str], view: View) -> Table:
    rows: list[list[str | Span]] = []
    for claim, mean in zip(claims, means, strict=True):
        name = ", ".join(label for _, label in claim.group) or claim.name
        counts = [count_text(count) if count else "-" for count in (claim.cases, claim.incomplete)]
        deciding = None if claim.deciding.lower is None else claim.deciding_interval
        error = ClaimFigures(claim, view).interval(deciding, marked=False)
        rows.append([name, *counts, mean, error, judged(verdict_of(claim)), settled_by(claim) or "-"])
    header = [title, "cases", "gaps", "forecast", "rate - forecast", "verdict", "needs"]
    return filled_table(header, rows, numeric=header[1:5])


def _diagram(result: ForecastResult) -> Reliability:
    def rates(forecast: float, errors: Interval) -> tuple[float, float]:
        return max(forecast + errors.lower, 0.0), min(forecast + errors.upper, 1.0)

    rows = [
        ReliabilityRow(mean, rates(mean, error.bounds), rates(mean, error.deciding_interval or error.bounds))
        for _, _, mean, error in result.bands
        if mean is not None and error.bounds is not None
    ]
    return Reliability(f"Reliability of {result.update} for {result.task}", rows, float(result.tolerance))
