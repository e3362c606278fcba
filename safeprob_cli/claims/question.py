"""One claim of a spec, and the lowerings that its figures need. Each is made on first use."""

from fractions import Fraction
from functools import cached_property

from safeprob_cli.claims.bounds import ClaimBounds, find_bounds, relaxes_agreement
from safeprob_cli.claims.lowered import CountedClaim, LoweredClaim, WholeClaim
from safeprob_cli.claims.sources import CellSource
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.claims import MAX_SEARCHED_CELLS
from safeprob_cli.model.events import Asked
from safeprob_cli.model.statements import Statement


class Question:
    def __init__(self, source: CellSource, statement: Statement, groups: int = 1) -> None:
        self.source, self.statement, self.spec = source, statement, source.spec
        self.groups = groups
        """How many claims its `by` makes, whose confidence limits must hold together."""
        self.only_counts = source.knows_only_counts(statement)

    @property
    def takes_bias(self) -> bool:
        """Whether there are odds for `bias` to refer to."""
        return self.only_counts or self.source.solver.problem.takes_bias

    def at(self, bias: Fraction | None) -> LoweredClaim:
        return self.without_bias if bias is None else self.under_bias

    @cached_property
    def without_bias(self) -> LoweredClaim:
        """On the variables that the claim and the assumptions name."""
        assumptions = self.spec.assumptions
        table = self.source.table(self.statement, assumptions)
        if self.only_counts:
            return CountedClaim(self.statement, table, assumptions)
        return WholeClaim(self.statement, table, self.source.solver)

    @cached_property
    def under_bias(self) -> LoweredClaim:
        """With those of `adjust` too. Raises UndecidedError where the missing-at-random fit is out of reach."""
        if not self.only_counts:
            return self.without_bias
        assumptions = self.spec.assumptions
        return CountedClaim(self.statement, self.source.fitted_table(self.statement, assumptions), assumptions)

    @cached_property
    def data_alone(self) -> CountedClaim | None:
        """With nothing assumed. None without data, and for a claim about tasks, of which data say nothing."""
        if self.statement.mentions(Asked) or not self.source.has_counts():
            return None
        if isinstance(self.without_bias, CountedClaim) and not self.spec.assumptions:
            return self.without_bias
        return CountedClaim(self.statement, self.source.table(self.statement, ()), ())

    @cached_property
    def worst_case(self) -> ClaimBounds | None:
        """The Manski bounds. None without data, or if what is given can never happen."""
        if self.data_alone is None:
            return None
        return find_bounds(self.data_alone, None, relaxes_agreement([self.statement]))

    @cached_property
    def least_bias(self) -> Fraction | None:
        """The least that leaves a member, to nine digits; None if none does."""
        lowered = self.under_bias
        if not lowered.needs_programs:
            return Fraction(1)
        from safeprob_cli.credal.emptiness import least_bias

        if len(lowered.family.cell_report) > MAX_SEARCHED_CELLS:
            raise UndecidedError(f"a search over `bias` by linear programs takes at most {MAX_SEARCHED_CELLS:,} cells")
        if isinstance(lowered, WholeClaim):
            return self.source.solver.remember("least bias", lambda: least_bias(lowered.family))
        return least_bias(lowered.family)
