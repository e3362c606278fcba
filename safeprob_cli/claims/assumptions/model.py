"""The populations that meet a spec's assumptions by name, and its claims over them."""

import contextlib
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from safeprob_cli.claims.assumptions.claim import named_claims
from safeprob_cli.claims.assumptions.fitting import Populations
from safeprob_cli.claims.assumptions.recording import record
from safeprob_cli.claims.assumptions.tables import StatedBias
from safeprob_cli.claims.baselines.fit import adjustments
from safeprob_cli.claims.bounds.span import ClaimBounds, Span
from safeprob_cli.claims.cells.file_source import FileSource
from safeprob_cli.claims.cells.table import CellTable
from safeprob_cli.claims.question import Question
from safeprob_cli.claims.result import Fit
from safeprob_cli.credal.engines.protocol import EmptyError
from safeprob_cli.errors import Faults, UndecidedError, refuse
from safeprob_cli.labels import cite
from safeprob_cli.limits.independence import PROFILED_CLASSES, tested_classes
from safeprob_cli.model.cases import LabelColumn
from safeprob_cli.model.compiled import CompiledSpec
from safeprob_cli.model.events import AnyVariable, Missing, Numeric, conditions, declared_behind
from safeprob_cli.model.missingness import GapCauses, NamedAssumptions
from safeprob_cli.model.projection import has_gaps, has_intervals, open_rows
from safeprob_cli.model.statements import Statement
from safeprob_cli.numerics.memory import Memory
from safeprob_cli.numerics.ratios import total


class NamedModel:
    """Raises InputError for a statement about the gaps of a column that does not hold its variable."""

    def __init__(self, spec: CompiledSpec, named: NamedAssumptions) -> None:
        assert spec.cases is not None
        self.spec, self.named, self._cases = spec, named, spec.cases
        self._populations = Memory()
        indirect: set[AnyVariable] = {*named.derived_columns, *(rates.variable for rates in named.errors)}
        with Faults() as faults:
            for statement in (*spec.claims, *spec.assumptions):
                leaves = [leaf for event in statement.events for leaf in conditions(event) if isinstance(leaf, Missing)]
                for variable in (variable for leaf in leaves for variable in leaf.variables):
                    if not indirect.isdisjoint([variable, *declared_behind(variable)]):
                        message = (
                            f"`missing` cannot name {cite(variable.name)}, whose column is derived or has `errors`"
                        )
                        faults.add(refuse(message, statement.path, on_key=True))

    def without_names(self) -> FileSource:
        """The data with nothing assumed by name. Without its rates of error, a recorded label says nothing."""
        if self.named.derived_columns:
            return _RecordedSource(self.spec._replace(bias=None))
        columns = dict(self._cases.columns)
        for rates in self.named.errors:
            every_label = (1 << len(rates.variable.labels)) - 1
            columns[rates.variable.name] = LabelColumn((every_label,), np.zeros(len(self._cases.size), dtype=np.int64))
        return FileSource(self.spec._replace(cases=self._cases._replace(columns=columns)))

    def causes_at_random(self, statement: Statement) -> tuple[AnyVariable, ...] | None:
        """All that the claim's gaps depend on, if each gap depends only on what is seen; and else None.

        A cause that has gaps itself is seen wherever it matters if its gap is a cause too, and always brings this one.
        """
        cases, named = self.without_names().spec.cases, self.named
        assert cases is not None
        if named.derived_columns:
            return None
        variables = [variable for own in (statement, *self.spec.assumptions) for variable in own.variables]
        entries = {entry.variable: entry for entry in named.graph}
        wanted: list[AnyVariable] = [declared for variable in variables for declared in declared_behind(variable)]
        causes: dict[AnyVariable, None] = {}
        for variable in wanted:  # It grows as it is read.
            if not has_gaps(variable, cases.columns):
                continue
            entry = entries.get(variable)
            if named.pattern is not None and variable not in named.unobserved:
                entry = GapCauses(variable, named.pattern.values, (), named.pattern.path)
            gaps = open_rows(variable, cases.columns)
            if entry is None or gaps.all() or has_intervals(variable, cases.columns):
                return None
            for cause in entry.values:
                hidden = open_rows(cause, cases.columns)
                if hidden.any() and (cause not in entry.gaps or not gaps[hidden].all()):
                    return None
            wanted += [cause for cause in entry.gaps if cause not in wanted]
            causes |= dict.fromkeys((*entry.values, *entry.gaps))
        return tuple(causes)

    def question(self, relaxed: Question) -> Question:
        """The same claim, under the assumptions by name too."""
        return _NamedQuestion(self, relaxed)

    def test_of_fit(self) -> Fit | None:
        """Numbers are cut into a few classes for it. Without `confidence` there is no test: the counts must fit."""
        with self.refusing_emptiness():
            if self.spec.confidence is None:
                with contextlib.suppress(UndecidedError):
                    self.populations().family(None)
                return None
            try:
                test = self._with_classes(tested_classes(total(self._cases.size))).test_of_fit()
            except UndecidedError as error:
                return Fit(self.spec.confidence, self.named.path, reason=str(error))
            return Fit(self.spec.confidence, self.named.path, *test)

    def populations(self) -> Populations:
        """Those that claims are bounded over. Raises UndecidedError."""
        return self._with_classes(None if self.spec.confidence is None else PROFILED_CLASSES)

    def stated_biases(self, statement: Statement) -> Sequence[StatedBias | None]:
        """One for each reading of what the spec's `bias` conditions on."""
        if self.spec.bias is None:
            return [None]
        own = [variable for one in (statement, *self.spec.assumptions) for variable in one.variables]
        behind = [declared for variable in own for declared in declared_behind(variable)]
        readings = []
        for adjust in adjustments(self.spec):
            wanted = {*behind, *adjust}.difference(self.named.unobserved)
            given = sorted(wanted.union(self.named.derived_columns), key=lambda variable: variable.name)
            readings.append(StatedBias(self.spec.bias, tuple(given), binds_unseen=self.spec.confidence is not None))
        return list(dict.fromkeys(readings))

    @contextlib.contextmanager
    def refusing_emptiness(self) -> Iterator[None]:
        """Turns a credal set without a member into the spec's error."""
        try:
            yield
        except EmptyError:
            why, hint = "its assumptions rule out a row of the data", None
            if self.spec.confidence is None:
                why = "the counts do not fit its assumptions exactly"
                hint = "a sample seldom does; without `confidence: none`, the fit is tested and chance is allowed for"
            raise refuse(f"no distribution meets this spec: {why}", self.named.path, hint, on_key=True) from None

    def _with_classes(self, classes: int | None) -> Populations:
        key = classes if any(isinstance(own, Numeric) for own in self.spec.variables) else None
        return self._populations(key, lambda: Populations(self.spec, self.named, classes))


