"""The one interface of all that a claim's cells can come from."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from fractions import Fraction

from safeprob_cli.claims.bounds.counted import CountedClaim, readings
from safeprob_cli.claims.bounds.lowered import LoweredClaim
from safeprob_cli.claims.cells.table import CellTable
from safeprob_cli.claims.result import Interval
from safeprob_cli.credal.engines.protocol import Member
from safeprob_cli.model.compiled import CompiledSpec
from safeprob_cli.model.events import Asked, Missing, Reported
from safeprob_cli.model.mechanism import FirstNames, JointTable, Mechanism
from safeprob_cli.model.statements import Statement
from safeprob_cli.numerics.ratios import Mask

ANYTHING = Interval(-math.inf, math.inf)


def is_of_outcomes(statement: Statement) -> bool:
    """Whether it speaks of outcomes alone, and not of what was seen of them or asked."""
    return not statement.mentions(Missing, Reported, Asked)


class Source(ABC):
    """Makes the tables of one spec, lowers claims on them, and names their cells."""

    has_counts = True
    takes_bias = True
    """Whether there are odds for `bias` to refer to."""
    is_file = True
    """Whether its reports are the rows of a sample, so that an event may have no case without being impossible."""

    def __init__(self, spec: CompiledSpec) -> None:
        self.spec = spec

    @abstractmethod
    def table(self, statement: Statement, assumptions: Sequence[Statement], *, least: bool = False) -> CellTable:
        """The cells that tell apart all that the statements name. Unless `least`, a small spec keeps all variables."""

    @abstractmethod
    def fitted_tables(self, statement: Statement, assumptions: Sequence[Statement]) -> list[CellTable]:
        """A table for each baseline under which the claim must hold. The first gives its at-random figure."""

    def only_counts(self, statement: Statement) -> bool:
        """Whether nothing is known but counts, entries of `assume` and `bias`."""
        return True

    def claims(self, statement: Statement) -> Sequence[LoweredClaim]:
        """The readings of a claim under all that the spec assumes, but for `bias`."""
        assumptions = self.spec.assumptions
        return readings(statement, self.table(statement, assumptions), assumptions)

    def biased_claims(self, statement: Statement) -> Sequence[LoweredClaim]:
        """Those that take a `bias`. Raises UndecidedError where a baseline is out of reach."""
        return self.fitted_claims(statement, self.spec.assumptions)

    def fitted_claims(self, statement: Statement, assumptions: Sequence[Statement]) -> list[CountedClaim]:
        """The claim on each of its baselines, with nothing known but the counts and these assumptions."""
        tables, claims = self.fitted_tables(statement, assumptions), []
        with_flexible_fit = {table.baseline.given for table in tables if table.baseline and table.baseline.is_flexible}
        for table in tables:
            assert table.baseline is not None
            has_own_kind = table.baseline.given in with_flexible_fit or self.spec.dropouts is not None
            flexible = [table.baseline.is_flexible] if has_own_kind else [False, True]
            claims += readings(statement, table, assumptions, flexible)
        return claims

    def possible(self, table: CellTable) -> Mask:
        """The cells that some member gives mass."""
        return (table.weight > 0)[table.cell_report]

    def pooled(self, statement: Statement) -> "Source":
        """A source that gives nearly the same confidence limits from fewer reports, where that pays."""
        return self

    def allows(self, masses: Sequence[Fraction], exact: bool) -> bool | None:
        """Where more than counts is known: whether the at-random fit is a member. None if it is no figure at all."""
        return True

    @abstractmethod
    def declared_range(self, statement: Statement) -> Interval:
        """What assumptions, rules and the marginal leave the claim whatever the data say. No limit lies outside it."""

    @abstractmethod
    def unseen(self, table: CellTable) -> FirstNames:
        """The outcomes that the data leave possible, and that no case showed on its own."""

    @abstractmethod
    def describe(
        self, claim: LoweredClaim, member: Member, focus: Mask, *, exact: bool, brief: bool
    ) -> tuple[Mechanism, JointTable | None]:
        """What a member over the claim's table hides in some reports. Unless `brief`, also its joint table."""

    @abstractmethod
    def names(self, claim: LoweredClaim, cell: int) -> tuple[str, str]:
        """A cell's report and its outcome, in words."""
