"""The maximum-likelihood population under assumptions by name, and the likelihood-ratio test of them."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse, special

from safeprob_cli.claims.assumptions.factors import Factorisation
from safeprob_cli.claims.design.simple import Design
from safeprob_cli.errors import UndecidedError
from safeprob_cli.limits.independence import MAX_LIKELIHOOD_STEPS
from safeprob_cli.numerics.indexing import float_sums
from safeprob_cli.numerics.ratios import Floats, Indices

Loss = Callable[[Floats], tuple[float, Floats]]
"""From the mass of each term, a value and its slope in each mass."""

_NO_DEVIANCE = 1e-6
"""Below this, a fit counts as perfect."""

_STARTS = 20
_AGREEING_STARTS = 5
"""If the first so many starts all end at one maximum, no more are tried."""
_EM_STEPS = 30
_NO_CASES = 1e-3
"""A share that is expected to hold fewer cases than this is taken to be 0."""
_NO_INFORMATION = 1e-10
"""A direction in which the data keep less than this part of the information is taken to be flat."""
_TINY = 1e-300
_OUT_OF_STEPS = 1
_BOOTSTRAP_DF = 800
"""Draws times degrees of freedom. This gives a mean deviance to about 5%."""
_BOOTSTRAPS = (10, 100)
"""The fewest and the most draws."""


class LocalMinimum(NamedTuple):
    loss: float
    shares: Floats

    @property
    def is_perfect(self) -> bool:
        return self.loss < _NO_DEVIANCE


class Likelihood:
    """The multinomial likelihood of the reports' counts. It need not be concave, so every search has several starts."""

    def __init__(self, model: Factorisation, counts: Floats) -> None:
        self.model, self.counts, self.cases = model, counts, float(counts.sum())

    def expected(self, terms: Floats) -> Floats:
        """The number of cases in each report."""
        return np.maximum(self.cases * float_sums(terms, self.model.report, self.model.reports), _TINY)

    def deviances(self, expected: Floats) -> Floats:
        """Each report's part of G², which is never negative."""
        return np.asarray(2 * special.kl_div(self.counts, expected))

    def deviance(self, terms: Floats) -> tuple[float, Floats]:
        expected = self.expected(terms)
        slope = 2 * self.cases * (1 - self.counts / np.maximum(expected, 1e-100))
        return float(self.deviances(expected).sum()), slope[self.model.report]

    def shares_of(self, counts: Floats, kind: Indices, start: Floats) -> Floats:
        """Some steps of EM (Dempster, Laird and Rubin 1977), where `counts` tell only the kind of each term."""
        shares = start
        for _ in range(_EM_STEPS):
            terms = self.model.terms(shares)
            totals = np.maximum(float_sums(terms, kind, len(counts)), _TINY)
            shares = self.model.normalised(self.model.by_share(terms / totals[kind] * counts[kind]))
        return shares

    def with_extra_case(self, shares: Floats) -> Floats:
        """One more case is spread over each group, so that no share is 0."""
        model = self.model
        counts = self.cases * model.by_share(model.terms(shares))
        return model.normalised(counts + 1 / model.by_group(np.ones(len(shares))))

    def maxima(self) -> list[LocalMinimum]:
        """The distinct local maxima from some fixed random starts, the best first."""
        generator = np.random.default_rng(0)
        found: dict[float, LocalMinimum] = {}
        for tried in range(1, _STARTS + 1):
            start = self.model.normalised(generator.gamma(2, size=len(self.model.group)))
            optimum = self.minimise(self.deviance, self.shares_of(self.counts, self.model.report, start))
            found[round(optimum.loss, 5)] = optimum
            if optimum.is_perfect or (tried == _AGREEING_STARTS and len(found) == 1):
                break
        return sorted(found.values(), key=lambda optimum: optimum.loss)

    def minimise(self, loss: Loss, start: Floats) -> LocalMinimum:
        """L-BFGS in the square roots of expected counts, where a standard error is about 1 and 0 is no edge."""
        model = self.model

        def value_and_gradient(roots: Floats) -> tuple[float, Floats]:
            squares = np.maximum(roots * roots, 1e-60)
            shares = squares / model.by_group(squares)
            terms = model.terms(shares)
            value, slope = loss(terms)
            pull = model.by_share(terms * slope)
            return value, 2 * roots / squares * (pull - shares * model.by_group(pull))

        # A tenth of a case in each group lets a share that is 0 grow again.
        counts = self.cases * model.by_share(model.terms(start))
        sizes = np.maximum(model.by_group(counts), 1)
        roots = np.sqrt(start * sizes + 0.1 / model.by_group(np.ones(len(start))))
        options = {"maxiter": MAX_LIKELIHOOD_STEPS, "maxcor": 30, "maxls": 50, "ftol": 1e-14, "gtol": 1e-7}
        found = optimize.minimize(value_and_gradient, roots, jac=True, method="L-BFGS-B", options=options)
        if found.status == _OUT_OF_STEPS:
            raise UndecidedError(f"the search of the likelihood takes more than {MAX_LIKELIHOOD_STEPS:,} steps")
        return LocalMinimum(float(found.fun), self._with_zeros(model.normalised(found.x**2)))

    def _with_zeros(self, shares: Floats) -> Floats:
        """What is left of a share on its way to 0 would pass for a case, and could identify what the data do not."""
        counts = self.cases * self.model.by_share(self.model.terms(shares))
        vanishes = (counts < _NO_CASES) & (shares < _NO_CASES)
        return self.model.normalised(np.where(vanishes, 0.0, shares))

    def constraints_at(self, shares: Floats, held: Floats | None = None) -> int:
        """The degrees of freedom: in how many directions the reports' chances cannot move.

        Shares that are 0 stay so, which counts the inequalities that bind (Cox and Shi 2023). `held` is the slope, in
        each term, of a quantity that must not move either.
        """
        slopes = self._report_slopes(shares)[1]
        if held is not None:
            moves = self._slopes(sparse.csr_array((self.model.terms(shares) * held)[None, :]), shares)[0]
            direction = moves / max(float(np.linalg.norm(moves)), _TINY)
            slopes -= np.outer(slopes @ direction, direction)
        gram = slopes @ slopes.T if len(slopes) < slopes.shape[1] else slopes.T @ slopes
        return len(slopes) - 1 - int((np.linalg.eigvalsh(gram) > _NO_INFORMATION).sum())

    def constraint_influence(self, shares: Floats) -> Floats:
        """A row for each of those directions: a function of the report with the mean 0 and the variance 1."""
        chances, slopes = self._report_slopes(shares)
        roots = np.sqrt(chances[chances > 0])
        information, directions = np.linalg.eigh(slopes @ slopes.T + np.outer(roots, roots))
        influence = np.zeros((int((information <= _NO_INFORMATION).sum()), len(chances)))
        influence[:, chances > 0] = directions[:, information <= _NO_INFORMATION].T / roots
        return influence

    def _report_slopes(self, shares: Floats) -> tuple[Floats, Floats]:
        """The reports' chances, and how those that are positive move with the shares, over their square roots."""
        model, terms = self.model, self.model.terms(shares)
        chances = float_sums(terms, model.report, model.reports)
        weights = terms / np.sqrt(np.maximum(chances, _TINY))[model.report]
        by_report = sparse.csr_array((weights, (model.report, np.arange(len(terms)))), (model.reports, len(terms)))
        return chances, self._slopes(by_report[np.flatnonzero(chances > 0)], shares)

    def _slopes(self, by_term: sparse.csr_array, shares: Floats) -> Floats:
        """How sums of terms move with each share that is not 0 or 1, by its standard error if nothing were missing."""
        model = self.model
        term = np.tile(np.arange(len(model.cell)), len(model.share))
        takes = sparse.csr_array((np.ones(len(term)), (term, model.share.ravel())))
        in_group = sparse.csr_array((np.ones(len(shares)), (np.arange(len(shares)), model.group)))
        pull = by_term @ takes
        mass = model.by_share(model.terms(shares))
        free = np.flatnonzero((mass > 0) & (shares < 1))
        slopes = pull[:, free].toarray() - (pull @ in_group)[:, model.group[free]].toarray() * shares[free]
        return np.asarray(slopes / np.sqrt(mass[free]))


