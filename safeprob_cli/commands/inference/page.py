"""The page of `safeprob check` for a statistical model: what each method is safe for, then a section on each use."""

from safeprob_cli.commands.inference import sections
from safeprob_cli.commands.inference.figures import percent, typed
from safeprob_cli.commands.inference.result import InferenceResult
from safeprob_cli.model.inference import Aspect, Binomial, Study
from safeprob_cli.model.verdicts import Verdict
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
