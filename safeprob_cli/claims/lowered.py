"""A claim on the cells that it needs, ready to be bounded at any `bias`."""

import functools
from abc import ABC, abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np

from safeprob_cli.claims import extremes
from safeprob_cli.claims.cell_table import CellTable
from safeprob_cli.claims.closed_form import FixedMean, FixedQuantile, FixedSide, has_fixed_sides
from safeprob_cli.claims.extremes import Reach
from safeprob_cli.claims.result import Ends
from safeprob_cli.claims.unseen import left_out
from safeprob_cli.claims.values import extreme_contrast, with_infinity
from safeprob_cli.credal.credal_set import CredalSet, combine
from safeprob_cli.credal.engines.protocol import Member
from safeprob_cli.credal.family import BiasFamily, CountsFamily
from safeprob_cli.credal.reduction import Reduction
from safeprob_cli.credal.solver import ProblemSolver
from safeprob_cli.model.lowering import lower_statement
from safeprob_cli.model.problem import LinearStatement
from safeprob_cli.model.statements import Contrast, Quantile, Statement
from safeprob_cli.numerals import Number
from safeprob_cli.numerics.ratios import Exact, Mask, plus


class LoweredClaim(ABC):
    """A claim over a family of credal sets. `claim` is on the table's cells, and `reduced` on the family's."""

    def __init__(self, statement: Statement, table: CellTable, tasks: int = 0) -> None:
        self.statement, self.table = statement, table
        self.claim = lower_statement(statement, table.points, tasks)
        self._latest: tuple[Fraction | None, CredalSet] | None = None

    @property
    @abstractmethod
    def family(self) -> BiasFamily: ...

    @property
    def reduced(self) -> LinearStatement:
        return self.claim

    @property
    def needs_programs(self) -> bool:
        """Whether each `bias` takes a linear program of its own."""
        return not self.family.spreads

    def credal(self, bias: Fraction | None) -> CredalSet:
        """Raises EmptyError."""
        if bias is None:
            return self.family.without_bias
        if self._latest is None or self._latest[0] != bias:
            self._latest = bias, self.family.credal(bias)
        return self._latest[1]

    def reach(self, bias: Fraction | None, sign: int, goal: Fraction | None = None) -> Reach | None:
        """The greatest (sign 1) or least (-1) value; None if what is given can never happen."""
        return extremes.reach(self.credal(bias), self.statement, self.reduced, sign, goal)

    def is_exact(self, bias: Fraction | None) -> bool:
        return self.credal(bias).exact

    def work_done(self, bias: Fraction | None) -> int:
        """The counted work of the latest questions at this bias. A closed form counts as none."""
        return self._latest[1].work if self._latest is not None and self._latest[0] == bias else 0

    def may_be_empty(self, bias: Fraction | None) -> bool:
        """Whether some member leaves a side without any case."""
        credal = self.credal(bias)
        return any(not credal.greatest(combine((-1, side.denominator))) for side in self.reduced.averages)

    def on_table(self, member: Member) -> Member:
        """A member of the family, over the table's cells."""
        return member


class WholeClaim(LoweredClaim):
    """For a spec with a marginal, rules or a statement about tasks, where every cell of the problem matters."""

    def __init__(self, statement: Statement, table: CellTable, solver: ProblemSolver) -> None:
        super().__init__(statement, table, len(solver.problem.tasks))
        self._solver = solver

    @property
    def family(self) -> BiasFamily:
        return self._solver.family

    def credal(self, bias: Fraction | None) -> CredalSet:
        is_declared = bias == self._solver.problem.message_selector.bias
        return self._solver.credal if is_declared else super().credal(bias)


class CountedClaim(LoweredClaim):
    """For a spec that knows only counts and assumptions. It takes a `bias` only if its table has a baseline."""

    def __init__(self, statement: Statement, table: CellTable, assumptions: Sequence[Statement]) -> None:
        super().__init__(statement, table)
        self.assumptions = [lower_statement(assumption, table.points) for assumption in assumptions]

    @cached_property
    def odds(self) -> Exact:
        """Of each cell of the table; 0 where `bias` leaves it free."""
        baseline = self.table.baseline
        return np.zeros(self.table.points.size, dtype=np.int64) if baseline is None else baseline.odds

    @cached_property
    def kept(self) -> Mask:
        """The cells of the table that can have mass."""
        if self.table.baseline is None:
            return np.ones(self.table.points.size, dtype=np.bool_)
        return ~left_out(self.table, self.statement, [self.claim, *self.assumptions])

    @cached_property
    def reduction(self) -> Reduction:
        statements = [self.claim, *self.assumptions]
        return Reduction(self.table.cell_report, self.table.weight, statements, self.odds, self.kept)

    @cached_property
    def family(self) -> CountsFamily:
        return self.reduction.family(self.assumptions, self._exact_odds)

    @cached_property
    def reduced(self) -> LinearStatement:
        return self.reduction.apply(self.claim)

    @property
    def needs_programs(self) -> bool:
        return bool(self.assumptions)

    @property
    def _exact_odds(self) -> bool:
        return self.table.baseline is None or self.table.baseline.exact

    @cached_property
    def fixed_sides(self) -> list[FixedSide] | None:
        """The closed form, where there is one."""
        if self.assumptions or not has_fixed_sides(self.table, self.claim):
            return None
        quantity, sides = self.statement.quantity, self.claim.averages
        if isinstance(quantity, Quantile):
            return [FixedQuantile(self.table, side, self.odds, self.kept, quantity.level) for side in sides]
        return [FixedMean(self.table, side, self.odds, self.kept) for side in sides]

    def reach(self, bias: Fraction | None, sign: int, goal: Fraction | None = None) -> Reach | None:
        sides, tilt = self.fixed_sides, bias or Fraction(1)
        if sides is None:
            return super().reach(bias, sign, goal)
        if not all(side.size for side in sides):
            return None

        value, signs = self._combine(sides, tilt, sign)

        def witness() -> Member:
            aims = [side.aim(tilt, own) for side, own in zip(sides, signs, strict=True)]
            return self.credal(bias).maximize(self.reduction.merged_gains(functools.reduce(plus, aims)))

        return Reach(value, value, witness)

    def _combine(self, sides: list[FixedSide], bias: Fraction, sign: int) -> tuple[Number, tuple[int, ...]]:
        """The claim's extreme, and the end of each side that gives it."""

        def end(side: FixedSide, direction: int) -> Number:
            return with_infinity(self.statement, self.claim.quantity, side.extreme(bias, direction))

        if len(sides) == 1:
            return end(sides[0], sign), (sign,)
        if self.statement.contrast is not Contrast.DIFFERENCE:
            first, second = (Ends(end(side, -1), end(side, 1)) for side in sides)
            return extreme_contrast(self.statement, first, second, sign)
        factor = self.statement.times
        other_sign = -sign if factor > 0 else sign
        subtracted = factor * end(sides[1], other_sign) if factor else 0
        return end(sides[0], sign) - subtracted, (sign, other_sign)

    def is_exact(self, bias: Fraction | None) -> bool:
        if self.fixed_sides is None:
            return super().is_exact(bias)
        return all(side.exact for side in self.fixed_sides)

    def may_be_empty(self, bias: Fraction | None) -> bool:
        if self.fixed_sides is None:
            return super().may_be_empty(bias)
        return not all(side.size for side in self.fixed_sides)

    def on_table(self, member: Member) -> Member:
        return Member.of(self.reduction.invert(member.mass))
