"""The bands of a forecast: which there are, the claim of each, and the finest merging of them that is safe."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from statistics import NormalDist

import numpy as np

from safeprob_cli.claims.answer import answer_verdicts
from safeprob_cli.claims.forecasts.result import Band
from safeprob_cli.claims.question import tail_of
from safeprob_cli.claims.result import ClaimVerdict
from safeprob_cli.claims.routes import Routes
from safeprob_cli.claims.thresholds import none_meets
from safeprob_cli.errors import refuse
from safeprob_cli.labels import cite
from safeprob_cli.limits.claims import MAX_MERGED_BANDS
from safeprob_cli.model.evaluation import codes_at, holds
from safeprob_cli.model.events import AllOf, HasLabel
from safeprob_cli.model.forecasts import LoggedForecast, band_name, banded
from safeprob_cli.model.quantities.mean import Mean
from safeprob_cli.model.quantities.paired import Paired
from safeprob_cli.model.quantities.probability import Probability
from safeprob_cli.model.statements import Statement
from safeprob_cli.numerics.indexing import distinct, float_sums
from safeprob_cli.numerics.ratios import Floats, Ratios

_TENTHS = tuple(Fraction(tenth, 10) for tenth in range(1, 10))
_NEARLY_ALWAYS, _USUALLY = 2.6, 2.2
"""A calibrated band's error stays within so many standard errors 99 and 97 times in 100."""
_SMALL_SAMPLE = 4
"""About what a limit adds to the normal one, times the number of cases."""


class Bands:
    """A band is a range of *slices*, which are the stretches between the forecast's cuts."""

    def __init__(self, forecast: LoggedForecast) -> None:
        self.forecast = forecast
        self._edges = (Fraction(0), *(_TENTHS if forecast.cuts is None else forecast.cuts), Fraction(1))
        self._slice = banded(forecast.score, self._edges)
        self.whole = self.statement(range(len(self._edges) - 1))

    def statement(self, band: range) -> Statement:
        """That the event's rate less the mean forecast lies within the tolerance. All bands share one table."""
        forecast = self.forecast
        return Statement(
            name=band_name(self._edges[band.start], self._edges[band.stop]),
            path=forecast.path,
            quantity=Paired(Probability(forecast.event), Mean(forecast.score)),
            given=AllOf((forecast.when, HasLabel(self._slice, tuple(band)))),
            thresholds={"at_least": -forecast.tolerance, "at_most": forecast.tolerance},
        )


