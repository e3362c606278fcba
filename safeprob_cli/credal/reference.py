"""The reference marginal, from which updates start."""

from collections.abc import Callable
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from safeprob_cli.model.problem import Observed, Problem
from safeprob_cli.numerics.lp.polytope import Polytope
from safeprob_cli.numerics.ratios import Exact, Floats, Ratios, integers


class Reference(NamedTuple):
    weights: Exact
    """Of each outcome, over their sum."""
    exact: bool = True
    unique: bool = True
    determines: Callable[[Floats], bool] = lambda _: True
    """Whether a function of the outcome has the same mean under every choice of the reference."""


def likeliest(problem: Problem, observed: Observed, smoothing: Fraction = Fraction(0)) -> Reference:
    """The missing-at-random fit to messages taken at their word, with `smoothing` cases added to every outcome."""
    from safeprob_cli.numerics.optimise.likelihood import determines, maximum_likelihood

    reports, seen = problem.reports, observed.counts > 0
    cells, live = seen[reports.cell_report] & reports.true, problem.live
    counts: list[Fraction] = Ratios(observed.counts[seen], observed.scale).fractions()
    outcome, report = (np.cumsum(live) - 1)[reports.cell_outcome], (np.cumsum(seen) - 1)[reports.cell_report]
    estimate = maximum_likelihood(outcome[cells], report[cells], counts, int(live.sum()), smoothing)
    found = integers(estimate.weights)
    weights = np.zeros(len(live), dtype=found.dtype)
    weights[live] = found
    return Reference(weights, estimate.exact, estimate.unique, lambda values: determines(estimate, values[live]))


def most_even(problem: Problem, polytope: Polytope) -> Reference:
    """The marginal of greatest entropy among the members of the polytope."""
    from safeprob_cli.numerics.optimise.entropy import max_entropy

    outcome = np.full(polytope.columns, -1)
    outcome[: problem.reports.cells] = problem.reports.cell_outcome
    weights, exact = max_entropy(polytope, outcome, problem.outcomes.size)
    return Reference(integers(weights), exact)
