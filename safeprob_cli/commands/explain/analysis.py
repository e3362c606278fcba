"""Everything that `safeprob explain` finds out about one update and one task, or about complete cases."""

from collections.abc import Callable, Sequence

import numpy as np

from safeprob_cli.claims.answer import described
from safeprob_cli.claims.complete_cases.answer import with_complete_cases
from safeprob_cli.claims.groups import Group
from safeprob_cli.claims.result import ClaimResult
from safeprob_cli.commands.check.updates.labelling import label_assessment
from safeprob_cli.commands.explain.blame import find_bet, find_blame, find_steps
from safeprob_cli.commands.explain.ignorability import (
    always_at_random,
    message_selector_ignorable,
    task_selector_ignorable,
)
from safeprob_cli.commands.explain.overlap import at_random, find_dilations, find_kinds, find_overlaps
from safeprob_cli.commands.explain.result import Explanation, Ignorable, IgnorableSelectors, PinnedMember, SparseChances
from safeprob_cli.commands.shared.assumptions import assumptions
from safeprob_cli.credal.engines.protocol import Member
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.errors import UndecidedError
from safeprob_cli.model.compiled import CompiledSpec
from safeprob_cli.model.detail import Detail
from safeprob_cli.model.problem import Conditioning, Pretence, Problem, Update
from safeprob_cli.numerics.indexing import in_order_seen, pairs, shares
from safeprob_cli.numerics.progress import announce
from safeprob_cli.numerics.ratios import Indices
from safeprob_cli.updates.focus import choose, request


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
    def attempt(test: Callable[[ProblemSolver, int, Indices], Ignorable]) -> Ignorable:
        try:
            return test(solver, task, group)
        except UndecidedError as error:
            return Ignorable(None, reason=str(error))

    return IgnorableSelectors(group, attempt(message_selector_ignorable), attempt(task_selector_ignorable))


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