class CountedBands(Bands):
    """Raises InputError if the task is never asked, and UndecidedError if the cases cannot be laid out."""

    def __init__(self, forecast: LoggedForecast, routes: Routes) -> None:
        super().__init__(forecast)
        self._routes = routes
        self._table = table = routes.source(self.whole).table(self.whole, ())
        points, report = table.points, table.cell_report
        asked, code = holds(forecast.when, points), codes_at(self._slice, points)
        self._slices = [range(own, own + 1) for own in distinct(code[asked & (table.weight > 0)[report]])[0].tolist()]
        if not self._slices:
            message = f"this forecast cannot be tested: in no case is {cite(forecast.task)} asked"
            raise refuse(message, forecast.path, on_key=True)
        is_known = ~table.reports_with(~asked) & ~table.varies(code)
        is_labelled = is_known & ~table.varies(holds(forecast.event, points))
        self._code, self._is_known = code[table.starts_report], is_known
        # Where labels stand in for gaps, they set a band's noise. Merging must not dilute a slice that has none.
        fills_gaps = routes.spec.bias is not None or routes.spec.named is not None
        has_labels = np.isin(self._code, self._code[is_labelled])
        self._is_counted = np.where(has_labels & fills_gaps, is_labelled, is_known)

    @cached_property
    def _totals(self) -> Floats:
        """For each slice: the known cases' weight and total forecast, and the counted ones' weight and its square."""
        table, design = self._table, self._table.design
        score = Ratios(*Mean(self.forecast.score).values(table.points)[:2]).floats()[table.starts_report]
        known, counted = design.weight * self._is_known, design.weight * self._is_counted
        amounts = (known, known * score, counted, design.squared_weight * self._is_counted)
        return np.array([float_sums(amount, self._code, len(self._edges) - 1) for amount in amounts])

    def _mean_and_size(self, band: range) -> tuple[float | None, float]:
        """The mean forecast, and Kish's effective number of the cases that are counted."""
        weight, forecast, counted, squares = self._totals[:, band.start : band.stop].sum(axis=1).tolist()
        return forecast / weight if weight else None, counted**2 / squares if squares else 0.0

    def _shares(self, bands: Sequence[range]) -> int:
        """The default bands change as a file grows, so under `looks: any` all that they can become share the error."""
        is_changing = self.forecast.cuts is None and self._routes.spec.any_looks
        return math.comb(len(self._edges), 2) if is_changing else len(bands)

    def _noise(self, band: range, shares: int, errors: float = _NEARLY_ALWAYS) -> float:
        """How far from 0 the deciding interval would nearly always stay if the band were calibrated."""
        spec, (mean, size) = self._routes.spec, self._mean_and_size(band)
        if mean is None or not size:
            return math.inf
        margin = 0.0 if spec.confidence is None else -NormalDist().inv_cdf(tail_of(spec, shares, size))
        return (margin + errors) * math.sqrt(max(mean * (1 - mean), 0) / size) + _SMALL_SAMPLE / size

    def _default_bands(self) -> list[range]:
        """The noisiest band joins its smaller neighbour, until none is too noisy. No outcome is looked at."""
        bands = list(self._slices)
        while len(bands) > 1:
            noise = [self._noise(band, self._shares(bands)) for band in bands]
            noisiest = int(np.argmax(noise))
            if noise[noisiest] <= self.forecast.tolerance:
                break
            neighbours = [place for place in (noisiest - 1, noisiest + 1) if 0 <= place < len(bands)]
            first = min(noisiest, min(neighbours, key=lambda place: self._mean_and_size(bands[place])[1]))
            bands[first : first + 2] = [range(bands[first].start, bands[first + 1].stop)]
        return bands

    def _band(self, band: range, shares: int, routes: Routes | None = None) -> Band:
        (error,) = answer_verdicts(routes or self._routes, self.statement(band), shares)
        if error.at_random.given and error.complete_cases is None and error.verdict and not error.worst_case_holds:
            error = replace(error, verdict=ClaimVerdict.UNPROVEN)  # It has no label but those of its neighbours.
        return Band(self._edges[band.start], self._edges[band.stop], self._mean_and_size(band)[0], error)

    def _is_suspect(self, part: range) -> bool:
        """Whether it misses the tolerance and is off beyond chance, or has more gaps than any band could pass with."""
        error = self._band(part, self._shares(self._slices), self._routes.sampled).error
        limits = error.deciding_interval
        if error.bounds is None or limits is None or error.cases is None:
            return False
        open_cases = float(error.bounds.upper - error.bounds.lower) * error.cases
        has_too_many_gaps = open_cases - 3 * math.sqrt(open_cases) > 2 * self.forecast.tolerance * error.cases
        is_off = none_meets(error.thresholds, error.bounds) and not limits.lower <= 0 <= limits.upper
        return has_too_many_gaps or is_off

    def _fails_alone(self, tenth: range) -> bool:
        """Whether it fails as a claim of its own, although it is large enough to pass as one."""
        shares = self._shares([tenth])
        is_large = self._noise(tenth, shares, _USUALLY) <= self.forecast.tolerance
        return is_large and not self._band(tenth, shares).error.holds

    def judged(self) -> list[Band]:
        """Where merging would hide a bad tenth, or errors that cancel between a band's ends, none are merged."""
        bands = self._slices if self.forecast.cuts is not None else self._default_bands()
        judged = [self._band(band, self._shares(bands)) for band in bands]
        merged, is_safe = [own for own in self._slices if own not in bands], all(own.error.holds for own in judged)
        ends = [(range(band.start, cut), range(cut, band.stop)) for band in bands if is_safe for cut in band[1:]]
        parts = dict.fromkeys(itertools.chain(merged, *ends))
        if any(map(self._is_suspect, parts)) or (is_safe and any(map(self._fails_alone, merged))):
            return [self._band(tenth, self._shares(self._slices)) for tenth in self._slices]
        return judged

    def safe_merging(self, bands: Sequence[Band]) -> list[Band] | None:
        """The one with the most bands, if any is safe. The limits of all runs of neighbours hold together."""
        if not 1 < len(bands) <= MAX_MERGED_BANDS:
            return None
        ends = [(self._edges.index(band.low), self._edges.index(band.high)) for band in bands]
        shares = max(math.comb(len(bands) + 1, 2), self._shares([]))
        finest: dict[int, list[Band]] = {0: []}  # By how many of the bands it covers.
        for count, (_, stop) in enumerate(ends, 1):
            for before in sorted(finest, key=lambda before: (-len(finest[before]), -before)):
                band = self._band(range(ends[before][0], stop), shares)
                if band.error.holds:
                    finest[count] = [*finest[before], band]
                    break
        return finest.get(len(bands), [])
