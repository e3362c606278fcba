"""Credal sets, one for each `bias`.

They are built in an order that has no cycle: the constraints without `bias`, the baseline, the set.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import cached_property

import numpy as np

from safeprob_cli.credal.constraints import CountConstraints, ProblemConstraints, RowsByKey
from safeprob_cli.credal.credal_set import CredalSet
from safeprob_cli.credal.engines.known_marginal import KnownMarginalEngine, MarginalRangesEngine, conditioned_marginal
from safeprob_cli.credal.engines.observed_counts import ObservedCountsEngine
from safeprob_cli.credal.engines.protocol import Bounds, Engine
from safeprob_cli.credal.engines.tied_outcomes import TiedOutcomesEngine
from safeprob_cli.credal.reference import Reference, likeliest, most_even
from safeprob_cli.limits.credal import MAX_DECOMPOSED_ROWS, MIN_DECOMPOSED_CELLS
from safeprob_cli.model.problem import LinearStatement, Problem, TaskSelector
from safeprob_cli.numerics.indexing import marks
from safeprob_cli.numerics.lp.polytope import Polytope
from safeprob_cli.numerics.ratios import Exact, Indices, Mask


class BiasFamily:
    """The credal sets over some cells, from `bias: 1` to no limit at all. It picks the engine for each."""

    cell_report: Indices
    counts: Exact | None
    assumptions: Sequence[LinearStatement]
    task_selector: TaskSelector
    cell_odds: Exact
    """What `bias` is measured against, in proportion within each report. A cell with 0 is free."""
    exact_odds: bool
    spreads: bool
    """Whether nothing but the observed counts, and perhaps `bias`, is known."""

    @cached_property
    def constraints(self) -> CountConstraints:
        return CountConstraints(self.cell_report, self.counts, self.assumptions)

    def lines(self, bias: Fraction | None) -> RowsByKey:
        return self.constraints.lines if bias is None else self.constraints.with_bias(self.cell_odds, bias)

    @cached_property
    def without_bias(self) -> CredalSet:
        return self.credal(None)

    def credal(self, bias: Fraction | None, *, linear: bool = False) -> CredalSet:
        """Raises EmptyError. `linear` passes over the closed forms, which lets tests compare the two."""
        engine, direct = None, None
        if not linear:
            engine = self.closed_form(bias) or self.decomposed(bias)
        if engine is None:
            from safeprob_cli.credal.engines.linear_program import LinearProgramEngine

            engine = LinearProgramEngine(self.constraints, self.lines(bias))
            direct = engine.member if self.constraints.with_tasks else None

        def polytope() -> Polytope:
            return self.constraints.polytope(self.lines(bias))

        exact = bias is None or self.exact_odds
        return CredalSet(self.cell_report, self.task_selector, engine, polytope, exact, direct, self.known_bounds)

    def decomposed(self, bias: Fraction | None) -> Engine | None:
        """An engine that needs only small linear programs, if there is one and it pays."""
        return None

    def known_bounds(self, group: Indices, value: Indices) -> Bounds | None:
        """Like `Engine.bounds`, where they are the same for every set of the family."""
        return None

    def closed_form(self, bias: Fraction | None) -> Engine | None:
        """An engine that needs no linear program, if there is one."""
        if not self.spreads or self.counts is None:
            return None
        if bias is None:
            return ObservedCountsEngine(self.cell_report, self.counts)
        return ObservedCountsEngine(self.cell_report, self.counts, self.cell_odds, bias)


class CountsFamily(BiasFamily):
    """Where counts and assumptions are all that is known, the outcomes behind the cells do not matter."""

    def __init__(
        self, cell_report: Indices, counts: Exact, assumptions: Sequence[LinearStatement], odds: Exact, exact: bool
    ) -> None:
        self.cell_report, self.counts, self.assumptions = cell_report, counts, assumptions
        self.cell_odds, self.exact_odds, self.spreads = odds, exact, not assumptions
        always = np.ones((1, 1), dtype=np.int64)
        self.task_selector = TaskSelector(always, always, 1, np.zeros(len(cell_report), dtype=np.int64), fixed=True)


class CredalFamily(BiasFamily):
    """The credal sets of a whole problem."""

    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.cell_report = problem.reports.cell_report
        self.counts = None if problem.observed is None else problem.observed.counts
        self.assumptions, self.task_selector = problem.assumptions, problem.task_selector
        self.spreads = problem.only_counts and not problem.assumptions

    @cached_property
    def constraints(self) -> ProblemConstraints:
        return ProblemConstraints(self.problem)

    @cached_property
    def reference(self) -> Reference:
        """The marginal from which updates start. It is the only thing that `smoothing` shapes."""
        problem, observed = self.problem, self.problem.observed
        if problem.marginal.known:
            return Reference(problem.marginal.low)
        if self._only_choices:
            return Reference(MarginalRangesEngine(problem).most_even())
        if observed is None:
            return most_even(problem, self.constraints.polytope(self.lines(None)))
        return likeliest(problem, observed, observed.smoothing) if observed.smoothing else self.baseline

    @property
    def bias_is_against_data(self) -> bool:
        """Whether the baseline is the missing-at-random fit, and not the marginal."""
        observed = self.problem.observed
        return observed is not None and (observed.accounting is not None or not self.problem.marginal.known)

    @cached_property
    def baseline(self) -> Reference:
        """The marginal whose odds `bias` is measured against."""
        observed = self.problem.observed
        if observed is not None and self.bias_is_against_data:
            return likeliest(self.problem, observed)
        return Reference(self.problem.marginal.low)

    @cached_property
    def bound(self) -> Mask:
        """The outcomes whose odds `bias` constrains. Data fix no odds for one that was never seen on its own."""
        if self.counts is not None and self.bias_is_against_data:
            return self.problem.seen_alone(self.counts)
        return self.problem.live

    @cached_property
    def free(self) -> Indices:
        """The outcomes that the data leave possible, and that `bias` does not bind."""
        if self.counts is None:
            return np.arange(0)
        outcomes = self.problem.reports.cell_outcome[self.counts[self.cell_report] > 0]
        return np.flatnonzero(marks(outcomes, self.problem.outcomes.size) & ~self.bound)

    @cached_property
    def cell_odds(self) -> Exact:  # type: ignore[override]
        """The baseline's weights of the bound outcomes. `bias` says nothing of a message that is false."""
        outcome = self.problem.reports.cell_outcome
        return np.where(self.problem.reports.true & self.bound[outcome], self.baseline.weights[outcome], 0)

    @cached_property
    def exact_odds(self) -> bool:  # type: ignore[override]
        return self.baseline.exact

    @property
    def _only_choices(self) -> bool:
        """Whether nothing is known but the marginal and what each outcome, or each class of them, may choose."""
        return self.counts is None and not self.assumptions and not self.problem.message_selector.by_message

    def closed_form(self, bias: Fraction | None) -> Engine | None:
        if bias is not None or not self._only_choices:
            return super().closed_form(bias)
        return self._choosing_engine()

    def decomposed(self, bias: Fraction | None) -> Engine | None:
        if bias is not None or self.counts is not None or self.constraints.with_tasks:
            return None
        if self.problem.message_selector.by_message:
            return None
        count = sum(len(statement.bounds) for statement in self.assumptions)
        if self.constraints.cells < MIN_DECOMPOSED_CELLS or count > MAX_DECOMPOSED_ROWS:
            return None
        from safeprob_cli.credal.engines.few_assumptions import FewAssumptionsEngine

        rows = [row for statement in self.assumptions for row in self.constraints.assumption_rows(statement)]
        return FewAssumptionsEngine(self._choosing_engine(), rows, lambda: self.credal(None, linear=True).engine)

    def _choosing_engine(self) -> Engine:
        """For the marginal and the message selector alone."""
        if not self.problem.marginal.known:
            return MarginalRangesEngine(self.problem)
        tie = self.problem.message_selector.tie
        return KnownMarginalEngine(self.problem) if tie is None else TiedOutcomesEngine(self.problem, tie)

    def known_bounds(self, group: Indices, value: Indices) -> Bounds | None:
        return conditioned_marginal(self.problem, group, value) if self.problem.marginal.known else None
