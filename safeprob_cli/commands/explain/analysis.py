"""Everything that `safeprob explain` finds out about one update and one task, or about complete cases."""

from collections.abc import Callable, Sequence
from fractions import Fraction

import numpy as np

from safeprob_cli.claims.answer import described
from safeprob_cli.claims.complete_cases.answer import with_complete_cases
from safeprob_cli.claims.groups import Group
from safeprob_cli.claims.result import ClaimResult
from safeprob_cli.commands.check.updates.labelling import label_assessment
from safeprob_cli.commands.explain.ignorability import (
    always_at_random,
    message_selector_ignorable,
    task_selector_ignorable,
)
from safeprob_cli.commands.explain.overlap import at_random, find_dilations, find_kinds, find_overlaps
from safeprob_cli.commands.explain.result import (
    BlameStep,
    Cause,
    Explanation,
    Ignorable,
    IgnorableSelectors,
    LosingBet,
    PinnedMember,
    SparseChances,
)
from safeprob_cli.commands.shared.assumptions import assumptions
from safeprob_cli.credal.engines.protocol import Member
from safeprob_cli.credal.solver import SLACK, ProblemSolver
from safeprob_cli.errors import UndecidedError
from safeprob_cli.model.compiled import CompiledSpec
from safeprob_cli.model.detail import Detail
from safeprob_cli.model.problem import ANY_TASK, Conditioning, Pretence, Problem, Update
from safeprob_cli.numerics.indexing import distinct, find_pairs, in_order_seen, pairs, shares
from safeprob_cli.numerics.progress import announce
from safeprob_cli.numerics.ratios import Indices, Ratios, indicator
from safeprob_cli.updates.focus import choose, request
from safeprob_cli.updates.safety import Assessment


def judge_complete_cases(spec: CompiledSpec, detail: Detail) -> Sequence[ClaimResult]:
    """Why complete cases are safe or unsafe for each claim."""
    claims = [described(Group(statement)) for statement in spec.claims]
    return with_complete_cases(spec, claims, detail._replace(page_only=False))


def explain(problem: Problem, update: str | None, task: str | None, detail: Detail) -> Explanation:
    wanted, solver = request(problem, update, task), ProblemSolver(problem)
    found, fails_gate = choose(solver, wanted)
    values, kinds = problem.tasks[found.task].values, find_kinds(problem.reports)

    announce("coarsening at random")
    randomness = at_random(solver, kinds)

    announce("dilation")
    try:
        dilations, dilation_reason = find_dilations(solver, found.task), None
    except UndecidedError as error:
        dilations, dilation_reason = [], str(error)

    announce("ignorability")
    by_report, by_group = _ignorable_selectors(solver, found.task, np.arange(len(problem.reports.labels))), None
    if found.forecast is not None and found.forecast.groups < len(problem.reports.labels):
        group, offset = found.forecast.group, problem.tasks[found.task].offset
        if offset is not None:  # What a task on the message asks tells some reports apart.
            group = in_order_seen(pairs(group, offset)[2])
        by_group = _ignorable_selectors(solver, found.task, group)
    always = by_report.message.holds
    if always and values is not problem.outcomes:
        always = always_at_random(solver)

    steps, example = find_steps(solver, found), found.counterexample
    return Explanation(
        result=label_assessment(solver, found, detail, describe=not detail.brief),
        fails_gate=fails_gate,
        outcomes=problem.outcomes,
        reports=problem.reports.labels,
        values=values,
        bounds_exact=solver.credal.exact,
        blame=find_blame(found, steps, by_report.message.holds),
        steps=steps,
        bet=find_bet(solver, found),
        overlaps=find_overlaps(solver, kinds),
        at_random=randomness._replace(
            always=always,
            assumed=problem.message_selector.bias == 1,
            only_data=problem.observed is not None and not problem.marginal.known,
        ),
        dilations=dilations,
        dilation_reason=dilation_reason,
        by_report=by_report,
        by_group=by_group,
        pinned=None if example is None or detail.brief else _pin(solver, example.member, found.update),
        claims=problem.claim_names,
        decisions=tuple(decision.name for decision in problem.decisions),
        assumptions=[] if detail.brief else assumptions(solver),
    )


def _ignorable_selectors(solver: ProblemSolver, task: int, group: Indices) -> IgnorableSelectors:
    def attempt(test: Callable[[], Ignorable]) -> Ignorable:
        try:
            return test()
        except UndecidedError as error:
            return Ignorable(None, reason=str(error))

    message = attempt(lambda: message_selector_ignorable(solver, solver.problem.tasks[task], group))
    return IgnorableSelectors(group, message, attempt(lambda: task_selector_ignorable(solver, task, group)))


