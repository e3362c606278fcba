"""The table of reports that assumptions by name are laid on: the data's own, or for a sample the likeliest one."""

import contextlib
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from safeprob_cli.claims.assumptions.factors import factorise
from safeprob_cli.claims.assumptions.polytope import NamedFamily
from safeprob_cli.claims.assumptions.recording import record
from safeprob_cli.claims.assumptions.tables import StatedBias
from safeprob_cli.credal.engines.protocol import EmptyError
from safeprob_cli.credal.family import CountsFamily
from safeprob_cli.errors import UndecidedError
from safeprob_cli.model.compiled import CompiledSpec
from safeprob_cli.model.events import Numeric
from safeprob_cli.model.lowering import lower_statement
from safeprob_cli.model.missingness import NamedAssumptions
from safeprob_cli.model.problem import ANY_TASK
from safeprob_cli.numerics.indexing import marks
from safeprob_cli.numerics.memory import Memory
from safeprob_cli.numerics.ratios import Floats

if TYPE_CHECKING:
    from safeprob_cli.claims.assumptions.likelihood import Likelihood, LocalMinimum

_BROKEN = "the best fit to the sample breaks an entry of `assume`, perhaps by chance, and no other is tried"
_CASES = 10_000
_MISFIT = 1e-3
"""In a table that is scaled to so many cases, a deviance past this is no rounding."""


class Populations:
    """Raises UndecidedError where the assumptions cannot be laid on a table."""

    def __init__(
        self, spec: CompiledSpec, named: NamedAssumptions, classes: int | None, *, fitted: bool = False
    ) -> None:
        """A number with many values is cut into so many classes. A sample is always `fitted`."""
        conditioned = [own for entry in named.graph for own in entry.values]
        conditioned += named.pattern.values if named.pattern else ()
        conditioned += [own for independence in named.independences for own in independence.given]
        for number in (variable for variable in conditioned if isinstance(variable, Numeric)):
            raise UndecidedError(f"they condition on the number {number.name}; classes under `derived` would serve")
        self.spec, self._named, self._is_sample = spec, named, spec.confidence is not None
        self.recording = record(spec, named, with_unseen_rows=fitted or self._is_sample, classes=classes)
        self._families = Memory()

    @cached_property
    def likelihood(self) -> "Likelihood":
        """Of the reports' shares, at Kish's effective number of cases. Raises EmptyError if a row is ruled out."""
        from safeprob_cli.claims.assumptions.likelihood import Likelihood

        table, model = self.recording.table, factorise(self.recording, self._named, self.spec.assumptions)
        if (table.cases[~marks(model.report, table.reports)] > 0).any():
            raise EmptyError
        weight = table.design.weight
        cases = weight.sum() ** 2 / table.design.squared_weight.sum() if self._is_sample else _CASES
        return Likelihood(model, weight * (cases / weight.sum()))

    @cached_property
    def maxima(self) -> list["LocalMinimum"]:
        return self.likelihood.maxima()

    @cached_property
    def degrees_of_freedom(self) -> int:
        """How many equations the assumptions put on the table, with the inequalities that bind at the best fit."""
        return self.likelihood.constraints_at(self.maxima[0].shares)

    @cached_property
    def seem_contradicted(self) -> bool:
        """For counts that are taken as the population's: whether a search finds none that meets what was relaxed.

        Any claim would then hold.
        """
        with contextlib.suppress(UndecidedError):
            if not self._is_sample and self.family(None).relaxed:
                return Populations(self.spec, self._named, None, fitted=True).maxima[0].loss > _MISFIT
        return False

    def test_of_fit(self) -> tuple[float, int, float]:
        """The likelihood-ratio statistic G², its degrees of freedom and its p-value."""
        from safeprob_cli.claims.assumptions.likelihood import p_value

        best, df = self.maxima[0], self.degrees_of_freedom
        if best.is_perfect:
            return 0.0, df, 1.0
        return best.loss, df, p_value(self.likelihood, best, df, self.recording.table.design)

    def family(self, bias: StatedBias | None) -> NamedFamily:
        """At the table of the data if that meets the assumptions, and else at the fitted one. Raises EmptyError."""
        return self._families(bias, lambda: self._at_best_table(bias))

    def family_at(self, shares: Floats, bias: StatedBias | None) -> NamedFamily:
        """At the table that these shares give. Raises EmptyError if it breaks a linear assumption."""
        weight = self.likelihood.model.exact_reports(shares)
        return NamedFamily(self.recording, weight, self._named, self.spec.assumptions, bias, exact=False)

    def _at_best_table(self, bias: StatedBias | None) -> NamedFamily:
        with contextlib.suppress(*[EmptyError] * self._is_sample):
            if not self._is_sample or self.maxima[0].is_perfect:
                weight = self.recording.table.weight
                return NamedFamily(self.recording, weight, self._named, self.spec.assumptions, bias, exact=True)
        shares = self.maxima[0].shares
        try:
            return self.family_at(shares, bias)
        except EmptyError:
            if bias is None:
                raise UndecidedError(_BROKEN) from None
            raise


def may_be_chance(spec: CompiledSpec) -> bool:
    """Whether the data are a sample, and some population that meets `assume` can show each of their rows.

    Entries with `versus` are not linear without the counts, and are passed over. Raises UndecidedError.
    """
    if spec.confidence is None:
        return False
    named = spec.named or NamedAssumptions(path=("assume",))
    table = record(spec._replace(claims=()), named, with_unseen_rows=True).table
    lowered = [lower_statement(own, table.points) for own in spec.assumptions if own.versus is None]
    zeros = np.zeros(table.points.size, dtype=np.int64)
    try:  # With all cells in one report, the counts say nothing.
        populations = CountsFamily(zeros, np.ones(1, dtype=np.int64), lowered, zeros, exact=True).without_bias
    except EmptyError:
        return False
    unshown = table.weight > 0
    while unshown.any():
        member = populations.maximize({ANY_TASK: unshown[table.cell_report].astype(np.int64)})
        shown = table.reports_with(member.mass.num > 0)
        if not (shown & unshown).any():
            return False
        unshown &= ~shown
    return True
