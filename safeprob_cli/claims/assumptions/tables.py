"""Named assumptions as conditions on the cells' masses: tables of rank one, and rows for error rates and `bias`."""

import graphlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.claims.assumptions.recording import Recording
from safeprob_cli.credal.constraints import cells_by
from safeprob_cli.credal.tilt import bias_rows
from safeprob_cli.errors import UndecidedError
from safeprob_cli.model.events import AnyVariable, Numeric
from safeprob_cli.model.missingness import ErrorRates, GapCauses, NamedAssumptions
from safeprob_cli.model.projection import row_numbers
from safeprob_cli.numerics.indexing import float_sums, pairs
from safeprob_cli.numerics.lp.polytope import Row
from safeprob_cli.numerics.ratios import Floats, Indices, sums


class RankOneTable(NamedTuple):
    """One stratum of an independence: its rows are proportional. An entry is the total mass of some cells."""

    entries: Mapping[tuple[int, int], Sequence[int]]
    """By row and column. Those that are left out are 0."""

    def transposed(self) -> "RankOneTable":
        return self._replace(entries={(column, row): cells for (row, column), cells in self.entries.items()})

    def is_met_by(self, mass: Sequence[Fraction]) -> bool:
        values = {place: sum(mass[cell] for cell in cells) for place, cells in self.entries.items()}
        row_totals: defaultdict[int, Fraction] = defaultdict(Fraction)
        column_totals: defaultdict[int, Fraction] = defaultdict(Fraction)
        for (row, column), value in values.items():
            row_totals[row] += value
            column_totals[column] += value
        whole = sum(values.values())
        # These products add up to whole**2, so those of the entries that are left out are then 0 too.
        return all(value * whole == row_totals[row] * column_totals[column] for (row, column), value in values.items())


class ListedGap(NamedTuple):
    """An entry of the graph, among the gaps that occur."""

    entry: GapCauses
    causes: list[Indices]
    """The codes of the values and the gaps on which it depends."""
    ancestors: frozenset[AnyVariable]
    """The gaps on which it depends, directly or through others."""
    unlisted_ancestors: frozenset[AnyVariable]

    def may_depend_on(self, other: "ListedGap") -> bool:
        """An unlisted gap may depend on any gap that does not depend on it."""
        return other.entry.variable in self.ancestors or not self.unlisted_ancestors <= other.ancestors


def listed_gaps(recording: Recording, named: NamedAssumptions) -> list[ListedGap]:
    """Each comes after those on which it depends. A column that never has a gap, or always, takes no part."""
    gaps = recording.gaps()
    entries = {entry.variable: entry for entry in named.graph if entry.variable in gaps}
    parents = {variable: [own for own in entry.gaps if own in gaps] for variable, entry in entries.items()}
    found: dict[AnyVariable, ListedGap] = {}
    for variable in graphlib.TopologicalSorter(parents).static_order():
        if variable in entries:
            earlier = (found[own].ancestors for own in parents[variable] if own in found)
            ancestors = frozenset(parents[variable]).union(*earlier)
            causes = recording.codes(entries[variable].values) + [gaps[own] for own in parents[variable]]
            found[variable] = ListedGap(entries[variable], causes, ancestors, ancestors.difference(entries))
    return list(found.values())


def rank_one_tables(recording: Recording, named: NamedAssumptions) -> list[RankOneTable]:
    """The strata of every independence that the assumptions state."""
    gaps, listed = recording.gaps(), listed_gaps(recording, named)
    values = list(recording.table.points.codes.values())
    tables: list[RankOneTable] = []

    def add(first: list[Indices], second: list[Indices], given: list[Indices]) -> None:
        tables.extend(_strata(recording.joint(first), recording.joint(second), recording.joint(given)))

    for own in named.independences:
        add(recording.codes(own.first), recording.codes(own.second), recording.codes(own.given))
    if named.pattern is not None:
        add(list(gaps.values()), values, recording.codes(named.pattern.values))
    for gap in listed:
        apart = {other.entry.variable for other in listed if other is not gap and not other.may_depend_on(gap)}
        others = [code for variable, code in gaps.items() if variable in apart or variable in gap.ancestors]
        add([gaps[gap.entry.variable]], values + others, gap.causes)
    return tables


