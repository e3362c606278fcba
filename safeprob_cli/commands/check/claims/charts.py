"""The charts of claims, which only HTML draws."""

from collections.abc import Sequence

from safeprob_cli.claims.result import ClaimResult, Interval
from safeprob_cli.commands.check.result import Premises
from safeprob_cli.commands.shared.claim_figures import bias_text
from safeprob_cli.model.statements import Contrast
from safeprob_cli.model.words import number_in_words
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.ratios import as_float
from safeprob_cli.report.blocks import Block, ForestPlot, ForestRow, LineChart
from safeprob_cli.report.view import judged


def forest_plot(claims: Sequence[ClaimResult], premises: Premises) -> list[Block]:
    """A row for each claim and group that has bounds on a scale of numbers."""
    rows = [_forest_row(claim, claim.bounds) for claim in claims if claim.bounds is not None and claim.labels is None]
    if not rows:
        return []
    level = "" if premises.confidence is None else f"{number_in_words(100 * premises.confidence)}% "
    return [ForestPlot("Claims against their thresholds", rows, f"{level}confidence limits")]


def _forest_row(claim: ClaimResult, bounds: Interval) -> ForestRow:
    is_quotient = claim.contrast in (Contrast.RATIO, Contrast.ODDS_RATIO)
    limits = claim.confidence and (as_float(claim.confidence.lower), as_float(claim.confidence.upper))
    return ForestRow(
        label=claim.name,
        scale=claim.scale,
        bounds=(as_float(bounds.lower), as_float(bounds.upper)),
        limits=limits,
        at_random=_float(claim.at_random.value) if claim.at_random.allowed else None,
        complete_cases=_float(claim.complete_cases),
        thresholds=[as_float(number) for number in claim.thresholds.values()],
        verdict=None if claim.verdict is None else judged(claim.verdict),
        log=is_quotient and claim.kind in ("probability", "f1"),
    )


def _float(value: Number | None) -> float | None:
    return None if value is None else as_float(value)


def bias_chart(claim: ClaimResult, premises: Premises) -> list[Block]:
    """Only a claim that tips has a curve."""
    if len(claim.curve) < 2 or claim.labels is not None:
        return []
    end, tipping = "bound" if claim.confidence is None else "limit", claim.deciding.tipping
    lines = [
        (f"lower {end}", [(point.bias, point.lower) for point in claim.curve]),
        (f"upper {end}", [(point.bias, point.upper) for point in claim.curve]),
    ]
    levels = [
        (f"{relation.replace('_', ' ')} {number_in_words(number)}", as_float(number))
        for relation, number in claim.thresholds.items()
    ]
    marked = [("tips at", tipping and tipping.bias), ("assumed:", premises.bias and float(premises.bias))]
    last = claim.curve[-1].bias
    marks = [(f"{words} {bias_text(bias)}", bias) for words, bias in marked if isinstance(bias, float) and bias <= last]
    title = f"{claim.name}: {'bounds' if claim.confidence is None else 'confidence limits'} against bias"
    return [LineChart(title, "bias", claim.scale, lines, levels, marks, log_x=True, band=True)]
