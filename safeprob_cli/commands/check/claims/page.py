"""The table of claims, and what stands below it."""

from collections.abc import Sequence
from fractions import Fraction

from safeprob_cli.claims.result import ClaimResult, ClaimVerdict
from safeprob_cli.commands.check.claims.charts import bias_chart, forest_plot
from safeprob_cli.commands.check.claims.sentences import remarks
from safeprob_cli.commands.check.result import CheckResult, DataSummary, Premises
from safeprob_cli.commands.shared.claim_figures import ClaimFigures, count_text, gate_tipping, tipping_text
from safeprob_cli.labels import cite
from safeprob_cli.limits.claims import MAX_CLAIMS_SHOWN
from safeprob_cli.model.words import number_in_words
from safeprob_cli.numerals import short
from safeprob_cli.report.blocks import Block, Heading, Span, Table, filled_table, say
from safeprob_cli.report.view import View, count_of, judged, listing

_URGENCY = [ClaimVerdict.REFUTED, ClaimVerdict.UNPROVEN, ClaimVerdict.UNDECIDED, ClaimVerdict.HOLDS, None]


def claim_blocks(result: CheckResult, view: View) -> list[Block]:
    premises, shown = result.premises, _shown(result.claims, view)
    blocks: list[Block] = [_heading(result), _claims_table(result, shown, view)]
    if view.brief:
        return blocks
    blocks += forest_plot(shown, premises)
    blocks += _sides(shown, view)
    blocks += _gaps(result.data, view)
    blocks += _sampling(shown, view)
    blocks += _remarks(shown, premises, view)
    for claim in shown:
        blocks += bias_chart(claim, premises)
    return blocks


def _shown(claims: Sequence[ClaimResult], view: View) -> list[ClaimResult]:
    """In the spec's order. Of very many, those that fail come first in being kept."""
    by_urgency = sorted(range(len(claims)), key=lambda index: _URGENCY.index(claims[index].verdict))
    return [claims[index] for index in sorted(view.cut(by_urgency, MAX_CLAIMS_SHOWN))]


def _level(confidence: Fraction) -> str:
    return f"{number_in_words(100 * confidence)}%"


def _heading(result: CheckResult) -> Heading:
    if result.data is None:
        return Heading("Claims")
    if result.premises.confidence is None:
        return Heading("Claims about these cases only", aside="`observed.confidence` adds sampling error")
    return Heading(f"Claims about the population, at {_level(result.premises.confidence)} confidence")


def _interval_title(result: CheckResult) -> str:
    premises = result.premises
    if premises.confidence is not None:
        return f"{_level(premises.confidence)} limits"
    is_worst_case = result.data is not None and premises.bias is None and not premises.assumed
    return "worst case" if is_worst_case else "bounds"


def _claims_table(result: CheckResult, claims: Sequence[ClaimResult], view: View) -> Table:
    has_confidence = result.premises.confidence is not None
    header = ["claim", "needs", _interval_title(result), "at random", "complete", "max bias", "verdict"]
    rows: list[list[str | Span]] = []
    for claim in claims:
        figures = ClaimFigures(claim, view)
        if has_confidence:
            interval = figures.interval(claim.confidence and claim.deciding_interval, marked=False)
        else:
            interval = figures.interval(claim.bounds)
        at_random = figures.number(claim.at_random.value if claim.at_random.allowed else None)
        tipping = tipping_text(gate_tipping(claim, has_confidence))
        verdict = "-" if claim.verdict is None else judged(claim.verdict)
        rows.append(
            [
                claim.name,
                figures.thresholds(),
                interval,
                at_random,
                figures.number(claim.complete_cases),
                tipping,
                verdict,
            ]
        )
    hidden = len(result.claims) - len(claims)
    return filled_table(header, rows, hidden=hidden, numeric=header[2:6], notes=_notes(claims))


