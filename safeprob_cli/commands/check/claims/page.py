"""The table of claims, and what stands below it."""

from collections.abc import Sequence
from fractions import Fraction

from safeprob_cli.claims.result import ClaimResult, ClaimVerdict, ConfidenceLimits
from safeprob_cli.commands.check.claims.charts import bias_chart, forest_plot
from safeprob_cli.commands.check.claims.sentences import fit_text, readings_text, remarks
from safeprob_cli.commands.check.result import CheckResult, DataSummary, Premises
from safeprob_cli.commands.shared.claim_figures import ClaimFigures, count_text, tipping_text
from safeprob_cli.commands.shared.gap_graph import gap_graph
from safeprob_cli.commands.shared.named_words import SAFETY, safety_sentences
from safeprob_cli.errors import KeyPath
from safeprob_cli.labels import cite
from safeprob_cli.limits.claims import MAX_CLAIMS_SHOWN
from safeprob_cli.model.words import number_in_words
from safeprob_cli.numerals import short
from safeprob_cli.report.blocks import Block, Heading, Span, Table, filled_table, left_out, say
from safeprob_cli.report.view import View, count_of, judged, listing

_URGENCY = [ClaimVerdict.REFUTED, ClaimVerdict.UNPROVEN, ClaimVerdict.UNDECIDED, ClaimVerdict.HOLDS, None]


def claim_blocks(result: CheckResult, view: View) -> list[Block]:
    premises, shown = result.premises, _shown(result.claims, view)
    blocks: list[Block] = [_heading(result), *_first_things(result, shown, view), _claims_table(result, shown, view)]
    if premises.named is not None and premises.assumed:
        blocks += _fit_blocks(result)
    if view.brief:
        return blocks
    blocks += forest_plot(shown, premises)
    if premises.named is not None:
        blocks += gap_graph(premises.named, shown)
    blocks += _sides(shown, view)
    blocks += _gaps(result.data, view)
    blocks += _sampling_blocks(shown, premises, view)
    blocks += _remarks(shown, premises, view)
    for claim in shown:
        blocks += bias_chart(claim, premises)
    return blocks


def _shown(claims: Sequence[ClaimResult], view: View) -> list[ClaimResult]:
    """In the spec's order. Of very many, those that fail come first in being kept."""
    by_urgency = sorted(range(len(claims)), key=lambda index: _URGENCY.index(claims[index].verdict))
    return [claims[index] for index in sorted(view.cut(by_urgency, MAX_CLAIMS_SHOWN))]


def _first_things(result: CheckResult, claims: Sequence[ClaimResult], view: View) -> list[Block]:
    """What the spec must settle before the table can be trusted."""
    disagreeing = [claim for claim in claims if claim.readings][:1]
    questions = result.data.questions if result.data is not None and view.brief else ()
    return [*map(say, questions), *(say(readings_text(claim, view)) for claim in disagreeing)]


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
    premises = result.premises
    has_confidence = premises.confidence is not None
    complete = "complete cases" if any(_tells_safety(claim, premises) for claim in claims) else "complete"
    at_random = "at random" if premises.dropouts is None else "estimate"
    numeric = ["needs", _interval_title(result), "without assumptions", at_random, complete, "max bias"]
    rows: list[list[str | Span]] = []
    for claim in claims:
        figures = ClaimFigures(claim, view)
        if has_confidence:  # The bounds then stand side by side under "Sampling error".
            intervals = [figures.interval(claim.confidence and claim.deciding_interval, marked=False), "-"]
        else:
            intervals = [figures.interval(claim.bounds), figures.interval(claim.without_assumptions)]
        rows.append(
            [
                claim.name,
                figures.thresholds(),
                *intervals,
                figures.number(claim.at_random.value if claim.at_random.allowed else None),
                _complete_cases(claim, premises, figures),
                tipping_text(claim),
                "-" if claim.verdict is None else judged(claim.verdict),
            ]
        )
    header, hidden = ["claim", *numeric, "verdict"], len(result.claims) - len(claims)
    return filled_table(header, rows, hidden=hidden, numeric=numeric, notes=_notes(claims))


def _tells_safety(claim: ClaimResult, premises: Premises) -> bool:
    """Unless it is a gate, only beside assumptions by name, and not where the data leave nothing to drop or keep."""
    if claim.complete_cases_gate is not None:
        return True
    has_both_kinds = claim.incomplete != 0 and claim.complete_cases is not None
    return premises.named is not None and (claim.cases is None or has_both_kinds)


def _complete_cases(claim: ClaimResult, premises: Premises, figures: ClaimFigures) -> str | Span:
    figure = figures.number(claim.complete_cases)
    if not _tells_safety(claim, premises):
        return figure
    safety = judged(SAFETY[claim.complete_cases_safe])
    return safety if claim.complete_cases is None else safety._replace(text=f"{safety.text} {figure}")


def _notes(claims: Sequence[ClaimResult]) -> list[str]:
    """Each claim's cases and its quantity. The groups of one claim differ only by name, so the first tells theirs."""
    notes, told = [], set()
    for claim in claims:
        is_crude = claim.contrast is not None and claim.cases is not None and not claim.standardised
        parts = [] if claim.path in told else [claim.quantity + ", crude" * is_crude]
        told.add(claim.path)
        if claim.cases is not None and claim.incomplete is not None:
            cases = "1 case" if claim.cases == 1 else f"{count_text(claim.cases)} cases"
            parts.insert(0, cases if _is_indirect(claim) else f"{cases}, {count_text(claim.incomplete)} incomplete")
        notes.append(": ".join(parts) + _identification(claim))
    return notes


