"""The page of `safeprob robust`."""

from collections.abc import Callable

import numpy as np

from safeprob_cli.commands.robust.analysis import Advice, Advised, Rival
from safeprob_cli.commands.shared.assumptions import TAKEN_AS_FIXED, sets_task_selector_aside
from safeprob_cli.commands.shared.members import suppose
from safeprob_cli.credal.engines.protocol import Member
from safeprob_cli.credal.structure import Structure
from safeprob_cli.model.problem import Problem
from safeprob_cli.numerics.indexing import distinct, float_sums, starts_of
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.numerics.ratios import Indices, Ratios
from safeprob_cli.report.blocks import Block, Heading, Span, Table, say
from safeprob_cli.report.view import View, judged, listing
from safeprob_cli.updates.robust.optimal import Optimal

_NAMED = 4
_LOSSES = {Loss.LOG: "log loss", Loss.BRIER: "Brier loss", Loss.ZERO_ONE: "zero-one loss"}
_DOMINATED = (
    "Only the worst case is guaranteed: for the reports that the worst member (almost) never sends, other "
    "predictions may do as well under every member and better under some."
)
_SHAPES = {
    Structure.PARTITION: "The reports form a partition (each outcome has just one)",
    Structure.GRAPH: "The reports form a graph (each leaves two outcomes)",
    Structure.MATROID: "The reports are the bases of a matroid",
    Structure.GENERAL: "The reports form no partition, graph or matroid",
}


def robust_page(advised: Advised, view: View) -> list[Block]:
    blocks = [block for advice in advised.advice for block in _task(advised, advice, view)]
    if sets_task_selector_aside(advised.solver.problem):
        blocks.append(say(Span(TAKEN_AS_FIXED, "warn")))
    return blocks


def _task(advised: Advised, advice: Advice, view: View) -> list[Block]:
    problem, best, loss = advised.solver.problem, advice.best, _LOSSES[advised.loss]
    heading = Heading(f"Best update for {advice.task.name} under {loss}")
    if best is None:
        return [heading, say(judged("undecided", ": "), advice.reason or "")]
    rows: list[list[str | Span]] = [[Span("robust", "strong"), Span(view.text(best.value), "strong")]]
    rows += [[rival.name, _rival(rival, view)] for rival in advice.rivals]
    blocks: list[Block] = [
        heading,
        _predictions(problem, advice, best, view),
        Table(["update", f"worst expected {loss}{' (nats)' * (advised.loss is Loss.LOG)}"], rows),
        say(_certificate(best)),
    ]
    if best.may_be_dominated:
        blocks.append(say(Span(_DOMINATED, "warn")))
    if view.brief:
        return blocks
    blocks.append(Heading(f"Worst case for {advice.task.name}"))
    if problem.observed is None:
        blocks.append(_selector(problem, advice, best, view))
    else:
        member, every = Member.of(best.joint), problem.reports.sizes > 0
        blocks.append(say(suppose(problem, member, every, view, best.forecast.exact)))
    return [*blocks, say(_meaning(advised.structure, advice))]


def _rival(rival: Rival, view: View) -> str:
    value = "unknown" if rival.value is None else view.text(rival.value)
    return value if rival.reason is None else f"{value} ({rival.reason})"


def _certificate(best: Optimal) -> str:
    if best.forecast.exact:
        return "No update has a better worst case: this is proved exactly (duality gap 0)."
    return f"No update has a worst case that is better by more than the duality gap, ~{float(best.duality_gap):.2g}."


def _shares(items: Indices, chances: Ratios, name: Callable[[int], str], view: View, exact: bool) -> str:
    """The likeliest few, with their chances."""
    most = len(items) if view.everything else _NAMED
    order = np.argsort(-chances.floats().round(12), kind="stable")[: most + 1].tolist()
    parts = [f"{name(items.item(i))} ({view.text(chances.at(i), exact)})" for i in order]
    return listing(parts, most=most, total=len(items))


def _predictions(problem: Problem, advice: Advice, best: Optimal, view: View) -> Table:
    """The reports that the worst member sends most come first."""
    said, reports = best.forecast, problem.reports
    mass = float_sums(best.joint.floats(), reports.cell_report, len(reports.labels))
    order = np.argsort(-mass.round(12), kind="stable").tolist()
    starts = starts_of(said.row_group, len(order))
    cells, rows = starts_of(reports.cell_report, len(order)), []
    for report in view.cut(order):
        own = slice(starts[report], starts[report + 1])
        exact = said.exact or not np.ptp(advice.task.values.of(reports.cell_outcome[cells[report] : cells[report + 1]]))
        text = _shares(said.row_value[own], said.probability[own], advice.task.values.name, view, exact)
        rows.append([reports.labels[report], text])
    return Table(["given", "predict"], rows, len(order) - len(rows))


def _selector(problem: Problem, advice: Advice, best: Optimal, view: View) -> Table:
    """The outcomes that have a choice come first, the likeliest of them on top."""
    reports, rcar, exact = problem.reports, advice.rcar, best.forecast.exact
    sent = np.flatnonzero(best.joint.num)
    sent = sent[np.argsort(reports.cell_outcome[sent], kind="stable")]
    outcomes, place = distinct(reports.cell_outcome[sent])
    choice = np.bincount(reports.cell_outcome)[outcomes] > 1
    order = np.lexsort((-float_sums(best.joint[sent].floats(), place).round(12), ~choice)).tolist()
    starts, rows = starts_of(place, len(order)), []
    for index in view.cut(order):
        cells = sent[starts[index] : starts[index + 1]]
        chance = best.joint[cells].total()
        shares, sure = best.joint[cells] * (1 / chance), exact or not choice[index]
        sends = _shares(reports.cell_report[cells], shares, reports.labels.__getitem__, view, sure)
        row = [problem.outcomes.name(outcomes.item(index)), view.text(chance, exact or problem.marginal.known), sends]
        rows.append(row + ([view.text(rcar.chance.at(index), rcar.exact)] if rcar else []))
    return Table(["outcome", "chance", "sends"] + ["RCAR"] * bool(rcar), rows, len(order) - len(rows))


def _meaning(structure: Structure, advice: Advice) -> str:
    shape = _SHAPES[structure]
    rcar = " RCAR is the outcome's chance given any report of it that this selector sends." * bool(advice.rcar)
    if not advice.classic:
        return (
            f"{shape}. The worst case may depend on the loss: the theorems that rule this out need a known marginal, "
            "an unknown selector and the whole outcome as task."
        )
    if structure is Structure.PARTITION:
        return f"{shape}, so the selector has no choice, and conditioning is right under every loss.{rcar}"
    if structure is Structure.GENERAL:
        return f"{shape}, so the worst selector may depend on the loss.{rcar}"
    return f"{shape}, so one selector is worst for log, Brier and zero-one loss alike.{rcar.replace('this', 'that')}"
