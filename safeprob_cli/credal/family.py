"""The credal sets of one problem, one for each `bias`.

They are built in an order that has no cycle: the constraints without `bias`, the reference, the set.
"""

from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from safeprob_cli.credal.credal_set import CredalSet
from safeprob_cli.credal.engines.known_marginal import KnownMarginalEngine
from safeprob_cli.credal.engines.protocol import Engine
from safeprob_cli.credal.reference import Reference, likeliest, most_even
from safeprob_cli.model.problem import Problem
from safeprob_cli.numerics.indexing import marks
from safeprob_cli.numerics.lp.polytope import Polytope
from safeprob_cli.numerics.ratios import Exact, Indices, Mask

if TYPE_CHECKING:
    from safeprob_cli.credal.constraints import Constraints, RowsByKey


class CredalFamily:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem

    @cached_property
    def constraints(self) -> "Constraints":
        from safeprob_cli.credal.constraints import Constraints

        return Constraints(self.problem)

    @cached_property
    def reference(self) -> Reference:
        if self.problem.marginal.known:
            return Reference(self.problem.marginal.low)
        if self.problem.observed is not None:
            return likeliest(self.problem, self.problem.observed)
        return most_even(self.problem, self.constraints.polytope(self.lines(None)))

    @cached_property
    def bound(self) -> Mask:
        """The outcomes whose odds `bias` constrains. Data fix no odds for one that was never seen on its own."""
        observed = self.problem.observed
        if self.problem.marginal.known or observed is None or observed.smoothing:
            return self.problem.live
        return self.problem.seen_alone(observed.counts)

    @cached_property
    def free(self) -> Indices:
        """The outcomes that the data leave possible, and that `bias` does not bind."""
        reports, observed = self.problem.reports, self.problem.observed
        if observed is None:
            return np.arange(0)
        seen = marks(reports.cell_outcome[observed.counts[reports.cell_report] > 0], self.problem.outcomes.size)
        return np.flatnonzero(seen & ~self.bound)

    @cached_property
    def odds(self) -> Exact:
        """The reference's weights of the bound outcomes, and 0 for the rest."""
        return np.where(self.bound, self.reference.weights, 0)

    def lines(self, bias: Fraction | None) -> "RowsByKey":
        return self.constraints.lines if bias is None else self.constraints.with_bias(self.odds, bias)

    @property
    def spreads(self) -> bool:
        """Whether nothing but the observed counts, and perhaps `bias`, is known."""
        return self.problem.only_counts and not self.problem.assumptions

    @cached_property
    def without_bias(self) -> CredalSet:
        return self.credal(None)

    @cached_property
    def declared(self) -> CredalSet:
        """The set with the spec's own `bias`."""
        bias = self.problem.message_selector.bias
        return self.without_bias if bias is None else self.credal(bias)

    def credal(self, bias: Fraction | None, *, linear: bool = False) -> CredalSet:
        """Raises EmptyError. `linear` passes over the greedy engines, which lets tests compare the two."""
        problem, direct = self.problem, None
        chooses = problem.marginal.known and problem.observed is None and not problem.assumptions
        engine: Engine
        if chooses and bias is None and not linear:
            engine = KnownMarginalEngine(problem)
        elif self.spreads and problem.observed is not None and not linear:
            from safeprob_cli.credal.engines.observed_counts import ObservedCountsEngine

            tilt = () if bias is None else (self.odds, bias)
            engine = ObservedCountsEngine(problem.reports, problem.observed.counts, *tilt)
        else:
            from safeprob_cli.credal.engines.linear_program import LinearProgramEngine

            engine = LinearProgramEngine(self.constraints, self.lines(bias))
            direct = engine.member if self.constraints.with_tasks else None

        def polytope() -> Polytope:
            return self.constraints.polytope(self.lines(bias))

        return CredalSet(problem, engine, polytope, bias is None or self.reference.exact, direct)
