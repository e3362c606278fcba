"""Fills the gaps of a number from pools of fitted values, and projects them onto a claim's cells.

A pool is a fitted distribution: some atoms in rising order, each with a mass. A gap takes a run of one pool. The run
is cut into *pieces* at the claim's own cuts, which loses nothing for an event. For a mean or a quantile each atom is a
piece of its own, unless that makes too many cells. A piece of several atoms stands at their mean.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from safeprob_cli.claims.baselines.baseline import SETTLED, Stage
from safeprob_cli.claims.cells.table import CellTable, spread
from safeprob_cli.limits.claims import MAX_COMMON_BITS, MAX_POOL_CELLS, MIN_PIECES
from safeprob_cli.model.events import Numeric
from safeprob_cli.numerics.indexing import float_sums, spans, starts_run
from safeprob_cli.numerics.ratios import Exact, Floats, Indices, Mask, Ratios, filled, quotients, summable, sums, times

_GOLDEN = (math.sqrt(5) - 1) / 2


class Donors(NamedTuple):
    """The cells of a table of labels as cases. One whose labels have a gap is split among them by their fit."""

    report: Indices
    share: Floats
    """Of its report."""
    weight: Exact
    exact: bool


def donors_of(table: CellTable) -> Donors:
    assert table.baseline is not None
    report, odds = table.cell_report, table.baseline.odds
    if table.points.size == table.reports:
        return Donors(report, np.ones(table.reports), table.weight, exact=True)
    whole = np.maximum(sums(odds, report, table.reports), 1)[report]
    weight, is_exact = _over_common_unit(times(table.weight[report], odds), whole)
    return Donors(report, Ratios(odds, whole).floats(), weight, is_exact)


class Pieces(NamedTuple):
    """Runs of atoms, from `start` up to but not including `stop`, in the order of their cells."""

    cell: Indices
    start: Indices
    stop: Indices

    def only(self, kept: Mask) -> "Pieces":
        return Pieces(self.cell[kept], self.start[kept], self.stop[kept])

    def totals(self, of_atom: Exact) -> Exact:
        """The sum over each piece of a value for each atom."""
        before = np.append(0, np.cumsum(summable(of_atom)))
        return np.asarray(before[self.stop] - before[self.start])

    def at_atoms(self, of_piece: Floats, atoms: int) -> Floats:
        """The sum, for each atom, of the values of the pieces that hold it."""
        steps = float_sums(of_piece, self.start, atoms + 1) - float_sums(of_piece, self.stop, atoms + 1)
        return np.cumsum(steps)[:atoms]


def cut_into_pieces(runs: Pieces, cuts: Sequence[Indices], *, is_measured: bool, room: int = MAX_POOL_CELLS) -> Pieces:
    """Each array of `cuts` has an atom for each run, before which the run is cut. Empty runs get no piece."""
    length = runs.stop - runs.start
    if is_measured and length.sum() <= max(room, 4 * int(runs.stop.max(initial=0))):
        atom = spans(runs.start, length)
        return Pieces(np.repeat(runs.cell, length), atom, atom + 1)
    edges = [runs.start, *cuts, runs.stop]
    if is_measured:
        # Pieces are narrower in the tails, and staggered from gap to gap, so that together they make no steps.
        count, stagger = max(room // len(length), MIN_PIECES), np.arange(len(length)) * _GOLDEN % 1
        shares = ((1 - np.cos(np.pi * (step + stagger) / count)) / 2 for step in range(count))
        edges += [runs.start + np.round(share * length).astype(np.int64) for share in shares]
    ordered = np.sort(np.clip(np.column_stack(edges), runs.start[:, None], runs.stop[:, None]), axis=1)
    run, edge = np.nonzero(np.diff(ordered, axis=1))
    return Pieces(runs.cell[run], ordered[run, edge], ordered[run, edge + 1])


class Imputation(NamedTuple):
    """The fitted distribution of a number at each cell that leaves it open."""

    cell: Indices
    """Of each piece."""
    interval: tuple[Exact, Exact]
    """Each piece's least and greatest key. Where they differ, the data leave its place open."""
    mass: Exact
    influence: Callable[[Floats, Floats], Floats]
    """As in `Stage`, for the pieces."""
    exact: bool


def with_imputation(table: CellTable, variable: Numeric, fitted: Imputation, *, is_measured: bool) -> CellTable:
    """The table with a cell for each piece, and for the ends of each row's interval. Its baseline gains a stage.

    A gap without a piece is free.
    """
    baseline, line, cells, pieces = table.baseline, table.line(variable), table.points.size, len(fitted.cell)
    assert baseline is not None
    order = np.argsort(np.concatenate([fitted.cell, np.arange(cells)]), kind="stable")

    def joined(of_piece: Exact, of_cell: Exact) -> Exact:
        return np.concatenate([of_piece, of_cell])[order]

    low = joined(fitted.interval[0], line.low[table.cell_report])
    high = joined(fitted.interval[1], line.high[table.cell_report])
    cell = joined(fitted.cell, np.arange(cells))
    spread_table, owner = spread(table, variable, cell, (low, high), is_measured=is_measured)
    parent, piece, is_first = cell[owner], np.minimum(order[owner], pieces), starts_run(owner)
    is_piece, cell_mass = piece < pieces, sums(fitted.mass, fitted.cell, cells)
    has_no_piece = (cell_mass == 0)[parent]
    is_alone = (np.bincount(parent) == 1)[parent]
    mass = np.where(has_no_piece, 1, np.where(is_first, np.append(fitted.mass, 0)[piece], 0))
    multiplier, is_exact = _multipliers(table, sums(mass, parent, cells))

    baseline = baseline.take(parent)
    first_group = int(baseline.open_group.max()) + 1
    is_open = (np.bincount(owner) > 1)[owner] & (is_piece | has_no_piece) & (baseline.fit > 0)
    share = quotients(Ratios(fitted.mass).floats(), Ratios(cell_mass[fitted.cell]).floats())

    def influence(slope: Floats, weight: Floats) -> Floats:
        """A number's fit leaves the odds between its cell and the others alone."""
        centred = slope[:pieces] - share * float_sums(slope[:pieces], fitted.cell, cells)[fitted.cell]
        return fitted.influence(centred, weight)

    baseline = replace(
        baseline,
        fit=times(multiplier[parent], mass),
        seen=baseline.seen & (is_piece | is_alone),
        open_group=np.where(is_open & (baseline.open_group == SETTLED), first_group + owner, baseline.open_group),
        stages=(*baseline.stages, Stage(piece, influence, pieces + 1)),
        exact=baseline.exact and fitted.exact and is_exact,
    )
    return replace(spread_table, baseline=baseline)


def _multipliers(table: CellTable, mass: Exact) -> tuple[Exact, bool]:
    """Whole numbers in proportion to each cell's fit over its mass, within each report; and whether exactly so."""
    assert table.baseline is not None
    several: Mask = (table.sizes > 1)[table.cell_report]
    factor, is_exact = _over_common_unit(table.baseline.fit[several], mass[several])
    multiplier = np.ones(len(mass), dtype=factor.dtype)
    multiplier[several] = factor
    return multiplier, is_exact


def _over_common_unit(top: Exact, bottom: Exact) -> tuple[Exact, bool]:
    """Whole numbers in proportion to `top / bottom`, and whether they are exactly so."""
    unit = 1
    for denominator in set(bottom.tolist()):
        unit = math.lcm(unit, denominator)
        if unit.bit_length() > MAX_COMMON_BITS:
            return times(top, int(summable(bottom).max()) << 64) // bottom, False
    return times(top, filled(len(top), unit) // bottom), True
