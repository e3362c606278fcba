"""Everything that `safeprob decide` finds out about a problem."""

import math
from fractions import Fraction

import numpy as np

from safeprob_cli.commands.decide.beliefs import leaves_open
from safeprob_cli.commands.decide.criteria import ActionCriteria
from safeprob_cli.commands.decide.gates import (
    JudgedUpdate,
    Stakes,
    decision_gates,
    in_own_sense,
    judge_update,
    labelled_safety,
    stakes_of,
    version_for,
)
from safeprob_cli.commands.decide.listed import ListedActions
from safeprob_cli.commands.decide.minimax import RivalRules
from safeprob_cli.commands.decide.policy import Policy
from safeprob_cli.commands.decide.promises import has_own_joint
from safeprob_cli.commands.decide.result import (
    DecideResult,
    DecisionKind,
    DecisionReports,
    DecisionResult,
    ExpectedRange,
    MinimaxRule,
    SafetyVersion,
    UpdateConduct,
)
from safeprob_cli.commands.shared.assumptions import assumptions
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.errors import UndecidedError, refuse
from safeprob_cli.limits.decide import MAX_SURVEYED_REPORTS, SHOWN_STANDINGS
from safeprob_cli.model.detail import Detail
from safeprob_cli.model.problem import Actions, Decision, Lookup, Problem, Update
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.progress import announce
from safeprob_cli.numerics.ratios import as_float
from safeprob_cli.updates.scoring import (
    Losses,
    as_floats,
    best_member,
    expected,
    labelled_rule,
    silent_reports,
    worst_member,
)


def decide(problem: Problem, detail: Detail) -> DecideResult:
    """Raises InputError for a spec without decisions, and UndecidedError if nothing at all can be worked out."""
    if not problem.decisions:
        hint = "add one, such as `decisions: {guess: {loss: zero-one}}`, or list actions under `loss` or `utility`"
        raise refuse("this spec has no `decisions`", (), hint)
    solver = ProblemSolver(problem)
    gates = decision_gates(solver)
    decisions = [_decision(solver, decision, detail) for decision in problem.decisions]
    return DecideResult(tuple(decisions), tuple(gates), tuple(assumptions(solver, deciding=True)))


def _decision(solver: ProblemSolver, decision: Decision, detail: Detail) -> DecisionResult:
    problem, stakes = solver.problem, stakes_of(solver, decision)
    cases, reports = stakes.cases, _reports(stakes)
    rivals = RivalRules(stakes)
    announce(f"{decision.name}, minimax")
    minimax, minimax_reason = None, None
    try:
        best = rivals.minimax()
        minimax = MinimaxRule(in_own_sense(stakes, best.value), labelled_rule(best.rule, stakes.choices))
    except UndecidedError as error:
        minimax_reason = str(error)
    conducts = _conducts(stakes, decision, rivals, detail)
    served = {conduct.update for conduct in conducts}
    result = DecisionResult(
        name=decision.name,
        kind=_kind(decision),
        sense="utility" if isinstance(decision.choice, Actions) and decision.choice.utility else "loss",
        given_task=problem.tasks[cases.task].name if cases.selective else None,
        ignores_asking=decision.asked is None and (not problem.task_selector.idle or bool(problem.task_selector.when)),
        exact=cases.exact,
        reports=reports,
        conducts=conducts,
        left_out=tuple(update.name for update in problem.updates if update.name not in served),
        minimax=minimax,
        minimax_reason=minimax_reason,
    )
    if not isinstance(stakes, ListedActions):
        return result
    announce(f"{decision.name}, criteria")
    criteria = ActionCriteria(stakes, decision.optimism)
    before, wanted = criteria.before(), _reports_to_rank(criteria, reports, detail)
    given = criteria.given(wanted) if wanted else {}
    return result._replace(actions=stakes.actions.labels.names, before=before, given=given)


def _kind(decision: Decision) -> DecisionKind:
    if isinstance(decision.choice, Actions):
        return "actions"
    return "kelly" if decision.choice.odds else decision.choice.loss.value


def _reports(stakes: Stakes) -> DecisionReports:
    problem, occurring = stakes.cases.problem, np.flatnonzero(stakes.cases.occurring)
    is_open, order = leaves_open(stakes.solver, stakes.state), occurring
    if problem.observed is not None:
        order = order[np.argsort(-problem.observed.counts[order], kind="stable")]
        order = order[np.argsort(~is_open[order], kind="stable")]
    return DecisionReports(problem.reports.labels, occurring, order, is_open)


def _reports_to_rank(criteria: ActionCriteria, reports: DecisionReports, detail: Detail) -> list[int]:
    """The reports whose criteria are written, shown or cheap. Those that the page shows come first."""
    order: list[int] = reports.by_interest.tolist()
    if detail.brief:
        return []
    if detail.everything or not detail.page_only:
        return order
    if len(order) == 1:  # The page shows only the standing before it, which is the same.
        return []
    cheap = len(order) <= MAX_SURVEYED_REPORTS and criteria.boxes is not None
    return order if cheap else order[:SHOWN_STANDINGS]