def _identification(claim: ClaimResult) -> str:
    """Chance alone can identify a value in a sample, as where a shadow variable is in truth unrelated to it."""
    if claim.identified is None:
        return ""
    if not claim.identified:
        return "; not identified"
    limits, without = claim.confidence, claim.without_assumptions
    if limits is None or without is None or claim.at_random.value is not None or without.lower == without.upper:
        return "; identified"
    if limits.lower <= without.lower and without.upper <= limits.upper:
        return "; identified at the best fit, but its limits span the bounds without assumptions"
    return "; identified"


def _is_indirect(claim: ClaimResult) -> bool:
    """Whether it rests on assumptions by name and no case shows all its variables, as with potential outcomes."""
    return claim.without_assumptions is not None and claim.incomplete == claim.cases


def _sides(claims: Sequence[ClaimResult], view: View) -> list[Block]:
    rows: list[list[str | Span]] = []
    for claim in claims:
        figures = ClaimFigures(claim, view)
        for name, side in zip((claim.name, ""), claim.sides, strict=False):
            counts = count_text(side.cases), "-" if _is_indirect(claim) else count_text(side.incomplete)
            rows.append([name, side.given, *counts, figures.number(side.complete_cases)])
    if not rows:
        return []
    header = ["claim", "side", "cases", "incomplete", "among complete"]
    return [filled_table(header, rows, numeric=header[2:])]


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


def _remarks(claims: Sequence[ClaimResult], premises: Premises, view: View) -> list[Block]:
    """Claims of which the very same is to be said share a paragraph."""
    names_by_text: dict[str, list[str]] = {}
    told = set()
    for claim in sorted(claims, key=lambda claim: _URGENCY.index(claim.verdict)):
        sentences = remarks(claim, premises, view)
        if _tells_safety(claim, premises) and (claim.path, claim.complete_cases_safe) not in told:
            told.add((claim.path, claim.complete_cases_safe))  # One group's example serves for the others.
            sentences += safety_sentences(claim, view)
        text = " ".join(sentences)
        if text:
            names_by_text.setdefault(text, []).append(claim.name)
    entries = list(names_by_text.items())
    blocks: list[Block] = []
    for text, names in view.cut(entries):
        blocks += [Heading(listing(names, most=4)), say(text)]
    untold = len(entries) - len(view.cut(entries))
    if untold:
        blocks.append(left_out(f"remarks on {count_of(untold, 'more claim')}"))
    return blocks


def _sampling_blocks(claims: Sequence[ClaimResult], premises: Premises, view: View) -> list[Block]:
    """The bounds that the limits widen, the limits of the usual figures, and the method."""
    limited = [(claim, claim.confidence) for claim in claims if claim.confidence is not None]
    if not limited:
        return []
    bounds = "for these cases" if premises.named is None else "bounds at the best fit"
    at_random = "limits at random" if premises.dropouts is None else "limits of estimate"
    header = ["claim", bounds, "without assumptions", at_random, "limits if complete"]
    rows: list[list[str | Span]] = []
    for claim, limits in limited:
        figures = ClaimFigures(claim, view)
        usual = (figures.interval(ends, marked=False) for ends in (limits.estimate, limits.complete_cases))
        rows.append([claim.name, figures.interval(claim.bounds), figures.interval(claim.without_assumptions), *usual])

    heading = Heading("Sampling error")
    methods = {"; ".join([limits.method, *_sizes(claim, limits)]) for claim, limits in limited}
    if len(methods) == 1:
        return [heading, filled_table(header, rows, numeric=header[1:]), say(f"Method: {methods.pop()}.")]
    notes = []
    latest: tuple[KeyPath, str] | None = None
    for claim, limits in limited:
        method = [] if latest == (claim.path, limits.method) else [limits.method]
        latest = claim.path, limits.method
        notes.append("; ".join([*method, *_sizes(claim, limits)]))
    return [heading, filled_table(header, rows, numeric=header[1:], notes=notes)]


def _sizes(claim: ClaimResult, limits: ConfidenceLimits) -> list[str]:
    """The degrees of freedom and the effective size, unless the number of cases tells them."""
    parts = []
    if limits.degrees_of_freedom is not None and round(limits.degrees_of_freedom + 1, 1) != claim.cases:
        parts.append(f"{short(round(limits.degrees_of_freedom, 1) + 0.0, 6)} degrees of freedom")
    if limits.effective_size is not None and round(limits.effective_size) != claim.cases:
        parts.append(f"effective sample size {round(limits.effective_size):,}")
    return parts


def _fit_blocks(result: CheckResult) -> list[Block]:
    """Data can refute assumptions and never confirm them, and the words keep to that."""
    fit = result.fit
    if fit is None:
        has_bounds = any(claim.bounds is not None for claim in result.claims)
        if not has_bounds or result.premises.confidence is not None:
            return []
        return [say("The assumptions are not refuted by these counts. False ones can fit just as well.")]
    if fit.reason is not None:
        return [say(f"The assumptions were not tested against the data: {fit.reason}.")]
    if fit.refuted:
        evidence = f" by the data: {fit_text(fit)}. The verdicts above rest on them."
        return [say("The assumptions are ", judged("refuted"), evidence)]
    if not fit.df and not fit.statistic:
        return [say("The assumptions are not refuted, but they leave no degree of freedom to test.")]
    return [say(f"The assumptions are not refuted: {fit_text(fit)}. False ones can fit just as well.")]
