"""A claim on the cells that it needs, ready to be bounded at any `bias`. Its constraints pick its solver."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from safeprob_cli.claims.cells.table import CellTable
from safeprob_cli.claims.estimands.estimand import Estimand, Reach
from safeprob_cli.claims.estimands.kinds import estimand_of
from safeprob_cli.credal.constraints import ALWAYS
from safeprob_cli.credal.credal_set import CredalSet, combine
from safeprob_cli.credal.engines.protocol import Member
from safeprob_cli.credal.family import BiasFamily
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.claims import MAX_SEARCHED_CELLS
from safeprob_cli.model.lowering import lower_statement
from safeprob_cli.model.problem import LinearStatement
from safeprob_cli.model.statements import Statement
from safeprob_cli.numerics.lp.polytope import Row
from safeprob_cli.numerics.ratios import Exact, Mask

if TYPE_CHECKING:
    from safeprob_cli.claims.intervals.limit import Limits

_LACKS_STRATA = "One side has no case in some strata, and may have any value there."


class LoweredClaim(ABC):
    """A claim over a family of credal sets. `estimand` is on the table's cells, and `reduced` on the family's."""

    signs: tuple[int, ...] = (-1, 1)
    """The ends that it gives. One that puts what the data leave open where it helps one end serves that end alone."""
    is_flexible = False
    """Whether it standardises with splines."""
    assumptions: Sequence[Estimand] = ()
    """The entries of `assume`, on the table's cells."""

    def __init__(self, table: CellTable, estimand: Estimand) -> None:
        self.table, self.estimand = table, estimand
        self.statement, self.claim = estimand.statement, estimand.lowered
        self._latest: tuple[Fraction | None, CredalSet] | None = None

    @property
    @abstractmethod
    def family(self) -> BiasFamily: ...

    @property
    def reduced(self) -> Estimand:
        return self.estimand

    @cached_property
    def is_sharp(self) -> bool:
        """False where its members need not meet all that the spec says, so that they prove nothing."""
        return True

    @property
    def remarks(self) -> tuple[str, ...]:
        """Sentences on what its bounds could not use."""
        lacks = () if self.estimand.is_determined else (_LACKS_STRATA,)
        return lacks if self.table.baseline is None else (*self.table.baseline.remarks, *lacks)

    @cached_property
    def odds(self) -> Exact:
        """Of each cell of the table; 0 where `bias` leaves it free."""
        baseline = self.table.baseline
        return np.zeros(self.table.points.size, dtype=np.int64) if baseline is None else baseline.odds

    @cached_property
    def kept(self) -> Mask:
        """The cells of the table that can have mass."""
        return np.ones(self.table.points.size, dtype=np.bool_)

    @property
    def needs_programs(self) -> bool:
        """Whether more than counts and `bias` constrain it, so that each bias takes a linear program of its own."""
        return not self.family.spreads

    @property
    def has_closed_form(self) -> bool:
        """Whether each side goes to its extreme on its own, report by report."""
        return False

    @cached_property
    def least_bias(self) -> Fraction | None:
        """The least that leaves a member, to nine digits; None if none does."""
        if not self.needs_programs:
            return Fraction(1)
        from safeprob_cli.credal.emptiness import least_bias

        if len(self.family.cell_report) > MAX_SEARCHED_CELLS:
            raise UndecidedError(f"a search over `bias` by linear programs takes at most {MAX_SEARCHED_CELLS:,} cells")
        return least_bias(self.family)

    def known_rows(self) -> Iterator[Row]:
        """Its linear constraints on the table's cells, other than the counts, `assume` and `bias`."""
        return iter(())

    def credal(self, bias: Fraction | None) -> CredalSet:
        """Raises EmptyError."""
        if bias is None:
            return self.family.without_bias
        if self._latest is None or self._latest[0] != bias:
            self._latest = bias, self.family.credal(bias)
        return self._latest[1]

    def reach(self, bias: Fraction | None, sign: int, goal: Fraction | None = None) -> Reach | None:
        """The greatest (sign 1) or least (-1) value; None if what is given can never happen."""
        return self.reduced.reach(self.credal(bias), sign, goal)

    def is_exact(self, bias: Fraction | None) -> bool:
        return self.credal(bias).exact

    def work_done(self, bias: Fraction | None) -> int:
        """The counted work of the latest questions at this bias. A closed form counts as none."""
        return self._latest[1].work if self._latest is not None and self._latest[0] == bias else 0

    def may_be_empty(self, bias: Fraction | None) -> bool:
        """Whether some member leaves a side without any case."""
        credal = self.credal(bias)
        return any(not credal.greatest(combine((-1, side.ratio.denominator))) for side in self.reduced.sides)

    def on_table(self, member: Member) -> Member:
        """A member of the family, over the table's cells."""
        return member

    def limits(self, tail: float, light_tails: bool, worst_case: "Limits | None") -> "Limits":
        """Its confidence limits, each of which may err with the chance `tail`. None passes those of `worst_case`."""
        from safeprob_cli.claims.intervals.linearised import LinearisedLimits

        return LinearisedLimits(self, tail, light_tails, worst_case)


class WholeClaim(LoweredClaim):
    """For a spec with a marginal, rules or a statement about tasks, where every cell of the problem matters."""

    def __init__(
        self,
        statement: Statement,
        table: CellTable,
        stated: Sequence[Statement],
        solver: ProblemSolver,
        *,
        biased: bool,
    ) -> None:
        """`stated` are the entries of `assume`. Only a `biased` claim takes a `bias`."""
        lowered: LinearStatement = lower_statement(statement, table.points, len(solver.problem.tasks))
        super().__init__(table, estimand_of(statement, lowered))
        self.assumptions = list(map(estimand_of, stated, solver.family.assumptions))
        self._solver, self._is_biased = solver, biased

    @property
    def family(self) -> BiasFamily:
        return self._solver.family

    @cached_property
    def odds(self) -> Exact:
        return self.family.cell_odds if self._is_biased else super().odds

    @cached_property
    def least_bias(self) -> Fraction | None:
        return self._solver.remember("least bias", lambda: super(WholeClaim, self).least_bias)

    def known_rows(self) -> Iterator[Row]:
        for path, row in self.family.constraints.known_rows():
            if path not in (ALWAYS, ("observed",)) and max(row.terms, default=0) < self.table.points.size:
                yield row

    def credal(self, bias: Fraction | None) -> CredalSet:
        is_declared = bias == self._solver.problem.message_selector.bias
        return self._solver.credal if is_declared else super().credal(bias)
