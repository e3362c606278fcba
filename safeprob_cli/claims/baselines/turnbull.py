"""The nonparametric fit of one number within each stratum (Turnbull 1976).

Its mass lies on the innermost intervals: those from a lower end of some row to the next upper end. For values that are
seen exactly or not at all, it is the distribution of the seen values. For right-censoring it is Kaplan and Meier's.
"""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np

from safeprob_cli.claims.baselines.baseline import FittedShares
from safeprob_cli.claims.baselines.pools import Imputation, Pieces, cut_into_pieces, donors_of, with_imputation
from safeprob_cli.claims.cells.table import CellTable
from safeprob_cli.limits.claims import MAX_FITTED_CELLS
from safeprob_cli.model.events import Numeric
from safeprob_cli.model.points import KEY_STEP, nearest_numerators
from safeprob_cli.model.projection import TooManyCellsError
from safeprob_cli.numerics.indexing import distinct, float_sums, pairs, spans, starts_run
from safeprob_cli.numerics.ratios import Exact, Floats, Indices, Mask, Ratios, integers, quotients, sums

_FINER = 10**6
"""The mean of a piece is rounded to this fraction of the data's last digit."""
_UNIT = 2**52
_MOST_EXACT_BITS = 1024


class _Atoms:
    """The innermost intervals of some rows, by stratum and then in rising order."""

    def __init__(self, stratum: Indices, low: Exact, high: Exact, informs: Mask) -> None:
        self._keys, rank = distinct(np.concatenate([low, high]))
        # An end is one number that sorts by stratum, then by its key, with a lower end before an upper one.
        self._width = 2 * len(self._keys)
        lower, upper = (stratum * self._width + 2 * own + is_upper for is_upper, own in enumerate(np.split(rank, 2)))
        ends = distinct(np.concatenate([lower[informs], upper[informs]]))[0]
        opens = np.flatnonzero((ends[:-1] % 2 == 0) & (ends[1:] % 2 == 1))
        self._lower, self._upper = ends[opens], ends[opens + 1]
        self.stratum = self._lower // self._width
        self.low, self.high = (self._keys[own % self._width // 2] for own in (self._lower, self._upper))
        start, stop = np.searchsorted(self._lower, lower), np.searchsorted(self._upper, upper, side="right")
        self.runs = Pieces(np.arange(len(low)), start, np.maximum(stop, start))
        """The atoms within each row."""

    def around(self, stratum: Indices, key: int) -> list[Indices]:
        """In each of these strata, the first atom that reaches the key, and the first wholly at or above it."""
        place = stratum * self._width + 2 * np.searchsorted(self._keys, key)
        return [np.searchsorted(ends, place) for ends in (self._upper, self._lower)]


def with_turnbull(table: CellTable, variable: Numeric, *, is_measured: bool) -> CellTable:
    """Fills the number's gaps and intervals, given the strata of the table's baseline."""
    assert table.baseline is not None
    line, stratum, donors = table.line(variable), table.baseline.stratum, donors_of(table)
    baseline = replace(table.baseline, informs=table.baseline.informs & ~line.is_gap)
    informs = ~line.is_gap[donors.report] & (donors.weight > 0)
    atoms = _Atoms(stratum, line.low[donors.report], line.high[donors.report], informs)
    rows, gaps = atoms.runs.only(informs), atoms.runs.only(line.inexact[donors.report])
    curve = ProductLimit(atoms.stratum, rows) if _is_right_censored(atoms, rows) else None
    mass, is_exact = curve.masses(donors.weight[informs]) if curve else _likeliest(atoms, rows, donors.weight[informs])

    cuts = [gaps.start + 1, gaps.stop - 1]  # An atom at an infinite end has no mean with another.
    cuts += [cut for key in line.class_low[1:].tolist() for cut in atoms.around(stratum[gaps.cell], key)]
    pieces = cut_into_pieces(gaps, cuts, is_measured=is_measured)
    pieces = pieces.only(pieces.totals(mass) > 0)
    is_pooled = is_measured and bool((pieces.stop - pieces.start > 1).any())
    interval = atoms.low[pieces.start], atoms.high[pieces.stop - 1]
    if is_pooled:
        table, interval = _at_means(table, variable, atoms, pieces, mass)

    chance = quotients(Ratios(mass).floats(), float_sums(Ratios(mass).floats(), atoms.stratum)[atoms.stratum])
    row_chance = rows.totals(chance)
    shares = FittedShares(
        at_reports=lambda at_atoms: quotients(rows.totals(chance * at_atoms), row_chance),
        at_points=lambda at_rows: chance * rows.at_atoms(quotients(at_rows, row_chance), len(mass)),
        is_settled=(rows.stop - rows.start == 1).astype(np.float64),
    )

    def influence(slope: Floats, weight: Floats) -> Floats:
        at_atoms = chance * pieces.at_atoms(quotients(slope, pieces.totals(chance)), len(mass))
        report, share = donors.report[informs], donors.share[informs]
        return float_sums(share * (curve or shares).influence(at_atoms, weight[report] * share), report, len(weight))

    is_exact = is_exact and donors.exact and not is_pooled
    imputation = Imputation(pieces.cell, interval, pieces.totals(mass), influence, is_exact)
    if (line.inexact & ~line.is_gap).any():
        weight = Ratios(donors.weight[informs]).floats()
        weight = weight / float_sums(weight, stratum[informs])[stratum[informs]]
        high = line.high[donors.report][informs]
        ending = shares.at_points(weight * (high < line.class_high[-1]))
        last = np.maximum(atoms.runs.stop - 1, 0)
        name = "Kaplan and Meier's" if curve and (atoms.low == atoms.high).any() else "Turnbull's"
        model = f"{name} estimate of {variable.name}"
        baseline = replace(
            baseline,
            at_risk=atoms.runs.totals(float_sums(weight, rows.start, len(mass))),
            ending_last=np.where(np.append(starts_run(atoms.stratum), True)[last + 1], ending[last], np.inf),
            model=", among ".join(filter(None, [model, baseline.model])),
        )
    return with_imputation(replace(table, baseline=baseline), variable, imputation, is_measured=is_measured)


def _is_right_censored(atoms: _Atoms, rows: Pieces) -> bool:
    """Whether some rows hold several atoms, and each of those holds the last of its stratum."""
    stops = rows.stop[rows.stop - rows.start > 1]
    return bool(len(stops) and np.append(starts_run(atoms.stratum), True)[stops].all())


def _likeliest(atoms: _Atoms, rows: Pieces, weight: Exact) -> tuple[Exact, bool]:
    """Whole numbers in proportion to the atoms' probabilities within each stratum, and whether exactly so."""
    if (rows.stop - rows.start == 1).all():
        return sums(weight, rows.start, len(atoms.low)), True

    from safeprob_cli.numerics.optimise.likelihood import maximum_likelihood

    start, stop, row = pairs(rows.start, rows.stop)
    if (stop - start).sum() > MAX_FITTED_CELLS:
        raise TooManyCellsError(f"the intervals hold more than {MAX_FITTED_CELLS:,} values between them")
    counts = list(map(Fraction, sums(weight, row, len(start)).tolist()))
    held, holder = spans(start, stop - start), np.repeat(np.arange(len(start)), stop - start)
    found = maximum_likelihood(held, holder, counts, len(atoms.low))
    return integers(found.weights), found.exact


def _at_means(
    table: CellTable, variable: Numeric, atoms: _Atoms, pieces: Pieces, mass: Exact
) -> tuple[CellTable, tuple[Exact, Exact]]:
    """The table on a finer line, and on it the mean of each piece's lower ends and that of its upper ends."""
    line = table.line(variable)
    finer, chance = line.finer(_FINER, 1), Ratios(mass, int(mass.max())).floats()

    def means(keys: Exact) -> Exact:
        first, last = (line._replace(low=keys[own]).finer(_FINER, 1).low for own in (pieces.start, pieces.stop - 1))
        values = Ratios(np.where(np.abs(keys) == line.beyond, 0, nearest_numerators(keys))).floats()
        offset = pieces.totals(chance * values) / pieces.totals(chance) - values[pieces.start]
        return np.clip(first + KEY_STEP * np.round(offset * _FINER).astype(np.int64), first, last)

    return table.on_line(variable, finer), (means(atoms.low), means(atoms.high))


class ProductLimit:
    """Kaplan and Meier's (1958) estimate, in closed form: each atom takes its hazard's share of the mass that is left.

    A row is an event at its one atom, or was censored just before its first. Atoms are in order, by stratum.
    """

    def __init__(self, stratum: Indices, rows: Pieces) -> None:
        self._start, self._is_event = rows.start, rows.stop - rows.start == 1
        self._new_strata = np.flatnonzero(starts_run(stratum))[1:]
        self._later = Pieces(stratum, np.arange(len(stratum)) + 1, np.searchsorted(stratum, stratum, side="right"))

    def masses(self, weight: Exact) -> tuple[Exact, bool]:
        """Whole numbers in proportion to the atoms' probabilities within each stratum, and whether exactly so."""
        events, survivors = self._counts(weight)
        at_risk = events + survivors
        if len(at_risk) > _MOST_EXACT_BITS or sum(map(int.bit_length, at_risk.tolist())) > _MOST_EXACT_BITS:
            hazard = Ratios(events, at_risk).floats()
            curves = [np.cumprod(np.append(1, 1 - own[:-1])) for own in np.split(hazard, self._new_strata)]
            return np.ceil(np.concatenate(curves) * hazard * _UNIT).astype(np.int64), False
        masses = []
        for hits, sizes in zip(np.split(events, self._new_strata), np.split(at_risk, self._new_strata), strict=True):
            left = math.prod(sizes.tolist())
            for hit, size in zip(hits.tolist(), sizes.tolist(), strict=True):
                masses.append(left * hit // size)
                left -= masses[-1]
        divisor = math.gcd(*masses)
        return integers([mass // divisor for mass in masses]), True

    def influence(self, slope: Floats, weight: Floats) -> Floats:
        """As in `FittedShares`. A row raises the hazard at its event, and lowers those at which it was at risk."""
        events, survivors = self._counts(weight)
        by_event = quotients(slope, events) - quotients(self._later.totals(slope), survivors)
        by_risk = by_event * quotients(events, events + survivors)
        by_earlier_risks = self._later.at_atoms(by_risk, len(slope))
        return np.asarray(self._is_event * (by_event - by_risk)[self._start] - by_earlier_risks[self._start])

    def _counts(self, weight: Exact) -> tuple[Exact, Exact]:
        """At each atom: the weight of its events, and that of the rows which are known to outlast it."""
        events, starting = (sums(own, self._start, len(self._later.cell)) for own in (weight * self._is_event, weight))
        return events, self._later.totals(starting)
