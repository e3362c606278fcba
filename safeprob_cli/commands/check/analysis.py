"""Everything that `safeprob check` finds out about a spec with outcomes."""

from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

from safeprob_cli.commands.check.premises import claim_assumptions, claim_legend, premises_of
from safeprob_cli.commands.check.result import CheckResult, DataSummary
from safeprob_cli.commands.check.updates.analysis import check_updates
from safeprob_cli.commands.shared.assumptions import assumptions
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.limits.claims import MAX_UNSEEN_NAMES
from safeprob_cli.model.compiled import CompiledSpec
from safeprob_cli.model.detail import Detail
from safeprob_cli.model.mechanism import FirstNames
from safeprob_cli.numerics.progress import announce
from safeprob_cli.numerics.ratios import total

if TYPE_CHECKING:
    from safeprob_cli.claims.result import ClaimResult
    from safeprob_cli.commands.decide.result import DecisionGate


def check(spec: CompiledSpec, detail: Detail) -> CheckResult:
    """A spec of claims on a data file never builds the grid of all its variables."""
    needs_grid = spec.judges_updates or spec.gates_decisions or not (spec.data_alone or spec.named)
    solver = ProblemSolver(spec.whole_problem()) if needs_grid else None
    claims, fit = list["ClaimResult"](), None
    if spec.claims:
        from safeprob_cli.claims.answer import answer_claims
        from safeprob_cli.claims.complete_cases.answer import with_complete_cases

        claims, fit = answer_claims(spec, solver, detail)
        claims = with_complete_cases(spec, claims, detail)
    gates = [gate for claim in claims for gate in (claim.gate, claim.complete_cases_gate) if gate is not None]
    forecasts, answered = None, claims
    if spec.forecasts is not None:
        from safeprob_cli.claims.forecasts.judge import check_forecasts

        forecasts = check_forecasts(spec, solver, detail)
        gates += [judged.gate for judged in forecasts.gates]
        fit, answered = fit or forecasts.fit, [*claims, *(result.average for result in forecasts.results)]
    if fit is not None and fit.gate is not None:
        gates.append(fit.gate)

    updates, decisions = None, list["DecisionGate"]()
    if solver is not None and spec.judges_updates:
        updates = check_updates(solver, detail, only_gated=bool(answered))
        gates += updates.gates
    if solver is not None and spec.gates_decisions:
        from safeprob_cli.commands.decide.gates import decision_gates

        announce("decisions")
        decisions = decision_gates(solver)
        gates += [decision.gate for decision in decisions]

    premises = premises_of(spec, solver)
    if solver is not None and (updates is not None or decisions):
        sentences = assumptions(solver)
    else:
        sentences = claim_assumptions(spec, solver, premises, answered)
    sentences += claim_legend(spec, premises, answered)
    marginal_rows = None if solver is None else solver.problem.marginal.accounting
    data = _data_summary(spec, solver, claims)
    return CheckResult(claims, updates, decisions, gates, premises, sentences, data, marginal_rows, fit, forecasts)


def _data_summary(
    spec: CompiledSpec, solver: ProblemSolver | None, claims: Sequence["ClaimResult"]
) -> DataSummary | None:
    if solver is None:
        unseen = next((claim.unseen for claim in claims if claim.unseen is not None), FirstNames((), 0))
    else:
        free, outcomes = solver.family.free, solver.problem.outcomes
        unseen = FirstNames(tuple(map(outcomes.name, free[:MAX_UNSEEN_NAMES].tolist())), len(free))
    if spec.cases is not None:
        cases = spec.cases
        return DataSummary(Fraction(total(cases.size)), cases.accounting, cases.gaps, unseen, cases.questions)
    observed = None if solver is None else solver.problem.observed
    return observed and DataSummary(Fraction(total(observed.counts), observed.scale), None, {}, unseen)
