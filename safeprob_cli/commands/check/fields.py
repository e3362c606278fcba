"""The JSON of `safeprob check`."""

from typing import TYPE_CHECKING, Any

from safeprob_cli.commands.check.analysis import Checked
from safeprob_cli.commands.check.updates.fields import update_fields
from safeprob_cli.commands.shared.members import joint_rows
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.model.data import Accounting
from safeprob_cli.report.view import View

if TYPE_CHECKING:
    from safeprob_cli.claims.answer import Claim

MAX_FREE_NAMES = 1000


def check_fields(checked: Checked, view: View) -> dict[str, Any]:
    solver, problem = checked.solver, checked.solver.problem
    fields = update_fields(checked.updates, view)
    fields["claims"] = [_claim(solver, claim, view) for claim in checked.claims]
    fields["assumptions"] = checked.assumptions
    if problem.marginal.accounting is not None:
        fields["marginal"] = {"rows": _rows(problem.marginal.accounting)}
    if problem.observed is not None:
        free = solver.family.free
        fields["observed"] = {
            "rows": _rows(problem.observed.accounting),
            "free_outcomes": [problem.outcomes.name(outcome) for outcome in free[:MAX_FREE_NAMES].tolist()],
            "free_count": len(free),
        }
    return fields


def _rows(accounting: Accounting | None) -> dict[str, Any] | None:
    if accounting is None:
        return None
    return accounting._asdict() | {"used": accounting.used}


def _claim(solver: ProblemSolver, claim: "Claim", view: View) -> dict[str, Any]:
    estimates, tipping, limits, exact = claim.estimates, claim.tipping, claim.confidence, solver.credal.exact
    fields: dict[str, Any] = {
        "name": claim.statement.name,
        "lower": view.json(claim.lower),
        "upper": view.json(claim.upper),
        "exact": claim.exact,
        "estimate": view.json(estimates.at_random if estimates.allowed else None),
        "estimate_unique": estimates.unique,
        "complete_cases": view.json(estimates.complete_cases),
        "holds": claim.holds,
        "given_may_be_empty": claim.may_be_empty,
        "tipping": tipping and {"status": tipping.status, "bias": view.json(tipping.bias)},
        "confidence": limits
        and {
            "level": view.json(limits.level),
            "lower": view.json(limits.lower),
            "upper": view.json(limits.upper),
            "method": limits.method,
        },
        "counterexample": claim.breach and {"actual": view.json(claim.breach.value, exact)},
    }
    if not estimates.allowed:
        fields["estimate_from_data_alone"] = view.json(estimates.at_random)
    if claim.breach is not None and not view.brief:
        fields["counterexample"]["joint"] = joint_rows(solver.problem, claim.breach.member, view, exact)
    if tipping is not None and tipping.reason is not None:
        fields["tipping"]["reason"] = tipping.reason
    return fields if claim.reason is None else fields | {"reason": claim.reason}
