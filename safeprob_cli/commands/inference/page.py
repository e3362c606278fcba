"""The page of `safeprob check` for a statistical model: what each method is safe for, then a section on each use.

For the formats that show no page, it also says why a method's gate did not pass.
"""

from safeprob_cli.commands.inference import sections
from safeprob_cli.commands.inference.figures import (
    coverage_text,
    error_rate_text,
    percent,
    theta_text,
    typed,
    where_text,
)
from safeprob_cli.commands.inference.result import Belief, Coverage, ErrorRate, InferenceResult, MethodAssessment
from safeprob_cli.model.inference import ON_REQUEST, Aspect, Binomial, Study
from safeprob_cli.model.verdicts import Gate, Verdict
from safeprob_cli.report.blocks import Block, Span, Table, filled_table, say
from safeprob_cli.report.view import View, count_of, judged, listing


def inference_page(result: InferenceResult, view: View) -> list[Block]:
    summary: list[Block] = [
        say(_model_sentence(result.study), " ", Span("Figures are floats (~).", "dim")),
        _uses_table(result, view),
        *_ungated_note(result),
    ]
    if view.brief:
        return summary
    return [
        *summary,
        *sections.intervals(result, view),
        *sections.pivots(result, view),
        *sections.beliefs(result, view),
        *sections.actions(result, view),
        *sections.overruns(result, view),
        *sections.contour(result, view),
        *sections.frequency_bet(result, view),
        *sections.sequential_bets(result, view),
    ]


def _model_sentence(study: Study) -> str:
    model, data = study.model, study.data
    if isinstance(model, Binomial):
        noun = "success" if data == 1 else "successes"
        seen = "" if data is None else f", with {int(data):,} {noun}"
        return f"θ is the chance of success in {count_of(model.n, 'trial')}{seen}."
    seen = "" if data is None else f"; the sample mean is {typed(data)}"
    return f"θ is the mean of {count_of(model.n, 'normal draw')} with sd {typed(model.sd)}{seen}."


def _uses_table(result: InferenceResult, view: View) -> Table:
    titles = {
        Aspect.COVERAGE: f"{percent(result.study.level)} intervals",
        Aspect.HYPOTHESIS: "the hypothesis",
        Aspect.BET: "the bet on the frequency",
        Aspect.PIVOT: "use as a pivot",
        Aspect.OVERRUN: "expected losses",
    }
    rows = []
    for assessment in result.assessments:
        uses = {titles[aspect]: verdict for aspect, verdict in assessment.verdicts.items()}
        if assessment.gambling is not None:
            # Beside a bet on the frequency, "bets" alone would seem to include that one.
            bets = "bets on each trial" if result.study.bet else "bets"
            uses[f"{bets} (to {view.text(assessment.gambling.worst_regret, digits=3)} nats)"] = Verdict.SAFE
        row: list[str | Span] = [assessment.method.name]
        for verdict in (Verdict.SAFE, Verdict.UNSAFE, Verdict.UNDECIDED):
            names = ", ".join(use for use, found in uses.items() if found is verdict)
            row.append(Span(names, judged(verdict).tone) if names else "-")
        rows.append(row)
    return filled_table(["method", "safe for", "not safe for", "undecided"], rows)


def _ungated_note(result: InferenceResult) -> list[Block]:
    """Default methods that `expect` leaves out are shown for comparison. A pass must not seem to vouch for them."""
    gated = {gate.name for gate in result.gates if gate.scope.get("aspect") in (None, Aspect.HYPOTHESIS)}
    left_out = [found for found in result.assessments if found.hypothesis and found.method.name not in gated]
    if not left_out:
        return []
    risky = any(found.verdicts[Aspect.HYPOTHESIS] is not Verdict.SAFE for found in left_out)
    names = listing([found.method.name for found in left_out])
    sentence = f"The hypothesis is not gated for {names}, which the spec does not name under `methods` or `expect`."
    return [say(Span(sentence, "warn" if risky else "dim"))]


def gate_reason(result: InferenceResult, gate: Gate, view: View) -> str:
    """A sentence with the figures of each use that has the gate's verdict."""
    assessment = next(found for found in result.assessments if found.method.name == gate.name)
    if "aspect" in gate.scope:
        aspects = [Aspect(gate.scope["aspect"])]
    else:
        aspects = [aspect for aspect in assessment.verdicts if aspect not in ON_REQUEST]
    sentences = _sentences(result.study, assessment, view)
    return " ".join(sentences[aspect] for aspect in aspects if assessment.verdicts[aspect] == gate.found)


def _sentences(study: Study, assessment: MethodAssessment, view: View) -> dict[Aspect, str]:
    def sentence(figure: str, extreme: Coverage | Belief | ErrorRate, limit: str) -> str:
        where = "" if extreme.at is None else f", {where_text(study, extreme, view, 'θ = ')}"
        reason = f" ({extreme.reason})" if extreme.reason else ""
        return f"Its {figure}{where}; {limit}{reason}."

    coverage, belief, overrun, bet = assessment.coverage, assessment.hypothesis, assessment.overrun, assessment.bet
    level, limit = f"the level is {typed(study.level)}", f"the limit is {typed(1 - study.level)}"
    worst = coverage_text(study, coverage, view)
    sentences = {Aspect.COVERAGE: sentence(f"worst coverage is {worst}", coverage, level)}
    if belief is not None:
        chance = error_rate_text(study, belief.false_confidence, belief.verdict, view)
        sentences[Aspect.HYPOTHESIS] = sentence(f"false confidence is {chance}", belief, limit)
    if overrun is not None:
        chance = error_rate_text(study, overrun.chance, overrun.verdict, view)
        sentences[Aspect.OVERRUN] = sentence(f"chance of an overrun is {chance}", overrun, limit)
    if bet is not None:
        where = "every θ" if bet.at is None else f"θ = {theta_text(study, bet.at, view)}"
        promise = f"It promises a gain of {view.text(bet.promised)}"
        sentences[Aspect.BET] = f"{promise}; at {where} the bet gains {view.text(bet.worst)} on average."
    if assessment.pivot is not None:
        sentences[Aspect.PIVOT] = f"{assessment.pivot.reason.capitalize()}."
    return sentences
