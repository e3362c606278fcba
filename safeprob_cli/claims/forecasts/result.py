"""What was found about forecasts, as plain, labelled data."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

from safeprob_cli.claims.result import ClaimResult, ClaimVerdict, Fit, Interval
from safeprob_cli.model.verdicts import Gate, Verdict, worst
from safeprob_cli.numerals import Number

_VERDICTS = {
    ClaimVerdict.HOLDS: Verdict.SAFE,
    ClaimVerdict.REFUTED: Verdict.UNSAFE,
    ClaimVerdict.UNPROVEN: Verdict.UNPROVEN,
}


def verdict_of(*claims: ClaimResult) -> Verdict:
    """Safe if all hold, and unsafe if one is refuted."""
    return worst(_VERDICTS.get(claim.verdict or ClaimVerdict.UNDECIDED, Verdict.UNDECIDED) for claim in claims)


def gap_of(errors: Interval | None) -> Number:
    """How far from 0 some errors reach. Where nothing is known of them, that is 1."""
    return Fraction(1) if errors is None else max(-errors.lower, errors.upper)


def worst_claim(claims: Sequence[ClaimResult]) -> ClaimResult:
    """Of those with the worst verdict, the one whose bounds reach furthest from 0."""
    culprits = [claim for claim in claims if verdict_of(claim) is verdict_of(*claims)]
    return max(culprits, key=lambda claim: gap_of(claim.bounds))


class Band(NamedTuple):
    low: Fraction
    high: Fraction
    forecast: float | None
    """The mean, among the cases that are known to be in it."""
    error: ClaimResult
    """The event's rate less the mean forecast. It has the band's name."""


class ForecastResult(NamedTuple):
    """One forecast, judged for one task."""

    update: str
    task: str
    tolerance: Fraction
    bands: Sequence[Band]
    average: ClaimResult
    """The error over all bands together."""
    within: Mapping[tuple[str, ...], Sequence[ClaimResult]]
    """That error in each group of the variables that a gate names."""
    over_all_cases: Verdict | None
    """The verdict without the task's `when`. None where there is none, or the forecast is safe."""
    safe_merging: Sequence[Band] | None
    """Empty if no merging of neighbouring bands is safe, and None where none was sought."""

    @property
    def errors(self) -> list[ClaimResult]:
        return [band.error for band in self.bands]

    @property
    def verdict(self) -> Verdict:
        return verdict_of(*self.errors)


class DecisionResult(NamedTuple):
    """A decision that follows a forecast. Its figures are utilities if its tables are."""

    name: str
    update: str
    verdict: Verdict
    promised: ClaimResult
    yielded: ClaimResult
    overrun: ClaimResult
    """How much worse it does than it promises, beyond its allowance."""
    underrun: ClaimResult
    """How much better."""


class JudgedGate(NamedTuple):
    gate: Gate
    result: ForecastResult | DecisionResult
    """Of the tasks that it covers, the one that does worst."""
    claims: Sequence[ClaimResult]
    """Those of that result which decide it."""


class CheckedForecasts(NamedTuple):
    results: Sequence[ForecastResult]
    decisions: Sequence[DecisionResult]
    gates: Sequence[JudgedGate]
    fit: Fit | None

    def judged(self, gate: Gate) -> JudgedGate | None:
        return next((own for own in self.gates if own.gate == gate), None)
