"""What `safeprob check` finds out about a spec with outcomes, as plain data."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple

from safeprob_cli.model.data import Accounting
from safeprob_cli.model.mechanism import FirstNames
from safeprob_cli.model.missingness import NamedAssumptions
from safeprob_cli.model.verdicts import Gate

if TYPE_CHECKING:
    from safeprob_cli.claims.forecasts.result import CheckedForecasts
    from safeprob_cli.claims.result import ClaimResult, Fit
    from safeprob_cli.commands.check.updates.result import CheckedUpdates
    from safeprob_cli.commands.decide.result import DecisionGate


class DataSummary(NamedTuple):
    """What `observed` holds."""

    cases: Fraction
    rows: Accounting | None
    """None for counts."""
    gaps: Mapping[str, Mapping[str, int]]
    """For each variable, its cases with a gap by the text that marks it."""
    unseen: FirstNames
    """The outcomes that the data leave possible, and that no case showed on its own."""
    questions: Sequence[str] = ()
    """Signs that the rows are not what the spec takes them for."""


class Premises(NamedTuple):
    """What a spec takes for granted beside its data."""

    bias: Fraction | None
    bias_is_against_data: bool
    assumed: tuple[str, ...]
    """Each as a clause, such as `P(ill=yes) is at most 0.1`."""
    confidence: Fraction | None
    named: NamedAssumptions | None = None
    """Their clauses are among `assumed`."""
    dropouts: str | None = None
    """The method that replaces missing at random, with its reference arm."""


class CheckResult(NamedTuple):
    claims: Sequence["ClaimResult"]
    updates: "CheckedUpdates | None"
    """None for a spec of claims alone."""
    decisions: Sequence["DecisionGate"]
    gates: Sequence[Gate]
    premises: Premises
    assumptions: Sequence[str]
    """All that is in force, in sentences."""
    data: DataSummary | None
    marginal_rows: Accounting | None
    fit: "Fit | None" = None
    """Of the named assumptions, under `confidence`."""
    forecasts: "CheckedForecasts | None" = None

    def claim_of(self, gate: Gate) -> "ClaimResult":
        return next(claim for claim in self.claims if claim.name == gate.name and claim.path == gate.path[:2])
