"""Why a gate on an update did not pass, in a sentence or two."""

from safeprob_cli.commands.check.updates.page import counterexample_text, gap_text, within_text
from safeprob_cli.commands.check.updates.result import CheckedUpdates
from safeprob_cli.labels import mention
from safeprob_cli.model.verdicts import Gate, Level, Verdict
from safeprob_cli.report.view import View


def update_reason(checked: CheckedUpdates, gate: Gate, view: View) -> str:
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
