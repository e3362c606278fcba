"""Why a method's gate did not pass, for the formats that show no page."""

from safeprob_cli.commands.inference.figures import coverage_text, error_rate_text, theta_text, typed, where_text
from safeprob_cli.commands.inference.result import Belief, Coverage, ErrorRate, InferenceResult, MethodAssessment
from safeprob_cli.model.gates import Gate
from safeprob_cli.model.inference import ON_REQUEST, Aspect, Study
from safeprob_cli.report.view import View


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