def _pin(solver: ProblemSolver, member: Member, update: Update) -> PinnedMember:
    problem, reports, mass = solver.problem, solver.problem.reports, member.mass
    marginal = sent = hidden = asked = None
    if problem.observed is not None and (problem.observed.accounting is not None or not solver.credal.exact):
        # A data file takes no rules, and rounded masses miss the counts; but what each report hides can be assumed.
        hidden = SparseChances(*shares(mass, reports.cell_report))
    else:
        sent = SparseChances(*shares(mass, reports.cell_outcome))
        if not problem.marginal.known:
            chances = mass.sums(reports.cell_outcome, problem.outcomes.size)
            marginal = SparseChances(np.flatnonzero(chances.num), chances[chances.num > 0])
    if not problem.task_selector.idle:
        asked = {problem.tasks[task].name: _asking_chances(member, task) for task in problem.task_selector.options}
    return PinnedMember(
        outcomes=problem.outcomes,
        reports=reports,
        has_mass=mass.num > 0,
        marginal=marginal,
        sent=sent,
        hidden=hidden,
        asked=asked,
        drops_assumptions=bool(problem.assumptions),
        moves_prediction=not problem.marginal.known and isinstance(update.rule, Conditioning | Pretence),
    )


def _asking_chances(member: Member, task: int) -> SparseChances:
    asked = member.asked(task)
    cells = np.flatnonzero(asked.num)
    return SparseChances(cells, asked[cells].over(member.mass[cells]))


def find_bet(solver: ProblemSolver, result: Assessment) -> LosingBet | None:
    found, forecast = result.counterexample, result.forecast
    if found is None or forecast is None or found.predicted is None:
        return None
    sent = forecast.group[solver.problem.reports.cell_report] == found.group
    key = solver.credal.key(result.task)
    return LosingBet(
        buys=found.predicted > found.actual,
        price=found.predicted,
        loss=abs(found.predicted - found.actual),
        placed=found.member.asked(key).dot(indicator(sent)),
        only_if_asked=key != ANY_TASK,
    )


def find_steps(solver: ProblemSolver, result: Assessment) -> list[BlameStep]:
    """From the prediction to the truth under the counterexample, one cause at a time. Idle steps are left out."""
    found, forecast, reports = result.counterexample, result.forecast, solver.problem.reports
    if found is None or forecast is None or found.predicted is None:
        return []
    rule, mass, size = result.update.rule, found.member.mass, solver.problem.outcomes.size
    task, given = solver.problem.tasks[result.task], forecast.group == found.group
    sent, first = given[reports.cell_report], np.flatnonzero(given)[:1]
    if isinstance(rule, Pretence):
        outcome, report, factor = reports.cell_outcome[sent], reports.cell_report[sent], rule.chance[sent]
    else:  # Each outcome of which a report of the group is true counts once.
        joined = rule.group == rule.group[first] if isinstance(rule, Conditioning) else given
        outcome, _ = distinct(reports.cell_outcome[joined[reports.cell_report] & reports.true])
        report, factor = first, np.ones_like(outcome)

    def chance(weights: Ratios, values: Indices) -> Fraction | None:
        whole = weights.total()
        return weights.dot(indicator(values == found.value)) / whole if whole else None

    def by_formula(marginal: Ratios) -> Fraction | None:
        return chance(marginal[outcome] * factor, task.at(outcome, report))

    chances = {
        Cause.MARGINAL: by_formula(mass.sums(reports.cell_outcome, size)),
        Cause.MESSAGE_SELECTOR: chance(mass[sent], solver.values(result.task)[sent]),
        Cause.TASK_SELECTOR: found.actual,
    }
    if not isinstance(rule, Conditioning | Pretence):
        chances = {Cause.UPDATE: by_formula(Ratios(solver.family.reference.weights))} | chances
    steps, last = [], found.predicted
    for cause, now in chances.items():
        if now is not None and abs(now - last) > (0 if result.exact else SLACK / 4):
            steps.append(BlameStep(cause, now))
            last = now
    return steps


def find_blame(result: Assessment, steps: list[BlameStep], messages_ignorable: bool | None) -> list[Cause]:
    """The causes whose steps lead away from the prediction and toward the truth, the largest first."""
    found, table = result.counterexample, result.comparison
    if found is None or table is None:
        return []
    row = find_pairs(table.group, table.value, np.array([found.group]), np.array([found.value])).item(0)
    truth_is_known = table.lower.at(row) == table.upper.at(row)
    if found.predicted is None or (truth_is_known and not isinstance(result.update.rule, Conditioning)):
        return [Cause.UPDATE]
    moved = dict.fromkeys(Cause, Fraction(0))
    last = found.predicted
    for cause, chance in steps:
        # Where the selector is ignorable, it is the update that handles the reports wrongly.
        guilty = Cause.UPDATE if cause is Cause.MESSAGE_SELECTOR and messages_ignorable else cause
        moved[guilty] += (chance - last) / (found.actual - found.predicted)
        last = chance
    return sorted((cause for cause in Cause if moved[cause] > 0), key=lambda cause: -moved[cause])
