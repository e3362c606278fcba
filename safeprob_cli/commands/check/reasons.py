"""Why a gate of `safeprob check` did not pass, or what its pass rests on, in a sentence or two."""

from safeprob_cli.commands.check.result import CheckResult
from safeprob_cli.commands.check.updates.reasons import update_reason
from safeprob_cli.model.verdicts import Gate
from safeprob_cli.report.view import View


def check_reason(result: CheckResult, gate: Gate, view: View) -> str:
    if result.forecasts is not None and (judged := result.forecasts.judged(gate)):
        from safeprob_cli.commands.check.forecasts.reasons import forecast_reason

        return forecast_reason(judged, view)
    if gate.kind == "update":
        assert result.updates is not None
        return update_reason(result.updates, gate, view)
    if gate.kind == "decision":
        from safeprob_cli.commands.decide.reasons import decision_reason

        return decision_reason(next(decision for decision in result.decisions if decision.gate is gate), view)
    from safeprob_cli.commands.check.claims.named import fit_text
    from safeprob_cli.commands.check.claims.sentences import claim_reason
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
    from safeprob_cli.commands.check.claims.named import safety_rests_on
    from safeprob_cli.commands.check.claims.sentences import rests_on

    if judged:
        return max((rests_on(claim, result.premises) for claim in judged.claims), key=len)
    phrase = rests_on if gate.kind == "claim" else safety_rests_on
    return phrase(result.claim_of(gate), result.premises)
