"""Why a gate of `safeprob check` did not pass, or what its pass rests on, in a sentence or two."""

from safeprob_cli.commands.check.result import CheckResult
from safeprob_cli.commands.check.updates.page import counterexample_text, gap_text, within_text
from safeprob_cli.commands.check.updates.result import CheckedUpdates
from safeprob_cli.labels import mention
from safeprob_cli.model.verdicts import Gate, Level, Verdict
from safeprob_cli.report.view import View


def check_reason(result: CheckResult, gate: Gate, view: View) -> str:
    if result.forecasts is not None and (judged := result.forecasts.judged(gate)):
        from safeprob_cli.commands.check.forecasts.reasons import forecast_reason

        return forecast_reason(judged, view)
    if gate.kind == "update":
        assert result.updates is not None
        return _update_reason(result.updates, gate, view)
    if gate.kind == "decision":
        from safeprob_cli.commands.decide.reasons import decision_reason

        return decision_reason(next(decision for decision in result.decisions if decision.gate is gate), view)
    from safeprob_cli.commands.check.claims.sentences import claim_reason, fit_text
    from safeprob_cli.commands.shared.named_words import safety_sentences

    if gate.kind == "fit":
        assert result.fit is not None
        return f"The data contradict them: {fit_text(result.fit)}."
    if gate.kind == "complete_cases":
        return " ".join(safety_sentences(result.claim_of(gate), view))
    return claim_reason(result.claim_of(gate), view)


def check_rests_on(result: CheckResult, gate: Gate, view: View) -> str:
    judged = result.forecasts and result.forecasts.judged(gate)
    if gate.kind not in ("claim", "complete_cases") and not judged:
        return ""
    from safeprob_cli.commands.check.claims.sentences import rests_on, safety_rests_on

    if judged:
        return max((rests_on(claim, result.premises) for claim in judged.claims), key=len)
    phrase = rests_on if gate.kind == "claim" else safety_rests_on
    return phrase(result.claim_of(gate), result.premises)


def _update_reason(checked: CheckedUpdates, gate: Gate, view: View) -> str:
    _, result, within = next(own for own in checked.update_gates if own.gate == gate)
    assert result is not None
    if within is not None:
        return within_text(result, within, view)
    task = mention(result.task)
    if gate.passed is None:
        reason = result.reason if result.verdict is Verdict.UNDECIDED else result.undecided_levels[Level(gate.expected)]
        return f"For {task} it is undecided: {reason}."
    if gate.found == Verdict.UNPROVEN:
        return f"For {task} the counts are a sample, and its confidence limits do not settle this."
    if gate.expected == Verdict.UNSAFE:
        return "No mechanism that fits the spec breaks it."
    if result.counterexample is None:
        return f"For {task} it is {result.verdict}, but not {gate.expected}."
    gap = "" if result.gap is None else f", by a gap of {gap_text(result, view)}"
    return f"It is unsafe for {task}{gap}. {counterexample_text(result.counterexample, view)}"
