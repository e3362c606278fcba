"""Why a gate of `safeprob check` did not pass, or what its pass rests on, in a sentence or two."""

from safeprob_cli.commands.check.result import CheckResult
from safeprob_cli.commands.check.updates.reasons import update_reason
from safeprob_cli.model.gates import Gate
from safeprob_cli.report.view import View


def check_reason(result: CheckResult, gate: Gate, view: View) -> str:
    if gate.kind == "claim":
        from safeprob_cli.commands.check.claims.sentences import claim_reason

        return claim_reason(result.claim_of(gate), view)
    if gate.kind == "update":
        assert result.updates is not None
        return update_reason(result.updates, gate, view)
    from safeprob_cli.commands.decide.reasons import decision_reason

    return decision_reason(next(decision for decision in result.decisions if decision.gate is gate), view)


def check_rests_on(result: CheckResult, gate: Gate, view: View) -> str:
    if gate.kind != "claim":
        return ""
    from safeprob_cli.commands.check.claims.sentences import rests_on

    return rests_on(result.claim_of(gate), result.premises)
