"""Named assumptions as conditions on the cells' masses: tables of rank one, and linear rows for error rates."""

import graphlib
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from safeprob_cli.claims.assumptions.recording import Recording
from safeprob_cli.credal.constraints import cells_by
from safeprob_cli.errors import KeyPath
from safeprob_cli.model.events import AnyVariable
from safeprob_cli.model.missingness import ErrorRates, GapCauses, NamedAssumptions
from safeprob_cli.numerics.lp.polytope import Row
from safeprob_cli.numerics.ratios import Indices


class RankOneTable(NamedTuple):
    """One stratum of an independence: its rows are proportional. An entry is the total mass of some cells."""

    entries: Mapping[tuple[int, int], Sequence[int]]
    """By row and column. Those that are left out are 0."""
    path: KeyPath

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

    def add(first: list[Indices], second: list[Indices], given: list[Indices], path: KeyPath) -> None:
        tables.extend(_strata(recording.joint(first), recording.joint(second), recording.joint(given), path))

    for own in named.independences:
        add(recording.codes(own.first), recording.codes(own.second), recording.codes(own.given), own.path)
    if named.pattern is not None:
        add(list(gaps.values()), values, recording.codes(named.pattern.values), named.pattern.path)
    for gap in listed:
        apart = {other.entry.variable for other in listed if other is not gap and not other.may_depend_on(gap)}
        others = [code for variable, code in gaps.items() if variable in apart or variable in gap.ancestors]
        add([gaps[gap.entry.variable]], values + others, gap.causes, gap.entry.path)
    return tables


def _strata(rows: Indices, columns: Indices, strata: Indices, path: KeyPath) -> Iterator[RankOneTable]:
    places = list(zip(rows.tolist(), columns.tolist(), strict=True))
    for cells in cells_by(strata).values():
        entries: dict[tuple[int, int], list[int]] = {}
        for cell in cells:
            entries.setdefault(places[cell], []).append(cell)
        yield RankOneTable(entries, path)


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
