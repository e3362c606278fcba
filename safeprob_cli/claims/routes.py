"""Chooses what answers each claim. Nothing else asks where a claim's cells come from, or how its spec is spelt."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

from safeprob_cli.claims.cells.file_source import FileSource
from safeprob_cli.claims.cells.source import Source
from safeprob_cli.claims.groups import Group, groups_of
from safeprob_cli.claims.question import Question
from safeprob_cli.claims.result import Fit
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.model.compiled import CompiledSpec
from safeprob_cli.model.events import AnyVariable, Asked, Reported
from safeprob_cli.model.statements import Statement

if TYPE_CHECKING:
    from safeprob_cli.claims.assumptions.model import NamedModel


class Routes:
    def __init__(self, spec: CompiledSpec, solver: ProblemSolver | None = None) -> None:
        """`solver` is that of the whole problem, if one was made."""
        self.spec, self._solver = spec, solver
        self._at_random: dict[tuple[AnyVariable, ...], FileSource] = {}

    def questions(self, statement: Statement, shares: int = 1) -> Iterator[tuple[Group, Question]]:
        """One for the claim, or for each group of its `by`. Its limits hold together with those of `shares` claims."""
        source, model = self.source(statement), self._model
        if model is not None and (causes := model.causes_at_random(statement)) is not None:
            source = self._given(causes)
            model = model if model.named.independences else None  # Only an independence can add to that.
        groups = groups_of(source, statement)
        shares *= sum(group.has_cases for group in groups) or 1
        for group in groups:
            question = Question(source, group.statement, shares)
            question.ignores_bias = self.spec.bias not in (None, source.spec.bias)
            if statement.quantity.is_ranked and self.spec.assumptions and self.spec.data_alone:
                question.relaxed = Question(FileSource(source.spec._replace(assumptions=())), group.statement, shares)
            yield group, question if model is None else model.question(question)

    @cached_property
    def sampled(self) -> "Routes":
        """The same with confidence limits, at the usual level if the spec has none."""
        return self if self.spec.confidence else Routes(self.spec._replace(confidence=Fraction(95, 100)), self._solver)

    def fit(self) -> Fit | None:
        """The test of the assumptions by name. Raises InputError if no population meets them and the data."""
        return None if self._model is None else self._model.test_of_fit()

    def source(self, statement: Statement) -> Source:
        """A few columns of the data file where they are enough, and else the grid of all variables."""
        statements = (statement, *self.spec.assumptions)
        if self.spec.data_alone and not any(own.mentions(Reported, Asked) for own in statements):
            return self._file
        return self._grid

    def _given(self, causes: tuple[AnyVariable, ...]) -> FileSource:
        """Gaps that depend only on what is seen are missing at random given that: `bias: 1` with this `adjust`."""
        if causes not in self._at_random:
            spec = self._file.spec._replace(bias=Fraction(1), adjust=causes)
            self._at_random[causes] = FileSource(spec, binds_unseen=True)
        return self._at_random[causes]

    @cached_property
    def _model(self) -> "NamedModel | None":
        if self.spec.named is None:
            return None
        from safeprob_cli.claims.assumptions.model import NamedModel

        return NamedModel(self.spec, self.spec.named)

    @cached_property
    def _file(self) -> FileSource:
        return FileSource(self.spec) if self._model is None else self._model.without_names()

    @cached_property
    def _grid(self) -> Source:
        from safeprob_cli.claims.cells.grid_source import GridSource

        return GridSource(self.spec, self._solver or ProblemSolver(self.spec.whole_problem()))