def _conducts(stakes: Stakes, decision: Decision, rivals: RivalRules, detail: Detail) -> tuple[UpdateConduct, ...]:
    updates = [update for update in stakes.cases.problem.updates if stakes.serves(update)]
    judged = {}
    for update in updates:
        announce(f"{decision.name}, {update.name}")
        judged[update.name] = judge_update(stakes, update, version_for(stakes, decision, update))
    explained = _worth_explaining(decision, judged, detail)
    conducts = []
    for update in updates:
        announce(f"{decision.name}, {update.name}, against other rules")
        own = judged[update.name]
        describe, with_joint = update.name in explained, not (detail.page_only or detail.brief)
        safety = labelled_safety(stakes, own, describe=describe, with_joint=with_joint)
        versions = SafetyVersion if has_own_joint(stakes.cases, update) else [own.version]
        verdicts = {version: judge_update(stakes, update, version).judgement.verdict for version in versions}
        conducts.append(_with_figures(UpdateConduct(update.name, safety, verdicts), update, own, rivals))
    return tuple(conducts)


def _worth_explaining(decision: Decision, judged: dict[str, JudgedUpdate], detail: Detail) -> list[str]:
    """The updates whose counterexample the page tells: the first, and a gated one before any other."""
    if detail.brief:
        return []
    gated = {expectation.subject for expectation in decision.expectations}
    unsafe = [name for name, own in judged.items() if own.judgement.breach is not None]
    unsafe.sort(key=lambda name: name not in gated)
    return unsafe if detail.everything else unsafe[:1]


def _with_figures(conduct: UpdateConduct, update: Update, judged: JudgedUpdate, rivals: RivalRules) -> UpdateConduct:
    """Add the rule, what it yields and promises, and how it compares with all other rules."""
    stakes, policy, found = rivals.stakes, judged.policy, judged.judgement
    if policy is None:
        return conduct
    conduct = conduct._replace(rule=labelled_rule(policy.rule, stakes.choices), randomized=policy.optimal)
    if policy.near_ties is not None:
        reports = np.flatnonzero(policy.near_ties & stakes.cases.occurring).tolist()
        conduct = conduct._replace(near_ties=tuple(stakes.cases.problem.reports.labels[report] for report in reports))
    # A table's losses stay fractions even where they are not exact, as they may be too large for floats.
    as_fractions = isinstance(stakes, ListedActions) or (found.exact and policy.infinite is None)
    try:
        if found.promise is None and silent_reports(stakes.cases, policy.rule).any():
            return conduct._replace(minimax=False, admissible=False)
        # What a rule yields does not depend on its promise, which may be undecided.
        yields = _ends(stakes, policy.losses, as_fractions)
        promises = None if found.promise is None else _range(stakes, _ends(stakes, found.promise, as_fractions))
    except UndecidedError as error:
        return conduct._replace(undecided=dict.fromkeys(("minimax", "admissible"), str(error)))
    conduct = conduct._replace(yields=_range(stakes, yields), promises=promises, exact=found.exact)
    return _with_optimality(conduct, policy, yields, rivals, typed=isinstance(update.rule, Lookup))


def _with_optimality(
    conduct: UpdateConduct, policy: Policy, losses: tuple[Number, Number], rivals: RivalRules, typed: bool
) -> UpdateConduct:
    least, worst = losses
    minimax, admissible, undecided = None, None, {}
    try:
        minimax = worst != math.inf and rivals.is_minimax(policy, worst)
    except UndecidedError as error:
        undecided["minimax"] = str(error)
    try:
        # The minimax forecast's loss is finite, so it beats one whose loss is infinite under every member.
        admissible = least != math.inf and rivals.is_admissible(policy, typed)
    except UndecidedError as error:
        undecided["admissible"] = str(error)
    return conduct._replace(minimax=minimax, admissible=admissible, undecided=undecided)


def _ends(stakes: Stakes, losses: Losses | Fraction, as_fractions: bool) -> tuple[Number, Number]:
    """The least and the greatest expected loss."""
    if isinstance(losses, Fraction):
        only = losses if as_fractions else as_float(losses)
        return only, only
    if not as_fractions:
        losses = as_floats(losses)
    best, worst = best_member(stakes.cases, losses), worst_member(stakes.cases, losses)
    return expected(best.mass, losses), expected(worst.mass, losses)


def _range(stakes: Stakes, losses: tuple[Number, Number]) -> ExpectedRange:
    return ExpectedRange(*sorted(in_own_sense(stakes, loss) for loss in losses))
