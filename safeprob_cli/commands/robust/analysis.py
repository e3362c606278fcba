"""Everything that `safeprob robust` finds out about a problem."""

import math
import random
from contextlib import suppress
from itertools import pairwise

import numpy as np

from safeprob_cli.commands.robust.result import BestUpdate, RcarVector, RivalLoss, RobustResult, TaskAdvice, WorstMember
from safeprob_cli.credal.engines.protocol import Member
from safeprob_cli.credal.rules.judged_cases import JudgedCases, judged_cases
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.numerics import MAX_GAP
from safeprob_cli.limits.robust import MAX_COMPARED_LOSS_CELLS
from safeprob_cli.model.detail import Detail
from safeprob_cli.model.problem import Problem, Task, Update
from safeprob_cli.model.verdicts import ReportStructure
from safeprob_cli.numerics.indexing import distinct, first_of, marks, numbered, pairs, spans, starts_of, starts_run
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.numerics.progress import announce
from safeprob_cli.numerics.ratios import Indices, Ratios
from safeprob_cli.updates.focus import request
from safeprob_cli.updates.mechanisms import describe_mechanism, joint_table
from safeprob_cli.updates.predictions import forecast
from safeprob_cli.updates.robust.optimal import OptimalUpdate, optimal
from safeprob_cli.updates.robust.proposals import is_classic
from safeprob_cli.updates.scoring import labelled_rule, silent_reports, worst_case

_RIVALS = ("naive", "marginal")
_LEAST_SHORTFALL = 100 * MAX_GAP
"""A smaller difference between the two losses' worst cases may be the optimisers' own."""


def advise(problem: Problem, loss: Loss, task_name: str | None, detail: Detail) -> RobustResult:
    """The worst-case optimal update for the named task, or for each. Raises InputError for an unknown name."""
    tasks = request(problem, None, task_name).tasks
    announce("finding the credal set")
    solver = ProblemSolver(problem)
    structure = structure_of(problem.reports.cell_report, problem.reports.cell_outcome)
    advice = [_advice(solver, task, loss, structure, detail) for task in tasks]
    return RobustResult(loss, structure, tuple(advice))


def _advice(solver: ProblemSolver, index: int, loss: Loss, structure: ReportStructure, detail: Detail) -> TaskAdvice:
    problem, task = solver.problem, solver.problem.tasks[index]
    advice = TaskAdvice(task.name, task.values, selective=False, classic=False, best=None)
    announce(task.name)
    try:
        cases = judged_cases(solver, index)
        advice = advice._replace(selective=cases.selective, classic=is_classic(cases, task))
        found = optimal(cases, task, loss)
    except UndecidedError as error:
        return advice._replace(reason=str(error))
    announce(f"{task.name}, the worst case of other updates")
    rcar, shortfall = _rcar_theorems(cases, task, loss, structure) if advice.classic else (None, None)
    report_of_value, _, _ = pairs(problem.reports.cell_report, solver.values(index))
    best = BestUpdate(
        predictions=labelled_rule(found.forecast, task.values),
        certain=np.bincount(report_of_value) == 1,
        value=found.value,
        duality_gap=found.duality_gap,
        may_be_dominated=found.may_be_dominated,
        worst=_worst_member(cases, found, detail),
        rivals=tuple(_rival(cases, update, task, loss) for update in problem.updates if update.name in _RIVALS),
        rcar=rcar,
        brier_shortfall=shortfall,
    )
    return advice._replace(best=best)


def _worst_member(cases: JudgedCases, found: OptimalUpdate, detail: Detail) -> WorstMember:
    problem, member, exact = cases.problem, Member.of(found.joint), found.forecast.exact
    mechanism = None
    if problem.observed is not None and not cases.selective and not detail.brief:
        mechanism = describe_mechanism(problem, member, problem.reports.sizes > 0, exact)
    return WorstMember(
        joint=joint_table(problem, member, exact, by_task=False),
        marginal_exact=exact or cases.marginal_known,
        has_choice=np.bincount(problem.reports.cell_outcome, minlength=problem.outcomes.size) > 1,
        mixture=not cases.convex,
        mechanism=mechanism,
    )


