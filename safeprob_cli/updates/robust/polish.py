"""From an optimiser's predictions to ones that are equal, exact and proved wherever they can be."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from safeprob_cli.credal.engines.protocol import Bounds
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.robust import MAX_SADDLE_PROOF_CELLS, MAX_SADDLE_PROOF_LOGARITHMS, MAX_TRUTH_SEARCH_WORK
from safeprob_cli.numerics.indexing import GRAIN, find_pairs, first_of, numbered, pairs, rounded_shares, starts_of
from safeprob_cli.numerics.losses import Loss
from safeprob_cli.numerics.optimise.logarithms import coprime_basis, enclosing_logs
from safeprob_cli.numerics.ratios import Exact, Floats, Indices, Mask, Ratios, integers, times
from safeprob_cli.updates.robust.entries import Strategies, TaskEntries
from safeprob_cli.updates.scoring import cell_losses, gains_of


class _Snap(NamedTuple):
    """One way to look for simple fractions near an optimiser's probabilities."""

    denominator: int
    """The largest that is tried."""
    distance: float
    """How near the fraction must be."""
    unsent_denominator: int
    """Roughly the one to round to in a report that is never sent, which has more freedom."""


_SNAPS = (_Snap(1000, 1e-6, 12), _Snap(1000, 1e-6, 1000), _Snap(10**6, 1e-13, 10**6))
_FLOAT_NOISE = 1e-15


def fixed_truths(entries: TaskEntries, searched: Mask) -> tuple[Mask, Ratios]:
    """The entries of the reports whose truth is the same under every member, and that truth.

    Without a closed form only the `searched` entries' reports are looked at, and only if they are few.
    """
    bounds = _report_bounds(entries, searched)
    if bounds is None:
        return np.zeros(entries.count, dtype=np.bool_), Ratios(np.zeros_like(entries.value))
    place = find_pairs(bounds.group, bounds.value, entries.reports[entries.report], entries.value)
    fixed = np.append((bounds.upper - bounds.lower).num == 0, False)[place]
    return ~entries.anywhere(~fixed), bounds.upper.lookup(place)


def _report_bounds(entries: TaskEntries, searched: Mask) -> Bounds | None:
    cases, credal = entries.cases, entries.cases.credal
    group = np.arange(len(cases.problem.reports.labels))
    if cases.selective:
        # `check` needs these same bounds, and most task selectors give them a closed form: all are sought at once.
        if searched.any():
            return None
    else:
        bounds = credal.engine.bounds(cases.problem.reports.cell_report, entries.cell_value)
        if bounds is not None or not 0 < int(searched.sum()) * credal.engine.cost <= MAX_TRUTH_SEARCH_WORK:
            return bounds
        group[~np.isin(group, entries.reports[entries.report[searched]])] = -1
    with suppress(UndecidedError):
        return credal.bounds(cases.task, group, entries.cell_value)
    return None


def pooled(entries: TaskEntries, predictions: Floats, mass: Ratios, loss: Loss, distance: float) -> Ratios:
    """Reports whose predictions lie within `distance` get one: the member's own conditional, if that is as near.

    So a group whose truth is the same under every member predicts exactly that, however long the fractions.
    """
    is_log = loss is Loss.LOG
    sizes = np.log(np.maximum(predictions, 1 / GRAIN)) if is_log else predictions
    group = _groups_alike(entries, sizes, distance)[entries.report]
    row_group, _, row = pairs(group, entries.value)
    said = rounded_shares(predictions[first_of(row, len(row_group))], row_group, positive=is_log)

    joint = entries.masses(mass).sums(row, len(row_group))
    whole = joint.sums(row_group, int(group.max()) + 1)[row_group]
    truth = Ratios(times(joint.num, whole.den), times(np.maximum(whole.num, 1), joint.den))

    allowed = distance * said.floats() if is_log else distance
    unusable = (np.abs(truth.floats() - said.floats()) > allowed + _FLOAT_NOISE) | (whole.num == 0)
    if is_log:
        unusable |= joint.num == 0
    return said.where(np.bincount(row_group, unusable)[row_group] > 0, truth)[row]


