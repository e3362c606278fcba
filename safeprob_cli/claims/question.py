"""One claim of a spec, and the readings that its figures need. Each is made on first use."""

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

from safeprob_cli.claims.bounds.counted import CountedClaim, readings
from safeprob_cli.claims.bounds.lowered import LoweredClaim
from safeprob_cli.claims.bounds.span import ClaimBounds, Span
from safeprob_cli.claims.cells.source import Source
from safeprob_cli.claims.result import Interval
from safeprob_cli.credal.engines.protocol import EmptyError
from safeprob_cli.credal.solver import checked_credal_set
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.sampling import MIN_TAIL
from safeprob_cli.model.compiled import CompiledSpec
from safeprob_cli.model.events import Asked
from safeprob_cli.model.statements import Statement

_MIXTURE_VARIANCE = 0.00821
"""Of Robbins' mixture. At 95%, the limits are then 1.55 to 2 times the usual width from 100 to a million cases."""


class Question:
    relaxed: "Question | None" = None
    """The same claim under fewer assumptions. It limits this one, and stands in where this one is out of reach."""
    ignores_bias = False
    """Whether a graph makes its gaps missing at random, though the spec allows a greater `bias`."""

    def __init__(self, source: Source, statement: Statement, shares: int = 1) -> None:
        """The confidence limits of `shares` claims must hold together, as those of the groups of a `by` must."""
        self.source, self.statement, self.spec, self.shares = source, statement, source.spec, shares
        self.bias, self.takes_bias = source.spec.bias, source.takes_bias
        self.only_counts = source.only_counts(statement)

    def at(self, bias: Fraction | None) -> Span:
        return self.without_bias if bias is None else self.under_bias

    @cached_property
    def without_bias(self) -> Span:
        """On the variables that the claim and the assumptions name."""
        return Span(self.source.claims(self.statement))

    @cached_property
    def under_bias(self) -> Span:
        """On each of its baselines. Raises UndecidedError where one is out of reach."""
        return self._span_of(self.source.biased_claims(self.statement))

    @property
    def binned(self) -> "Question":
        """The question from which confidence limits come: this one, or the same on fewer reports."""
        return self._on_fewer_reports or self  # Keeping `self` would be a cycle, which holds its tables in memory.

    @cached_property
    def _on_fewer_reports(self) -> "Question | None":
        source = self.source.pooled(self.statement)
        return None if source is self.source else Question(source, self.statement, self.shares)

    def worst_case_of(self, claim: LoweredClaim) -> LoweredClaim:
        """The reading without `bias` that a reading under it never passes."""
        alike = (own for own in self.without_bias.claims if own.is_flexible == claim.is_flexible)
        return next((own for own in alike if set(own.signs) & set(claim.signs)), self.without_bias.claims[0])

    def declared_range(self) -> Interval:
        """What the spec leaves the claim whatever the data say."""
        return self.source.declared_range(self.statement)

    @cached_property
    def at_random(self) -> CountedClaim | None:
        """On the baseline that gives the at-random figure. None where no data do. Raises UndecidedError."""
        if self.data_alone is None or not self.takes_bias:
            return None
        first = self.under_bias.claims[0]
        return first if isinstance(first, CountedClaim) else self.source.fitted_claims(self.statement, ())[0]

    @cached_property
    def _unassuming(self) -> Span | None:
        if self.statement.mentions(Asked) or not self.source.has_counts:
            return None
        if self.only_counts and not self.spec.assumptions:
            return self.without_bias
        return self._on_counts_alone()

    def _on_counts_alone(self) -> Span:
        return Span(readings(self.statement, self.source.table(self.statement, ())))

    @cached_property
    def data_alone(self) -> CountedClaim | None:
        """With nothing assumed. None without data, and for a claim about tasks, of which data say nothing."""
        first = None if self._unassuming is None else self._unassuming.claims[0]
        return first if isinstance(first, CountedClaim) else None

    @cached_property
    def worst_case(self) -> ClaimBounds | None:
        """The Manski bounds. None without data, or if what is given can never happen."""
        return None if self._unassuming is None else self._unassuming.bounds(None)

    @cached_property
    def bounds(self) -> ClaimBounds | None:
        """Under all that the spec assumes. None if what is given can never happen.

        Raises InputError if the assumptions leave no member.
        """
        span = self.at(self.bias)
        if span is self._unassuming:
            return self.worst_case
        if self.only_counts and self.spec.assumptions:
            self._check_has_member()
        return span.bounds(self.bias)

    def _span_of(self, claims: Sequence[LoweredClaim]) -> Span:
        """A regression can fill a gap outside the declared range, but no bound passes those without `bias`."""
        extrapolates = any(claim.table.baseline and claim.table.baseline.extrapolates for claim in claims)
        widest = self.without_bias.bounds(None) if extrapolates else None
        return Span(claims, widest and widest.interval)

    def _check_has_member(self) -> None:
        """Raises UndecidedError if only the sample breaks the assumptions, as its population need not."""
        free = self.without_bias.claims[0]
        for claim, bias in [(free, None), *((own, self.bias) for own in self.at(self.bias).claims)]:
            try:
                claim.credal(bias)
            except EmptyError:
                from safeprob_cli.claims.assumptions.fitting import may_be_chance
                from safeprob_cli.credal.conflict import explain_bias, explain_emptiness

                if self.source.is_file and may_be_chance(self.spec):
                    under = "" if self.bias is None else " under this `bias`"
                    raise UndecidedError(f"the sample breaks an entry of `assume`{under}, perhaps by chance") from None
                raise (explain_emptiness if bias is None else explain_bias)(claim.family) from None
        checked_credal_set(free.family, None)


def tail_of(spec: CompiledSpec, shares: int, cases: float) -> float:
    """The chance with which one confidence limit may err: half of what the level leaves, which `shares` claims split.

    Under `looks: any` it is the normal tail beyond the boundary of Robbins' (1970) mixture at so many cases, which a
    growing sample crosses at any size at all with no more than that chance. Raises UndecidedError.
    """
    assert spec.confidence is not None
    tail = (1 - spec.confidence) / 2 / shares
    if tail < MIN_TAIL:
        raise UndecidedError(f"confidence limits take no level within {float(2 * MIN_TAIL * shares):g} of 1")
    if not spec.any_looks:
        return float(tail)
    information = max(cases, 1) * _MIXTURE_VARIANCE
    squared_boundary = (1 + 1 / information) * (math.log1p(information) - 2 * math.log(2 * tail))
    return max(math.erfc(math.sqrt(squared_boundary / 2)) / 2, float(MIN_TAIL))