def _rcar_theorems(
    cases: JudgedCases, task: Task, loss: Loss, structure: ReportStructure
) -> tuple[RcarVector | None, float | None]:
    """For the classic game: the RCAR vector where it is worst for this loss, and else how far it is from that."""
    rcar, shortfall = None, None
    with suppress(UndecidedError):
        if loss is Loss.LOG or structure is not ReportStructure.GENERAL:
            rcar = _rcar(cases, task)
        if structure is ReportStructure.GENERAL and cases.problem.reports.cells <= MAX_COMPARED_LOSS_CELLS:
            shortfall = _brier_shortfall(cases, task)
    return rcar, shortfall


def _rcar(cases: JudgedCases, task: Task) -> RcarVector:
    """Read from the report that each outcome sends most under the worst selector for log loss."""
    reports, best = cases.problem.reports, optimal(cases, task, Loss.LOG)
    order = np.lexsort((-best.joint.floats(), best.joint.num == 0, reports.cell_outcome))
    cells = order[starts_run(reports.cell_outcome[order])]
    outcome = reports.cell_outcome[cells]
    chance = best.forecast.at(reports.cell_report[cells], task.values.of(outcome))
    return RcarVector(outcome, chance, best.forecast.exact)


def _brier_shortfall(cases: JudgedCases, task: Task) -> float:
    """Every worst selector for log loss has the one RCAR vector q, so it forces a Brier loss of the mean of 1 - q.

    Where that is less than the Brier game's value, no selector is worst for both. On a connected structure without
    nested reports that is no graph or matroid, some marginal makes it so (van Ommen et al. 2016).
    """
    marginal, rcar = cases.problem.marginal, _rcar(cases, task)
    forced = float(Ratios(marginal.low[rcar.outcome], marginal.scale).floats() @ (1 - rcar.chance.floats()))
    shortfall = float(optimal(cases, task, Loss.BRIER).value) - forced
    return shortfall if shortfall > _LEAST_SHORTFALL else 0.0


def _rival(cases: JudgedCases, update: Update, task: Task, loss: Loss) -> RivalLoss:
    try:
        said = forecast(cases.solver, update, task)
        if silent_reports(cases, said).any():
            return RivalLoss(update.name, math.inf if loss is Loss.LOG else None, "no prediction for a possible report")
        value = worst_case(cases, said, task, loss)
    except UndecidedError as error:
        return RivalLoss(update.name, None, str(error))
    return RivalLoss(update.name, value, "it gives 0 to a possible value" if value == math.inf else None)


def structure_of(cell_report: Indices, cell_outcome: Indices) -> ReportStructure:
    """The first structure that applies to reports with these cells, which are sorted by report.

    It decides whether one selector is worst for every loss (van Ommen et al. 2016).
    """
    report, outcome = distinct(cell_report)[1], distinct(cell_outcome)[1]
    sizes = np.bincount(report)
    if np.bincount(outcome).max() == 1:
        return ReportStructure.PARTITION
    if (sizes == 2).all():
        return ReportStructure.GRAPH
    if (sizes == sizes[0]).all() and _has_basis_exchange(report, outcome):
        return ReportStructure.MATROID
    return ReportStructure.GENERAL


def _has_basis_exchange(report: Indices, outcome: Indices) -> bool:
    """Whether, for every report with one outcome taken out, the outcomes that complete it meet every report.

    Sets are compared by sums of 128 random bits an outcome, so that no pair of reports need be compared.
    """
    degree, reports = np.bincount(outcome), int(report.max()) + 1
    generator = random.Random(0)
    tag = np.array([generator.getrandbits(128) for _ in degree], dtype=object)
    report_tag = np.add.reduceat(tag[outcome], first_of(report, reports))
    remainder_of_cell = numbered((report_tag[report] - tag[outcome]).tolist())
    remainder, completer, _ = pairs(remainder_of_cell, outcome)
    reports_by_outcome = report[np.argsort(outcome, kind="stable")]
    first_report = np.cumsum(degree) - degree
    passed: set[bytes] = set()
    for start, stop in pairwise(starts_of(remainder, int(remainder.max()) + 1).tolist()):
        completers = completer[start:stop]
        if completers.tobytes() in passed:
            continue
        met = reports_by_outcome[spans(first_report[completers], degree[completers])]
        if not marks(met, reports).all():
            return False
        passed.add(completers.tobytes())
    return True
