"""Kaplan and Meier's (1958) estimate, in closed form: each atom takes its hazard's share of the mass that is left."""

import math

import numpy as np

from safeprob_cli.claims.baselines.pools import Pieces
from safeprob_cli.numerics.indexing import starts_run
from safeprob_cli.numerics.ratios import Exact, Floats, Indices, Ratios, integers, quotients, sums

_UNIT = 2**52
_MOST_EXACT_BITS = 1024


class ProductLimit:
    """A row is an event at its one atom, or was censored just before its first. Atoms are in order, by stratum."""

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