def _strata(rows: Indices, columns: Indices, strata: Indices) -> Iterator[RankOneTable]:
    places = list(zip(rows.tolist(), columns.tolist(), strict=True))
    for cells in cells_by(strata).values():
        entries: dict[tuple[int, int], list[int]] = {}
        for cell in cells:
            entries.setdefault(places[cell], []).append(cell)
        yield RankOneTable(entries)


def error_rows(recording: Recording, rates: ErrorRates) -> Iterator[Row]:
    """At each value of the declared variables, each recorded label has a share within its range."""
    true, recorded = (code.tolist() for code in recording.codes([rates.variable, recording.columns[rates.variable]]))
    for cells in cells_by(recording.joint(recording.codes(recording.declared))).values():
        for label in range(len(rates.variable.labels)):
            low, high = rates.range_of(true[cells[0]], label)
            over_low, over_high = (
                {cell: int(recorded[cell] == label) - share for cell in cells} for share in (low, high)
            )
            if low == high:
                yield Row(over_low, 0, 0)
                continue
            if low > 0:
                yield Row(over_low, 0, None)
            if high < 1:
                yield Row(over_high, None, 0)


class StatedBias(NamedTuple):
    bias: Fraction
    given: tuple[AnyVariable, ...]
    """The variables with a column that "at random" conditions on."""
    binds_unseen: bool


class OddsBox:
    """`bias` beside assumptions by name: a box on the odds of what each kind of gap would have shown.

    A *kind* is what a row shows of the conditioned columns, and a *part* is a kind with one way to fill it.
    Raises UndecidedError unless each gap's baseline is the complete cases that fit it.
    """

    def __init__(self, recording: Recording, stated: StatedBias) -> None:
        table, self._stated = recording.table, stated
        assert table.patterns is not None
        if any(isinstance(own, Numeric) or own not in recording.columns for own in stated.given):
            raise UndecidedError("it conditions on a number, or on a variable that they leave out")
        axes = [recording.columns[variable] for variable in stated.given]
        kind = row_numbers((table.patterns.axes[axis].choice for axis in axes), table.reports)
        self._kind, outcome, self._part = pairs(kind[table.cell_report], recording.joint(recording.codes(axes)))
        is_complete = np.bincount(self._kind)[self._kind] == 1
        if np.bincount(outcome[~is_complete]).max(initial=0) > 1:
            raise UndecidedError("it conditions on more than one variable with gaps")
        complete_part = np.full(int(outcome.max()) + 1, -1)
        complete_part[outcome[is_complete]] = np.flatnonzero(is_complete)
        self._donor = complete_part[outcome]
        self._odds = np.append(sums(table.weight, kind, int(kind.max()) + 1)[self._kind], 0)[self._donor].tolist()
        self.gaps: Sequence[list[int]] = [parts for parts in cells_by(self._kind).values() if len(parts) > 1]

    def rows(self, first_scale: int) -> Iterator[Row]:
        """At the table's own weights. Each gap takes one more column, from `first_scale` on."""
        cells = cells_by(self._part)
        for scale, parts in enumerate(self.gaps, first_scale):
            bound = [part for part in parts if self._odds[part] or self._stated.binds_unseen]
            if any(self._odds[part] for part in parts):
                yield from bias_rows(
                    [(cells[part], Fraction(self._odds[part])) for part in bound], scale, self._stated.bias
                )

    def breach(self, mass: Floats) -> tuple[float, Floats]:
        """How far a population's odds lie outside the box, as a sum of squares, and its slope in each cell's mass.

        With g and c the shares of two outcomes among a gap's cases and its donors, g c' - bias g' c must not pass 0.
        """
        of_part, bias = float_sums(mass, self._part), float(self._stated.bias)
        squares, slope = 0.0, np.zeros(len(of_part))
        for parts in self.gaps:
            donors = self._donor[parts]
            sizes = [max(of_part[own].sum(), 1e-100) for own in (parts, donors)]
            hidden, seen = of_part[parts] / sizes[0], of_part[donors] / sizes[1]
            excess = np.maximum(np.outer(hidden, seen) - bias * np.outer(seen, hidden), 0)
            pull, own_squares = 2 * (excess - bias * excess.T), float((excess**2).sum())
            slope[parts] += pull @ seen - own_squares
            slope[donors] += (hidden @ pull - 2 * own_squares) * sizes[0] / sizes[1]
            squares += sizes[0] * own_squares
        return squares, slope[self._part]
