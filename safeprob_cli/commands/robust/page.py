"""The page of `safeprob robust`."""

from collections.abc import Callable

import numpy as np

from safeprob_cli.commands.robust.result import BestUpdate, RivalLoss, RobustResult, TaskAdvice
from safeprob_cli.commands.shared.layout import mechanism_text
from safeprob_cli.model.verdicts import ReportStructure
from safeprob_cli.numerics.indexing import distinct, float_sums, starts_of
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.numerics.ratios import Indices, Ratios
from safeprob_cli.report.blocks import Block, Heading, Span, Table, say
from safeprob_cli.report.view import View, judged, listing

_NAMED = 4
_EQUAL_DIGITS = 12
"""Chances that agree to this many decimals keep their declared order."""
_LOSSES = {Loss.LOG: "log loss", Loss.BRIER: "Brier loss", Loss.ZERO_ONE: "zero-one loss"}
_WHEN_ASKED = "Losses and chances are over the cases in which this task is asked."
_DOMINATED = (
    "Only the worst case is guaranteed: for the reports that the worst member (almost) never sends, other "
    "predictions may do as well under every member and better under some."
)
_MIXTURE = "This may be a mixture of several selectors, as no single one need be worst for every update."
_SHAPES = {
    ReportStructure.PARTITION: "The reports form a partition (each outcome has just one)",
    ReportStructure.GRAPH: "The reports form a graph (each leaves two outcomes)",
    ReportStructure.MATROID: "The reports are the bases of a matroid",
    ReportStructure.GENERAL: "The reports form no partition, graph or matroid",
}


def robust_page(result: RobustResult, view: View) -> list[Block]:
    return [block for advice in result.advice for block in _task(result, advice, view)]


def _task(result: RobustResult, advice: TaskAdvice, view: View) -> list[Block]:
    best = advice.best
    blocks: list[Block] = [Heading(f"Best update for {advice.task} under {_LOSSES[result.loss]}")]
    if best is None:
        return [*blocks, say(judged("undecided", ": "), advice.reason or "")]
    if advice.selective:
        blocks.append(say(Span(_WHEN_ASKED, "dim")))
    blocks += [_predictions(best, view), _losses(result.loss, best, view), say(_certificate(best))]
    if best.may_be_dominated:
        blocks.append(say(Span(_DOMINATED, "warn")))
    if view.brief:
        return blocks
    mechanism = best.worst.mechanism
    blocks.append(Heading(f"Worst case for {advice.task}"))
    blocks.append(_selector(best, view) if mechanism is None else say(mechanism_text(mechanism, view)))
    if best.worst.mixture:
        blocks.append(say(Span(_MIXTURE, "dim")))
    return [*blocks, say(_meaning(result.structure, advice, best, view))]


def _losses(loss: Loss, best: BestUpdate, view: View) -> Table:
    title = "worst expected log loss (nats)" if loss is Loss.LOG else f"worst expected {_LOSSES[loss]}"
    rows: list[list[str | Span]] = [[Span("robust", "strong"), Span(view.text(best.value), "strong")]]
    rows += [[rival.update, _rival(rival, view)] for rival in best.rivals]
    return Table(["update", title], rows)


def _rival(rival: RivalLoss, view: View) -> str:
    value = "unknown" if rival.value is None else view.text(rival.value)
    return value if rival.reason is None else f"{value} ({rival.reason})"


def _certificate(best: BestUpdate) -> str:
    if best.predictions.exact:
        return "No update has a better worst case: this is proved exactly (duality gap 0)."
    return f"No update has a worst case that is better by more than the duality gap, ~{float(best.duality_gap):.2g}."


def _shares(items: Indices, chances: Ratios, name: Callable[[int], str], view: View, exact: bool) -> str:
    """The likeliest few, with their chances."""
    most = len(items) if view.everything else _NAMED
    order = np.argsort(-chances.floats().round(_EQUAL_DIGITS), kind="stable")[: most + 1].tolist()
    parts = [f"{name(items.item(index))} ({view.text(chances.at(index), exact)})" for index in order]
    return listing(parts, most=most, total=len(items))


def _predictions(best: BestUpdate, view: View) -> Table:
    """The reports that the worst member sends most come first."""
    said, joint = best.predictions, best.worst.joint
    mass = float_sums(joint.probability.floats(), joint.report, len(joint.reports))
    order = np.argsort(-mass.round(_EQUAL_DIGITS), kind="stable").tolist()
    rows = []
    for report in view.cut(order):
        own, exact = said.rows(report), said.exact or bool(best.certain[report])
        rows.append(
            [joint.reports[report], _shares(said.choice[own], said.chance[own], said.choices.name, view, exact)]
        )
    return Table(["given", "predict"], rows, len(order) - len(rows))


def _selector(best: BestUpdate, view: View) -> Table:
    """The outcomes that have a choice come first, the likeliest of them on top."""
    worst, joint, rcar = best.worst, best.worst.joint, best.rcar
    outcomes, place = distinct(joint.outcome)
    has_choice, starts = worst.has_choice[outcomes], starts_of(place, len(outcomes))
    order = np.lexsort((-float_sums(joint.probability.floats(), place).round(_EQUAL_DIGITS), ~has_choice)).tolist()
    rows = []
    for index in view.cut(order):
        own = slice(starts[index], starts[index + 1])
        chance = joint.probability[own].total()
        shares, exact = joint.probability[own] * (1 / chance), joint.exact or not has_choice[index]
        row = [
            joint.outcomes.name(outcomes.item(index)),
            view.text(chance, worst.marginal_exact),
            _shares(joint.report[own], shares, joint.reports.__getitem__, view, exact),
        ]
        if rcar is not None:
            row.append(view.text(rcar.chance.at(index), rcar.exact))
        rows.append(row)
    header = ["outcome", "chance", "sends"] if rcar is None else ["outcome", "chance", "sends", "RCAR"]
    return Table(header, rows, len(order) - len(rows))


def _meaning(structure: ReportStructure, advice: TaskAdvice, best: BestUpdate, view: View) -> str:
    """Whether the worst selector depends on the loss."""
    shape, selector = _SHAPES[structure], "this"
    if not advice.classic:
        needs = "a task that is asked at random" if advice.selective else "the whole outcome as task"
        return (
            f"{shape}. The worst case may depend on the loss: the theorems that rule this out need a known marginal, "
            f"an unknown selector and {needs}."
        )
    if structure is ReportStructure.PARTITION:
        text = f"{shape}, so the selector has no choice, and conditioning is right under every loss."
    elif structure is ReportStructure.GENERAL:
        text = f"{shape}, so the worst selector may depend on the loss.{_for_this_marginal(best, view)}"
    else:
        text, selector = f"{shape}, so one selector is worst for log, Brier and zero-one loss alike.", "that"
    if best.rcar is None:
        return text
    return f"{text} RCAR is the outcome's chance given any report of it that {selector} selector sends."


def _for_this_marginal(best: BestUpdate, view: View) -> str:
    if best.brier_shortfall is None:
        return ""
    if not best.brier_shortfall:
        return " With this marginal, one is worst for both log and Brier loss, to within a millionth."
    return (
        " With this marginal it does: the worst for log loss forces a Brier loss that is "
        f"{view.text(best.brier_shortfall, digits=2)} short of the worst."
    )
