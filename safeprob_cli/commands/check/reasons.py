"""Why a gate of `safeprob check` did not pass, in a sentence or two."""

import math
from typing import TYPE_CHECKING

from safeprob_cli.commands.check.analysis import Checked
from safeprob_cli.commands.check.updates.reasons import update_reason
from safeprob_cli.commands.shared.assumptions import statement_text
from safeprob_cli.model.gates import Gate
from safeprob_cli.report.view import View, digits_for

if TYPE_CHECKING:
    from safeprob_cli.claims.answer import Claim


def check_reason(checked: Checked, gate: Gate, view: View) -> str:
    if gate.kind == "claim":
        return _claim(next(claim for claim in checked.claims if claim.statement.name == gate.name), view)
    if gate.kind == "update":
        return update_reason(checked.updates, gate, view)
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
