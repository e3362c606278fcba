"""Why an update is not safe to act on, in plain words."""

from safeprob_cli.commands.decide.figures import amount, amounts_apart
from safeprob_cli.commands.decide.result import DecisionGate, DecisionSafety
from safeprob_cli.commands.shared.layout import mechanism_text
from safeprob_cli.report.view import View


def decision_reason(found: DecisionGate, view: View) -> str:
    """What a gate on a decision ran into. It is empty where the verdict says it all."""
    reason = found.safety.reason
    sentences = [f"{reason[0].upper()}{reason[1:]}."] if reason else []
    return " ".join(sentences + miss_sentences(found.safety, view))


def miss_sentences(safety: DecisionSafety, view: View) -> list[str]:
    """The member under which the promise is broken, if it was described, or the miss that was let pass."""
    breach = safety.breach
    if breach is not None and breach.mechanism is not None:
        promised, actual = amounts_apart(view, breach.promised, breach.actual, safety.exact)
        task = breach.mechanism.task
        then = "Then" if task is None else "Then, when asked,"
        return [mechanism_text(breach.mechanism, view), f"{then} it promises {promised} and yields {actual}."]
    if safety.tolerated:
        miss = amount(view, safety.tolerated, safety.exact)
        return [f"It misses its promise by up to {miss}, which the tolerance allows."]
    return []