def _groups_alike(entries: TaskEntries, sizes: Floats, distance: float) -> Indices:
    """A group for each report. Sorting each value's sizes, and cutting at the gaps, never splits close ones."""
    order = np.lexsort((sizes, entries.value))
    cut = (np.diff(sizes[order]) > distance) | (np.diff(entries.value[order]) != 0)
    level = np.empty(entries.count, dtype=np.int64)
    level[order] = np.cumsum(np.append(True, cut))
    starts = starts_of(entries.report, len(entries.reports)).tolist()
    return numbered(level[start:stop].tobytes() for start, stop in pairwise(starts))


def proved(entries: TaskEntries, rough: Strategies, fixed: Mask, loss: Loss) -> Strategies | None:
    """An exact saddle point near these strategies, in which the `fixed` entries keep their predictions, or None.

    Under a proper score, predictions are optimal if they are true under a member that is worst for them.
    """
    if len(entries.cells) > MAX_SADDLE_PROOF_CELLS or not entries.cases.exact:
        return None
    from safeprob_cli.numerics.optimise.game import truthful_member

    folded = entries.folded(np.zeros(entries.count))
    sample = first_of(folded.entry, len(folded.game.report))
    tried = set()
    for snapped in _nearby_fractions(entries, rough):
        by_class = rough.chances.where(fixed, snapped)[sample] * folded.game.copies
        chances, key = folded.chances(by_class), tuple(by_class.fractions())
        if key in tried or not _is_forecast(entries, chances, loss):
            continue
        tried.add(key)
        with suppress(UndecidedError):
            tables = _loss_tables(entries, chances, loss)
            if tables is None:
                continue
            member = truthful_member(folded.game, by_class, tables[0][entries.sample[sample]].tolist())
            if member is not None and all(_is_worst(entries, folded.masses(member), table) for table in tables):
                return Strategies(chances, folded.masses(member), True)
    return None


def _is_forecast(entries: TaskEntries, chances: Ratios, loss: Loss) -> bool:
    """Whether the chances sum to 1 in each report, and give no entry an infinite loss."""
    excess = chances.sums(entries.report, len(entries.reports)) - Fraction(1)
    allowed = chances.num > 0 if loss is Loss.LOG else chances.num >= 0
    return bool(allowed.all()) and not excess.num.any()


def _nearby_fractions(entries: TaskEntries, rough: Strategies) -> Iterator[Ratios]:
    """Chances with each report's simplest near fractions, where it has any; at last the chances as they are."""
    starts = starts_of(entries.report, len(entries.reports)).tolist()
    sent = entries.sent(rough.mass)[starts[:-1]].tolist()
    given = rough.chances.fractions()
    for snap in _SNAPS:
        chances: list[Fraction] = []
        for (start, stop), is_sent in zip(pairwise(starts), sent, strict=True):
            chances += _snapped(given[start:stop], snap, is_sent)
        yield Ratios.of(chances)
    yield rough.chances


def _snapped(chances: list[Fraction], snap: _Snap, is_sent: bool) -> list[Fraction]:
    simple = [chance.limit_denominator(snap.denominator) for chance in chances]
    if sum(simple) == 1 and all(abs(new - old) <= snap.distance for new, old in zip(simple, chances, strict=True)):
        return simple
    if is_sent:
        return chances
    weights = [max(round(chance * snap.unsent_denominator), 1) for chance in chances]
    return [Fraction(weight, sum(weights)) for weight in weights]


def _loss_tables(entries: TaskEntries, chances: Ratios, loss: Loss) -> list[Exact] | None:
    """Exact gains by cell, such that a member that is worst for all of them is worst for the loss. None if too many."""
    if loss is Loss.BRIER:
        return [gains_of(cell_losses(entries.cases.solver, entries.forecast(chances, True), entries.task, loss))]
    lowest = chances.reduced()
    tops, bottoms = lowest.num.tolist(), lowest.denominators().tolist()
    basis = coprime_basis([*tops, *bottoms], MAX_SADDLE_PROOF_LOGARITHMS)
    if basis is None:
        if entries.cases.chooses_by_outcome:  # Each outcome goes by the order of its losses alone.
            return [(-chances).lookup(entries.of_cell).gains()]
        return None
    tables = []
    for logs in enclosing_logs({*tops, *bottoms}, basis):
        by_entry = [logs[bottom] - logs[top] for top, bottom in zip(tops, bottoms, strict=True)]
        tables.append(integers([*by_entry, 0])[entries.of_cell])
    return tables


def _is_worst(entries: TaskEntries, mass: Ratios, gains: Exact) -> bool:
    return entries.cases.maximize(gains).mass.dot(gains) == mass.dot(gains)
