"""Data as a sample: the table that the assumptions make likeliest, and how well it fits."""

import contextlib

import numpy as np

from safeprob_cli.claims.independence.factors import factorise
from safeprob_cli.claims.independence.likelihood import Likelihood
from safeprob_cli.claims.independence.polytope import NamedFamily
from safeprob_cli.claims.independence.recording import Recording, record
from safeprob_cli.claims.result import Fit
from safeprob_cli.credal.engines.protocol import EmptyError
from safeprob_cli.errors import UndecidedError
from safeprob_cli.model.compiled import CompiledSpec
from safeprob_cli.model.lowering import lower_statement
from safeprob_cli.model.missingness import NamedAssumptions
from safeprob_cli.numerics.indexing import marks
from safeprob_cli.numerics.ratios import Exact, Floats, Indices, Ratios, total

_BROKEN = "the best fit to the sample breaks an entry of `assume`, perhaps by chance, and no other is tried"
_CASES = 10_000
_MISFIT = 1e-3
"""In a table that is scaled to so many cases, a deviance past this is no rounding."""


def seems_contradicted(spec: CompiledSpec, named: NamedAssumptions) -> bool:
    """Whether a search finds no population with the very table of the data. False where none can be made."""
    try:
        recording = record(spec, named, with_unseen_rows=True)
        weight = recording.table.weight
        counts = _CASES * Ratios(weight, total(weight)).floats()
        return Likelihood(factorise(recording, named, spec.assumptions), counts).maxima()[0].loss > _MISFIT
    except UndecidedError:
        return False


class FittedData:
    """The fit of a spec with `confidence`. Raises UndecidedError where the assumptions cannot be fitted."""

    def __init__(self, spec: CompiledSpec, named: NamedAssumptions, recording: Recording) -> None:
        assert spec.confidence is not None
        self._spec, self._named, self.recording = spec, named, recording
        table = recording.table
        model = factorise(recording, named, spec.assumptions)
        if (table.cases[~marks(model.report, table.reports)] > 0).any():
            raise EmptyError
        self.assumed = [lower_statement(assumption, table.points) for assumption in spec.assumptions]
        self.likelihood = Likelihood(model, table.cases.astype(np.float64))
        self.maxima = self.likelihood.maxima()
        self.fit = Fit(*self.likelihood.test_of_fit(self.maxima[0].shares), spec.confidence, named.path)
        self.family, self.cells = self._at_fit()
        """The credal set at the fit, and the cells of the recording that it has."""

    def _at_fit(self) -> tuple[NamedFamily, Indices]:
        """At the table of the data if that meets the assumptions, and else at the fitted one."""
        if not self.fit.statistic:
            with contextlib.suppress(EmptyError):
                return self._family_of(self.recording.table.weight, exact=True)
        try:
            return self.family_at(self.maxima[0].shares)
        except EmptyError:
            raise UndecidedError(_BROKEN) from None

    def family_at(self, shares: Floats) -> tuple[NamedFamily, Indices]:
        """At the table that these shares give, with its cells. Raises EmptyError if it breaks a linear assumption."""
        return self._family_of(self.likelihood.model.exact_reports(shares), exact=False)

    def _family_of(self, weight: Exact, *, exact: bool) -> tuple[NamedFamily, Indices]:
        family = NamedFamily(self.recording.weighted(weight), self._named, self._spec.assumptions, exact=exact)
        return family, np.flatnonzero((weight > 0)[self.recording.table.cell_report])