class _NamedQuestion(Question):
    """The spec's `bias` is one of the model's constraints, so no other is tried."""

    relaxed: Question

    def __init__(self, model: NamedModel, relaxed: Question) -> None:
        super().__init__(relaxed.source, relaxed.statement, relaxed.shares)
        self._model, self.relaxed, self.bias, self.takes_bias = model, relaxed, None, False
        self._unassuming, self._on_fewer_reports = None, None

    @cached_property
    def without_bias(self) -> Span:
        if self.statement.standardise:
            raise UndecidedError("they cannot be laid on a standardised comparison")
        wider = None
        with contextlib.suppress(UndecidedError):
            wider = self.relaxed.bounds  # This also finds the entries of `assume` that conflict.
        with self._model.refusing_emptiness():
            populations, biases = self._model.populations(), self._model.stated_biases(self.statement)
            claims = [claim for bias in biases for claim in named_claims(self.statement, populations, bias)]
        return Span(claims, wider.interval if wider and any(claim.remarks for claim in claims) else None)

    @cached_property
    def bounds(self) -> ClaimBounds | None:
        found = self.without_bias.bounds(None)
        if found is not None and not found.sharp and self._model.populations().seem_contradicted:
            raise UndecidedError("no population was found that has these very counts; leave out `confidence: none`")
        return found


class _RecordedSource(FileSource):
    """Where a derived variable has a column, all columns together say what each case can be."""

    takes_bias = False

    def table(self, statement: Statement, assumptions: Sequence[Statement], *, least: bool = False) -> CellTable:
        return self._recorded

    def pooled(self, statement: Statement) -> FileSource:
        return self

    @cached_property
    def _recorded(self) -> CellTable:
        assert self.spec.named is not None
        return record(self.spec, self.spec.named).table
