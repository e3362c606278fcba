"""From an optimiser's predictions to ones that are equal, exact and proved wherever they can be."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise

import numpy as np

from safeprob_cli.credal.engines.known_marginal import KnownMarginalEngine
from safeprob_cli.errors import UndecidedError
from safeprob_cli.model.problem import ANY_TASK
from safeprob_cli.numerics.indexing import find_pairs, first_of, numbered, pairs, starts_of
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.numerics.optimise.logarithms import coprime_basis, enclosing_logs
from safeprob_cli.numerics.ratios import Exact, Floats, Indices, Mask, Ratios, integers, times
from safeprob_cli.updates.robust.entries import GRAIN, Entries, Play, rounded
from safeprob_cli.updates.scoring import cell_losses, gains_of

MAX_PROOF_CELLS = 3000
MAX_PROOF_LOGARITHMS = 60
"""A proof for log loss takes one optimisation for each independent logarithm."""
MAX_PINNING_WORK = 3 * 10**7
"""Entries times the cost of one optimisation, where bounds have no closed form."""

_SNAPS = ((1000, 1e-6, 12), (1000, 1e-6, 1000), (10**6, 1e-13, 10**6))
"""The largest denominator, how near its fraction must be, and the largest in a report that is never sent."""


def pinned(entries: Entries, searched: Mask) -> tuple[Mask, Ratios]:
    """The entries of the reports whose truth is the same under every member, and that truth.

    Without a closed form only the `searched` entries' reports are looked at, and only if they are few.
    """
    credal = entries.solver.credal
    bounds = credal.engine.bounds(credal.cell_report, entries.cell_value)
    if bounds is None and 0 < int(searched.sum()) * credal.engine.cost <= MAX_PINNING_WORK:
        group, own = np.full(int(credal.cell_report.max()) + 1, -1), entries.reports[entries.report[searched]]
        group[own] = own
        with suppress(UndecidedError):
            bounds = credal.bounds(ANY_TASK, group, entries.cell_value)
    if bounds is None:
        return np.zeros(entries.count, dtype=np.bool_), Ratios(0 * entries.value)
    place = find_pairs(bounds.group, bounds.value, entries.reports[entries.report], entries.value)
    fixed = np.append((bounds.upper - bounds.lower).num == 0, False)[place]
    return ~entries.anywhere(~fixed), bounds.upper.lookup(place)


def pooled(entries: Entries, q: Floats, mass: Ratios, loss: Loss, near: float) -> Ratios:
    """Reports whose predictions are `near` get one: the member's own conditional, if that is near too.

    So a group whose truth is the same under every member predicts exactly that, however long the fractions.
    """
    sizes = np.log(np.maximum(q, 1 / GRAIN)) if loss is Loss.LOG else q
    group = _alike(entries, sizes, near)[entries.report]
    row_group, _, row = pairs(group, entries.value)
    said = rounded(q[first_of(row, len(row_group))], row_group, int(loss is Loss.LOG))
    joint = entries.masses(mass).sums(row, len(row_group))
    whole = joint.sums(row_group, int(group.max()) + 1)[row_group]
    truth = Ratios(times(joint.num, whole.den), times(np.maximum(whole.num, 1), joint.den))
    apart = np.abs(truth.floats() - said.floats()) > near * (said.floats() if loss is Loss.LOG else 1) + 1e-15
    apart |= (whole.num == 0) | ((joint.num == 0) & (loss is Loss.LOG))
    return said.where(np.bincount(row_group, apart)[row_group] > 0, truth)[row]


def _alike(entries: Entries, sizes: Floats, near: float) -> Indices:
    """A group for each report. Sorting each value's sizes, and cutting at the gaps, never splits close ones."""
    order = np.lexsort((sizes, entries.value))
    level = np.empty(entries.count, dtype=np.int64)
    level[order] = np.cumsum(np.append(True, (np.diff(sizes[order]) > near) | (np.diff(entries.value[order]) != 0)))
    starts = starts_of(entries.report, len(entries.reports)).tolist()
    return numbered(level[own].tobytes() for own in map(slice, starts, starts[1:]))


def proved(entries: Entries, play: Play, fixed: Mask, loss: Loss) -> Play | None:
    """A saddle point near this play: the predictions are true under a member that is worst for them.

    The `fixed` entries keep their predictions.
    """
    if len(entries.cells) > MAX_PROOF_CELLS or not entries.solver.credal.exact:
        return None
    from safeprob_cli.numerics.optimise.game_exact import truthful_member

    folded, tried = entries.folded(np.zeros(entries.count)), set()
    sample = first_of(folded.entry, len(folded.game.report))
    for near in _candidates(entries, play):
        by_class = play.chances.where(fixed, near)[sample] * folded.game.copies
        chances, key = folded.chances(by_class), tuple(by_class.fractions())
        totals = chances.sums(entries.report, len(entries.reports)) - Fraction(1)
        if key in tried or totals.num.any() or (chances.num < (loss is Loss.LOG)).any():
            continue
        tried.add(key)
        with suppress(UndecidedError):
            if (tables := _loss_tables(entries, chances, loss)) is None:
                continue
            member = truthful_member(folded.game, by_class, tables[0][entries.sample[sample]].tolist())
            if member is not None and all(_is_worst(entries, folded.masses(member), table) for table in tables):
                return Play(chances, folded.masses(member), True)
    return None


def _candidates(entries: Entries, play: Play) -> Iterator[Ratios]:
    """Each report's simplest near fractions, where there are any. One that is never sent has more freedom."""
    starts = starts_of(entries.report, len(entries.reports)).tolist()
    sent = entries.sent(play.mass)[starts[:-1]].tolist()
    given = play.chances.fractions()
    for most, near, loosely in _SNAPS:
        chances: list[Fraction] = []
        for own, is_sent in zip((given[a:b] for a, b in pairwise(starts)), sent, strict=True):
            snapped = [chance.limit_denominator(most) for chance in own]
            if sum(snapped) != 1 or any(abs(a - b) > near for a, b in zip(snapped, own, strict=True)):
                snapped = own if is_sent else _roughly(own, loosely)
            chances += snapped
        yield Ratios.of(chances)
    yield play.chances


def _roughly(chances: list[Fraction], most: int) -> list[Fraction]:
    weights = [max(round(chance * most), 1) for chance in chances]
    return [Fraction(weight, sum(weights)) for weight in weights]


def _loss_tables(entries: Entries, chances: Ratios, loss: Loss) -> list[Exact] | None:
    """Exact gains by cell, such that a member that is worst for all of them is worst for the loss."""
    joint = entries.solver.credal.engine
    if loss is Loss.BRIER:
        return [gains_of(cell_losses(entries.solver, entries.forecast(chances, True), entries.task, loss))]
    lowest = chances.reduced()
    tops, bottoms = lowest.num.tolist(), lowest.denominators().tolist()
    if (basis := coprime_basis([*tops, *bottoms], MAX_PROOF_LOGARITHMS)) is None:
        if (
            isinstance(joint, KnownMarginalEngine) and joint.option is None
        ):  # Each outcome goes by the order of its losses alone.
            return [(-chances).lookup(entries.of_cell).gains()]
        return None
    return [
        integers([*(logs[bottom] - logs[top] for top, bottom in zip(tops, bottoms, strict=True)), 0])[entries.of_cell]
        for logs in enclosing_logs({*tops, *bottoms}, basis)
    ]


def _is_worst(entries: Entries, mass: Ratios, gains: Exact) -> bool:
    return entries.solver.credal.maximize({ANY_TASK: gains}).mass.dot(gains) == mass.dot(gains)