def _notes(claims: Sequence[ClaimResult]) -> list[str]:
    """Each claim's cases and its quantity. The groups of one claim differ only by name, so the first tells theirs."""
    notes, told = [], set()
    for claim in claims:
        parts = [] if claim.path in told else [claim.quantity]
        told.add(claim.path)
        if claim.cases is not None and claim.incomplete is not None:
            cases = "1 case" if claim.cases == 1 else f"{count_text(claim.cases)} cases"
            parts.insert(0, f"{cases}, {count_text(claim.incomplete)} incomplete")
        notes.append(": ".join(parts))
    return notes


def _sides(claims: Sequence[ClaimResult], view: View) -> list[Block]:
    rows: list[list[str | Span]] = []
    for claim in claims:
        figures = ClaimFigures(claim, view)
        for name, side in zip((claim.name, ""), claim.sides, strict=False):
            counts = count_text(side.cases), count_text(side.incomplete)
            rows.append([name, side.given, *counts, figures.number(side.complete_cases)])
    if not rows:
        return []
    header = ["claim", "side", "cases", "incomplete", "among complete"]
    return [Table(header, rows, numeric=header[2:])]


def _gaps(data: DataSummary | None, view: View) -> list[Block]:
    if data is None:
        return []
    rows: list[list[str | Span]] = []
    for variable, codes in data.gaps.items():
        count = sum(codes.values())
        if count:
            commonest = sorted(codes.items(), key=lambda entry: -entry[1])
            marks = [f"{cite(code) if code else 'empty'} {cases:,}" for code, cases in commonest]
            rows.append([variable, f"{count:,}", f"{float(count / data.cases):.1%}", listing(marks, most=5)])
    if not rows:
        return []
    table = view.table(["variable", "gaps", "share", "marked"], rows, MAX_CLAIMS_SHOWN)
    return [table._replace(numeric=("gaps", "share"))]


def _sampling(claims: Sequence[ClaimResult], view: View) -> list[Block]:
    """The bounds that the limits widen, the limits of the two usual figures, and the method."""
    rows: list[list[str | Span]] = []
    notes = []
    for claim in claims:
        if (limits := claim.confidence) is not None:
            figures = ClaimFigures(claim, view)
            usual = (figures.interval(ends, marked=False) for ends in (limits.estimate, limits.complete_cases))
            rows.append([claim.name, figures.interval(claim.bounds), *usual])
            parts = [limits.method]
            if limits.degrees_of_freedom is not None:
                parts.append(f"{short(round(limits.degrees_of_freedom, 1) + 0.0, 6)} degrees of freedom")
            if limits.effective_size is not None:
                parts.append(f"effective sample size {round(limits.effective_size):,}")
            notes.append("; ".join(parts))
    if not rows:
        return []
    header = ["claim", "for these cases", "limits at random", "limits if complete"]
    if len(set(notes)) == 1:
        return [Heading("Sampling error"), filled_table(header, rows, numeric=header[1:]), say(f"Method: {notes[0]}.")]
    return [Heading("Sampling error"), filled_table(header, rows, numeric=header[1:], notes=notes)]


def _remarks(claims: Sequence[ClaimResult], premises: Premises, view: View) -> list[Block]:
    """Claims of which the very same is to be said share a paragraph."""
    names_by_text: dict[str, list[str]] = {}
    for claim in sorted(claims, key=lambda claim: _URGENCY.index(claim.verdict)):
        text = " ".join(remarks(claim, premises, view))
        if text:
            names_by_text.setdefault(text, []).append(claim.name)
    entries = list(names_by_text.items())
    blocks: list[Block] = []
    for text, names in view.cut(entries):
        blocks += [Heading(listing(names, most=4)), say(text)]
    untold = len(entries) - len(view.cut(entries))
    if untold:
        blocks.append(say(Span(f"--all shows the remarks on {count_of(untold, 'more claim')}.", "dim")))
    return blocks