def p_value(likelihood: Likelihood, best: LocalMinimum, df: int, design: Design) -> float:
    """Raises UndecidedError where the test could not keep its level."""
    expected = likelihood.expected(likelihood.model.terms(best.shares))
    is_sparse = (expected[expected > 1e-100] < 5).mean() > 1 / 5  # Cochran's rule (1954).
    if not design.is_complex:
        inflation = _bartlett_factor(likelihood, best, max(df, 1)) if is_sparse else 1.0
        return float(special.chdtrc(max(df, 1), best.loss / inflation))
    if is_sparse or not df:
        raise UndecidedError(
            "under this design, the table has too few cases in its cells for the test to keep its level"
        )
    return _rao_scott(likelihood, best, design)


def _bartlett_factor(likelihood: Likelihood, best: LocalMinimum, df: int) -> float:
    """Bartlett's correction, by a parametric bootstrap (Rocke 1989): the mean G² of samples, over their df."""
    chances = likelihood.expected(likelihood.model.terms(best.shares))
    draws = min(max(_BOOTSTRAP_DF // df, _BOOTSTRAPS[0]), _BOOTSTRAPS[1])
    deviance, dfs = 0.0, 0
    for counts in np.random.default_rng(0).multinomial(round(likelihood.cases), chances / chances.sum(), size=draws):
        sample = Likelihood(likelihood.model, counts.astype(np.float64))
        refit = sample.minimise(sample.deviance, best.shares)
        deviance += refit.loss
        dfs += max(sample.constraints_at(refit.shares), 1)  # A sample has more empty cells, and so fewer.
    return max(1.0, deviance / dfs)


def _rao_scott(likelihood: Likelihood, best: LocalMinimum, design: Design) -> float:
    """Rao and Scott's (1984) second-order F test: G² over the sum of the constraints' design effects."""
    effects = (
        design.covariance(likelihood.constraint_influence(best.shares)) * likelihood.cases / design.weight.sum() ** 2
    )
    trace, freedom = float(np.trace(effects)), design.domain(design.weight > 0).degrees_of_freedom
    if trace <= 0 or freedom < 1:
        raise UndecidedError("the design leaves no degree of freedom for the test")
    df = trace**2 / float((effects * effects).sum())
    return float(special.fdtrc(df, df * freedom, best.loss / trace))
