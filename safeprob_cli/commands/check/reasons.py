"""Why a gate of `safeprob check` did not pass, in a sentence or two."""

import math
from typing import TYPE_CHECKING

from safeprob_cli.commands.check.analysis import Checked
from safeprob_cli.commands.check.page import counterexample_text
from safeprob_cli.commands.shared.assumptions import statement_text
from safeprob_cli.labels import mention
from safeprob_cli.model.gates import Gate
from safeprob_cli.model.verdicts import Level, Verdict
from safeprob_cli.report.view import View, digits_for

if TYPE_CHECKING:
    from safeprob_cli.claims.answer import Claim


def check_reason(checked: Checked, gate: Gate, view: View) -> str:
    if gate.kind == "claim":
        return _claim(next(claim for claim in checked.claims if claim.statement.name == gate.name), view)
    if gate.kind == "update":
        return _update(checked, gate, view)
    from safeprob_cli.commands.decide.reasons import decision_reason

    return decision_reason(checked.solver, gate, view)


def _claim(claim: "Claim", view: View) -> str:
    statement, sentences = claim.statement, []
    if claim.lower is not None and claim.upper is not None:
        ends = [
            claim.lower,
            claim.upper,
            *((claim.confidence.lower, claim.confidence.upper) if claim.confidence else ()),
        ]
        digits = max(digits_for(end - bound) for end in ends for bound in statement.bounds.values())
        bounds = view.interval(claim.lower, claim.upper, digits=digits)
        sentences.append(f"The claim is that {statement_text(statement)}; its bounds are {bounds}.")
        if (limits := claim.confidence) is not None:
            sentences.append(
                f"With sampling error they are {view.interval(limits.lower, limits.upper, digits=digits)}."
            )
    if claim.reason:
        sentences.append(f"It is undecided: {claim.reason}.")
    elif claim.breach is not None and claim.tipping is not None and (bias := claim.tipping.bias) and bias < math.inf:
        sentences.append(f"It holds only up to a bias of {view.text(bias)}.")
    return " ".join(sentences)


def _update(checked: Checked, gate: Gate, view: View) -> str:
    """Of the tasks that the gate covers, the one that breaks it by most."""
    tasks, expected = checked.solver.problem.tasks, gate.expected
    own = [
        r
        for r in checked.results
        if r.update.name == gate.name and gate.scope.get("task") in (None, tasks[r.task].name)
    ]
    if expected in (Verdict.SAFE, Verdict.UNSAFE):
        own = [result for result in own if result.verdict == gate.found]
    elif gate.passed is None:
        own = [result for result in own if expected in result.levels.undecided]
    else:
        own = [result for result in own if result.levels.holds[Level(expected)] is False]
    result = max(own, key=lambda result: 2 if result.gap is None else result.gap)
    task = mention(tasks[result.task].name)
    if gate.passed is None:
        return f"For {task} it is undecided: {result.reason or result.levels.undecided[Level(expected)]}."
    if expected == Verdict.UNSAFE:
        return "No mechanism that fits the spec breaks it."
    if result.counterexample is not None:
        gap = "" if result.gap is None else f", by a gap of {view.text(result.gap, result.exact)}"
        return f"It is unsafe for {task}{gap}. {counterexample_text(checked.solver, result, view)}"
    return f"For {task} it is {result.verdict}, but not {expected}."
